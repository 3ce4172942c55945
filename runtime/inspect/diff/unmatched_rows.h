// Explains the rows that found no equal. They are sorted by key, so that a row of each side with one key becomes a
// *changed* row, and so that the samples are the same on any number of threads.
#pragma once

#include "runtime/inspect/diff/column_pairs.h"
#include "runtime/inspect/diff/row_matcher.h"
#include "runtime/query/batch/row_sorter.h"

#include <deque>

namespace mloadc::diff {

class UnmatchedRows {
public:
  /// It borrows `pairs` and `layout`, which is that of a RowSource's batches.
  UnmatchedRows(const ColumnPairs &pairs, const RowLayout &layout, const Resources &resources);

  /// Threads may call it at once, each with its own number.
  void add(unsigned thread, RowView row, Copies copies);
  /// Fills in the counts of rows that are not the same, the columns that differ, and so many samples of each kind.
  /// `result` must have its other counts.
  void explain(size_t samples, TableDiff &result);

private:
  struct alignas(64) Collector {
    Collector(const RowLayout &layout, const query::SortOrder &order, uint64_t memoryBytes)
        : rows(layout), sorter(order, memoryBytes) {}

    void sortBatch(const ColumnBatch &batch, size_t width);

    query::RowCollector rows;
    /// For the rows that are being collected: each side's copies, the side that has more, and a digest.
    std::array<std::vector<int64_t>, 4> counts;
    query::RowSorter sorter;
  };

  const ColumnPairs &pairs;
  const RowLayout &layout;
  query::SortOrder order;
  std::deque<Collector> collectors;
};

} // namespace mloadc::diff
