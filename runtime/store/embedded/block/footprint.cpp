#include "runtime/store/embedded/block/footprint.h"

#include "runtime/store/embedded/block/block_composer.h"

#include <algorithm>
#include <random>

namespace mloadc::embedded {

Footprint footprintOf(const Table &table, std::span<const std::string> sample, uint64_t tableRows) {
  const Shape shape = shapeOf(table, {}, 0);
  // A block's rows come from all over the input, and their hashes lie as close as the table is large.
  std::vector<RowView> rows(sample.begin(), sample.end());
  std::minstd_rand random;
  std::ranges::shuffle(rows, random);
  const uint64_t widestGap = (uint64_t{2} << 32) / std::max<uint64_t>(tableRows, 2 * mostBlockRows) + 1;

  BlockComposer composer(shape, true);
  EntryReader none(shape);
  PendingRows pending;
  uint64_t bytes = 0;
  uint64_t blocks = 0;
  uint32_t hash = 0;
  for (const RowView &row : rows) {
    pending.add(hash += random() % widestGap, row);
    if (pending.bytes() < shape.blockBytes && pending.count() < mostBlockRows && &row != &rows.back())
      continue;
    bytes += composer.compose({pending.hashes()}, none, pending).size();
    ++blocks;
    pending.clear();
    hash = 0;
  }
  const auto count = static_cast<double>(rows.size());
  if (blocks > 1)
    return {static_cast<double>(bytes) / count, count / static_cast<double>(blocks)};

  // The sample does not fill a block. What a block costs whatever its rows is shared by more rows than these.
  double unpackedBytes = 0;
  for (const RowView &row : rows)
    unpackedBytes += static_cast<double>(row.size());
  const double rowsPerBlock = std::clamp<double>(shape.blockBytes * count / unpackedBytes, count, mostBlockRows);
  pending.add(0, rows.front());
  const auto blockOfOneRow = static_cast<double>(composer.compose({pending.hashes()}, none, pending).size());
  const double unpackedRow = unpackedBytes / count + sizeof hash;
  const double furtherRow = count > 1 ? (static_cast<double>(bytes) - blockOfOneRow) / (count - 1) : unpackedRow;
  return {std::clamp(furtherRow, 0.0, unpackedRow) + blockOfOneRow / rowsPerBlock, rowsPerBlock};
}

} // namespace mloadc::embedded
