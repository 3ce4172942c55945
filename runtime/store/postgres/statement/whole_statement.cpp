// Each flow of the plan becomes a data-modifying query of one WITH clause, so all see the tables as they were.
//
// An update or a deletion first lists its rows with their places, and then changes the rows at those places. If it
// changes fewer than it listed, then two rows would update one, or another client or a trigger has come between. That,
// like any error, undoes the statement, and mloadc runs it in its own way.
#include "runtime/store/postgres/statement/whole_statement.h"

#include "runtime/store/postgres/statement/relation_sql.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc::postgres {
namespace {

using relation::serverNameOfSlot;

bool isOnOneServer(const Relation &relation) {
  return !relation.sql.empty() &&
         std::ranges::none_of(relation.leaves, [](const Leaf &leaf) { return leaf.server->isShard(); });
}

/// Whether the server refuses each repeated row or key that mloadc would refuse or drop.
bool refusesDuplicates(const Relation &target) {
  const Table &table = target.table;
  const Index &key = table.primaryIndex;
  if (!key.unique)
    return table.multiset && (target.ownTable || std::ranges::none_of(table.secondaryIndexes, &Index::unique));
  // Another tool's key takes `a` and `a ` for two.
  const auto isVarChar = [&](uint16_t column) {
    return table.columns[column].type.kind == TypeKind::VarChar && !table.columns[column].type.isServerType();
  };
  return target.keyIsEnforced() && (target.ownTable || std::ranges::none_of(key.columns, isVarChar));
}

class WholeStatement {
public:
  WholeStatement(const StatementPlan &plan, std::span<const Constant> values,
                 const std::map<std::string, Relation> &tables)
      : plan(plan), target(tables.at(plan.table.key())), relations(plan, values, tables) {
    for (const RowFlow &flow : plan.flows) {
      if (!flow.counted)
        continue;
      if (plan.kind == StatementPlan::Kind::Merge && plan.dropsOldRows)
        throw NotForServer();
      if (plan.inserts(flow))
        addInsert(flow);
      else
        addChange(flow);
    }
  }

  /// It gives the rows that it changed, how many of the listed ones it missed, and those that it inserted.
  std::string sql() const {
    return fmt::format("WITH {}, {} SELECT {}, 0{}, {}", fmt::join(relations.queries, ", "), fmt::join(writes, ", "),
                       fmt::join(changedCounts, " + "), fmt::join(missedCounts, ""), insertedCount);
  }

private:
  std::string addWrite(const std::string &sql) {
    const std::string name = fmt::format("write{}", writes.size());
    writes.push_back(fmt::format("{} AS ({} RETURNING 1)", name, sql));
    return changedCounts.emplace_back(fmt::format("(SELECT count(*) FROM {})", name));
  }

  /// `--schema` may say NOT NULL where the server does not.
  std::string guardsFor(const RowFlow &flow, std::span<const uint16_t> columns) const {
    std::string guards = " WHERE true";
    for (const uint16_t column : columns)
      if (!target.ownTable && target.table.columns[column].notNull)
        guards += " AND " + relation::serverGuard(serverNameOfSlot(flow.newRow[column]) + " IS NOT NULL");
    return guards;
  }

  void addInsert(const RowFlow &flow) {
    std::vector<uint16_t> columns;
    std::ranges::set_difference(target.allColumns(), plan.omittedColumns, std::back_inserter(columns));
    if (!refusesDuplicates(target))
      throw NotForServer();
    std::vector<std::string> values;
    values.reserve(columns.size());
    for (const uint16_t column : columns)
      values.push_back(target.received(column, serverNameOfSlot(flow.newRow[column])));
    insertedCount =
        addWrite(fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}{}", target.sql, target.list(columns),
                             fmt::join(values, ", "), relations.nameOf(flow.rows), guardsFor(flow, columns)));
  }

  /// Those whose new value is not simply the old one.
  std::vector<uint16_t> setColumns(const RowFlow &flow) const {
    const auto *compute = std::get_if<relation::Compute>(&plan.relations[flow.rows].operation);
    std::vector<uint16_t> columns = target.allColumns();
    std::erase_if(columns, [&](uint16_t column) {
      return flow.newRow.empty() || (compute && std::ranges::any_of(compute->copies, [&](const relation::Copy &copy) {
                                       return copy.from == plan.storedRow[column] && copy.to == flow.newRow[column];
                                     }));
    });
    return columns;
  }

  void requireUpdatable(std::span<const uint16_t> columns) const {
    const Table &table = target.table;
    const auto isSet = [&](uint16_t column) { return std::ranges::count(columns, column) != 0; };
    const bool keepsKey = table.primaryIndex.unique && std::ranges::none_of(table.primaryIndex.columns, isSet);
    const auto isUnread = [&](uint16_t column) { return table.columns[column].unread; };
    if (columns.empty() || std::ranges::any_of(columns, isUnread) || (!keepsKey && !refusesDuplicates(target)))
      throw NotForServer();
  }

  void addChange(const RowFlow &flow) {
    const std::string rows = relations.nameOf(flow.rows), listed = fmt::format("listed{}", writes.size());
    if (!relations.placesRows(flow.rows))
      throw NotForServer();
    const std::vector<uint16_t> columns = setColumns(flow);
    std::string newValues;
    std::vector<std::string> assignments;
    for (const uint16_t column : columns) {
      const std::string value = serverNameOfSlot(flow.newRow[column]);
      newValues += ", " + value;
      assignments.push_back(fmt::format("{} = {}", target.columns[column], target.received(column, value)));
    }
    if (!flow.newRow.empty())
      requireUpdatable(columns);
    writes.push_back(fmt::format("{} AS MATERIALIZED (SELECT part, place{} FROM {}{})", listed, newValues, rows,
                                 guardsFor(flow, columns)));
    const std::string atPlaces = fmt::format("{0} WHERE t.ctid = {0}.place AND t.tableoid = {0}.part", listed);
    const std::string changed =
        addWrite(flow.newRow.empty()
                     ? fmt::format("DELETE FROM {} t USING {}", target.sql, atPlaces)
                     : fmt::format("UPDATE {} t SET {} FROM {}", target.sql, fmt::join(assignments, ", "), atPlaces));
    missedCounts.push_back(fmt::format(" + (SELECT count(*) FROM {}) - {}", listed, changed));
  }

  const StatementPlan &plan;
  const Relation &target;
  RelationSql relations;
  std::vector<std::string> writes, changedCounts, missedCounts;
  std::string insertedCount = "0";
};

std::map<std::string, Relation> tablesOf(const StatementPlan &plan, const RelationSource &source,
                                         Connection &connection) {
  std::map<std::string, Relation> tables;
  const auto add = [&](const TableName &name) {
    if (tables.contains(name.key()))
      return;
    std::optional<Relation> found = findRelation(source, connection, name);
    const auto assumed = std::ranges::find(plan.kernels.assumed, name, &Table::name);
    if (!found || !isOnOneServer(*found) || assumed == plan.kernels.assumed.end() ||
        firstDifference(*assumed, found->table))
      throw NotForServer();
    tables.emplace(name.key(), std::move(*found));
  };
  add(plan.table);
  for (const relation::Relation &relation : plan.relations)
    if (const auto *scan = std::get_if<relation::Scan>(&relation.operation))
      add(scan->table);
  return tables;
}

} // namespace

std::optional<ActivityCount> runOnServer(const StatementPlan &plan, std::span<const Constant> values,
                                         const RelationSource &source, RelationChange &change) {
  std::string sql;
  try {
    const Server::Lease connection = source.cluster.coordinator.connect();
    sql = WholeStatement(plan, values, tablesOf(plan, source, *connection)).sql();
    if (sql.find(relation::serverFold) != std::string::npos && !canFold(*connection))
      return std::nullopt;
  } catch (const NotForServer &) {
    return std::nullopt;
  }
  ActivityCount count;
  const auto isComplete = [&](const Result &counts) {
    count.rows = counts.integer(0, 0);
    count.inserted = counts.integer(0, 2);
    return counts.integer(0, 1) == 0 && (count.rows != 0 || !plan.otherwise);
  };
  return change.tryStatement(sql, isComplete) ? std::optional(count) : std::nullopt;
}

} // namespace mloadc::postgres
