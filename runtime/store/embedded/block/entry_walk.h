#pragma once

#include "runtime/store/embedded/block/entry_reader.h"

#include <optional>

namespace mloadc::embedded {

/// Ascending row hashes; or nothing, for all.
using HashFilter = std::optional<std::vector<uint32_t>>;

/// Visits the entries of a part that have rows with the wanted hashes, and reads no other.
class EntryWalk {
public:
  /// Takes the ranges whose number leaves the remainder `share` when divided by `shares`.
  explicit EntryWalk(PartReader &part, HashFilter wanted = {}, unsigned share = 0, unsigned shares = 1);

  /// From now on hashes are wanted whatever they have in the bits of this mask.
  void ignoreLowBits(uint32_t mask) { ignored = mask; }
  bool next();
  void restartAt(unsigned share) {
    nextRange = share;
    waiting = {};
  }
  /// These two are of the current entry.
  EntryReader &reader() { return entryReader; }
  std::span<const uint32_t> rows() const { return selected; }

private:
  bool wantsAny(uint32_t firstHash, uint32_t lastHash) const;
  void dropUnwanted();
  const Entry *nextEntry();

  PartReader &part;
  HashFilter wanted;
  uint32_t ignored = 0;
  unsigned nextRange;
  unsigned shares;
  std::span<const Entry> waiting;
  EntryReader entryReader;
  std::vector<uint32_t> selected;
};

/// Gives each row with its hash.
void forEachRow(PartReader &part, HashFilter wanted, const std::function<void(uint32_t, RowView)> &visit);

} // namespace mloadc::embedded
