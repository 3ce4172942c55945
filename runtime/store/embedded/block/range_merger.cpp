// The merger walks the range's entries once, in step with the hashes that it is given.
//
// The *home* is the first entry that is not finished. It takes the new rows of the current hash, and they wait in
// `pending`. When the hashes move past it, it is
//   - kept, unread, if nothing changed;
//   - given a new patch, which replaces its old one, if the changes are few;
//   - else written again, as one or more blocks without a patch.
//
// Two things keep the memory bounded when a range is being filled, or one hash has millions of rows. A block's worth
// of pending rows is written at once, with the home's rows of lower hashes, which can no longer change. And the
// further entries of a hash that spans several are only read in passing; a bit for each row notes what is erased.
#include "runtime/store/embedded/block/range_merger.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/invariant.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace mloadc::embedded {
namespace {

constexpr uint64_t aboveAllHashes = uint64_t{1} << 32;

size_t entryOf(RowHandle handle) { return handle >> 32; }
uint32_t rowOf(RowHandle handle) { return static_cast<uint32_t>(handle); }

// Free of branches on the keys, which follow no pattern.
void mergeKeys(std::vector<uint64_t> &left, std::vector<uint64_t> &right, std::vector<uint64_t> &out) {
  out.resize(left.size() + right.size());
  left.push_back(std::numeric_limits<uint64_t>::max());
  right.push_back(std::numeric_limits<uint64_t>::max());
  const uint64_t *fromLeft = left.data();
  const uint64_t *fromRight = right.data();
  for (uint64_t &key : out) {
    const bool leftFirst = *fromLeft < *fromRight;
    key = std::min(*fromLeft, *fromRight);
    fromLeft += leftFirst;
    fromRight += !leftFirst;
  }
}

size_t countSet(std::span<const uint8_t> flags) { return std::accumulate(flags.begin(), flags.end(), 0U); }

} // namespace

RangeMerger::RangeMerger(PartWriter &part)
    : part(part), homeReader(part.shape), aheadReader(part.shape), recallReader(part.shape),
      composer(part.shape, part.amps.formatVersion >= firstFormatWithWords) {}

void RangeMerger::start(unsigned newRange) {
  range = newRange;
  slice = &part.sliceOfRange(range);
  old = slice->entries(range);
  merged.clear();
  changed = false;
  counts = {};
  currentHash.reset();
  home = entriesReadAhead = 0;
  erasedAhead.clear();
  recalled.reset();
  enterHome();
}

void RangeMerger::startAppending(unsigned newRange) {
  start(newRange);
  merged.assign(old.begin(), old.end());
  home = old.size();
  enterHome();
}

void RangeMerger::enterHome() {
  homeReader.open(*slice, hasHome() ? old[home] : Entry());
  homeChanged = homeSplit = false;
  homeCursor = 0;
  pending.clear();
  if (const auto erased = erasedAhead.extract(home)) {
    const std::span<uint8_t> deleted = homeReader.deleted();
    for (size_t row = 0; row < deleted.size(); ++row)
      deleted[row] |= erased.mapped()[row];
    homeChanged = true;
  }
}

void RangeMerger::advance(uint32_t hash) {
  if (hash == currentHash)
    return;
  MLOADC_INVARIANT(hashRangeOf(hash) == range && hash > currentHash);
  currentHash = hash;
  while (home + 1 < old.size() && old[home].lastHash < hash && old[home + 1].firstHash <= hash)
    leaveHome();
  if (hasPendingBlocks(1))
    writeBlocksBelow(hash);
}

void RangeMerger::visitRows(EntryReader &reader, size_t entry, uint32_t hash, size_t &cursor,
                            const std::function<void(RowHandle, RowView)> &visit) {
  const auto show = [&](uint32_t row) {
    if (reader.deleted()[row] == 0)
      visit(RowHandle{entry} << 32 | row, reader.row(row, visitedRow));
  };
  const std::span<const uint32_t> hashes = reader.baseHashes();
  // Counting a few at a time spares a loop whose end cannot be predicted.
  constexpr size_t stride = 8;
  for (size_t lower = stride; lower == stride && cursor + stride <= hashes.size(); cursor += lower) {
    lower = 0;
    for (const uint32_t other : hashes.subspan(cursor).first<stride>())
      lower += other < hash;
  }
  while (cursor < hashes.size() && hashes[cursor] < hash)
    ++cursor;
  for (size_t row = cursor; row < hashes.size() && hashes[row] == hash; ++row)
    show(row);
  if (reader.rows() == reader.baseRows())
    return;
  const std::span<const uint32_t> added = reader.patchHashes();
  for (const uint32_t &found : std::ranges::equal_range(added, hash))
    show(reader.baseRows() + (&found - added.data()));
}

void RangeMerger::fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit) {
  advance(hash);
  if (!hasHome() || hash < old[home].firstHash || hash > old[home].lastHash)
    return;
  visitRows(homeReader, home, hash, homeCursor, visit);
  for (size_t entry = home + 1; entry < old.size() && old[entry].firstHash == hash; ++entry) {
    throwIfInterrupted();
    aheadReader.open(*slice, old[entry]);
    size_t cursor = 0;
    visitRows(aheadReader, entry, hash, cursor, visit);
    entriesReadAhead = entry + 1;
  }
}

RowView RangeMerger::fetchedRow(RowHandle handle) {
  if (entryOf(handle) == home)
    return homeReader.row(rowOf(handle), recalledRow);
  if (recalled != entryOf(handle))
    recallReader.open(*slice, old[recalled.emplace(entryOf(handle))]);
  return recallReader.row(rowOf(handle), recalledRow);
}

void RangeMerger::erase(RowHandle handle) {
  if (entryOf(handle) == home) {
    homeReader.deleted()[rowOf(handle)] = 1;
    homeChanged = true;
    return;
  }
  const Entry &entry = old[entryOf(handle)];
  std::vector<bool> &erased = erasedAhead[entryOf(handle)];
  erased.resize(entry.base.rows + entry.patch.rows);
  erased[rowOf(handle)] = true;
}

void RangeMerger::makeRoomFor(uint32_t hash) {
  advance(hash);
  // Only a hash that has more than a block of rows gets here without `advance` having made room.
  if (hasPendingBlocks(2))
    writeBlocksBelow(hash);
  homeChanged = true;
}

void RangeMerger::insert(uint32_t hash, RowView row) {
  makeRoomFor(hash);
  pending.add(hash, row);
}

void RangeMerger::insertBorrowing(std::span<const HashedRow> rows) {
  for (auto next = rows.begin(); next != rows.end();) {
    makeRoomFor(next->hash);
    const uint32_t lastOfHome = home + 1 < old.size() ? old[home].lastHash : lastHashOf(range);
    do {
      pending.borrow(next->hash, next->row);
      ++next;
    } while (next != rows.end() && next->hash <= lastOfHome && !hasPendingBlocks(1));
    currentHash = pending.hashes().back();
  }
}

void RangeMerger::append(RowView row) { insert(lastHashOf(range), row); }

void RangeMerger::purge(std::span<const uint16_t> columns, PurgeTest &test,
                        const std::function<void(uint32_t, RowView)> &erased) {
  const std::function<RowView(uint32_t)> wholeRow = [&](uint32_t index) {
    return homeReader.row(liveRows[index], visitedRow);
  };
  for (; hasHome(); leaveHome()) {
    homeReader.listLive(liveRows);
    verdicts.resize(liveRows.size() + bufferSlack);
    test.test(homeReader.batch(columns, liveRows), verdicts.data(), wholeRow);
    const std::span<uint8_t> deleted = homeReader.deleted();
    if (liveRows.size() == deleted.size())
      std::copy_n(verdicts.begin(), deleted.size(), deleted.begin());
    else
      for (const uint8_t *verdict = verdicts.data(); const uint32_t row : liveRows)
        deleted[row] = *verdict++;
    homeChanged = std::memchr(verdicts.data(), 1, liveRows.size()) != nullptr;
    for (size_t index = 0; erased && index < liveRows.size(); ++index)
      if (verdicts[index] != 0)
        erased(homeReader.hashAt(liveRows[index]), wholeRow(index));
  }
}

bool RangeMerger::fitsPatch(size_t patchRows, size_t deletedRows) const {
  if (!hasHome() || homeSplit)
    return false;
  const Entry &entry = old[home];
  return patchRows * patchAddsOneIn <= entry.base.rows && deletedRows * patchDeletesOneIn <= entry.base.rows &&
         pending.bytes() * patchDeletesOneIn <= entry.baseRowBytes;
}

void RangeMerger::leaveHome() {
  throwIfInterrupted();
  if (homeChanged) {
    const std::span<const uint8_t> deleted = homeReader.deleted();
    const uint32_t baseRows = homeReader.baseRows();
    const size_t deletedRows = countSet(deleted.first(baseRows));
    const size_t patchRows = deleted.size() - baseRows - countSet(deleted.subspan(baseRows)) + pending.count();
    if (fitsPatch(patchRows, deletedRows))
      writePatch(baseRows - deletedRows + patchRows);
    else if (deletedRows < baseRows || patchRows > 0)
      writeBlocksBelow(aboveAllHashes);
    changed = true;
  } else if (hasHome()) {
    merged.push_back(old[home]);
    ++counts.untouched;
  }
  counts.read += homeReader.wasRead() || home < entriesReadAhead;
  ++home;
  enterHome();
}

/// The rows are marked as deleted, so that they are taken only once.
void RangeMerger::takeStoredKeys(std::span<const uint32_t> hashes, uint32_t firstPosition, uint64_t hashLimit,
                                 std::vector<Key> &out) {
  const size_t rows = std::ranges::lower_bound(hashes, hashLimit) - hashes.begin();
  const std::span<uint8_t> deleted = homeReader.deleted().subspan(firstPosition, rows);
  out.resize(rows);
  size_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    out[count] = Key{hashes[row]} << 32 | (firstPosition + row);
    count += deleted[row] == 0;
  }
  out.resize(count);
  std::ranges::fill(deleted, 1);
}

/// Orders the pending rows and the home's rows below `hashLimit`, into `plannedHashes` and `plannedPositions`.
void RangeMerger::planRows(bool withBase, uint64_t hashLimit) {
  newerKeys.resize(pending.count());
  for (size_t row = 0; row < newerKeys.size(); ++row)
    newerKeys[row] = Key{pending.hashes()[row]} << 32 | (homeReader.rows() + row);
  takeStoredKeys(homeReader.patchHashes(), homeReader.baseRows(), hashLimit, olderKeys);
  mergeKeys(olderKeys, newerKeys, mergedKeys);
  if (withBase) {
    newerKeys.swap(mergedKeys);
    takeStoredKeys(homeReader.baseHashes(), 0, hashLimit, olderKeys);
    mergeKeys(olderKeys, newerKeys, mergedKeys);
  }
  plannedHashes.resize(mergedKeys.size());
  plannedPositions.resize(mergedKeys.size());
  for (size_t row = 0; row < mergedKeys.size(); ++row) {
    plannedHashes[row] = mergedKeys[row] >> 32;
    plannedPositions[row] = static_cast<uint32_t>(mergedKeys[row]);
  }
}

void RangeMerger::writePatch(uint32_t rowsLeft) {
  planRows(false, aboveAllHashes);
  Entry entry = old[home];
  entry.liveRows = rowsLeft;
  if (!plannedHashes.empty()) {
    entry.firstHash = std::min(entry.firstHash, plannedHashes.front());
    entry.lastHash = std::max(entry.lastHash, plannedHashes.back());
  }
  const BlockPlan plan{plannedHashes, plannedPositions, false, homeReader.deleted().first(entry.base.rows)};
  entry.patch = part.write(range, composer.compose(plan, homeReader, pending));
  merged.push_back(entry);
  ++counts.written;
}

void RangeMerger::writeBlock(const BlockPlan &plan) {
  throwIfInterrupted();
  const BlockRef block = part.write(range, composer.compose(plan, homeReader, pending));
  merged.push_back({plan.hashes.front(), plan.hashes.back(), block.rows, composer.rowBytes(), block, {}});
  ++counts.written;
}

/// Writes the pending rows with the home's rows below `hashLimit`, in blocks of about equal size.
void RangeMerger::writeBlocksBelow(uint64_t hashLimit) {
  homeSplit = true;
  if (hasHome())
    planRows(true, hashLimit);
  const size_t rows = hasHome() ? plannedHashes.size() : pending.count();
  if (rows == pending.count()) {
    writeBlock({.hashes = pending.hashes()});
    return pending.clear();
  }
  const size_t bytes = pending.bytes() + (rows - pending.count()) * old[home].baseRowBytes / old[home].base.rows;
  const size_t blockBytes = part.shape.blockBytes;
  size_t blocks = std::max({size_t{1}, (bytes + blockBytes / 2) / blockBytes, rows / mostBlockRows});
  for (size_t first = 0; first < rows; blocks = std::max<size_t>(blocks - 1, 1)) {
    // A block ends with the last row of a hash, unless that would double it.
    const size_t share = std::max<size_t>((rows - first) / blocks, 1);
    size_t end = first + share;
    while (end < rows && end < first + 2 * share && plannedHashes[end] == plannedHashes[end - 1])
      ++end;
    writeBlock({std::span(plannedHashes).subspan(first, end - first),
                std::span(plannedPositions).subspan(first, end - first), true});
    first = end;
  }
  pending.clear();
}

BlockCounts RangeMerger::finish() {
  do
    leaveHome();
  while (hasHome());
  if (changed)
    part.setEntries(range, merged);
  return counts;
}

} // namespace mloadc::embedded
