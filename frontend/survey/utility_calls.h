// Finds the commands of a shell script that run a utility, and tells where each gets its job from.
#pragma once

#include "frontend/survey/shell_commands.h"

namespace mloadc {

/// With neither documents nor a file, the text is made as the wrapper runs.
struct TextSource {
  std::vector<size_t> documents = {}; ///< more than one if the wrapper's branches write the same file
  std::optional<ShellWord> file = {};
  bool isAltered = false; ///< a program adds to the document, or edits it, on its way
};

struct UtilityCall {
  std::string command; ///< such as `bteq`; empty if it is one of several
  size_t offset = 0;
  std::vector<ShellWord> arguments = {};
  /// It is named outright, so that no variable, function or other program can add to its arguments or its input.
  bool isDirect = false;
  TextSource script = {};
  std::vector<TextSource> variableFiles = {};

  /// Of an option such as `-c`, whether they stand apart or not.
  std::vector<ShellWord> valuesOf(std::string_view option) const;
};

/// In order. In a text that may be prose, a utility's name counts only with an input or an option.
std::vector<UtilityCall> findUtilityCalls(const ShellScript &script, bool mayBeProse);

} // namespace mloadc
