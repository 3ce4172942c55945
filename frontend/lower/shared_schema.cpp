#include "frontend/lower/shared_schema.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

/// Bounds the memory where each script has a user of its own.
constexpr size_t mostUsersKept = 32;

bool dependsOnUser(const LoadedSchema &loaded, const std::string &user) {
  const auto tableDepends = [&](const Table &table) {
    return table.name.database == user || (table.kind == ObjectKind::Macro && table.definitionDatabase == user) ||
           std::ranges::count(table.subjects, user, &TableName::database) > 0;
  };
  const auto faultDepends = [&](const UnusableObject &object) {
    return object.name.database == user || object.cause.missingDatabase == user;
  };
  return !loaded.diagnostics.empty() || std::ranges::any_of(loaded.tables, tableDepends) ||
         std::ranges::any_of(loaded.unusable, faultDepends);
}

} // namespace

LoadedSchema::LoadedSchema(SchemaFiles &files, const std::string &user, Catalog *store) {
  Diagnostics reported;
  tables = files.definitions(user, store, reported);
  unusable = files.unusable;
  differences = files.differences;
  diagnostics = reported.take();
  if (store)
    store->declare(tables);
  for (Table &table : tables) {
    // To a native table the schema only adds rules, which the store now knows.
    if (const std::optional<Table> stored = store ? store->findTable(table.name) : std::nullopt;
        !stored || !stored->native)
      definitions[table.name.key()] = std::make_shared<const Table>(table);
    if (!placeholdersIn(table.name.database).empty())
      table.name.database.clear();
  }
}

std::vector<Diagnostic> LoadedSchema::warningsOfCheck() const {
  std::vector<Diagnostic> warnings;
  for (const auto &[name, cause] : unusable) {
    Diagnostic &warning = warnings.emplace_back(cause);
    warning.hint(fmt::format("no job can use `{}`; other jobs are not affected", name.name));
    warning.severity = Severity::Warning;
    warning.returnCode = Success;
  }
  return warnings;
}

SharedSchema::SharedSchema(const ScriptOptions &options, Catalog *store) : files(options, reported), store(store) {
  const std::string nobody = "(no user)";
  auto loaded = std::make_shared<const LoadedSchema>(files, nobody, store);
  if (!dependsOnUser(*loaded, nobody)) {
    noteDiagnostics(*loaded);
    forEveryUser = std::move(loaded);
  }
}

std::shared_ptr<const LoadedSchema> SharedSchema::forUser(const std::string &user) {
  if (forEveryUser)
    return forEveryUser;
  const std::scoped_lock lock(mutex);
  if (const auto known = byUser.find(user); known != byUser.end())
    return known->second;
  if (byUser.size() == mostUsersKept)
    byUser.clear();
  auto loaded = std::make_shared<const LoadedSchema>(files, user, store);
  noteDiagnostics(*loaded);
  return byUser[user] = std::move(loaded);
}

void SharedSchema::noteDiagnostics(const LoadedSchema &loaded) {
  for (const std::vector<Diagnostic> &list : {loaded.diagnostics, loaded.warningsOfCheck()})
    for (const Diagnostic &one : list)
      found.try_emplace({one.place.file, one.place.line, one.place.column, one.message}, one);
}

std::vector<Diagnostic> SharedSchema::diagnostics() {
  const std::scoped_lock lock(mutex);
  std::vector<Diagnostic> all(reported.all().begin(), reported.all().end());
  for (const auto &[place, diagnostic] : found)
    all.push_back(diagnostic);
  return all;
}

} // namespace mloadc
