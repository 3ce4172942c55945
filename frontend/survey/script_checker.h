// Checks one script of a survey. Any number of threads may do so at once.
#pragma once

#include "frontend/lower/shared_schema.h"
#include "frontend/survey/shell_expansion.h"
#include "frontend/survey/survey.h"

#include <filesystem>

namespace mloadc {

/// What a wrapper gives a utility besides the script.
struct GivenText {
  ScriptFile file;
  std::shared_ptr<const ExpandedText> expansion = {}; ///< if it is written in the wrapper
};

/// What is known of a script from where it was found.
struct ScriptSetting {
  std::optional<Utility> utility;
  std::optional<ClientCharset> charset;
  /// Where a RUN FILE is sought that is not in the current directory, in order.
  std::vector<std::filesystem::path> folders;
  /// The user named it, so it is read as `mloadc run` would: with nothing but a logon and SQL, it is not BTEQ's.
  bool isNamed = false;

  // From the command that runs it
  SourcePlace call = {}; ///< where a fault in a text that is written in the wrapper is shown
  std::optional<GivenText> firstCommand = {};
  std::vector<GivenText> jobVariables = {};
  bool isWholeJob = false; ///< nothing can add a LOGON or a LOGTABLE
};

class ScriptChecker {
public:
  explicit ScriptChecker(const SurveyOptions &options);

  CheckedScript check(ScriptFile script, const ScriptSetting &setting);
  /// The findings have their places in the file that `text` was expanded from.
  CheckedScript check(const std::string &file, const ExpandedText &text, const ScriptSetting &setting);

  std::vector<Diagnostic> schemaFindings() { return schema ? schema->diagnostics() : std::vector<Diagnostic>(); }
  bool knowsTables() const { return schema || store; }

  const SurveyOptions &options;

private:
  CheckedScript compile(ScriptFile file, const ExpandedText *expansion, const ScriptSetting &setting);

  ScriptOptions withoutSchemas;
  std::unique_ptr<Catalog> store;
  std::optional<SharedSchema> schema;
};

} // namespace mloadc
