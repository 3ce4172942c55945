#pragma once

#include "runtime/inspect/diff/column_pairs.h"

namespace mloadc::diff {

/// The values of a row from a RowSource, with its misfits in their columns. It borrows all that it is given.
class ComparedRow {
public:
  ComparedRow(const ColumnPairs &pairs, const RowLayout &layout, RowView bytes)
      : pairs(pairs), layout(layout), bytes(bytes.data()),
        misfits(layout.get(bytes.data(), pairs.names.size()).text()) {}

  bool sameIn(size_t column, const ComparedRow &other) const;
  uint64_t digestIn(size_t column) const;
  ShownValue shown(size_t column) const;
  /// Bytes by which rows are put in order. They are equal if the keys are, as an index sees it: so a key that differs
  /// only in letter case shows as a changed row. Without a key, the first few columns stand in for it.
  void writeSortKey(std::string &out) const;

private:
  bool isText(size_t column) const { return layout.slots()[column].storage == Storage::Text; }

  const ColumnPairs &pairs;
  const RowLayout &layout;
  const char *bytes;
  std::string_view misfits;
};

} // namespace mloadc::diff
