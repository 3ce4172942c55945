#include "runtime/store/postgres/table/server_catalog.h"

#include "runtime/plan/codec.h"
#include "runtime/store/postgres/table/binary_form.h"
#include "runtime/support/text.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::postgres {
namespace {

class UnsupportedTable : public JobError {
public:
  using JobError::JobError;
};

constexpr const char *visibleTables = "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
                                      "WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'";

std::optional<Table> storedDefinition(Connection &connection, const std::string &condition,
                                      const std::vector<std::string> &parameters) {
  const Result result = connection.query("SELECT definition FROM mloadc.objects WHERE " + condition, parameters);
  return result.rows() == 0 ? std::nullopt : std::optional(decodeTable(result.text(0, 0)));
}

/// Gives whether they are exactly those of `stored`.
bool takeColumns(std::vector<ServerColumn> found, const std::optional<Table> &stored, Table &table) {
  bool asStored = stored && stored->columns.size() == found.size();
  table.columns.clear();
  for (ServerColumn &server : found) {
    if (table.findColumn(server.column.name))
      throw UnsupportedTable(fmt::format("{} has two columns named {} but for letter case, which is unsupported",
                                         table.name.text(), server.column.name));
    const std::optional<uint16_t> known = stored ? stored->findColumn(server.column.name) : std::nullopt;
    const bool unchanged = known && serverTypeOf(stored->columns[*known]) == server.form.type;
    asStored = asStored && unchanged && *known == table.columns.size();
    Column &column = table.columns.emplace_back(unchanged ? stored->columns[*known] : server.column);
    column.notNull = server.column.notNull;
    column.number = server.column.number;
  }
  return asStored;
}

/// For the table's columns in their final order.
void takeForms(const std::vector<ServerColumn> &found, Relation &relation) {
  for (const Column &column : relation.table.columns) {
    const ServerColumn &server =
        *std::ranges::find(found, column.number, [](const ServerColumn &one) { return one.column.number; });
    if (server.neverUpdated)
      relation.fixedColumns.push_back(relation.columns.size());
    relation.columns.push_back(identifier(server.column.name));
    // A definition may know a Teradata type for what would otherwise be text, such as an INTERVAL.
    relation.forms.push_back(column.type.isCharacter() ? server.form : ServerForm{server.form.type});
  }
}

void readLeaves(Cluster &cluster, Connection &connection, Relation &relation) {
  const std::vector<std::string> oid{int8Parameter(relation.oid)};
  const Result leaves = connection.query(R"(
    SELECT coalesce(s.srvname::text, ''), coalesce(pg_get_partition_constraintdef(c.oid), 'true'),
      coalesce((SELECT option_value FROM pg_options_to_table(f.ftoptions) WHERE option_name = 'schema_name'), n.nspname::text),
      coalesce((SELECT option_value FROM pg_options_to_table(f.ftoptions) WHERE option_name = 'table_name'), c.relname::text)
    FROM pg_partition_tree($1::int8::oid) t JOIN pg_class c ON c.oid = t.relid JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_foreign_table f ON f.ftrelid = c.oid LEFT JOIN pg_foreign_server s ON s.oid = f.ftserver
    WHERE t.isleaf ORDER BY c.oid)",
                                         oid);
  for (size_t row = 0; row < leaves.rows(); ++row)
    relation.leaves.push_back({&cluster.server(leaves.text(row, 0)),
                               identifier(leaves.text(row, 2)) + "." + identifier(leaves.text(row, 3)),
                               leaves.text(row, 1)});
}

std::vector<uint16_t> partitionColumnsOf(Connection &connection, const Relation &relation) {
  // A partitioned table's record of its key is a dependency of each column in it on the table.
  const Result key = connection.query(R"(
    SELECT DISTINCT attname::text FROM pg_partition_tree($1::int8::oid) t
      JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = t.relid AND d.refobjid = t.relid AND d.deptype = 'i'
      JOIN pg_attribute ON attrelid = t.relid AND attnum = d.objsubid)",
                                      {int8Parameter(relation.oid)});
  std::vector<uint16_t> columns;
  columns.reserve(key.rows());
  for (size_t row = 0; row < key.rows(); ++row)
    columns.push_back(relation.table.findColumn(key.text(row, 0)).value());
  return columns;
}

/// Its B-trees of plain columns, the primary key first.
std::vector<Index> plainIndexes(Connection &connection, const std::string &sql, const Table &table) {
  const Result result = connection.query(R"(
    SELECT indexrelid::regclass::text, indisunique, attname::text
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam,
      unnest(indkey::int2[]) WITH ORDINALITY k(number, place), pg_attribute
    WHERE indrelid = $1::text::regclass AND amname = 'btree' AND indisvalid AND indexprs IS NULL AND indpred IS NULL
      AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number
    ORDER BY indisprimary DESC, indexrelid::regclass::text, place)",
                                         {sql});
  std::vector<Index> indexes;
  for (size_t row = 0; row < result.rows(); ++row) {
    if (indexes.empty() || indexes.back().name != result.text(row, 0))
      indexes.push_back({.name = result.text(row, 0), .unique = result.integer(row, 1) != 0});
    indexes.back().columns.push_back(table.findColumn(result.text(row, 2)).value());
  }
  return indexes;
}

/// Rows travel in binary form, in which one type can pass for another.
void checkShardColumns(const Relation &relation, const Leaf &leaf) {
  const Result result = leaf.server->connect()->query(
      "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid "
      "WHERE attrelid = $1::text::regclass AND typtype <> 'd'",
      {leaf.sql});
  for (size_t row = 0; row < result.rows(); ++row)
    if (const std::optional<uint16_t> column = relation.table.findColumn(result.text(row, 0));
        column && relation.forms[*column].type != result.text(row, 1))
      throw UnsupportedTable(fmt::format("column {} of {} is {} on the coordinator, but {} on shard {}",
                                         result.text(row, 0), relation.table.name.text(), relation.forms[*column].type,
                                         result.text(row, 1), leaf.server->name));
}

void readNativeRules(Connection &connection, Relation &relation) {
  Table &table = relation.table;
  // A table with foreign partitions can have no key of its own, but they can.
  const auto foreign = std::ranges::find_if(relation.leaves, [](const Leaf &leaf) { return leaf.server->isShard(); });
  table.serverIndexes = foreign == relation.leaves.end()
                            ? plainIndexes(connection, relation.sql, table)
                            : plainIndexes(*foreign->server->connect(), foreign->sql, table);
  const auto isKey = [&](const Index &index) {
    return index.unique &&
           std::ranges::all_of(index.columns, [&](uint16_t column) { return table.columns[column].notNull; });
  };
  const auto key = std::ranges::find_if(table.serverIndexes, isKey);
  setPrimaryIndex(table, key == table.serverIndexes.end() ? Index() : asPrimaryIndex(table, *key));
  const Result triggers =
      connection.query("SELECT tgname::text FROM pg_trigger WHERE tgrelid = $1::int8::oid AND NOT tgisinternal",
                       {int8Parameter(relation.oid)});
  for (size_t row = 0; row < triggers.rows(); ++row)
    table.serverTriggers.push_back(triggers.text(row, 0));
  const Result references = connection.query(
      "SELECT n.nspname::text, c.relname::text FROM pg_constraint k JOIN pg_class c ON c.oid = confrelid "
      "JOIN pg_namespace n ON n.oid = c.relnamespace WHERE conrelid = $1::int8 AND contype = 'f'",
      {int8Parameter(relation.oid)});
  for (size_t row = 0; row < references.rows(); ++row)
    table.references.push_back({.parent = {references.text(row, 0), references.text(row, 1)}});
}

/// After another tool has altered one of mloadc's tables: what named a column by its position follows it.
void followColumns(const Table &stored, Table &table) {
  const auto follow = [&](std::vector<uint16_t> &columns) {
    for (uint16_t &column : columns) {
      const std::optional<uint16_t> position = table.findColumn(stored.columns[column].name);
      if (!position)
        return false;
      column = *position;
    }
    return true;
  };
  if (!follow(table.primaryIndex.columns))
    table.primaryIndex = {};
  const auto lost = [&](auto &user) { return !follow(user.columns); };
  std::erase_if(table.secondaryIndexes, lost);
  std::erase_if(table.references, lost);
  if (!follow(table.partitioningColumns)) {
    table.partitioning.clear();
    table.partitioningColumns.clear();
  }
}

} // namespace

const std::string relationByName =
    fmt::format(R"(SELECT coalesce((SELECT c.oid {0} AND n.nspname = $1::text AND c.relname = $2::text),
      (SELECT c.oid {0} AND lower(n.nspname::text COLLATE "C") = $1 AND lower(c.relname::text COLLATE "C") = $2
       ORDER BY n.nspname::text = $1 DESC, c.relname::text = $2 DESC, c.oid LIMIT 1)))",
                visibleTables);

std::vector<std::string> nameParameters(const TableName &name) {
  return {lowerCased(name.database), lowerCased(name.name)};
}

namespace {

/// The catalog's row for a relation.
struct CatalogEntry {
  int64_t oid;
  TableName name;
  char kind;
  bool hasHeirs;
  bool cascades;
};

std::optional<CatalogEntry> findCatalogEntry(Connection &connection, const TableName &name) {
  const Result found = connection.query(fmt::format(R"(
    SELECT c.oid::int8, n.nspname::text, c.relname::text, c.relkind::text,
      c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
      c.relhastriggers AND EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid AND confdeltype IN ('c', 'n', 'd'))
    {} AND c.oid = ({}))",
                                                    visibleTables, relationByName),
                                        nameParameters(name));
  if (found.rows() == 0)
    return std::nullopt;
  return CatalogEntry{found.integer(0, 0),
                      {found.text(0, 1), found.text(0, 2)},
                      found.text(0, 3).front(),
                      found.integer(0, 4) != 0,
                      found.integer(0, 5) != 0};
}

uint64_t lastingIdOf(Connection &connection, int64_t oid) {
  const Result note = connection.query("SELECT value FROM mloadc.notes WHERE relation = $1::int8::oid AND key = $2",
                                       {int8Parameter(oid), std::string(firstOidNote)});
  return note.rows() == 0 ? oid : note.integer(0, 0);
}

/// Without `withLeaves` it asks no shard.
Relation describeRelation(const RelationSource &source, Connection &connection, const CatalogEntry &entry,
                          bool withLeaves) {
  if (entry.hasHeirs)
    throw UnsupportedTable(fmt::format("other tables inherit from {}, which is unsupported", entry.name.text()));
  const std::optional<Table> stored =
      source.ownSchema ? storedDefinition(connection, "relation = $1::int8::oid", {int8Parameter(entry.oid)})
                       : std::nullopt;
  const bool isTable = entry.kind == 'r' || entry.kind == 'p';
  Relation relation{.table = stored.value_or(Table{.native = true, .serverView = !isTable, .multiset = true}),
                    .sql = identifier(entry.name.database) + "." + identifier(entry.name.name),
                    .oid = entry.oid,
                    .partitioned = entry.kind == 'p',
                    .cascades = entry.cascades,
                    .ownTable = stored.has_value()};
  Table &table = relation.table;
  if (table.name != entry.name)
    table.name = entry.name;
  table.id = source.ownSchema ? lastingIdOf(connection, entry.oid) : entry.oid;

  const std::vector<ServerColumn> columns = readServerColumns(connection, entry.oid);
  const bool asStored = takeColumns(columns, stored, table);
  if (withLeaves && relation.partitioned)
    readLeaves(source.cluster, connection, relation);
  else if (withLeaves)
    relation.leaves.push_back(
        {&source.cluster.coordinator, relation.sql, "true", entry.kind == 'r' || entry.kind == 'v'});
  if (!stored) {
    readNativeRules(connection, relation);
    table = source.natives.describe(std::move(table));
  } else if (!asStored) {
    followColumns(*stored, table);
  }
  takeForms(columns, relation);

  if (withLeaves && relation.partitioned)
    relation.partitionColumns = partitionColumnsOf(connection, relation);
  // A row that moves to another partition is written whole.
  for (Column &column : table.columns)
    column.unread = column.unread && relation.routedByKey();
  for (const Leaf &leaf : relation.leaves)
    if (!asStored && leaf.server->isShard())
      checkShardColumns(relation, leaf);
  return relation;
}

std::optional<Relation> readRelationNamed(const RelationSource &source, Connection &connection, const TableName &name,
                                          bool withLeaves) {
  if (const std::optional<CatalogEntry> entry = findCatalogEntry(connection, name))
    return describeRelation(source, connection, *entry, withLeaves);
  const std::optional<Table> recorded =
      source.ownSchema
          ? storedDefinition(connection, "database = $1 AND name = $2 AND relation IS NULL", nameParameters(name))
          : std::nullopt;
  return recorded ? std::optional(Relation{*recorded}) : std::nullopt;
}

} // namespace

std::optional<Relation> findRelation(const RelationSource &source, Connection &connection, const TableName &name) {
  return readRelationNamed(source, connection, name, true);
}

Relation existingRelation(const RelationSource &source, Connection &connection, const TableName &name) {
  if (std::optional<Relation> relation = findRelation(source, connection, name))
    return std::move(*relation);
  throw DatabaseError(ErrorCode::NoSuchObject, fmt::format("Object '{}' does not exist.", name.text()));
}

Definitions allDefinitions(const RelationSource &source, Connection &connection) {
  const Result names = connection.query(fmt::format(
      "SELECT n.nspname::text, c.relname::text {} AND NOT c.relispartition AND n.nspname NOT LIKE 'pg\\_%' "
      "AND n.nspname NOT IN ('information_schema', 'mloadc') {}",
      visibleTables, source.ownSchema ? "UNION SELECT database, name FROM mloadc.objects WHERE relation IS NULL" : ""));
  Definitions definitions;
  for (size_t row = 0; row < names.rows(); ++row) {
    const TableName name{names.text(row, 0), names.text(row, 1)};
    try {
      if (auto relation = readRelationNamed(source, connection, name, false))
        definitions.tables.push_back(std::move(relation->table));
    } catch (const UnsupportedTable &refusal) {
      definitions.refused.push_back({name, refusal.what()});
    }
  }
  return definitions;
}

} // namespace mloadc::postgres
