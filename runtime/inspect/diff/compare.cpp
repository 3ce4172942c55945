#include "runtime/inspect/diff/compare.h"

#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/inspect/diff/unmatched_rows.h"

namespace mloadc::diff {

TableDiff compareRows(RowSource &left, RowSource &right, const CompareOptions &options) {
  constexpr uint64_t leastBytesForThread = 4 << 20;
  Resources resources = options.resources;
  resources.threads = std::clamp<uint64_t>(resources.memoryBytes / leastBytesForThread, 1, resources.threads);

  TableDiff result{.table = left.table().name.text()};
  const ColumnPairs pairs = pairColumns(left.table(), right.table(), options.ignored, options.key, result);
  const RowLayout layout(batchTypesOf(pairs.left));
  UnmatchedRows unmatched(pairs, layout, resources);
  {
    RowMatcher matcher(layout, resources);
    // The right side goes first, since a file may turn out to be unreadable.
    right.read(pairs.right, resources.threads,
               [&](unsigned thread, const ColumnBatch &batch) { matcher.add(thread, Right, batch); });
    left.read(pairs.left, resources.threads,
              [&](unsigned thread, const ColumnBatch &batch) { matcher.add(thread, Left, batch); });
    matcher.match([&](unsigned thread, RowView row, Copies copies) { unmatched.add(thread, row, copies); });
    result.leftRows = matcher.rowsOf(Left);
    result.rightRows = matcher.rowsOf(Right);
    result.same = matcher.matchedRows();
  }
  unmatched.explain(options.samples, result);
  result.notes = right.notes();
  return result;
}

} // namespace mloadc::diff
