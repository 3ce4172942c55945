#pragma once

#include "runtime/store/embedded/block/block_composer.h"
#include "runtime/store/embedded/block/part_writer.h"

#include <map>
#include <optional>

namespace mloadc::embedded {

/// Merges changes, in ascending hash order, into one range of a part after another. See RangeWriter for the calls.
class RangeMerger {
public:
  explicit RangeMerger(PartWriter &part);

  void start(unsigned range);
  /// For `append` alone: the range's blocks are not read, and the new ones come after them.
  void startAppending(unsigned range);

  void fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit);
  /// Lasts until its next call.
  RowView fetchedRow(RowHandle handle);
  void erase(RowHandle handle);
  void insert(uint32_t hash, RowView row);
  void insertBorrowing(std::span<const HashedRow> rows);
  void returnBorrowedRows() { pending.copyBorrowed(part.shape.layout); }
  void append(RowView row);
  /// `erased`, if there is one, is shown each row that goes, and its hash.
  void purge(std::span<const uint16_t> columns, PurgeTest &test, const std::function<void(uint32_t, RowView)> &erased);

  /// Hands the range's new entries to the part.
  BlockCounts finish();

private:
  /// A hash in the high half, and a position (see BlockPlan) in the low half.
  using Key = uint64_t;

  bool hasHome() const { return home < old.size(); }
  void advance(uint32_t hash);
  void makeRoomFor(uint32_t hash);
  bool hasPendingBlocks(size_t blocks) const {
    return pending.bytes() >= blocks * part.shape.blockBytes || pending.count() >= blocks * mostBlockRows;
  }
  void enterHome();
  void leaveHome();
  void visitRows(EntryReader &reader, size_t entry, uint32_t hash, size_t &cursor,
                 const std::function<void(RowHandle, RowView)> &visit);
  bool fitsPatch(size_t patchRows, size_t deletedRows) const;
  void writePatch(uint32_t liveRows);
  void writeBlocksBelow(uint64_t hashLimit);
  void takeStoredKeys(std::span<const uint32_t> hashes, uint32_t firstPosition, uint64_t hashLimit,
                      std::vector<Key> &out);
  void planRows(bool withBase, uint64_t hashLimit);
  void writeBlock(const BlockPlan &plan);

  PartWriter &part;
  unsigned range = 0;
  Slice *slice = nullptr;
  std::span<const Entry> old;
  std::vector<Entry> merged;
  bool changed = false;
  BlockCounts counts;
  std::optional<uint32_t> currentHash;

  size_t home = 0;
  EntryReader homeReader;
  bool homeChanged = false;
  bool homeSplit = false; ///< some of its rows are in new blocks already
  size_t homeCursor = 0;  ///< no row of its base before this one has the current hash
  PendingRows pending;
  std::map<size_t, std::vector<bool>> erasedAhead; ///< by entry

  EntryReader aheadReader;
  size_t entriesReadAhead = 0; ///< the end of those that `counts` has already
  EntryReader recallReader;
  std::optional<size_t> recalled;

  BlockComposer composer;
  ByteBuffer visitedRow;
  ByteBuffer recalledRow;
  std::vector<Key> newerKeys, olderKeys, mergedKeys;
  std::vector<uint32_t> plannedHashes, plannedPositions, liveRows;
  std::vector<uint8_t> verdicts;
};

} // namespace mloadc::embedded
