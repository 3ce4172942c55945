// Compares the rows of two sides as multisets, in three steps:
//
// 1. Columns are paired by name, and each pair gets a type that holds the values of both (column_pairs.h).
// 2. Each side gives its rows in those types, and equal rows cancel (row_matcher.h). This alone decides "the same".
// 3. What is left is paired by key, counted and sampled (unmatched_rows.h).
#pragma once

#include "runtime/inspect/diff/sources/row_source.h"
#include "runtime/inspect/diff/table_diff.h"
#include "runtime/support/resources.h"

namespace mloadc::diff {

struct CompareOptions {
  std::vector<std::string> ignored;
  std::vector<std::string> key;
  size_t samples = 10; ///< of each kind of difference
  Resources resources;
};

TableDiff compareRows(RowSource &left, RowSource &right, const CompareOptions &options);

} // namespace mloadc::diff
