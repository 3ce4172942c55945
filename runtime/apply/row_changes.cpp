#include "runtime/apply/row_changes.h"

#include "runtime/spool/temporary_file.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

namespace mloadc {

RowChanges::RowChanges(const Table &table, const MemoryBudget &budget, RetainedMemory &memory)
    : budget(budget), layout(table.rowLayout()), primaryIndex(table.primaryIndex.columns),
      work(std::make_unique<TemporaryFile>(), "of a statement", &memory) {}

void RowChanges::add(ByteBuffer &pending, Action action, RowView row) {
  appendWorkRow(pending, layout.hash(row.data(), primaryIndex), action, row);
  if (own.bytes() >= budget.chunkBytes)
    spool(own);
}

void RowChanges::appendRun(ByteBuffer &rows, WorkStream stream, PreparedRun &run) {
  work.prepare({rows.data(), rows.size()}, stream, !primaryIndex.empty() || stream == WorkStream::EarlyChanges, run);
  {
    const std::scoped_lock lock(mutex);
    work.append(run, 0, 0);
  }
  work.write(run);
  rows.clear();
}

void RowChanges::spool(Pending &rows) {
  appendRun(rows.erasures, WorkStream::EarlyChanges, rows.run);
  appendRun(rows.inserts, WorkStream::Changes, rows.run);
}

ApplyJob RowChanges::jobFor(const Table &table, bool dropDuplicateRows) const {
  static const ActionPlan marking[] = {{}, {.kind = ActionKind::Delete}};
  static const ActionPlan dropping[] = {{.markDuplicateInsert = false}, {.kind = ActionKind::Delete}};
  const auto fail = [&table](const Rejection &rejection, const WorkTable::Run &, ByteBuffer &) -> ErrorCode {
    if (rejection.code == ErrorCode::DuplicateKeyInsert)
      throw DatabaseError(ErrorCode::SqlDuplicateKey,
                          fmt::format("Duplicate unique prime key error in {}.", table.name.text()));
    throw DatabaseError(ErrorCode::SqlDuplicateRow, fmt::format("Duplicate row error in {}.", table.name.text()));
  };
  const ChangePolicy policy{.dropDuplicateRows = dropDuplicateRows && !table.multiset, .deleteIdentical = true};
  return {.work = work, .actions = {dropDuplicateRows ? dropping : marking}, .policy = policy, .reject = fail};
}

RowChanges::RangeApplication::RangeApplication(RowChanges &changes, Change &change, bool dropDuplicateRows)
    : changes(changes), job(changes.jobFor(change.table(), dropDuplicateRows)), applier(job, change, changes.budget) {}

void RowChanges::RangeApplication::apply(unsigned range, Pending &rows) {
  const std::string_view lists[] = {{rows.erasures.data(), rows.erasures.size()},
                                    {rows.inserts.data(), rows.inserts.size()}};
  uint64_t erasures = 0;
  for (size_t at = 0; at < lists[0].size(); at += WorkRow(&lists[0][at]).size())
    ++erasures;
  changes.erasuresApplied += erasures;
  if (rows.bytes() != 0)
    applier.apply(range, lists);
  rows.erasures.clear();
  rows.inserts.clear();
}

RowCounts RowChanges::applyTo(Change &change, bool dropDuplicateRows) {
  spool(own);
  applyWork(jobFor(change.table(), dropDuplicateRows), change, budget);
  RowCounts counts = totalCounts(change);
  // The write lock does not bind a server's other clients.
  if (counts.deletes != work.rowCount(WorkStream::EarlyChanges) + erasuresApplied) {
    JobError error(
        fmt::format("another client changed rows of {} while the job was changing them", change.table().name.text()));
    error.mayPass = true;
    throw std::move(error);
  }
  return counts;
}

} // namespace mloadc
