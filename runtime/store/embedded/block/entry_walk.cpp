#include "runtime/store/embedded/block/entry_walk.h"

#include "runtime/support/interrupt.h"

#include <algorithm>

namespace mloadc::embedded {

EntryWalk::EntryWalk(PartReader &part, HashFilter wanted, unsigned share, unsigned shares)
    : part(part), wanted(std::move(wanted)), nextRange(share), shares(shares), entryReader(part.shape) {}

bool EntryWalk::wantsAny(uint32_t firstHash, uint32_t lastHash) const {
  if (!wanted)
    return true;
  const auto found = std::ranges::lower_bound(*wanted, firstHash & ~ignored);
  return found != wanted->end() && *found <= (lastHash | ignored);
}

// Hashes ascend through the base, and again through the patch.
void EntryWalk::dropUnwanted() {
  auto next = wanted->begin();
  uint32_t previous = UINT32_MAX;
  size_t kept = 0;
  for (const uint32_t row : selected) {
    const uint32_t hash = entryReader.hashAt(row) & ~ignored;
    if (hash < previous)
      next = std::ranges::lower_bound(*wanted, hash);
    while (next != wanted->end() && *next < hash)
      ++next;
    previous = hash;
    if (next != wanted->end() && *next <= (hash | ignored))
      selected[kept++] = row;
  }
  selected.resize(kept);
}

const Entry *EntryWalk::nextEntry() {
  for (; waiting.empty(); nextRange += shares) {
    if (nextRange >= hashRangeCount)
      return nullptr;
    if (wantsAny(firstHashOf(nextRange), lastHashOf(nextRange)))
      waiting = part.entries(nextRange);
  }
  const Entry *entry = waiting.data();
  waiting = waiting.subspan(1);
  return entry;
}

bool EntryWalk::next() {
  while (const Entry *entry = nextEntry()) {
    if (!wantsAny(entry->firstHash, entry->lastHash))
      continue;
    throwIfInterrupted();
    entryReader.open(part.sliceOfRange(hashRangeOf(entry->firstHash)), *entry);
    entryReader.listLive(selected);
    if (wanted)
      dropUnwanted();
    if (!selected.empty())
      return true;
  }
  return false;
}

void forEachRow(PartReader &part, HashFilter wanted, const std::function<void(uint32_t, RowView)> &visit) {
  ByteBuffer row;
  for (EntryWalk walk(part, std::move(wanted)); walk.next();)
    for (const uint32_t number : walk.rows())
      visit(walk.reader().hashAt(number), walk.reader().row(number, row));
}

} // namespace mloadc::embedded
