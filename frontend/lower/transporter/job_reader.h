// From a job script and its variables to a syntax tree.
//
// Variables are textual, so the script is expanded before it is parsed: `@name` becomes its value as a script would
// spell it, each SET is carried out and blanked, and INCLUDE brings in its file. Every piece gets its numbers in the
// SourceMap as it is appended, so the offsets of the expanded text lead back to what the user typed.
#pragma once

#include "frontend/lower/script_compiler.h"
#include "frontend/source/source_map.h"
#include "frontend/syntax/parser.h"

#include <set>

namespace mloadc::job {

class JobVariables {
public:
  /// Null if it has no value. A name is in any letter case.
  const ast::job::Value *find(std::string_view name);
  bool isSecret(const std::string &upperName) const;

  std::map<std::string, ast::job::Value> given; ///< by name in upper case, as all that follow
  std::map<std::string, ast::job::Value> setByScript;
  std::set<std::string> secrets;
  std::set<std::string> used;    ///< those that had a value when they were sought
  bool withholdsSecrets = false; ///< for `build`: they seem to have no value
};

class JobReader {
public:
  JobReader(const ScriptOptions &options, SourceMap &sources, Diagnostics &diagnostics)
      : options(options), sources(sources), diagnostics(diagnostics) {}

  /// Reads only the variables that are given from outside. False after an error.
  bool readVariables();
  /// Those, and then the script. Nothing after an error.
  std::optional<ast::job::Job> readJob();

  /// Any of a job's files may show that a variable is a password. So a trial reads them all, before one is quoted.
  static std::set<std::string> secretVariablesOf(const ScriptOptions &options);

  JobVariables variables;

private:
  struct Piece;

  std::shared_ptr<const SourceFile> openFile(const ScriptFile &file);
  void fillFromGiven(ast::job::Text &item) const;
  void beginText();
  bool expand(const std::shared_ptr<const SourceFile> &file, size_t depth, bool holdsVariables);
  /// Each of these takes one thing at the piece's end. False after an error.
  bool takeToken(Piece &piece);
  bool takeSet(Piece &piece);
  bool takeInclude(Piece &piece, size_t depth);
  void takeVariable(Piece &piece);
  /// Appends the piece to the text, and begins the next. Gives where it stands there.
  size_t flush(Piece &piece);
  bool fail(Problem problem, Piece &piece, std::string message, std::string hint = {});
  template <typename Parse> auto parseHidingSecrets(size_t from, const Parse &parse);

  const ScriptOptions &options;
  SourceMap &sources;
  Diagnostics &diagnostics;
  std::string text;
  uint32_t base = 0;
  size_t includedFiles = 0;
  std::optional<std::string> textOfTrial; ///< in a trial: all the files so far
};

} // namespace mloadc::job
