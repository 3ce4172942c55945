// Which columns of two sides are compared, in which types, and by which key their rows are paired.
#pragma once

#include "runtime/inspect/diff/sources/row_source.h"
#include "runtime/inspect/diff/table_diff.h"

namespace mloadc::diff {

struct ColumnPairs {
  // One of each for every pair. Both sides want the same types.
  std::vector<std::string> names;
  std::vector<WantedColumn> left, right;

  std::vector<uint16_t> key; ///< numbers of pairs; empty if there is no key
};

/// Pairs columns by name, and notes in `result` the key and the columns that are left out. Without `keyNames` the key
/// is the first unique index whose columns are all compared.
ColumnPairs pairColumns(const Table &left, const Table &right, std::span<const std::string> ignored,
                        std::span<const std::string> keyNames, TableDiff &result);

} // namespace mloadc::diff
