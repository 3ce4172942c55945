#include "runtime/apply/row_group.h"

#include <algorithm>

namespace mloadc {

void MemoryGroup::add(const NewRow &row, RowFate fate, RowHandle handle) {
  const bool live = fate != RowFate::Erased;
  entries.push_back({handle, bytes.size(), static_cast<uint32_t>(row.bytes.size()), fate, live});
  bytes.append(row.bytes.data(), row.bytes.size());
  if (live)
    index(entries.size() - 1, &row);
}

void MemoryGroup::index(uint32_t id, const NewRow *row) {
  if (byFingerprint)
    byFingerprint->set(id, row ? std::optional(row->fingerprint(*layout)) : std::nullopt);
  for (auto &[picker, chains] : byPicker)
    chains.set(id, row ? picker->digestOf(row->bytes.data()) : std::nullopt);
}

void MemoryGroup::forEach(FunctionRef<void(GroupRowId, RowView)> visit) {
  for (size_t id = 0; id < entries.size(); ++id)
    if (entries[id].live)
      visit(id, view(entries[id]));
}

const DigestChains &MemoryGroup::chainsOf(RowPicker &picker) {
  if (const auto known = std::ranges::find(byPicker, &picker, &PickIndex::picker); known != byPicker.end())
    return known->chains;
  byPicker.push_back({&picker, DigestChains(entries.size())});
  DigestChains &chains = byPicker.back().chains;
  forEach([&](GroupRowId id, RowView row) { chains.set(id, picker.digestOf(row.data())); });
  return chains;
}

void MemoryGroup::forEachPicked(RowPicker &picker, Pick pick, FunctionRef<void(GroupRowId, RowView)> visit) {
  if (searches < searchesWithoutIndex) {
    ++searches;
    return forEach(visit);
  }
  const DigestChains &chains = chainsOf(picker);
  const size_t first = picked.size();
  const auto take = [this](uint32_t id) { return picked.push_back(id), false; };
  chains.find(pick.equal, take);
  if (pick.failing != pick.equal)
    chains.find(pick.failing, take);
  std::ranges::sort(std::span(picked).subspan(first));
  for (size_t at = first; at < picked.size(); ++at)
    visit(picked[at], view(entries[picked[at]]));
  picked.resize(first);
}

GroupRowId MemoryGroup::find(const NewRow &row, FunctionRef<bool(GroupRowId, RowView)> accept) {
  if (isSmall()) {
    for (size_t id = 0; id < entries.size(); ++id)
      if (entries[id].live && accept(id, view(entries[id])))
        return id;
    return noGroupRow;
  }
  if (!byFingerprint) {
    byFingerprint.emplace(entries.size());
    forEach([&](GroupRowId id, RowView other) { byFingerprint->set(id, NewRow(other).fingerprint(*layout)); });
  }
  const uint32_t found =
      byFingerprint->find(row.fingerprint(*layout), [&](uint32_t id) { return accept(id, view(entries[id])); });
  return found == DigestChains::none ? noGroupRow : found;
}

bool MemoryGroup::holdsEqual(const NewRow &row, GroupRowId except) {
  return noGroupRow != find(row, [&](GroupRowId id, RowView other) {
           return id != except && layout->equal(row.bytes.data(), other.data());
         });
}

bool MemoryGroup::eraseIdentical(RowView row) {
  const GroupRowId id = find(row, [&](GroupRowId, RowView other) { return other == row; });
  if (id != noGroupRow)
    erase(id);
  return id != noGroupRow;
}

void MemoryGroup::replace(GroupRowId id, const NewRow &row) {
  Entry &entry = entries[id];
  if (row.bytes.size() > entry.size) {
    wastedBytes += entry.size;
    entry.offset = bytes.size();
    bytes.extend(row.bytes.size());
  }
  entry.size = row.bytes.size();
  std::memcpy(bytes.data() + entry.offset, row.bytes.data(), row.bytes.size());
  if (entry.fate == RowFate::Kept)
    entry.fate = RowFate::Replaced;
  index(id, &row);
}

void MemoryGroup::erase(GroupRowId id) {
  index(id, nullptr);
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
  byFingerprint.reset();
  byPicker.clear();
  wastedBytes = searches = 0;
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
  uint64_t total = bytes.size() + entries.size() * sizeof(Entry) + (byFingerprint ? byFingerprint->memoryBytes() : 0);
  for (const PickIndex &index : byPicker)
    total += index.chains.memoryBytes();
  return total;
}

void BoundedGroup::bound() {
  if (spilled)
    return;
  inMemory.compactIfWasteful();
  if (inMemory.memoryBytes() <= memoryBytes)
    return;
  spilled = makeSpilledGroup(layout, memoryBytes);
  inMemory.drain([this](RowFate fate, RowHandle handle, RowView row) { spilled->add(row, fate, handle); });
  inMemory = MemoryGroup(layout);
}

} // namespace mloadc
