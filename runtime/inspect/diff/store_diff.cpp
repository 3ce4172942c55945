#include "runtime/inspect/diff/store_diff.h"

#include "runtime/inspect/diff/sources/table_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace mloadc::diff {
namespace {

/// By `TableName::key`: the names that PostgreSQL has in several letter cases. A store reads only one table by each.
std::set<std::string> ambiguousNamesOf(Store &store) {
  std::set<std::string> seen, ambiguous;
  for (const Table &table : store.allTables())
    if (!seen.insert(table.name.key()).second)
      ambiguous.insert(table.name.key());
  return ambiguous;
}

constexpr std::string_view ambiguousName =
    "several tables of the database have this name, in different letter cases; rename all but one";

/// Those that users made, by `TableName::key`. A load's own tables, such as its error tables, are left out.
/// An ambiguous name stays in, whatever it reaches, since it may hide a table.
std::map<std::string, Table> userTablesOf(Store &store, const std::set<std::string> &ambiguous) {
  std::map<std::string, Table> tables;
  for (const Table &table : store.allTables())
    if ((table.kind == ObjectKind::Table && table.role == TableRole::User && !table.serverView) ||
        ambiguous.contains(table.name.key()))
      tables[table.name.key()] = table;
  return tables;
}

} // namespace

OpenSide::OpenSide(Store &store, const TableName &name, const StoreReading &reading)
    : reader(openForReading(store, name, reading.compileView)), rows(rowsOfTable(*reader, reading.rules)) {}

void checkUnambiguous(Store &store, const TableName &name) {
  if (ambiguousNamesOf(store).contains(name.key()))
    throw JobError(fmt::format("cannot compare {}: {}", name.text(), ambiguousName), UserError);
}

void checkIgnoredColumns(const CompareOptions &options, std::span<const Table> tables) {
  for (const std::string &name : options.ignored)
    if (std::ranges::none_of(tables, [&](const Table &table) { return table.findColumn(name).has_value(); }))
      throw JobError(fmt::format("--ignore names {}, but neither side has such a column", name), UserError);
}

StoreDiff compareStores(Store &store, Store &other, const StoreReading &reading, const CompareOptions &options,
                        FunctionRef<void(const TableDiff &)> show) {
  std::set<std::string> ambiguous = ambiguousNamesOf(store);
  ambiguous.merge(ambiguousNamesOf(other));
  const std::map<std::string, Table> left = userTablesOf(store, ambiguous);
  const std::map<std::string, Table> right = userTablesOf(other, ambiguous);
  std::vector<Table> tables;
  std::map<std::string, TableName> names;
  std::map<std::string, std::string> refusals;
  for (Store *side : {&store, &other})
    for (const auto &[name, reason] : side->refusedTables()) {
      names.emplace(name.key(), name);
      refusals.emplace(name.key(), reason);
    }
  for (const auto *side : {&left, &right})
    for (const auto &[key, table] : *side) {
      tables.push_back(table);
      names.emplace(key, table.name);
    }
  if (names.empty())
    throw JobError("neither store has a table to compare; name a view or an error table as TABLE", UserError);
  checkIgnoredColumns(options, tables);

  using enum TableDiff::State;
  StoreDiff result;
  // A table that cannot be read does not stop the others.
  const auto failed = [&](const TableName &name, std::string_view cause, int returnCode) {
    result.failure = std::max({result.failure, returnCode, int{UserError}});
    return TableDiff{.table = name.text(), .state = Failed, .error = std::string(cause)};
  };
  const auto compare = [&](const std::string &key, const TableName &name) {
    if (ambiguous.contains(key))
      return failed(name, ambiguousName, UserError);
    if (refusals.contains(key))
      return failed(name, refusals.at(key), UserError);
    if (!left.contains(key) || !right.contains(key))
      return TableDiff{.table = name.text(), .state = left.contains(key) ? OnlyLeft : OnlyRight};
    try {
      const OpenSide here(store, name, reading), there(other, name, reading);
      return compareRows(*here.rows, *there.rows, options);
    } catch (const JobError &error) {
      return failed(name, error.what(), error.returnCode);
    } catch (const DatabaseError &error) {
      return failed(name, error.what(), UserError);
    }
  };
  for (const auto &[key, name] : names)
    show(result.tables.emplace_back(compare(key, name)));
  return result;
}

} // namespace mloadc::diff
