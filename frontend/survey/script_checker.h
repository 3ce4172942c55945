// Checks one script of a survey. Any number of threads may do so at once.
#pragma once

#include "frontend/lower/shared_schema.h"
#include "frontend/survey/shell_expansion.h"
#include "frontend/survey/survey.h"

#include <filesystem>

namespace mloadc {

/// What is known of a script from where it was found.
struct ScriptSetting {
  std::optional<Utility> utility;
  std::optional<ClientCharset> charset;
  /// Where a RUN FILE is sought that is not in the current directory, in order.
  std::vector<std::filesystem::path> folders;
  /// Whether a script with nothing but a logon and SQL is BTEQ's. To `mloadc run` it is MultiLoad's.
  bool prefersBteq = true;
};

class ScriptChecker {
public:
  explicit ScriptChecker(const SurveyOptions &options);

  CheckedScript check(ScriptFile script, const ScriptSetting &setting);
  /// The findings have their places in the file that `text` was expanded from.
  CheckedScript check(const std::string &file, const ExpandedText &text, const ScriptSetting &setting);

  std::vector<Diagnostic> schemaFindings() { return schema ? schema->diagnostics() : std::vector<Diagnostic>(); }
  bool knowsTables() const { return schema || store; }

private:
  CheckedScript compile(ScriptOptions script, const ScriptSetting &setting);

  const SurveyOptions &options;
  ScriptOptions withoutSchemas;
  std::unique_ptr<Catalog> store;
  std::optional<SharedSchema> schema;
};

} // namespace mloadc
