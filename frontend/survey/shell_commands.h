// Finds the commands and the here-documents of a shell or Perl script, without running it.
//
// This is no parser of the shell. Each command line is cut into words by itself, so a construct that is misread costs
// that line and not the rest of the file.
#pragma once

#include "runtime/script/characters.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

struct HereDocument {
  TextSpan opener; ///< `<<EOF`
  TextSpan body;
  std::string delimiter;
  char quote = 0;          ///< what the delimiter is quoted with, if anything
  bool stripsTabs = false; ///< `<<-`
  /// The shell finds no line that ends it. `body` then stops at one that only looks like it, if there is one.
  bool isUnclosed = false;
  /// It goes to a file to which the script adds other text too.
  bool isPartOfFile = false;
};

struct ShellWord {
  TextSpan span;
  std::string text; ///< without its quotes
};

struct ShellCommand {
  std::vector<ShellWord> prefix; ///< assignments, and words such as `if` and `nohup`
  std::vector<ShellWord> words;  ///< from its program on
  bool readsPipe = false;        ///< from the command before it
  bool readsString = false;      ///< `<<<`
  std::optional<size_t> document;
  std::optional<ShellWord> inputFile;
  std::string outputFile; ///< as `plainFileName` gives it
  bool appends = false;

  /// Without its folder. Empty if it has none, as after a bracket.
  std::string program() const;
  bool hasInput() const { return readsPipe || readsString || document || inputFile; }
  bool isShell() const { return isOneOf(program(), "AT BASH KSH SH SSH SU SUDO"); }
};

/// These bound the memory that a script takes.
inline constexpr size_t maxShellCommands = 100'000;
inline constexpr size_t maxShellLinesOrWords = 500'000;

struct ShellScript {
  bool isTooLong = false; ///< nothing of it is given then
  std::vector<ShellCommand> commands = {};
  /// In order. Those within a here-document that a shell reads, as under `ssh`, are given in its place.
  std::vector<HereDocument> documents = {};
};

/// In a text that `mayBeSql`, the comments of SQL hold no commands.
ShellScript readShellScript(std::string_view script, bool mayBeSql);

/// The offset after the bracket or backtick that closes the one at `at`, if that is among the next `reach` bytes.
std::optional<size_t> afterBrackets(std::string_view text, size_t at, size_t reach);

/// `$job`, `${job}` and `./$job` are one file.
std::string plainFileName(std::string word);

} // namespace mloadc
