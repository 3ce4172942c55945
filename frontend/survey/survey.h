// `mloadc check`: finds the scripts in files and folders, and checks them on all threads. Nothing is run or changed.
#pragma once

#include "frontend/lower/script_compiler.h"
#include "frontend/survey/table_uses.h"

namespace mloadc {

struct SurveyOptions {
  std::vector<std::string> paths; ///< `-` is standard input
  ScriptOptions everyScript;      ///< all but the script itself
  std::map<std::string, std::string> variables;
  Catalog *store = nullptr; ///< it need not be thread-safe
  unsigned threads = 1;
  /// Why the utility's command would not take these words, its own name first. Many threads call it.
  std::function<std::optional<std::string>(Utility, const std::vector<std::string> &)> refusalOfArguments;
};

struct CheckedScript {
  std::string file;
  uint32_t line = 0;              ///< where its here-document opens, or 0 if it is the whole file
  std::optional<Utility> utility; ///< none if the file cannot be read
  std::vector<Diagnostic> findings;
  TableUses tables;
  std::set<std::string> filesRun; ///< their canonical paths
  std::string caller = {};        ///< `wrapper:line`, if it is a file that is checked as that command runs it
  std::string callIdentity = {};  ///< if not empty, the same for all commands that run the file in the same way

  /// `file`, `file:line` or `file from wrapper:line`
  std::string place() const;
};

struct Survey {
  std::vector<CheckedScript> scripts;     ///< in the order of the paths, and within a folder by name
  std::vector<Diagnostic> schemaFindings; ///< an error among them blocks every script
  /// Files that run a job which is not at hand, or hold one among other text or in another encoding.
  std::vector<std::string> unexaminedFiles;
  std::vector<Diagnostic> remarks; ///< warnings that belong to no script, among them one for each such job
  size_t otherFiles = 0;           ///< those in the folders that hold no job of their own
  bool knowsTables = false;        ///< from schema files or a store
  bool isOfPlainFiles = true;      ///< each path was one script

  /// A finding in a file that several scripts run comes once.
  std::vector<Diagnostic> allFindings() const;
};

Survey survey(const SurveyOptions &options);

} // namespace mloadc
