// A statement that reads or changes rows outside a task.
#pragma once

#include "runtime/plan/relation.h"
#include <algorithm>

namespace mloadc {

/// Rows for a statement's table: one to erase, one to insert, or both, for each row of a relation. A row has a slot
/// for each column. If the table has no primary index, an old row has one more, for its hash.
struct RowFlow {
  relation::Id rows = 0;
  relation::Slots oldRow;
  relation::Slots newRow;
  std::vector<uint16_t> notNullColumns; ///< those of `newRow` that no kernel has tested
  bool counted = true;                  ///< false for the rows that stay in a table that is written anew
};

struct ActivityCount {
  uint64_t rows = 0;
  uint64_t inserted = 0; ///< of those
};

/// What a statement scans when it runs for many records at once. No script can give a table this name.
inline const TableName recordsTable{"", ";records"};

struct StatementPlan {
  enum class Kind : uint8_t {
    Insert,
    Update,
    Delete,
    Merge,
    Select, ///< its one flow's `newRow` is its answer
    Abort,  ///< it fails if its one flow has a row
  };

  Kind kind = Kind::Insert;
  TableName table;
  KernelSet kernels;
  std::vector<Type> slots;
  std::vector<relation::Relation> relations;
  std::vector<RowFlow> flows;
  std::optional<RowFlow> otherwise;      ///< the ELSE INSERT of an UPDATE that changes no row
  bool dropsOldRows = false;             ///< the table starts empty: all its rows go, or see `flowsIn`
  std::vector<uint16_t> omittedColumns;  ///< those that its INSERT leaves for a server to fill, in ascending order
  bool dropDuplicateRows = false;        ///< as INSERT ... SELECT does, for a SET table
  std::vector<std::string> columnNames;  ///< of a SELECT
  std::vector<std::string> columnTitles; ///< for a report, in UTF-8
  std::vector<Type> columnTypes;
  std::string abortMessage;
  bool explainOnly = false;
  relation::Slots storedRow; ///< those of the Scan whose rows an UPDATE, DELETE or MERGE changes
  /// What `{3}` stands for in a ServerSql. Those that are not constants come in turn from a kernel without inputs.
  std::vector<std::optional<Constant>> serverValues;
  relation::Computation serverValuesKernel;

  std::vector<Column> answerColumns() const {
    std::vector<Column> columns;
    columns.reserve(columnTypes.size());
    for (const Type &type : columnTypes)
      columns.push_back({.name = columnNames[columns.size()], .type = type});
    return columns;
  }
  bool changesRows() const { return kind < Kind::Select && !explainOnly; }
  bool scansWholeTable() const {
    return std::ranges::any_of(relations, [](const relation::Relation &relation) {
      const auto *scan = std::get_if<relation::Scan>(&relation.operation);
      return scan && !scan->lookupRow;
    });
  }
  bool inserts(const RowFlow &flow) const { return kind == Kind::Insert || (flow.oldRow.empty() && flow.counted); }
  /// A server keeps no hashes, so there a table without a primary index is written anew, with the rows that stay.
  /// Any other store erases the old rows where they are.
  bool startsEmptyIn(bool server) const { return dropsOldRows && (server || flows.empty()); }
  std::vector<RowFlow> flowsIn(bool server) const {
    std::vector<RowFlow> chosen = flows;
    if (!startsEmptyIn(server))
      std::erase_if(chosen, [](const RowFlow &flow) { return !flow.counted; });
    return chosen;
  }
  bool deletesAll() const { return kind == Kind::Delete && flows.empty(); }
};

} // namespace mloadc
