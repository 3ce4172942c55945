#pragma once

#include "runtime/store/embedded/block/column_codec.h"
#include "runtime/store/embedded/block/part_reader.h"

#include <span>
#include <vector>

namespace mloadc::embedded {

/// Reads one entry after another into the same buffers, and of each only what is asked for.
/// An entry's rows are numbered through its base and then its patch; deleted ones keep their numbers.
class EntryReader {
public:
  explicit EntryReader(const Shape &shape);

  /// Reads nothing yet.
  void open(Slice &slice, const Entry &entry);
  bool wasRead() const { return base.touched || patch.touched; }
  uint32_t baseRows() const { return base.rows(); }
  uint32_t rows() const { return base.rows() + patch.rows(); }

  /// A flag for each row. The caller may set more of them.
  std::span<uint8_t> deleted() { return deletedFlags.empty() ? loadDeleted() : deletedFlags; }
  std::span<const uint32_t> baseHashes() { return hashesOf(base); }
  std::span<const uint32_t> patchHashes() { return hashesOf(patch); }
  uint32_t hashAt(uint32_t row) { return row < baseRows() ? baseHashes()[row] : patchHashes()[row - baseRows()]; }
  /// The rows that are not deleted, before the caller has set any flag.
  void listLive(std::vector<uint32_t> &out);

  /// Made in the memory of `out`, and lasts until that is used again.
  RowView row(uint32_t number, ByteBuffer &out);
  /// Of an entry that has a base.
  const ColumnReader &baseColumn(size_t column);
  /// Fills the positions of the base's rows, or of the patch's, in `out`.
  void decodeBase(size_t column, ColumnValues &out) { decode(base, column, out, 0); }
  void decodePatch(size_t column, ColumnValues &out) { decode(patch, column, out, baseRows()); }
  /// Some columns of some rows, which ascend. It lasts until the next call.
  const ColumnBatch &batch(std::span<const uint16_t> columns, std::span<const uint32_t> selected);

private:
  struct Stored {
    BlockImage image;
    std::vector<ColumnReader> columns;
    std::vector<uint8_t> opened;
    std::vector<uint32_t> hashes;
    bool allOpened = false;
    std::vector<uint16_t> nullableColumns; ///< these two once all columns are opened
    size_t mostTextBytes = 0;
    bool touched = false;

    uint32_t rows() const { return image.reference().rows; }
    void reset(const BlockRef &block);
  };

  std::span<uint8_t> loadDeleted();
  void load(Stored &block, std::span<const uint32_t> sections);
  void openColumn(Stored &block, size_t column);
  void openAll(Stored &block);
  std::span<const uint32_t> hashesOf(Stored &block);
  void decode(Stored &block, size_t column, ColumnValues &out, size_t first);

  const Shape &shape;
  Slice *slice = nullptr;
  Stored base;
  Stored patch;
  std::vector<uint8_t> deletedFlags;
  std::vector<uint16_t> numberColumns;
  std::vector<uint16_t> textColumns;
  std::vector<uint32_t> wantedSections;
  ColumnValues unselected;
  std::vector<ColumnValues> batchValues;
  std::vector<ColumnVector> batchVectors;
  ColumnBatch currentBatch;
};

} // namespace mloadc::embedded
