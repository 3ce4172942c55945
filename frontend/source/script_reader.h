// Hands out the statements of a script and its RUN files, one at a time, ready for the parser.
//
// A script cannot be parsed whole: what a statement says depends on the variables of that moment, and a branch that
// is not taken may hold anything. So the reader only splits ahead of need, and substitutes when it is asked.
#pragma once

#include "frontend/source/substitution.h"
#include "runtime/plan/step.h"

namespace mloadc {

struct ScriptStatement {
  std::string written; ///< these three are a Step's, and have no password
  std::string substituted;
  std::string identity;
  /// For the parser: substituted, with blanks for comments, without the password and the semicolon. Empty if the
  /// statement is only a comment.
  std::string text;
  SourceRange range; ///< of `text`
  std::string firstWord;
  std::string password;   ///< of a LOGON, or the text of a LOGDATA
  bool joinsNext = false; ///< for these two, see Step
  bool followsRunFile = false;
  bool faulty = false; ///< an error was reported, and there is nothing to parse
};

/// Every other byte of the statement keeps its position.
std::string withBlankComments(std::string_view body, bool isBteq);

enum class BranchEnd : uint8_t { Else, EndIf, EndOfScript };

class ScriptReader {
public:
  ScriptReader(SourceMap &sources, Diagnostics &diagnostics, SplittingRules splitting)
      : sources(sources), diagnostics(diagnostics), splitting(splitting) {}

  /// Reads this file next, and then goes on where it was.
  void open(std::string name, std::string bytes, IgnoredColumns ignored = {}, bool isRunFile = false);
  /// The files that are being read, one within the other.
  size_t depth() const { return files.size(); }
  /// Reads no more of the innermost one.
  void leaveFile() { files.pop_back(); }
  /// Reads no more.
  void close() {
    files.clear();
    closed = true;
  }
  bool wasClosed() const { return closed; }

  /// Without a resolver nothing is substituted.
  std::optional<ScriptStatement> next(const VariableResolver &variables);
  /// Passes over statements, up to and with the ELSE or ENDIF of the innermost IF.
  BranchEnd skipBranch();

  bool allowsPlaceholders = false;

private:
  struct OpenFile {
    std::shared_ptr<const SourceFile> source;
    size_t offset = 0;
  };

  std::optional<RawStatement> nextRaw();
  bool reportFault(const RawStatement &raw);
  Diagnostic &errorAt(Problem problem, size_t offset, std::string message);
  void reportUndefined(const Substitution &substitution, uint32_t base);

  SourceMap &sources;
  Diagnostics &diagnostics;
  SplittingRules splitting;
  bool closed = false;
  std::vector<OpenFile> files;
};

} // namespace mloadc
