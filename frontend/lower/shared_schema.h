// `--schema` files, read once for the many scripts of a survey.
#pragma once

#include "frontend/lower/schema_files.h"
#include "frontend/lower/script_catalog.h"

#include <mutex>

namespace mloadc {

/// What schema files come to for the scripts of one logon user.
struct LoadedSchema {
  LoadedSchema(SchemaFiles &files, const std::string &user, Catalog *store);

  std::vector<Table> tables; ///< in the files' order
  ScriptCatalog::Definitions definitions;
  std::vector<UnusableObject> unusable;
  SchemaDifferences differences;
  std::vector<Diagnostic> diagnostics;

  /// One for each unusable object.
  std::vector<Diagnostic> warningsOfCheck() const;
};

/// Thread-safe, if the store is.
class SharedSchema {
public:
  SharedSchema(const ScriptOptions &options, Catalog *store);

  std::shared_ptr<const LoadedSchema> forUser(const std::string &user);
  /// What is wrong with the files, for all the users so far. No script reports it again.
  std::vector<Diagnostic> diagnostics();

private:
  void noteDiagnostics(const LoadedSchema &loaded);

  std::mutex mutex;
  Diagnostics reported;
  SchemaFiles files;
  Catalog *store;
  std::shared_ptr<const LoadedSchema> forEveryUser; ///< set if no name in the files depends on the user
  std::map<std::string, std::shared_ptr<const LoadedSchema>> byUser;
  std::map<std::tuple<std::string, uint32_t, uint32_t, std::string>, Diagnostic> found;
};

} // namespace mloadc
