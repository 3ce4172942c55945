#include "frontend/lower/ahead_rules.h"

#include "frontend/lower/shared_schema.h"
#include "runtime/support/errors.h"

#include <algorithm>

namespace mloadc {

void demote(Diagnostic &diagnostic) {
  diagnostic.severity = Severity::Warning;
  diagnostic.returnCode = Success;
}

void excuseUnknowns(std::vector<Diagnostic> &reported, bool hasSchema, bool hasStore) {
  if (!hasSchema && !hasStore)
    std::erase_if(reported, [](const Diagnostic &diagnostic) { return !diagnostic.missingTable.empty(); });
  for (Diagnostic &diagnostic : reported)
    if (!diagnostic.neededVariable.empty() || (!hasSchema && !diagnostic.missingTable.empty()))
      demote(diagnostic);
}

ScriptCatalog::Definitions loadSchemaAhead(SchemaFiles &files, const std::string &user, const AheadOptions &ahead,
                                           CompiledScript &script) {
  const auto loaded = ahead.sharedSchema ? ahead.sharedSchema->forUser(user)
                                         : std::make_shared<const LoadedSchema>(files, user, ahead.store);
  files.unusable = loaded->unusable;
  files.differences = loaded->differences;
  if (ahead.sharedSchema)
    return loaded->definitions;
  script.schemaTables = loaded->tables;
  std::ranges::copy(loaded->diagnostics, std::back_inserter(script.diagnostics));
  if (ahead.purpose == AheadPurpose::Check)
    std::ranges::move(loaded->warningsOfCheck(), std::back_inserter(script.diagnostics));
  return loaded->definitions;
}

} // namespace mloadc
