// Explains the rows that found no equal. A row of each side with one key becomes a *changed* row. The samples are the
// first rows in the order of their keys, so they are the same on any number of threads.
#pragma once

#include "runtime/inspect/diff/compared_row.h"
#include "runtime/inspect/diff/row_matcher.h"

#include <map>

namespace mloadc::diff {

/// What one thread has found.
class alignas(64) UnmatchedRows {
public:
  /// It borrows `pairs` and `layout`. It keeps so many `samples` of each kind of difference.
  UnmatchedRows(const ColumnPairs &pairs, const RowLayout &layout, size_t samples);

  /// See RowMatcher::UnmatchedConsumer.
  void add(std::span<const CountedRow> rows, bool mayPair);
  /// Takes over what another thread has found.
  void merge(UnmatchedRows &other);
  /// Fills in the counts of rows that are not the same, the columns that differ, and the samples. `result` must have
  /// its other counts.
  void explain(TableDiff &result) const;

private:
  /// A row of one side, or the two forms of a changed row.
  struct Sample {
    std::string row, changedRow;
    std::array<uint64_t, 2> copies{};
  };
  using Samples = std::map<std::string, Sample>; ///< by sort key, and then by their bytes

  struct KeyedRow {
    std::string key;
    CountedRow row;
    uint64_t unpaired = 0;
  };

  ComparedRow valuesOf(RowView bytes) const { return {pairs, layout, bytes}; }
  void addChanged(const KeyedRow &left, const KeyedRow &right, uint64_t rows);
  void addSurplus(const KeyedRow &one);
  void offerSample(Samples &kept, const KeyedRow &one, RowView changedRow) const;
  void trim(Samples &kept) const;
  ChangedRow shownChange(const Sample &sample) const;
  std::vector<SurplusRow> shownSurplus(Side side) const;

  const ColumnPairs &pairs;
  const RowLayout &layout;
  size_t mostSamples;
  std::vector<KeyedRow> keyed; ///< room for `add`

  uint64_t changed = 0;
  std::array<uint64_t, 2> surplus{};
  std::vector<uint64_t> changedByColumn;
  /// Without a key, a column is seen to differ if the digests of its values on the two sides do not cancel.
  std::vector<uint64_t> digestBalances;
  Samples changedSamples;
  std::array<Samples, 2> surplusSamples;
};

} // namespace mloadc::diff
