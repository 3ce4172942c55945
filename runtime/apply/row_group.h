// The rows of one hash while a task's changes run over them: those that were stored, and what becomes of them.
//
// Nearly always that is a row or two. But one NUPI value may have millions, so searches use indexes once the
// group has grown, and a group that outgrows its memory moves to a temporary database.
#pragma once

#include "runtime/apply/digest_chains.h"
#include "runtime/apply/row_picker.h"
#include "runtime/store/store.h"
#include "runtime/support/function_ref.h"

#include <memory>
#include <optional>
#include <vector>

namespace mloadc {

/// Names a row of a group for as long as the group stays where it is.
using GroupRowId = uint64_t;
inline constexpr GroupRowId noGroupRow = ~GroupRowId{0};

/// What happened to a row since it was fetched.
enum class RowFate : uint8_t { Kept, Replaced, Erased, Inserted };

/// A row on its way into a group. It keeps its fingerprint from the search for an equal row to its own entry.
class NewRow {
public:
  NewRow(RowView bytes) : bytes(bytes) {}

  uint32_t fingerprint(const RowLayout &layout) const {
    if (!known)
      known = static_cast<uint32_t>(layout.fingerprint(bytes.data()));
    return *known;
  }

  const RowView bytes;

private:
  mutable std::optional<uint32_t> known;
};

class RowGroup {
public:
  virtual ~RowGroup() = default;

  /// `handle` is the store's, for a row that is not Inserted.
  virtual void add(const NewRow &row, RowFate fate, RowHandle handle) = 0;
  /// Visits the rows that are not erased, in order. The visitor may replace or erase the row in hand, which
  /// ends that view of it.
  virtual void forEach(FunctionRef<void(GroupRowId, RowView)> visit) = 0;
  /// The same, but it may pass over rows that lack the pick's digests. The picker must last until `drain`.
  virtual void forEachPicked(RowPicker &picker, Pick pick, FunctionRef<void(GroupRowId, RowView)> visit) = 0;
  /// So small that picking would save nothing.
  virtual bool isSmall() const = 0;
  virtual bool holdsEqual(const NewRow &row, GroupRowId except) = 0;
  virtual void replace(GroupRowId id, const NewRow &row) = 0;
  virtual void erase(GroupRowId id) = 0;
  /// Erases one row with exactly these bytes, if there is one.
  virtual bool eraseIdentical(RowView row) = 0;
  /// Gives every row's fate, in order, and leaves the group empty. An inserted row that was erased has none.
  virtual void drain(FunctionRef<void(RowFate, RowHandle, RowView)> take) = 0;
};

class MemoryGroup final : public RowGroup {
public:
  explicit MemoryGroup(const RowLayout &layout) : layout(&layout) {}

  void add(const NewRow &row, RowFate fate, RowHandle handle) override;
  void forEach(FunctionRef<void(GroupRowId, RowView)> visit) override;
  void forEachPicked(RowPicker &picker, Pick pick, FunctionRef<void(GroupRowId, RowView)> visit) override;
  bool isSmall() const override { return entries.size() <= mostRowsWithoutIndex; }
  bool holdsEqual(const NewRow &row, GroupRowId except) override;
  void replace(GroupRowId id, const NewRow &row) override;
  void erase(GroupRowId id) override;
  bool eraseIdentical(RowView row) override;
  void drain(FunctionRef<void(RowFate, RowHandle, RowView)> take) override;

  /// Drops what erased and replaced rows left behind, once that is most of the group. It changes the ids.
  void compactIfWasteful();
  uint64_t memoryBytes() const;

private:
  static constexpr size_t mostRowsWithoutIndex = 4;
  struct Entry {
    RowHandle handle;
    uint64_t offset;
    uint32_t size;
    RowFate fate;
    bool live;
  };
  struct PickIndex {
    RowPicker *picker;
    DigestChains chains;
  };

  RowView view(const Entry &entry) const { return {bytes.data() + entry.offset, entry.size}; }
  GroupRowId find(const NewRow &row, FunctionRef<bool(GroupRowId, RowView)> accept);
  const DigestChains &chainsOf(RowPicker &picker);
  /// `row` is null for one that is erased.
  void index(uint32_t id, const NewRow *row);

  const RowLayout *layout;
  std::vector<Entry> entries;
  ByteBuffer bytes;
  uint64_t wastedBytes = 0;
  unsigned searches = 0;
  // These have the live rows, from when a search first needs them.
  std::optional<DigestChains> byFingerprint;
  std::vector<PickIndex> byPicker;
  std::vector<uint32_t> picked; ///< a stack, since a visitor may search too
};

/// A group's first searches look at every row, which is cheaper than indexing them.
inline constexpr unsigned searchesWithoutIndex = 3;

/// An empty group in a temporary database.
std::unique_ptr<RowGroup> makeSpilledGroup(const RowLayout &layout, uint64_t memoryBytes);

/// A group that is in memory for as long as it fits there.
class BoundedGroup {
public:
  BoundedGroup(const RowLayout &layout, uint64_t memoryBytes)
      : layout(layout), memoryBytes(memoryBytes), inMemory(layout) {}

  RowGroup &operator*() { return spilled ? *spilled : inMemory; }
  RowGroup *operator->() { return &**this; }
  /// Call it after each statement. It may move the rows, and change their ids.
  void bound();
  void add(const NewRow &row, RowFate fate, RowHandle handle = 0) {
    (*this)->add(row, fate, handle);
    bound();
  }
  void drain(FunctionRef<void(RowFate, RowHandle, RowView)> take) {
    (*this)->drain(take);
    spilled.reset();
  }

private:
  const RowLayout &layout;
  uint64_t memoryBytes;
  MemoryGroup inMemory;
  std::unique_ptr<RowGroup> spilled;
};

} // namespace mloadc
