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
  RowMatcher matcher(layout, pairs.key, resources);
  // The right side goes first, since a file may turn out to be unreadable.
  right.read(pairs.right, resources.threads,
             [&](unsigned thread, const ColumnBatch &batch) { matcher.add(thread, Right, batch); });
  left.read(pairs.left, resources.threads,
            [&](unsigned thread, const ColumnBatch &batch) { matcher.add(thread, Left, batch); });
  result.leftRows = matcher.rowsOf(Left);
  result.rightRows = matcher.rowsOf(Right);

  std::vector<UnmatchedRows> unmatched(resources.threads, UnmatchedRows(pairs, layout, options.samples));
  result.same = matcher.match(
      [&](unsigned thread, std::span<const CountedRow> rows, bool mayPair) { unmatched[thread].add(rows, mayPair); });
  for (size_t thread = 1; thread < unmatched.size(); ++thread)
    unmatched.front().merge(unmatched[thread]);
  unmatched.front().explain(result);
  result.notes = right.notes();
  if (pairs.names.empty())
    result.notes.emplace_back("No column was compared, but only the numbers of rows.");
  if (result.isSame())
    right.confirmSame();
  return result;
}

} // namespace mloadc::diff
