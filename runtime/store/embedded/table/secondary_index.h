// A secondary index is a further part of its table, with one small row for each of the table's: the hash of the
// indexed values, and as its only column the row's own hash. A look-up gives row hashes, and the caller tests the rows.
//
// In an index that is not unique, the low byte of the values' hash gives way to the row's hash range. So the millions
// of rows that may share one value fall into 256 groups, and a change to some ranges touches only their groups.
#pragma once

#include "runtime/spool/key_sorter.h"
#include "runtime/store/embedded/block/part_writer.h"

namespace mloadc::embedded {

/// The index row's hash in the high half, the table row's in the low half.
uint64_t indexKey(const Index &index, const RowLayout &layout, uint32_t rowHash, RowView row);
uint64_t storedIndexKey(const Shape &indexShape, uint32_t hash, RowView indexRow);

/// The hashes, ascending, of the table's rows that may have indexed values with one of these ascending hashes.
std::vector<uint32_t> lookUpRowHashes(PartReader &indexPart, const Index &index, std::vector<uint32_t> valueHashes);

/// The keys that an index is to gain and lose.
struct IndexChanges {
  explicit IndexChanges(size_t memoryBytes) : added(memoryBytes / 2), removed(memoryBytes / 2) {}

  KeySorter added;
  KeySorter removed;
};

/// Leaves `changes` empty. For a unique index, `rows` must be sealed with the rows as they now are; a repeated value
/// throws ErrorCode::SecondaryIndexViolation.
void applyIndexChanges(const Index &index, IndexChanges &changes, PartWriter &indexPart, PartReader &rows);

/// Builds index number `position` of a table from its rows, and makes it durable.
Part buildIndex(const Table &table, const Contents &contents, size_t position, const AmpMap &amps, LockSet &pins);

} // namespace mloadc::embedded
