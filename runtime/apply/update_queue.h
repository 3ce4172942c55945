// The rows that one UPDATE has matched, put in stored order: by row hash, and then as their group has them.
#pragma once

#include "runtime/apply/row_group.h"

namespace mloadc {

class UpdateQueue {
public:
  /// Past `memoryBytes`, the rows wait in a temporary database.
  explicit UpdateQueue(uint64_t memoryBytes);
  ~UpdateQueue();

  void add(uint32_t hash, GroupRowId id, RowView row);
  /// Visits copies of the rows, so the visitor may change their group. It leaves the queue empty.
  void drain(FunctionRef<void(GroupRowId, RowView)> visit);

private:
  struct Entry {
    uint32_t hash;
    uint32_t size;
    GroupRowId id;
    uint64_t offset;
  };
  struct Overflow;

  RowView view(const Entry &entry) const { return {bytes.data() + entry.offset, entry.size}; }
  void spill();

  uint64_t memoryBytes;
  std::vector<Entry> entries;
  ByteBuffer bytes;
  std::unique_ptr<Overflow> overflow;
};

} // namespace mloadc
