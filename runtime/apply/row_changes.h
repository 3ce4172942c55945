// Rows to erase from a table and to insert in it, gathered in any order and in bounded memory.
// An erasure is of one stored row with exactly its bytes, and its hash. All erasures come before all inserts.
#pragma once

#include "runtime/apply/application.h"
#include "runtime/apply/memory_budget.h"

#include <atomic>
#include <mutex>

namespace mloadc {

class RowChanges {
public:
  enum Action : uint32_t { InsertRow, EraseRow };

  /// One thread's work rows, with those actions.
  struct Pending {
    size_t bytes() const { return erasures.size() + inserts.size(); }

    ByteBuffer erasures;
    ByteBuffer inserts;
    PreparedRun run;
  };

  RowChanges(const Table &table, const MemoryBudget &budget, RetainedMemory &memory);

  /// These two are for one thread.
  void erase(RowView row) { add(own.erasures, EraseRow, row); }
  void insert(RowView row) { add(own.inserts, InsertRow, row); }
  /// Threads may call it at once. It leaves `rows` empty.
  void spool(Pending &rows);

  /// Applies whole ranges ahead of `applyTo`, without spooling them. For one thread.
  class RangeApplication {
  public:
    RangeApplication(RowChanges &changes, Change &change, bool dropDuplicateRows);
    /// `rows` are all that the range gets. They are left empty.
    void apply(unsigned range, Pending &rows);

  private:
    RowChanges &changes;
    ApplyJob job;
    RangeApplier applier;
  };

  /// Leaves the change flushed. A duplicate is a DatabaseError, unless it is a whole row of a SET table and
  /// `dropDuplicateRows` is set.
  RowCounts applyTo(Change &change, bool dropDuplicateRows);

private:
  void add(ByteBuffer &pending, Action action, RowView row);
  void appendRun(ByteBuffer &rows, WorkStream stream, PreparedRun &run);
  ApplyJob jobFor(const Table &table, bool dropDuplicateRows) const;

  const MemoryBudget &budget;
  RowLayout layout;
  std::vector<uint16_t> primaryIndex;
  std::mutex mutex;
  WorkTable work;
  Pending own;
  std::atomic<uint64_t> erasuresApplied = 0;
};

} // namespace mloadc
