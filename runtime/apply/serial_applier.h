// Applies a batch of work rows one by one, in input order, across keys. TPump needs that where one key's change
// can affect another's: under a unique secondary index, and for a WHERE without the whole primary index.
//
// The rows that the batch touches are read into one group, changed there by the usual rules,
// and their net difference is given to RowChanges.
#pragma once

#include "runtime/apply/row_changes.h"

namespace mloadc {

bool needsSerialOrder(const Table &table, const TaskPlan &plan, size_t target);

/// The caller holds the write lock of `reader`'s table.
RowCounts applySerially(const ApplyJob &job, TableReader &reader, RowChanges &changes, uint64_t memoryBytes);

} // namespace mloadc
