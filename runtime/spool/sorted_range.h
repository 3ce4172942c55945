// Puts the work rows of one hash range in the order in which they apply: by hash, and then as they were read.
//
// A range that fits its memory is sorted there, by pointers to its packed rows. A larger one is written as sorted runs,
// which are then merged. Either way the rows come in batches that end between two hashes, unless the rows of one hash
// are themselves more than a batch.
#pragma once

#include "runtime/spool/work_table.h"

#include <functional>
#include <span>
#include <vector>

namespace mloadc {

struct WorkBatch {
  std::span<const WorkItem> items;
  /// Rows that have, between them, every key of this batch and of those that continue it. Empty in those.
  /// They last until the next batch that has any.
  std::span<const WorkItem> keys;
  /// All items have one hash, and so has the next batch.
  bool continued = false;
  /// Only in the first batch of such a hash: visits the items of the batches that continue it.
  std::function<void(FunctionRef<void(const WorkItem &)>)> lookAhead = {};
};

/// One thread's buffers, reused from range to range.
class RangeSorter {
public:
  using SameKey = std::function<bool(const char *leftImage, const char *rightImage)>;
  using Consumer = std::function<void(const WorkBatch &)>;

  explicit RangeSorter(uint64_t memoryBytes) : memoryBytes(memoryBytes) {}

  void visit(const WorkTable &work, const WorkTable::Range &range, const SameKey &sameKey, const Consumer &consume);
  /// For lists of work rows that are in memory already, and lie end to end. They come as one batch.
  void visit(std::span<const std::string_view> workRows, const Consumer &consume);

private:
  /// Sorts as many of the slices as fit, and at least one. Gives the others.
  std::span<const WorkTable::Slice> sortSome(const WorkTable &work, std::span<const WorkTable::Slice> slices);
  void sortByHash();
  void unpackInBatches(FunctionRef<void(std::span<const WorkItem>)> take);

  uint64_t memoryBytes;
  ByteBuffer packed;
  ByteBuffer unpacked;
  size_t unpackedBytes = 0;               ///< of all `items`
  std::vector<const RowPacker *> packers; ///< by run
  std::vector<WorkItem> items;
  std::vector<WorkItem> spare;
};

} // namespace mloadc
