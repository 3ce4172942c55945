#include "runtime/spool/sorted_range.h"

#include "runtime/spool/range_merge.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace mloadc {
namespace {

template <unsigned digitBits> void sortByDigits(std::vector<WorkItem> &items, std::vector<WorkItem> &spare) {
  constexpr unsigned digits = 24 / digitBits;
  const auto digitOf = [](uint32_t hash, unsigned digit) {
    return hash >> digit * digitBits & ((1U << digitBits) - 1);
  };
  std::array<std::array<uint32_t, 1U << digitBits>, digits> starts{};
  for (const WorkItem &item : items)
    for (unsigned digit = 0, hash = item.hash; digit < digits; ++digit)
      ++starts[digit][digitOf(hash, digit)];
  spare.resize(items.size());
  for (unsigned digit = 0; digit < digits; ++digit) {
    std::exclusive_scan(starts[digit].begin(), starts[digit].end(), starts[digit].begin(), 0U);
    WorkItem *const to = spare.data();
    for (const WorkItem &item : items)
      std::memcpy(&to[starts[digit][digitOf(item.hash, digit)]++], &item, sizeof item);
    items.swap(spare);
  }
}

} // namespace

void RangeSorter::visit(const WorkTable &work, const WorkTable::Range &range, const SameKey &sameKey,
                        const Consumer &consume) {
  if (range.rows == 0)
    return;
  std::span<const WorkTable::Slice> rest = sortSome(work, range.slices);
  if (rest.empty())
    return unpackInBatches([&](std::span<const WorkItem> some) { consume({some, some}); });
  SortedRuns runs;
  for (;; rest = sortSome(work, rest)) {
    unpackInBatches([&](std::span<const WorkItem> some) { appendToSortedRun(some, runs); });
    runs.endRun();
    if (rest.empty())
      break;
  }
  mergeSortedRuns(runs, memoryBytes / 8, sameKey, consume);
}

void RangeSorter::visit(std::span<const std::string_view> workRows, const Consumer &consume) {
  items.clear();
  for (const std::string_view rows : workRows)
    for (const char *at = rows.data(), *end = at + rows.size(); at < end; at += WorkRow(at).size())
      items.push_back({WorkRow(at).hash(), WorkItem::noRun, at});
  sortByHash();
  consume({items, items});
}

std::span<const WorkTable::Slice> RangeSorter::sortSome(const WorkTable &work,
                                                        std::span<const WorkTable::Slice> slices) {
  // Two items and a probe for each row; a quarter of the memory is left for merging.
  constexpr uint64_t overheadPerRow = 3 * sizeof(WorkItem);
  size_t count = 0;
  uint64_t bytesRead = 0;
  uint64_t rows = 0;
  for (unpackedBytes = 0; count < slices.size(); ++count) {
    const WorkTable::Slice &slice = slices[count];
    const uint64_t bytes = unpackedBytes + slice.bytes + bytesRead + work.bytesToRead(slice);
    if (count > 0 && bytes + (rows + slice.rows) * overheadPerRow > memoryBytes / 4 * 3)
      break;
    unpackedBytes += slice.bytes;
    bytesRead += work.bytesToRead(slice);
    rows += slice.rows;
  }
  packed.resize(bytesRead);
  items.resize(rows);
  char *room = packed.data();
  WorkItem *item = items.data();
  const char *next = work.packedRows(slices.front(), room);
  for (size_t index = 0; index < count; ++index) {
    const WorkTable::Slice &slice = slices[index];
    room += work.bytesToRead(slice);
    const char *current = std::exchange(next, index + 1 < count ? work.packedRows(slices[index + 1], room) : next);
    packers.resize(std::max<size_t>(packers.size(), slice.run + 1));
    packers[slice.run] = &work.run(slice.run).packer;
    packers[slice.run]->list(current, {item, slice.rows}, slice.run, next);
    item += slice.rows;
  }
  sortByHash();
  return slices.subspan(count);
}

// A batch stays in the processor's cache while it is used. Most of `unpacked` is touched only by a very common hash.
void RangeSorter::unpackInBatches(FunctionRef<void(std::span<const WorkItem>)> take) {
  constexpr size_t batchBytes = size_t{256} << 10;
  unpacked.resize(unpackedBytes);
  char *const start = unpacked.data();
  for (std::span<WorkItem> rest = items; !rest.empty();) {
    size_t count = RowPacker::unpackListed(packers, rest, start, start + std::min(batchBytes, unpackedBytes));
    const WorkItem &last = rest[count - 1];
    const size_t whole = std::ranges::upper_bound(rest, last.hash, {}, &WorkItem::hash) - rest.begin();
    if (whole > count)
      count += RowPacker::unpackListed(packers, rest.subspan(count, whole - count),
                                       start + (last.bytes - start) + last.row().size(), start + unpackedBytes);
    take(rest.first(count));
    rest = rest.subspan(count);
  }
}

// The hashes differ only in their low 24 bits. A radix sort is stable, and has no branch that depends on them.
void RangeSorter::sortByHash() {
  constexpr size_t longestInsertionSort = 24;
  constexpr size_t leastForWideDigits = 2048;
  if (items.size() >= leastForWideDigits)
    return sortByDigits<12>(items, spare);
  if (items.size() > longestInsertionSort)
    return sortByDigits<8>(items, spare);
  for (size_t next = 1; next < items.size(); ++next)
    for (size_t at = next; at > 0 && items[at].hash < items[at - 1].hash; --at)
      std::swap(items[at], items[at - 1]);
}

} // namespace mloadc
