// Merges the sorted work rows of a hash range with the stored rows that they touch.
#pragma once

#include "runtime/apply/change_rules.h"
#include "runtime/apply/error_rows.h"
#include "runtime/apply/memory_budget.h"
#include "runtime/spool/sorted_range.h"

#include <functional>
#include <memory>

namespace mloadc {

inline ErrorSource sourceOf(const Rejection &rejection, const WorkTable::Run &run) {
  return {run.import, rejection.action, rejection.secondStatement,
          run.firstRecord + rejection.item.row().placeInChunk(), rejection.cause};
}

/// What to apply to one table, and how.
struct ApplyJob {
  const WorkTable &work;
  WorkStream stream = WorkStream::Changes;
  /// By import. One that is not listed has the last one's actions.
  std::vector<std::span<const ActionPlan>> actions;
  const BoundKernels *kernels = nullptr;
  ChangePolicy policy;
  /// Appends the row for the change's error table, if there is to be one, and gives the code to count it under.
  /// Threads call it at once.
  std::function<ErrorCode(const Rejection &, const WorkTable::Run &, ByteBuffer &errorRow)> reject;

  const WorkTable::Run &runOf(const WorkItem &item) const;
  const ActionPlan &actionOf(const WorkItem &item) const;
  bool onlyInserts() const;
  /// Every work row is an insert that no other row bears on.
  bool insertsBlindly(const ChangeRules &rules) const { return !rules.insertsSeeOtherRows() && onlyInserts(); }
};

/// For one thread.
class RangeApplier {
public:
  RangeApplier(const ApplyJob &job, Change &change, const MemoryBudget &budget);
  RangeApplier(const RangeApplier &) = delete;
  RangeApplier &operator=(const RangeApplier &) = delete;

  void apply(unsigned range);
  /// The same with these work rows, which lie end to end, in place of the work table's.
  void apply(unsigned range, std::span<const std::string_view> workRows);

private:
  void applyRange(unsigned range, FunctionRef<void(const RangeSorter::Consumer &)> sort);
  void applyBatch(const WorkBatch &batch);
  void announce(std::span<const WorkItem> keys);
  std::optional<WantedRows> rowsWantedBy(std::span<const WorkItem> items, const WorkBatch &batch);
  void fetchGroup(std::span<const WorkItem> items, const WorkBatch &batch);
  void applyToGroup(std::span<const WorkItem> items, const WorkBatch &batch);
  size_t insertUnseen(std::span<const WorkItem> items);
  void addToUnit(const WorkItem &item, const ActionPlan &action);
  void endUnit();

  const ApplyJob &job;
  Change &change;
  uint64_t groupBytes;
  RangeSorter sorter;
  ChangeRules rules;
  bool startsEmpty;
  bool onlyInserts;
  bool onlyBlindInserts;
  BoundedGroup group;
  bool groupOpen = false;
  std::unique_ptr<RangeWriter> writer;
  std::vector<Probe> probes;
  std::vector<HashedRow> unseenRows = std::vector<HashedRow>(128);
  ByteBuffer errorRow;

  // For a store that may leave units out. There `rules.counts` are those of the unit in hand.
  bool inUnits;
  RowCounts endedUnits;
  std::optional<uint64_t> unitId;
  std::vector<uint16_t> setColumns;
  std::vector<uint16_t> omittedColumns;
  size_t unitItems = 0;
  bool unitUsesServerValues = false;
  bool hasComputedColumn = false;
};

} // namespace mloadc
