#include "runtime/query/statement_writer.h"

#include "runtime/load/state/utility_lock.h"
#include "runtime/query/batch/key_columns.h"
#include "runtime/query/batch/row_codec.h"
#include "runtime/query/operators/operators.h"
#include "runtime/support/parallel.h"

#include <numeric>

namespace mloadc {
namespace {

using namespace query;

// A statement's memory, in eighths.
constexpr uint64_t eighthsForQuery = 3, eighthsForWorkRows = 2, eighthsForApplication = 3;

Resources eighthsOf(const Resources &all, uint64_t eighths) { return {all.threads, all.memoryBytes / 8 * eighths}; }

ChangeRequest requestFor(const StatementPlan &plan, const MemoryBudget &budget, bool server) {
  ChangeRequest request = budget.request(plan.table, 1, plan.startsEmptyIn(server));
  request.oneStatement = true;
  return request;
}

void requireValues(const Execution &execution, const RowFlow &flow, const ColumnBatch &newRows) {
  for (const uint16_t column : flow.notNullColumns)
    if (const uint8_t *nulls = newRows.columns[column].nulls; nulls && std::memchr(nulls, 1, newRows.rows))
      execution.fail(ErrorCode::SqlNullForNotNull, column);
}

/// Makes work rows of one flow's batches, on one thread.
class FlowEncoder {
public:
  FlowEncoder(const Execution &execution, const RowFlow &flow, const Node &node)
      : execution(execution), flow(flow), layout(execution.target->rowLayout()), forms(formsOf(*execution.target)),
        keys(forms, {execution.target->primaryIndex.columns.begin(), execution.target->primaryIndex.columns.end()}),
        encoder(layout), oldRows(positionsIn(node.slots, flow.oldRow)), newRows(positionsIn(node.slots, flow.newRow)) {}

  void encode(const ColumnBatch &batch, RowChanges::Pending &out) {
    if (flow.oldRow.size() > layout.types().size())
      encodeUnderStoredHashes(oldRows(batch), out.erasures);
    else if (!flow.oldRow.empty())
      encode(oldRows(batch), RowChanges::EraseRow, out.erasures);
    if (flow.newRow.empty())
      return;
    requireValues(execution, flow, newRows(batch));
    encode(newRows(batch), RowChanges::InsertRow, out.inserts);
  }

private:
  static std::vector<KeyForm> formsOf(const Table &table) {
    std::vector<KeyForm> forms;
    forms.reserve(table.primaryIndex.columns.size());
    for (const uint16_t column : table.primaryIndex.columns)
      forms.emplace_back(table.columns[column].type, relation::Likeness::CaseBlind);
    return forms;
  }

  void encode(const ColumnBatch &rows, uint32_t action, ByteBuffer &out) {
    keys.read(rows);
    encoder.encode(rows, keys.rangeHashes(), action, out);
  }

  void encodeUnderStoredHashes(const ColumnBatch &rows, ByteBuffer &out) {
    const int64_t *hashes = rows.columns[layout.types().size()].low;
    storedHashes.assign(hashes, hashes + rows.rows);
    encoder.encode(rows, storedHashes.data(), RowChanges::EraseRow, out);
  }

  const Execution &execution;
  const RowFlow &flow;
  RowLayout layout;
  std::vector<KeyForm> forms;
  KeyReader keys;
  RowEncoder encoder;
  ColumnPicker oldRows, newRows;
  std::vector<uint32_t> storedHashes;
};

struct RunningFlow {
  /// Whether each part has only rows for the table's range of the same number.
  bool comesByRange(const Index &primaryIndex) const {
    const auto isHashedOn = [&](const Slots &row) {
      return row.empty() ||
             std::ranges::equal(node->hashedOn, primaryIndex.columns, [&](const Slots &alike, uint16_t column) {
               return std::ranges::count(alike, row[column]) != 0;
             });
    };
    return !node->hashedOn.empty() && isHashedOn(flow.oldRow) && isHashedOn(flow.newRow);
  }

  RowFlow flow;
  bool inserts;
  NodePtr node;
  PerThread<FlowEncoder> encoders;
};

} // namespace

StatementWriter::StatementWriter(Store &store, const StatementPlan &plan, const Resources &resources)
    : plan(plan), resources(resources), isOnServer(store.isServer()),
      budget(eighthsOf(resources, eighthsForApplication), 0, false),
      memory(eighthsOf(resources, eighthsForWorkRows).memoryBytes),
      tableChange(beginUnflaggedChange(store, requestFor(plan, budget, isOnServer))),
      rows(tableChange->table(), budget, memory), identity(store, tableChange->table()) {
  requireDefinition(plan, tableChange->table());
  tableChange->leaveToServer(plan.omittedColumns);
}

Resources StatementWriter::queryResources() const { return eighthsOf(resources, eighthsForQuery); }

ActivityCount StatementWriter::write(Execution &execution, std::span<const RowFlow> flows) {
  execution.target = &tableChange->table();
  execution.identity = &identity;
  std::vector<RunningFlow> running;
  bool byRange = !isOnServer;
  for (const RowFlow &flow : flows) {
    running.push_back({flow, plan.inserts(flow), nullptr, PerThread<FlowEncoder>(execution)});
    RowFlow &own = running.back().flow;
    if (plan.startsEmptyIn(isOnServer))
      own.oldRow.clear();
    running.back().node = execution.node(own.rows, {own.oldRow, own.newRow});
    running.back().node->prepare();
    byRange = byRange && running.back().comesByRange(execution.target->primaryIndex);
  }

  std::atomic<uint64_t> count = 0, inserted = 0;
  PerThread<RowChanges::Pending> pending(execution);
  const auto take = [&](RunningFlow &flow, unsigned thread, const ColumnBatch &batch) -> RowChanges::Pending & {
    flow.encoders.of(thread, execution, flow.flow, *flow.node).encode(batch, pending.of(thread));
    count += flow.flow.counted ? batch.rows : 0;
    inserted += flow.inserts ? batch.rows : 0;
    return pending.of(thread);
  };

  if (!byRange) {
    for (RunningFlow &flow : running)
      flow.node->drain([&](unsigned thread, const ColumnBatch &batch) {
        if (RowChanges::Pending &made = take(flow, thread, batch); made.bytes() >= budget.chunkBytes)
          rows.spool(made);
      });
    for (RowChanges::Pending *made : pending.made())
      rows.spool(*made);
    return {count, inserted};
  }

  PerThread<RowChanges::RangeApplication> applications(execution);
  forEachInParallel(hashRangeCount, execution.threads, [&](size_t range, unsigned thread) {
    bool spooled = false;
    for (RunningFlow &flow : running)
      flow.node->produce(range, thread, [&](const ColumnBatch &batch) {
        if (RowChanges::Pending &made = take(flow, thread, batch);
            made.bytes() >= (spooled ? budget.chunkBytes : budget.sortBytes)) {
          rows.spool(made);
          spooled = true;
        }
      });
    if (spooled)
      rows.spool(pending.of(thread));
    else
      applications.of(thread, rows, *tableChange, plan.dropDuplicateRows).apply(range, pending.of(thread));
  });
  return {count, inserted};
}

RowCounts StatementWriter::finish() { return rows.applyTo(*tableChange, plan.dropDuplicateRows); }

void tryRows(Execution &execution, const RowFlow &flow, const Table &table) {
  execution.target = &table;
  const NodePtr node = execution.node(flow.rows, {flow.newRow});
  const std::vector<size_t> positions = positionsIn(node->slots, flow.newRow);
  node->drain(
      [&](unsigned, const ColumnBatch &batch) { requireValues(execution, flow, ColumnPicker(positions)(batch)); });
}

} // namespace mloadc
