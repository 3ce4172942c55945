#include "runtime/query/run_statement.h"

#include "runtime/query/operators/node.h"
#include "runtime/query/statement_writer.h"
#include "runtime/support/errors.h"
#include <algorithm>

namespace mloadc {

/// A lookup is as quick from here, and sure to use its index.
static std::optional<ActivityCount> runOnServer(const StatementPlan &plan, const StatementSite &site, Change &change) {
  const auto isTemporary = [&](const TableName &name) {
    return name == recordsTable || (site.temporaryStore && site.temporaryStore->findTable(name));
  };
  if (!plan.scansWholeTable() || std::ranges::any_of(tablesScannedBy(plan), isTemporary))
    return std::nullopt;
  std::vector<Constant> values;
  {
    // This refuses tables that cannot be read. Its locks must go before the server waits for any of its own.
    Snapshot tables = site.snapshotFor(plan);
    query::Execution execution(plan, tables, site.session, site.resources);
    if (!execution.serverValues())
      return std::nullopt;
    values = *execution.serverValues();
  }
  return site.store.runWhole(plan, values, change);
}

ActivityCount changeRows(const StatementPlan &plan, Store &home, const StatementSite &site,
                         const std::function<void(Change &)> &publish, const std::function<void()> &whenLocked) {
  StatementWriter writer(home, plan, site.resources);
  if (whenLocked)
    whenLocked();
  if (const auto count = home.isServer() ? runOnServer(plan, site, writer.change()) : std::nullopt) {
    publish(writer.change());
    return *count;
  }
  ActivityCount count;
  if (plan.deletesAll()) {
    count.rows = home.read(plan.table)->rowCount();
  } else {
    // They end before the commit, so that their readers do not keep the old blocks from being freed.
    Snapshot tables = site.snapshotFor(plan);
    query::Execution execution(plan, tables, site.session, writer.queryResources(), site.progress);
    count = writer.write(execution, plan.flowsIn(home.isServer()));
    if (count.rows == 0 && plan.otherwise)
      count = writer.write(execution, {&*plan.otherwise, 1});
  }
  const RowCounts written = writer.finish();
  publish(writer.change());
  return {count.rows - written.duplicates, count.inserted - written.duplicates};
}

std::unique_ptr<TableReader> answerQuery(const StatementPlan &plan, const StatementSite &site) {
  Snapshot tables = site.snapshotFor(plan);
  query::Execution execution(plan, tables, site.session, {site.resources.threads, site.resources.memoryBytes / 4 * 3},
                             site.progress);
  return answerOf(execution);
}

void streamQuery(const StatementPlan &plan, const StatementSite &site, AnswerConsumer consume) {
  Snapshot tables = site.snapshotFor(plan);
  query::Execution execution(plan, tables, site.session, {site.resources.threads, site.resources.memoryBytes / 4 * 3},
                             site.progress);
  const RowFlow &flow = plan.flows.front();
  const std::shared_ptr<query::Node> node = execution.node(flow.rows, {flow.newRow});
  const std::vector<size_t> columns = query::positionsIn(node->slots, flow.newRow);
  query::PerThread<query::ColumnPicker> pickers(execution);
  node->drainWhile(
      [&](unsigned thread, const ColumnBatch &batch) { return consume(thread, pickers.of(thread, columns)(batch)); });
}

void tryInsert(const StatementPlan &plan, const Table &table, const StatementSite &site) {
  Snapshot tables = site.snapshotFor(plan);
  query::Execution execution(plan, tables, site.session, site.resources, site.progress);
  tryRows(execution, plan.flows.front(), table);
}

void abortIfDue(const StatementPlan &plan, const StatementSite &site) {
  Snapshot tables = site.snapshotFor(plan);
  query::Execution execution(plan, tables, site.session, site.resources, site.progress);
  execution.node(plan.flows.front().rows, {})->drain([&](unsigned, const ColumnBatch &) {
    if (plan.abortMessage.empty())
      throw DatabaseError(ErrorCode::Aborted, "User-generated transaction ABORT.");
    throw DatabaseError(ErrorCode::AbortedWithMessage, plan.abortMessage);
  });
}

} // namespace mloadc
