#include "runtime/apply/range_applier.h"

#include "runtime/support/interrupt.h"

#include <algorithm>

namespace mloadc {
namespace {

/// Both are in ascending order.
void addColumns(std::vector<uint16_t> &columns, const std::vector<uint16_t> &more) {
  if (columns.empty())
    columns = more;
  else
    for (const uint16_t column : more)
      if (const auto place = std::ranges::lower_bound(columns, column); place == columns.end() || *place != column)
        columns.insert(place, column);
}

} // namespace

const WorkTable::Run &ApplyJob::runOf(const WorkItem &item) const {
  static const WorkTable::Run none{.packer = RowPacker({})};
  return item.run == WorkItem::noRun ? none : work.run(item.run);
}

const ActionPlan &ApplyJob::actionOf(const WorkItem &item) const {
  const size_t import = actions.size() == 1 ? 0 : std::min<size_t>(work.run(item.run).import, actions.size() - 1);
  return actions[import][item.row().action()];
}

bool ApplyJob::onlyInserts() const {
  const auto inserts = [](const ActionPlan &action) { return action.kind == ActionKind::Insert; };
  return std::ranges::all_of(actions,
                             [&](std::span<const ActionPlan> some) { return std::ranges::all_of(some, inserts); });
}

RangeApplier::RangeApplier(const ApplyJob &job, Change &change, const MemoryBudget &budget)
    : job(job), change(change), groupBytes(budget.groupBytes), sorter(budget.sortBytes),
      rules(change.table(), job.kernels, job.policy,
            [this](const Rejection &rejection) {
              errorRow.clear();
              const ErrorCode code = this->job.reject(rejection, this->job.runOf(rejection.item), errorRow);
              ++rules.counts.errors[static_cast<uint16_t>(code)];
              if (!errorRow.empty())
                writer->reject({errorRow.data(), errorRow.size()});
            }),
      startsEmpty(change.startsEmpty()), onlyInserts(job.onlyInserts()), onlyBlindInserts(job.insertsBlindly(rules)),
      group(rules.layout(), budget.groupBytes), inUnits(change.mayLeaveOut()) {
  hasComputedColumn = std::ranges::count(change.table().columns, ServerValue::Computed, &Column::serverValue) != 0;
}

void RangeApplier::apply(unsigned range) {
  const auto sameKey = [this](const char *left, const char *right) { return rules.sameKey(left, right); };
  applyRange(range, [&](const RangeSorter::Consumer &consume) {
    sorter.visit(job.work, job.work.range(job.stream, range), sameKey, consume);
  });
}

void RangeApplier::apply(unsigned range, std::span<const std::string_view> workRows) {
  applyRange(range, [&](const RangeSorter::Consumer &consume) { sorter.visit(workRows, consume); });
}

void RangeApplier::applyRange(unsigned range, FunctionRef<void(const RangeSorter::Consumer &)> sort) {
  writer = change.openRange(range);
  rules.counts = {};
  sort([this](const WorkBatch &batch) { applyBatch(batch); });
  writer->finish(rules.counts += std::exchange(endedUnits, {}));
  writer.reset();
}

void RangeApplier::announce(std::span<const WorkItem> keys) {
  probes.clear();
  for (const WorkItem &item : keys)
    probes.push_back({item.hash, item.row().image()});
  writer->expect(probes, !onlyBlindInserts);
}

void RangeApplier::applyBatch(const WorkBatch &batch) {
  throwIfInterrupted();
  if (!startsEmpty && !batch.keys.empty())
    announce(batch.keys);
  const std::span<const WorkItem> items = batch.items;
  for (size_t first = 0; first < items.size();) {
    const size_t unseen =
        onlyBlindInserts || (startsEmpty && !groupOpen && !batch.continued) ? insertUnseen(items.subspan(first)) : 0;
    size_t last = first + unseen;
    if (unseen == 0) {
      while (last < items.size() && items[last].hash == items[first].hash)
        ++last;
      applyToGroup(items.subspan(first, last - first), batch);
    }
    first = last;
  }
  writer->returnBorrowedRows();
}

/// Inserts the first few rows, as far as no other row can conflict with them, and gives their number.
size_t RangeApplier::insertUnseen(std::span<const WorkItem> items) {
  std::vector<HashedRow> &rows = unseenRows;
  const size_t most = std::min(inUnits ? 1 : rows.size(), items.size());
  size_t taken = 0, inserted = 0;
  for (; taken < most; ++taken) {
    const WorkItem &item = items[taken];
    if (!onlyBlindInserts && ((taken + 1 < items.size() && items[taken + 1].hash == item.hash) ||
                              (!onlyInserts && job.actionOf(item).kind != ActionKind::Insert)))
      break;
    if (item.row().failed())
      rules.rejectIfFailed(item, job.actionOf(item));
    else
      rows[inserted++] = {item.hash, rules.imageOf(item)};
  }
  writer->insertBorrowing({rows.data(), inserted});
  rules.counts.inserts += inserted;
  if (inUnits && taken != 0) {
    addToUnit(items.front(), job.actionOf(items.front()));
    endUnit();
  }
  return taken;
}

void RangeApplier::addToUnit(const WorkItem &item, const ActionPlan &action) {
  if (!unitId)
    unitId = item.id();
  ++unitItems;
  unitUsesServerValues |= action.usesServerValues;
  addColumns(setColumns, action.setColumns);
  addColumns(omittedColumns, action.omittedColumns);
}

void RangeApplier::endUnit() {
  // Of `INSERT (k)` and then `SET n = n + 1`, only the server knows the `n` in between.
  const RowCounts &counts = rules.counts;
  const bool leftToServer =
      (counts.inserts != 0 && !omittedColumns.empty()) || (counts.updates != 0 && hasComputedColumn);
  const bool needsLiveRows = unitUsesServerValues && unitItems > 1 && leftToServer;
  unitUsesServerValues = false;
  unitItems = 0;
  writer->endUnit({*std::exchange(unitId, std::nullopt), counts, setColumns, omittedColumns, needsLiveRows});
  endedUnits += std::exchange(rules.counts, {});
  setColumns.clear();
  omittedColumns.clear();
}

/// Nothing if the items of the hash need every row of their keys, or are too many to list.
std::optional<WantedRows> RangeApplier::rowsWantedBy(std::span<const WorkItem> items, const WorkBatch &batch) {
  std::optional<WantedRows> wanted(std::in_place);
  // A search adds two digests, 8 bytes, to a list that may have twice the room it needs. Together the lists may take
  // half as much memory as the group.
  constexpr uint64_t bytesPerSearch = 2 * sizeof(Pick);
  uint64_t room = groupBytes / 2 / bytesPerSearch;
  const auto add = [&](const WorkItem &item) {
    const ActionPlan &action = job.actionOf(item);
    const bool searches = action.kind != ActionKind::Insert;
    if (rules.seesWholeKey(action) || (searches && (!action.pick || room-- == 0)))
      wanted.reset();
    if (wanted && searches) {
      const ChangeRules::Search search = rules.searchOf(item, action);
      wanted->add(*search.picker, search.pick);
    }
  };
  std::ranges::for_each(items, add);
  if (wanted && batch.continued)
    batch.lookAhead(add);
  return wanted;
}

// Of a very common key, statements may need only a few rows.
void RangeApplier::fetchGroup(std::span<const WorkItem> items, const WorkBatch &batch) {
  constexpr uint64_t rowsBeforeChoosing = 1000;
  uint64_t rows = 0;
  std::optional<WantedRows> wanted;
  const auto take = [&](RowHandle handle, RowView row) {
    if (++rows == rowsBeforeChoosing)
      wanted = rowsWantedBy(items, batch);
    if (!wanted || wanted->holds(row.data()))
      group.add(row, RowFate::Kept, handle);
  };
  writer->fetch(items.front().hash, std::cref(take));
}

void RangeApplier::applyToGroup(std::span<const WorkItem> items, const WorkBatch &batch) {
  const uint32_t hash = items.front().hash;
  if (!groupOpen && !startsEmpty)
    fetchGroup(items, batch);
  for (const WorkItem &item : items) {
    rules.apply(item, job.actionOf(item), *group);
    if (inUnits)
      addToUnit(item, job.actionOf(item));
    group.bound();
    if (items.size() > 1)
      throwIfInterrupted();
  }
  groupOpen = batch.continued;
  if (groupOpen)
    return;
  group.drain([&](RowFate fate, RowHandle handle, RowView row) {
    if (fate == RowFate::Inserted)
      writer->insert(hash, row);
    else if (fate == RowFate::Replaced)
      writer->replace(handle, row);
    else if (fate == RowFate::Erased)
      writer->erase(handle);
  });
  if (inUnits)
    endUnit();
}

} // namespace mloadc
