#include "runtime/job/log/sql_tally.h"

#include <algorithm>

namespace mloadc {
namespace {

SqlTally::TableChanges &changesOf(std::vector<SqlTally::TableChanges> &all, const TableName &table) {
  const auto found = std::ranges::find(all, table, &SqlTally::TableChanges::table);
  return found != all.end() ? *found : all.emplace_back(table);
}

} // namespace

void SqlTally::add(const StepAction &action, const std::optional<ActivityCount> &activity) {
  const auto *statement = std::get_if<StatementPlan>(&action);
  if (!statement || !activity)
    return;
  const bool deletes = statement->kind == StatementPlan::Kind::Delete ||
                       (statement->kind == StatementPlan::Kind::Merge && !statement->flows.empty() &&
                        statement->flows[0].newRow.empty());
  const uint64_t inserted = statement->kind == StatementPlan::Kind::Insert ? activity->rows : activity->inserted;
  RowCounts &rows = changesOf(uncommitted, statement->table).rows;
  rows.inserts += inserted;
  (deletes ? rows.deletes : rows.updates) += activity->rows - inserted;
}

void SqlTally::commit() {
  for (const TableChanges &changes : uncommitted)
    changesOf(committed, changes.table).rows += changes.rows;
  uncommitted.clear();
}

void SqlTally::addRejected(const TableName &table, uint64_t records) {
  changesOf(committed, table).rejected += records;
}

void SqlTally::addFailure(const std::string &place, int code, std::string message) {
  // The repeats of a statement come together, so the search ends at the first failure of another.
  for (auto earlier = failed.rbegin(); earlier != failed.rend() && earlier->place == place; ++earlier) {
    if (earlier->code == code) {
      ++earlier->count;
      return;
    }
  }
  failed.push_back({place, code, std::move(message)});
}

} // namespace mloadc
