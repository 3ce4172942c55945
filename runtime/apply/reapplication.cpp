#include "runtime/apply/reapplication.h"

#include "runtime/apply/application.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <tuple>
#include <unordered_set>

namespace mloadc {
namespace {

/// Import, record and action.
using InputOrder = std::tuple<uint32_t, uint64_t, uint32_t>;

class Reapplier final : private RowGuard {
public:
  Reapplier(const ApplyJob &job, const Table &table, LiveTable &live)
      : job(job), table(table), live(live),
        rules(table, job.kernels, job.policy, [this](const Rejection &rejection) { reject(rejection); }),
        blind(job.insertsBlindly(rules)) {
    rules.guard = this;
  }

  void forEachItem(FunctionRef<void(InputOrder, const WorkItem &)> visit) const {
    // A range's rows come in input order, so a unit's first row comes before its others.
    std::unordered_set<uint32_t> hashes;
    job.work.forEachRow(job.stream, [&](uint32_t run, RowView row) {
      const WorkItem item{WorkRow(row.data()).hash(), run, row.data()};
      const bool first = std::ranges::binary_search(live.unitsLeftOut(), item.id());
      if (first && !blind)
        hashes.insert(item.hash);
      if (first || hashes.contains(item.hash))
        visit(
            {job.work.run(run).import, job.work.run(run).firstRecord + item.row().placeInChunk(), item.row().action()},
            item);
    });
  }

  void apply(const WorkItem &item) {
    action = &job.actionOf(item);
    const bool needsRows = action->kind != ActionKind::Insert || rules.insertsSeeOtherRows();
    do {
      rules.counts = {};
      errorRows.clear();
      keyWasTaken = false;
      MemoryGroup group(rules.layout());
      if (needsRows)
        live.fetch(item.row().image(), [&](RowView row) { group.add(row, RowFate::Kept, 0); });
      rules.apply(item, *action, group);
    } while (keyWasTaken);
    counts += rules.counts;
    for (const ByteBuffer &row : errorRows)
      live.reject({row.data(), row.size()});
  }

  RowCounts finish() {
    live.finish();
    refusals.warnOf(table.name);
    return counts;
  }

private:
  std::optional<Refusal> admit(RowView before, RowView after) override {
    std::optional<Refusal> refusal = before.empty()  ? live.insert(after, action->omittedColumns)
                                     : after.empty() ? live.erase(before)
                                                     : live.update(before, after, action->setColumns);
    // No lock can be had on a row that is missing, so another client may have just added it.
    if (refusal && refusal->code == ErrorCode::SecondaryIndexViolation && before.empty() && table.primaryIndex.unique)
      live.fetch(after.data(), [&](RowView row) { keyWasTaken |= rules.sameKey(row.data(), after.data()); });
    if (refusal && !keyWasTaken)
      refusals.add(*refusal);
    return refusal;
  }

  void reject(const Rejection &rejection) {
    const ErrorCode code = job.reject(rejection, job.work.run(rejection.item.run), errorRows.emplace_back());
    ++rules.counts.errors[static_cast<uint16_t>(code)];
  }

  const ApplyJob &job;
  const Table &table;
  LiveTable &live;
  ChangeRules rules;
  bool blind;
  RowCounts counts;
  RefusalTally refusals;
  const ActionPlan *action = nullptr; ///< these three are of the work row in hand
  std::vector<ByteBuffer> errorRows;
  bool keyWasTaken = false;
};

struct WaitingItem {
  Reapplier *reapplier;
  uint32_t run;
  ByteBuffer row;
};

/// The earliest work rows after `done`, as many as fit.
std::map<InputOrder, WaitingItem> nextItems(std::deque<Reapplier> &reappliers, std::optional<InputOrder> done,
                                            uint64_t memoryBytes) {
  constexpr uint64_t overheadBytes = 256;
  std::map<InputOrder, WaitingItem> items;
  std::optional<InputOrder> firstDropped;
  uint64_t bytes = 0;
  for (Reapplier &reapplier : reappliers)
    reapplier.forEachItem([&](InputOrder order, const WorkItem &item) {
      if (order <= done || (firstDropped && order > firstDropped))
        return;
      WaitingItem &waiting = items[order] = {&reapplier, item.run, {}};
      waiting.row.append(item.bytes, item.row().size());
      bytes += waiting.row.size() + overheadBytes;
      while (bytes > memoryBytes && items.size() > 1) {
        const auto last = items.extract(std::prev(items.end()));
        bytes -= last.mapped().row.size() + overheadBytes;
        firstDropped = last.key();
      }
    });
  return items;
}

} // namespace

std::vector<RowCounts> applyWhatWasLeftOut(std::span<const PublishedWork> targets, const MemoryBudget &budget) {
  std::deque<Reapplier> reappliers;
  for (const PublishedWork &target : targets)
    if (LiveTable *live = target.change.leftOut())
      reappliers.emplace_back(target.job, target.change.table(), *live);

  for (std::optional<InputOrder> done;;) {
    const std::map<InputOrder, WaitingItem> items = nextItems(reappliers, done, budget.sortBytes * budget.threads);
    if (items.empty())
      break;
    for (const auto &[order, waiting] : items) {
      throwIfInterrupted();
      waiting.reapplier->apply({WorkRow(waiting.row.data()).hash(), waiting.run, waiting.row.data()});
      done = order;
    }
  }

  std::vector<RowCounts> totals;
  auto reapplier = reappliers.begin();
  for (const PublishedWork &target : targets) {
    totals.push_back(totalCounts(target.change));
    if (target.change.leftOut())
      totals.back() += (reapplier++)->finish();
  }
  return totals;
}

std::vector<size_t> parentsFirst(std::span<const std::unique_ptr<Change>> changes) {
  std::vector<size_t> order;
  std::vector<bool> seen(changes.size());
  const std::function<void(size_t)> place = [&](size_t child) {
    if (seen[child])
      return;
    seen[child] = true;
    for (const Reference &reference : changes[child]->table().references)
      for (size_t parent = 0; parent < changes.size(); ++parent)
        if (changes[parent]->table().name == reference.parent)
          place(parent);
    order.push_back(child);
  };
  for (size_t index = 0; index < changes.size(); ++index)
    place(index);
  return order;
}

void RefusalTally::warnOf(const TableName &table) const {
  // A trigger may put a row's values in its message, and so have as many causes as rows.
  constexpr size_t mostCauses = 5;
  uint64_t refused = 0;
  size_t causes = 0;
  std::string named;
  for (const auto &[refusal, count] : counts) {
    if (refusal.first == ErrorCode::None) {
      warn(WarningKind::PassedOver, fmt::format("A trigger on {} passed over {} change(s). They are not counted as "
                                                "inserts, updates or deletes, and have no error rows.",
                                                table.text(), count));
      continue;
    }
    refused += count;
    if (++causes <= mostCauses)
      named += fmt::format("{}{} ({})", named.empty() ? "" : "; ", refusal.second, count);
  }
  if (refused != 0)
    warn(WarningKind::ServerRefused,
         fmt::format("The server refused {} change(s) to {}, which are now error rows: {}{}", refused, table.text(),
                     named, causes > mostCauses ? "; ..." : "."));
}

} // namespace mloadc
