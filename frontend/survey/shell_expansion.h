// What a shell makes of a job's text, as far as that is known without running anything.
//
// A variable that `-D` gives is filled in. Any other, and a command's output, stays open: it becomes a placeholder
// (runtime/plan/template.h) whose name starts with `$`, and the compiler treats it as it does a `&name` without a
// value.
#pragma once

#include "frontend/source/source_map.h"
#include "runtime/plan/utility.h"

#include <map>

namespace mloadc {

enum class Expansion : uint8_t {
  None,         ///< a here-document whose delimiter is quoted
  Braces,       ///< only `${NAME}`, for a text in which `$NAME` has a meaning of its own
  Variables,    ///< `$NAME` too; within a name, as in `amt$usd`, only if it has a value
  HereDocument, ///< also commands, and escapes with a backslash
  Word,         ///< the same for an argument of a command, which loses its quotes
};

struct ExpansionRules {
  Expansion expansion = Expansion::HereDocument;
  bool stripsTabs = false;
  const std::map<std::string, std::string> &values; ///< by their names in upper case
};

class ExpandedText {
public:
  /// Of `part` of the file, which must outlive this.
  ExpandedText(const SourceFile &file, TextSpan part, const ExpansionRules &rules);

  const std::string &text() const { return expanded; }
  /// Whether it had a variable or a command, open or not.
  bool hadVariables() const { return variableCount > 0; }

  /// The same place as the user typed it.
  SourcePlace placeInFile(const SourcePlace &placeInText) const;
  /// The text at the place, with its placeholders.
  std::string_view textAt(const SourcePlace &placeInText) const { return spanOf(placeInText).in(expanded); }
  /// The same up to the end of its statement, or of its line if that has a command with a period.
  std::string_view statementFrom(const SourcePlace &placeInText) const;
  /// Whether it is in a variable's value, after a password that a `;` or a quote in that value has cut short.
  bool isInRestOfPassword(const SourcePlace &placeInText) const;

private:
  class Expander;
  TextSpan spanOf(const SourcePlace &placeInText) const;
  size_t offsetInFile(size_t offset, bool isEnd) const;

  const SourceFile &file;
  size_t start;
  std::string expanded;
  std::vector<size_t> lineStarts{0};
  std::vector<Replacement> replacements; ///< `written` counts from the file's start
  std::vector<TextSpan> passwords;       ///< of the expanded text
  size_t variableCount = 0;
};

/// How a message or a table's name shows the variable of a placeholder: `${DB}`, `$(...)`, or in the script's own way,
/// as `&day` or TPT's `@day`.
std::string variableAsWritten(std::string_view variable, std::optional<Utility> utility = {});
/// The compiler's messages show every placeholder as `&name`.
std::string withShellVariablesAsWritten(std::string_view message);

} // namespace mloadc
