// Reads relations from the server's catalog, which is the truth. For a table that mloadc made, the Teradata definition
// in mloadc.objects adds what PostgreSQL has no place for, such as formats and SET.
#pragma once

#include "runtime/catalog/native_table.h"
#include "runtime/store/postgres/table/relation.h"
#include "runtime/store/store.h"

namespace mloadc::postgres {

/// What it takes to read a store's definitions.
struct RelationSource {
  Cluster &cluster;
  NativeTables &natives;
  bool ownSchema; ///< whether the schema `mloadc` exists
};

/// Throws for a table that mloadc cannot take.
std::optional<Relation> findRelation(const RelationSource &source, Connection &connection, const TableName &name);
Relation existingRelation(const RelationSource &source, Connection &connection, const TableName &name);

struct Definitions {
  std::vector<Table> tables;
  std::vector<RefusedTable> refused; ///< by `findRelation`
};
/// It asks no shard, so another tool's sharded table shows no key.
Definitions allDefinitions(const RelationSource &source, Connection &connection);

/// A table's oid does not survive pg_dump, so this note keeps the one that it first had, as `Table::id`.
inline constexpr std::string_view firstOidNote = "postgres-first-oid";

/// Selects the oid of the table that parameters 1 and 2 name, in lower case.
extern const std::string relationByName;
std::vector<std::string> nameParameters(const TableName &name);

} // namespace mloadc::postgres
