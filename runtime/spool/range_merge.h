// For a hash range that outgrows its memory: see sorted_range.h.
#pragma once

#include "runtime/spool/sorted_range.h"
#include "runtime/spool/sorted_runs.h"

namespace mloadc {

/// `items` are sorted by hash. The runs must come in input order.
void appendToSortedRun(std::span<const WorkItem> items, SortedRuns &runs);
/// Holds about twice `batchBytes`.
void mergeSortedRuns(SortedRuns &runs, uint64_t batchBytes, const RangeSorter::SameKey &sameKey,
                     const RangeSorter::Consumer &consume);

} // namespace mloadc
