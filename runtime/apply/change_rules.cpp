#include "runtime/apply/change_rules.h"

#include "runtime/apply/update_queue.h"

#include <algorithm>

namespace mloadc {

ChangeRules::ChangeRules(const Table &table, const BoundKernels *kernels, ChangePolicy policy, Reject reject)
    : rowLayout(table.rowLayout()), primaryIndex(table.primaryIndex.columns), uniqueKey(table.primaryIndex.unique),
      distinctRows(!primaryIndex.empty() && (policy.dropDuplicateRows || (!table.multiset && !uniqueKey))),
      kernels(kernels), policy(policy), reject(std::move(reject)), keyPicker(rowLayout, primaryIndex) {
  if (kernels)
    thread.emplace(*kernels);
}

bool ChangeRules::hasNullKey(const WorkItem &item) const {
  return std::ranges::any_of(primaryIndex,
                             [&](uint16_t column) { return RowLayout::isNull(item.row().image(), column); });
}

uint32_t ChangeRules::test(const WorkItem &item, const ActionPlan &action, RowView row) {
  const char *image = item.row().image();
  // An index takes two NULLs as equal, but a WHERE does not.
  if (action.keyed && (!sameKey(image, row.data()) || hasNullKey(item)))
    return RowDiffers;
  if (action.match == noKernel)
    return RowMatches;
  thread->scratch.reset();
  thread->context.failedColumn = noColumn;
  return kernels->get<MatchKernel>(action.match)(&thread->context, row.data(), image);
}

bool ChangeRules::concerns(const WorkItem &item, const ActionPlan &action, RowView row) {
  return test(item, action, row) != RowDiffers;
}

bool ChangeRules::rejectIfFailed(const WorkItem &item, const ActionPlan &action) {
  const WorkRow row = item.row();
  if (row.failed())
    reject({item, action, static_cast<ErrorCode>(row.failure().code), row.failure().column,
            action.kind == ActionKind::Upsert, row.image()});
  return row.failed();
}

ChangeRules::Search ChangeRules::searchOf(const WorkItem &item, const ActionPlan &action) {
  if (action.pick) {
    auto known = pickers.find(&action);
    if (known == pickers.end())
      known = pickers
                  .try_emplace(&action, rowLayout, action.keyed ? primaryIndex : std::vector<uint16_t>(), &*action.pick,
                               kernels)
                  .first;
    if (const std::optional<Pick> pick = known->second.pickOf(item.row().image()))
      return {&known->second, *pick};
  }
  return action.keyed ? searchOfKey(item.row().image()) : Search();
}

bool ChangeRules::seesWholeKey(const ActionPlan &action) const {
  return action.kind != ActionKind::Delete && (distinctRows || (uniqueKey && action.kind != ActionKind::Update));
}

/// It may visit others too.
void ChangeRules::forEachConcerned(const WorkItem &item, const ActionPlan &action, RowGroup &group,
                                   FunctionRef<void(GroupRowId, RowView)> visit) {
  if (group.isSmall())
    return group.forEach(visit);
  if (action.keyed && hasNullKey(item))
    return;
  const Search search = searchOf(item, action);
  search.picker ? group.forEachPicked(*search.picker, search.pick, visit) : group.forEach(visit);
}

bool ChangeRules::holdsKey(const WorkItem &item, RowGroup &group) {
  bool held = false;
  const auto compare = [&](GroupRowId, RowView other) { held = held || sameKey(item.row().image(), other.data()); };
  group.isSmall() ? group.forEach(compare)
                  : group.forEachPicked(keyPicker, searchOfKey(item.row().image()).pick, compare);
  return held;
}

void ChangeRules::apply(const WorkItem &item, const ActionPlan &action, RowGroup &group) {
  if (action.kind == ActionKind::Insert)
    return insert(item, action, group);
  const bool deletes = action.kind == ActionKind::Delete;
  if (deletes && policy.deleteIdentical) {
    counts.deletes += group.eraseIdentical(item.row().plainImage()) ? 1 : 0;
    return;
  }

  uint64_t found = 0;
  forEachConcerned(item, action, group, [&](GroupRowId id, RowView row) {
    const uint32_t verdict = test(item, action, row);
    if (verdict == RowDiffers)
      return;
    ++found;
    if (verdict != RowMatches) {
      reject({item, action, static_cast<ErrorCode>(verdict), thread->context.failedColumn, false, row.data()});
    } else if (!deletes && queue) {
      queue->add(rowLayout.hash(row.data(), primaryIndex), id, row);
    } else if (!deletes) {
      update(item, action, group, id, row);
    } else if (!guard || passesGuard(row, {}, {item, action, ErrorCode::None, noColumn, false, row.data()})) {
      group.erase(id);
      ++counts.deletes;
    }
  });
  if (queue)
    queue->drain([&](GroupRowId id, RowView row) { update(item, action, group, id, row); });

  if (found > 1 && policy.markExtraRows && action.markExtra)
    reject({item, action, ErrorCode::TPumpExtra});
  if (found != 0)
    return;
  if (action.kind == ActionKind::Upsert) {
    if (action.markMissing)
      reject({item, action, ErrorCode::MissingUpsertUpdate});
    insert(item, action, group);
  } else if (action.markMissing) {
    reject({item, action, deletes ? ErrorCode::MissingDelete : ErrorCode::MissingUpdate, noColumn, false,
            item.row().image()});
  }
}

void ChangeRules::insert(const WorkItem &item, const ActionPlan &action, RowGroup &group) {
  if (rejectIfFailed(item, action))
    return;
  const RowView row = imageOf(item);
  const auto refusal = [&](ErrorCode code) {
    return Rejection{item, action, code, noColumn, action.kind == ActionKind::Upsert, row.data()};
  };
  const NewRow newRow(row);
  if (distinctRows && group.holdsEqual(newRow, noGroupRow))
    return rejectDuplicate(refusal(ErrorCode::DuplicateRowInsert),
                           action.markDuplicateInsert && !policy.dropDuplicateRows);
  if (uniqueKey && holdsKey(item, group))
    return rejectDuplicate(refusal(ErrorCode::DuplicateKeyInsert),
                           action.markDuplicateInsert || !policy.discardDuplicateKeys);
  if (guard && !passesGuard({}, row, refusal(ErrorCode::None)))
    return;
  group.add(newRow, RowFate::Inserted, 0);
  ++counts.inserts;
}

void ChangeRules::update(const WorkItem &item, const ActionPlan &action, RowGroup &group, GroupRowId id, RowView row) {
  updated.reserve(rowLayout.maxBytes());
  thread->scratch.reset();
  thread->context.failedColumn = noColumn;
  if (const uint32_t code =
          kernels->get<UpdateKernel>(action.update)(&thread->context, row.data(), item.row().image(), updated.data()))
    return reject({item, action, static_cast<ErrorCode>(code), thread->context.failedColumn, false, row.data()});
  const RowView after(updated.data(), rowLayout.sizeOf(updated.data()));
  const NewRow newRow(after);
  if (distinctRows && group.holdsEqual(newRow, id))
    return rejectDuplicate({item, action, ErrorCode::DuplicateRowUpdate, noColumn, false, after.data()},
                           action.markDuplicateUpdate);
  if (guard && !passesGuard(row, after, {item, action, ErrorCode::None, noColumn, false, after.data()}))
    return;
  if (queue) {
    group.erase(id);
    group.add(newRow, RowFate::Inserted, 0);
  } else {
    group.replace(id, newRow);
  }
  ++counts.updates;
}

/// If the guard refuses, the rejection is made with its reason.
bool ChangeRules::passesGuard(RowView before, RowView after, Rejection rejection) {
  const std::optional<Refusal> refusal = guard->admit(before, after);
  if (refusal && refusal->code != ErrorCode::None) {
    rejection.code = refusal->code;
    rejection.cause = refusal->cause;
    reject(rejection);
  }
  return !refusal;
}

void ChangeRules::rejectDuplicate(const Rejection &rejection, bool marked) {
  if (marked)
    reject(rejection);
  else
    ++counts.duplicates;
}

} // namespace mloadc
