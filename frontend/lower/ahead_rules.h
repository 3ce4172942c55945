// What compiling ahead of time is like for every utility.
#pragma once

#include "frontend/lower/schema_files.h"
#include "frontend/lower/script_catalog.h"

namespace mloadc {

/// Makes a warning of an error.
void demote(Diagnostic &diagnostic);

/// `check` is not told everything that a run is told.
void excuseUnknowns(std::vector<Diagnostic> &reported, bool hasSchema, bool hasStore);

/// What `--schema` defines for this user's job. `script` gets its tables and its diagnostics.
ScriptCatalog::Definitions loadSchemaAhead(SchemaFiles &files, const std::string &user, const AheadOptions &ahead,
                                           CompiledScript &script);

} // namespace mloadc
