#include "runtime/task/row_group.h"

#include <bit>

namespace mloadc {
namespace {

constexpr uint32_t endOfChain = ~0U;
constexpr size_t mostRowsWithoutIndex = 8;

} // namespace

void MemoryGroup::add(RowView row, RowFate fate, RowHandle handle) {
  entries.push_back(
      {handle, bytes.size(), static_cast<uint32_t>(row.size()), fate, fate != RowFate::Erased, endOfChain});
  bytes.append(row.data(), row.size());
  if (entries.size() > index.size())
    index.clear();
  else if (entries.back().live)
    link(entries.size() - 1);
}

void MemoryGroup::forEach(FunctionRef<void(GroupRowId, RowView)> visit) {
  for (size_t id = 0; id < entries.size(); ++id)
    if (entries[id].live)
      visit(id, view(entries[id]));
}

uint32_t &MemoryGroup::chainOf(RowView row) { return index[layout->fingerprint(row.data()) & (index.size() - 1)]; }

void MemoryGroup::link(uint32_t id) { entries[id].nextAlike = std::exchange(chainOf(view(entries[id])), id); }

void MemoryGroup::unlink(uint32_t id) {
  uint32_t *at = &chainOf(view(entries[id]));
  while (*at != id)
    at = &entries[*at].nextAlike;
  *at = entries[id].nextAlike;
}

GroupRowId MemoryGroup::find(RowView row, FunctionRef<bool(GroupRowId, RowView)> accept) {
  if (entries.size() <= mostRowsWithoutIndex) {
    for (size_t id = 0; id < entries.size(); ++id)
      if (entries[id].live && accept(id, view(entries[id])))
        return id;
    return noGroupRow;
  }
  if (index.empty()) {
    index.assign(std::bit_ceil(entries.size()) * 4, endOfChain);
    for (uint32_t id = 0; id < entries.size(); ++id)
      if (entries[id].live)
        link(id);
  }
  for (uint32_t id = chainOf(row); id != endOfChain; id = entries[id].nextAlike)
    if (accept(id, view(entries[id])))
      return id;
  return noGroupRow;
}

bool MemoryGroup::holdsEqual(RowView row, GroupRowId except) {
  return noGroupRow != find(row, [&](GroupRowId id, RowView other) {
           return id != except && layout->equal(row.data(), other.data());
         });
}

bool MemoryGroup::eraseIdentical(RowView row) {
  const GroupRowId id = find(row, [&](GroupRowId, RowView other) { return other == row; });
  if (id != noGroupRow)
    erase(id);
  return id != noGroupRow;
}

void MemoryGroup::replace(GroupRowId id, RowView row) {
  if (!index.empty())
    unlink(id);
  Entry &entry = entries[id];
  if (row.size() > entry.size) {
    wastedBytes += entry.size;
    entry.offset = bytes.size();
    bytes.extend(row.size());
  }
  entry.size = row.size();
  std::memcpy(bytes.data() + entry.offset, row.data(), row.size());
  if (entry.fate == RowFate::Kept)
    entry.fate = RowFate::Replaced;
  if (!index.empty())
    link(id);
}

void MemoryGroup::erase(GroupRowId id) {
  if (!index.empty())
    unlink(id);
  Entry &entry = entries[id];
  entry.live = false;
  wastedBytes += entry.size;
  if (entry.fate != RowFate::Inserted)
    entry.fate = RowFate::Erased;
}

void MemoryGroup::drain(FunctionRef<void(RowFate, RowHandle, RowView)> take) {
  for (const Entry &entry : entries)
    if (entry.live || entry.fate == RowFate::Erased)
      take(entry.fate, entry.handle, entry.live ? view(entry) : RowView());
  entries.clear();
  bytes.clear();
  index.clear();
  wastedBytes = 0;
}

void MemoryGroup::compactIfWasteful() {
  constexpr uint64_t leastWaste = 1024;
  if (wastedBytes < leastWaste + entries.size() || wastedBytes * 2 < bytes.size())
    return;
  MemoryGroup compacted(*layout);
  drain([&](RowFate fate, RowHandle handle, RowView row) { compacted.add(row, fate, handle); });
  *this = std::move(compacted);
}

uint64_t MemoryGroup::memoryBytes() const {
  return bytes.size() + entries.size() * sizeof(Entry) + index.size() * sizeof(uint32_t);
}

} // namespace mloadc
