#include "runtime/apply/serial_applier.h"

#include "runtime/apply/row_finder.h"
#include "runtime/apply/update_queue.h"
#include "runtime/support/interrupt.h"

#include <algorithm>
#include <deque>

namespace mloadc {
namespace {

class SerialApplier final : private RowGuard {
public:
  SerialApplier(const ApplyJob &job, TableReader &reader, uint64_t memoryBytes)
      : job(job), table(reader.table()),
        rules(table, job.kernels, job.policy, [this](const Rejection &rejection) { reject(rejection); }),
        layout(rules.layout()), finder(reader, layout, memoryBytes / 8), originals(layout, memoryBytes / 8 * 3),
        rows(layout, memoryBytes / 2), updates(memoryBytes / 8) {
    rules.guard = this;
    rules.queue = &updates;
    for (const Index &index : table.secondaryIndexes)
      if (index.unique)
        uniqueIndexes.emplace_back(layout, index.columns);
  }

  RowCounts apply(RowChanges &changes) {
    const std::vector<WorkItem> items = itemsInInputOrder();
    readRowsFor(items);
    for (const WorkItem &item : items) {
      throwIfInterrupted();
      rules.apply(item, job.actionOf(item), *rows);
      rows.bound();
    }
    rows.drain([&](RowFate fate, RowHandle, RowView row) {
      if (fate == RowFate::Kept)
        originals->eraseIdentical(row);
      else if (fate != RowFate::Erased)
        changes.insert(row);
    });
    originals->forEach([&](GroupRowId, RowView row) { changes.erase(row); });
    return rules.counts;
  }

private:
  struct UniqueIndex {
    UniqueIndex(const RowLayout &layout, const std::vector<uint16_t> &columns)
        : columns(columns), picker(layout, columns) {}

    const std::vector<uint16_t> &columns;
    RowPicker picker;
  };

  void reject(const Rejection &rejection) {
    ByteBuffer unused;
    ++rules.counts.errors[static_cast<uint16_t>(job.reject(rejection, job.work.run(rejection.item.run), unused))];
  }

  std::vector<WorkItem> itemsInInputOrder() {
    std::vector<WorkItem> items;
    items.reserve(job.work.rowCount(job.stream));
    job.work.forEachRow(job.stream, [&](uint32_t run, RowView row) {
      items.push_back({WorkRow(row.data()).hash(), run, workRows.keep(row).data()});
    });
    std::ranges::sort(items, {}, &WorkItem::id);
    return items;
  }

  // A row that only comes to match later was changed by an earlier record, so it is among these.
  void readRowsFor(const std::vector<WorkItem> &items) {
    std::vector<WorkItem> unpicked;
    for (const WorkItem &item : items)
      if (!askForRowsOf(item, job.actionOf(item)))
        unpicked.push_back(item);
    finder.read(originals, [&](RowView row) {
      return std::ranges::any_of(unpicked,
                                 [&](const WorkItem &item) { return rules.concerns(item, job.actionOf(item), row); });
    });
    const auto needsKeysOfItsRows = [&](const WorkItem &item) {
      return !job.actionOf(item).keyed && rules.seesWholeKey(job.actionOf(item));
    };
    if (std::ranges::any_of(items, needsKeysOfItsRows))
      readWholeKeys();
    originals->forEach([&](GroupRowId, RowView row) { rows.add(row, RowFate::Kept); });
  }

  void readWholeKeys() {
    originals->forEach([&](GroupRowId, RowView row) {
      const ChangeRules::Search search = rules.searchOfKey(row.data());
      finder.want(*search.picker, search.pick);
      finder.lookUp(table.primaryIndex.columns, row.data());
    });
    finder.read(originals, [](RowView) { return false; });
  }

  /// False if every row must be tested.
  bool askForRowsOf(const WorkItem &item, const ActionPlan &action) {
    const char *image = item.row().image();
    if (action.kind == ActionKind::Insert || action.kind == ActionKind::Upsert)
      for (UniqueIndex &index : uniqueIndexes) {
        finder.want(index.picker, *index.picker.pickOf(image));
        finder.lookUp(index.columns, image);
      }
    const bool wholeKey = action.keyed && rules.seesWholeKey(action);
    if (action.kind == ActionKind::Insert && !wholeKey)
      return true;
    const ChangeRules::Search search = wholeKey ? rules.searchOfKey(image) : rules.searchOf(item, action);
    if (search.picker)
      finder.want(*search.picker, search.pick);
    const bool indexed = search.picker && !action.keyed && !action.pick->indexColumns.empty();
    if (action.keyed)
      finder.lookUp(table.primaryIndex.columns, image);
    else if (const auto values = indexed ? search.picker->indexValuesOf(image) : std::span<const Value>();
             !values.empty())
      finder.lookUp(action.pick->indexColumns, values);
    else
      finder.lookEverywhere();
    return search.picker != nullptr;
  }

  /// What an UPDATE sets was not known when the rows were read, so `askStore` for that.
  bool isTaken(UniqueIndex &index, RowView row, bool askStore) {
    bool taken = false;
    const auto isAlike = [&](RowView other) { return layout.equal(row.data(), other.data(), index.columns); };
    rows->forEachPicked(index.picker, *index.picker.pickOf(row.data()),
                        [&](GroupRowId, RowView other) { taken = taken || isAlike(other); });
    if (!taken && askStore)
      finder.readNow(index.columns, row.data(),
                     [&](RowView stored) { taken = taken || (isAlike(stored) && !wasRead(stored)); });
    return taken;
  }

  bool wasRead(RowView stored) { return originals->holdsEqual(stored, noGroupRow); }

  std::optional<Refusal> admit(RowView before, RowView after) override {
    for (UniqueIndex &index : uniqueIndexes)
      if (!after.empty() && (before.empty() || !layout.equal(before.data(), after.data(), index.columns)) &&
          isTaken(index, after, !before.empty()))
        return Refusal{ErrorCode::SecondaryIndexViolation, {}};
    return std::nullopt;
  }

  const ApplyJob &job;
  const Table &table;
  ChangeRules rules;
  const RowLayout &layout;
  std::deque<UniqueIndex> uniqueIndexes;
  Scratch workRows;
  RowFinder finder;
  BoundedGroup originals; ///< the rows that were read, as they are stored
  BoundedGroup rows;      ///< the same, as the statements leave them
  UpdateQueue updates;    ///< takes the memory that `finder` has done with
};

} // namespace

bool needsSerialOrder(const Table &table, const TaskPlan &plan, size_t target) {
  const auto unkeyed = [&](const ActionPlan &action) {
    return action.target == target && action.kind != ActionKind::Insert && !action.keyed;
  };
  // A server enforces the unique indexes of its native tables, and what it refuses is applied again.
  return (!table.native && std::ranges::any_of(table.secondaryIndexes, &Index::unique)) ||
         std::ranges::any_of(plan.imports,
                             [&](const ImportPlan &import) { return std::ranges::any_of(import.actions, unkeyed); });
}

RowCounts applySerially(const ApplyJob &job, TableReader &reader, RowChanges &changes, uint64_t memoryBytes) {
  return SerialApplier(job, reader, memoryBytes).apply(changes);
}

} // namespace mloadc
