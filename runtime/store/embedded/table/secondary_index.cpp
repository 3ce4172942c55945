#include "runtime/store/embedded/table/secondary_index.h"

#include "runtime/store/embedded/block/entry_walk.h"
#include "runtime/store/embedded/block/range_merger.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace mloadc::embedded {
namespace {

constexpr uint32_t rangeByte = 0xff;
constexpr size_t mostSuspects = size_t{1} << 16;
constexpr size_t buildMemoryBytes = size_t{32} << 20;

uint32_t indexHashOf(uint64_t key) { return key >> 32; }

/// Rows whose indexed values hash alike are suspects, and only they are read and compared.
class UniquenessCheck {
public:
  UniquenessCheck(const Index &index, const Shape &indexShape, PartReader &rows)
      : index(index), indexShape(indexShape), rows(rows) {}

  void suspect(std::span<const uint64_t> keys) {
    suspects.insert(suspects.end(), keys.begin(), keys.end());
    if (suspects.size() >= mostSuspects)
      examine();
  }

  void examine() {
    std::ranges::sort(suspects);
    std::vector<uint32_t> rowHashes(suspects.begin(), suspects.end());
    std::ranges::sort(rowHashes);
    const RowLayout &layout = rows.shape.layout;
    std::map<uint32_t, std::vector<ByteBuffer>> seen;
    forEachRow(rows, std::move(rowHashes), [&](uint32_t hash, RowView row) {
      const uint64_t key = indexKey(index, layout, hash, row);
      if (!std::ranges::binary_search(suspects, key))
        return;
      std::vector<ByteBuffer> &alike = seen[indexHashOf(key)];
      for (const ByteBuffer &other : alike)
        if (layout.equal(other.data(), row.data(), index.columns))
          throw DatabaseError(ErrorCode::SecondaryIndexViolation,
                              fmt::format("Secondary index uniqueness violation in {}.", indexShape.name));
      alike.emplace_back().append(row.data(), row.size());
    });
    suspects.clear();
  }

private:
  const Index &index;
  const Shape &indexShape;
  PartReader &rows;
  std::vector<uint64_t> suspects;
};

class IndexUpdate {
public:
  IndexUpdate(const Index &index, IndexChanges &changes, PartWriter &part, PartReader &rows)
      : index(index), added(changes.added), removed(changes.removed), shape(part.shape), merger(part),
        uniqueness(index, part.shape, rows) {}

  void run() {
    added.sort();
    removed.sort();
    for (std::optional<uint32_t> hash = nextHash(); hash;) {
      const unsigned range = hashRangeOf(*hash);
      merger.start(range);
      for (; hash && hashRangeOf(*hash) == range; hash = nextHash())
        applyTo(*hash);
      merger.finish();
    }
    uniqueness.examine();
  }

private:
  std::optional<uint32_t> nextHash() const {
    if (added.empty() && removed.empty())
      return std::nullopt;
    return indexHashOf(added.empty()     ? removed.front()
                       : removed.empty() ? added.front()
                                         : std::min(added.front(), removed.front()));
  }

  void applyTo(uint32_t hash) {
    survivors.clear();
    for (; !removed.empty() && indexHashOf(removed.front()) == hash; removed.pop())
      ++leaving[removed.front()];
    if (!leaving.empty() || index.unique)
      merger.fetch(hash, [&](RowHandle handle, RowView row) { keepOrErase(handle, storedIndexKey(shape, hash, row)); });
    if (!leaving.empty())
      throw Damage(fmt::format("{} lacks a row; `mloadc verify --repair` builds it again", shape.name));
    for (; !added.empty() && indexHashOf(added.front()) == hash; added.pop()) {
      const Value rowHash = Value::ofInteger(static_cast<int32_t>(added.front()));
      indexRow.clear();
      shape.layout.append({&rowHash, 1}, indexRow);
      merger.insert(hash, viewOf(indexRow));
      noteSurvivor(added.front());
    }
    if (survivors.size() > 1)
      uniqueness.suspect(survivors);
  }

  void keepOrErase(RowHandle handle, uint64_t key) {
    const auto found = leaving.find(key);
    if (found == leaving.end())
      return noteSurvivor(key);
    merger.erase(handle);
    if (--found->second == 0)
      leaving.erase(found);
  }

  void noteSurvivor(uint64_t key) {
    if (!index.unique)
      return;
    survivors.push_back(key);
    // So many are almost surely a repeated value: fail before they fill the memory.
    if (survivors.size() == mostSuspects)
      uniqueness.suspect(survivors);
  }

  const Index &index;
  KeySorter &added;
  KeySorter &removed;
  const Shape &shape;
  RangeMerger merger;
  UniquenessCheck uniqueness;
  std::map<uint64_t, uint64_t> leaving; ///< how often each key is still to be erased
  std::vector<uint64_t> survivors;
  ByteBuffer indexRow;
};

} // namespace

uint64_t indexKey(const Index &index, const RowLayout &layout, uint32_t rowHash, RowView row) {
  const uint32_t hash = layout.hash(row.data(), index.columns);
  return uint64_t{index.unique ? hash : (hash & ~rangeByte) | hashRangeOf(rowHash)} << 32 | rowHash;
}

uint64_t storedIndexKey(const Shape &indexShape, uint32_t hash, RowView indexRow) {
  return uint64_t{hash} << 32 | static_cast<uint32_t>(indexShape.layout.get(indexRow.data(), 0).low);
}

std::vector<uint32_t> lookUpRowHashes(PartReader &indexPart, const Index &index, std::vector<uint32_t> valueHashes) {
  std::vector<uint32_t> rowHashes;
  const uint16_t column = 0;
  EntryWalk walk(indexPart, std::move(valueHashes));
  if (!index.unique)
    walk.ignoreLowBits(rangeByte);
  while (walk.next()) {
    const ColumnBatch &batch = walk.reader().batch({&column, 1}, walk.rows());
    rowHashes.insert(rowHashes.end(), batch.columns->low, batch.columns->low + batch.rows);
  }
  std::ranges::sort(rowHashes);
  return rowHashes;
}

void applyIndexChanges(const Index &index, IndexChanges &changes, PartWriter &indexPart, PartReader &rows) {
  IndexUpdate(index, changes, indexPart, rows).run();
}

Part buildIndex(const Table &table, const Contents &contents, size_t position, const AmpMap &amps, LockSet &pins) {
  const Index &index = table.secondaryIndexes[position];
  PartReader rows(amps, shapeOf(table, contents, 0), contents.parts[0]);
  IndexChanges changes(2 * buildMemoryBytes);
  forEachRow(rows, {}, [&](uint32_t hash, RowView row) {
    const uint64_t key = indexKey(index, rows.shape.layout, hash, row);
    changes.added.add({&key, 1});
  });
  PartWriter built(amps, shapeOf(table, contents, position + 1), {}, pins);
  applyIndexChanges(index, changes, built, rows);
  sealParts({&built}, false);
  return built.part();
}

} // namespace mloadc::embedded
