#pragma once

#include "runtime/store/embedded/block/entry_reader.h"

namespace mloadc::embedded {

/// New rows that wait to be written, in hash order.
class PendingRows {
public:
  void add(uint32_t hash, RowView row) { borrow(hash, copies.keep(row)); }
  /// The row needs `bufferSlack`, and must stay until `clear` or `copyBorrowed`.
  void borrow(uint32_t hash, RowView row) {
    rowHashes.push_back(hash);
    rows.push_back(row.data());
    rowBytes += row.size();
  }
  void copyBorrowed(const RowLayout &layout);
  void clear();

  size_t count() const { return rows.size(); }
  size_t bytes() const { return rowBytes; }
  std::span<const uint32_t> hashes() const { return rowHashes; }

  /// Notes which columns have a NULL, for `transpose`.
  void surveyNulls(const RowLayout &layout);
  /// Fills `out` with one column of all the rows, from position `first`.
  void transpose(const RowLayout &layout, size_t column, ColumnValues &out, size_t first) const;

private:
  Scratch copies;
  std::vector<const char *> rows;
  size_t settledRows = 0; ///< none before these is borrowed
  size_t rowBytes = 0;
  std::vector<uint32_t> rowHashes;
  std::string nullBits;
};

/// The rows of a new block, in hash order. Positions count through an entry's rows and then the pending ones.
struct BlockPlan {
  std::span<const uint32_t> hashes;
  std::span<const uint32_t> positions; ///< none if the block is exactly the pending rows
  bool usesBase = false;
  std::span<const uint8_t> deletedFromBase; ///< only for a patch
};

/// Builds blocks a column at a time, so that stored rows are never put together as rows.
class BlockComposer {
public:
  BlockComposer(const Shape &shape, bool mayCodeWords) : shape(shape), encoder(mayCodeWords) {}

  /// The block lasts until the next call.
  std::string_view compose(const BlockPlan &plan, EntryReader &stored, PendingRows &pending);
  /// The size of the last block's rows when they are not packed.
  uint32_t rowBytes() const { return composedRowBytes; }

private:
  size_t putColumn(const BlockPlan &plan, size_t column, EntryReader &stored, const PendingRows &pending);
  void putDeleted(std::span<const uint8_t> flags);

  const Shape &shape;
  BlockBuilder builder;
  ColumnEncoder encoder;
  ColumnValues candidates;
  ColumnValues chosen;
  uint32_t composedRowBytes = 0;
};

} // namespace mloadc::embedded
