#include "runtime/spool/range_merge.h"

#include <algorithm>
#include <queue>

namespace mloadc {
namespace {

// In a sorted run, and in a batch, each work row follows the number of its run in the work table.
constexpr size_t runNumberBytes = sizeof(uint32_t);

template <typename Bytes> void appendEntry(Bytes &out, const WorkItem &item) {
  out.append(&item.run, runNumberBytes);
  out.append(item.bytes, item.row().size());
}

WorkItem entryAt(const char *at) {
  return {WorkRow(at + runNumberBytes).hash(), loadAs<uint32_t>(at), at + runNumberBytes};
}

std::vector<WorkItem> entriesIn(const char *at, size_t bytes) {
  std::vector<WorkItem> items;
  for (const char *end = at + bytes; at < end; at += runNumberBytes + items.back().row().size())
    items.push_back(entryAt(at));
  return items;
}

class ItemReader {
public:
  explicit ItemReader(RunReader reader) : reader(std::move(reader)) {}

  bool atEnd() const { return reader.atEnd(); }
  WorkItem current() {
    const char *header = reader.peek(runNumberBytes + sizeof(WorkHeader));
    return entryAt(reader.peek(runNumberBytes + WorkRow(header + runNumberBytes).size()));
  }
  bool isAt(uint32_t hash) { return !atEnd() && current().hash == hash; }
  void advance() { reader.skip(runNumberBytes + current().row().size()); }
  ItemReader lookAhead() const { return ItemReader(reader.lookAhead()); }

private:
  RunReader reader;
};

/// One row for each key among the rows of a batch, and of those that continue it.
ByteBuffer distinctKeys(const WorkBatch &first, const RangeSorter::SameKey &sameKey) {
  ByteBuffer keys;
  std::vector<WorkItem> known;
  const auto note = [&](const WorkItem &item) {
    if (std::ranges::any_of(known, [&](const WorkItem &key) { return sameKey(key.row().image(), item.row().image()); }))
      return;
    appendEntry(keys, item);
    known = entriesIn(keys.data(), keys.size());
  };
  std::ranges::for_each(first.items, note);
  first.lookAhead(note);
  return keys;
}

} // namespace

void appendToSortedRun(std::span<const WorkItem> items, SortedRuns &runs) {
  for (const WorkItem &item : items)
    appendEntry(runs, item);
}

void mergeSortedRuns(SortedRuns &runs, uint64_t batchBytes, const RangeSorter::SameKey &sameKey,
                     const RangeSorter::Consumer &consume) {
  using Head = std::pair<uint32_t, size_t>; // a run's next hash, and its number
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  std::vector<ItemReader> readers;
  for (RunReader &reader : runs.readers(batchBytes / 2)) {
    readers.emplace_back(std::move(reader));
    heads.emplace(readers.back().current().hash, readers.size() - 1);
  }

  ByteBuffer batch;
  ByteBuffer heavyKeys; // not empty while one hash is going out in several batches
  size_t lastHashStart = 0;
  const auto emit = [&](size_t bytes, bool continued) {
    const std::vector<WorkItem> items = entriesIn(batch.data(), bytes);
    if (!heavyKeys.empty()) {
      consume({items, {}, continued});
    } else if (continued) {
      WorkBatch first{items, {}, true, [&](FunctionRef<void(const WorkItem &)> visit) {
                        for (const ItemReader &reader : readers)
                          for (ItemReader ahead = reader.lookAhead(); ahead.isAt(items.front().hash); ahead.advance())
                            visit(ahead.current());
                      }};
      heavyKeys = distinctKeys(first, sameKey);
      const std::vector<WorkItem> keys = entriesIn(heavyKeys.data(), heavyKeys.size());
      first.keys = keys;
      consume(first);
    } else {
      consume({items, items});
    }
    if (!continued)
      heavyKeys.clear();
    std::memmove(batch.data(), batch.data() + bytes, batch.size() - bytes);
    batch.resize(batch.size() - bytes);
    lastHashStart = 0;
  };

  while (!heads.empty()) {
    const auto [hash, run] = heads.top();
    heads.pop();
    ItemReader &reader = readers[run];
    for (; reader.isAt(hash); reader.advance()) {
      if (batch.size() >= batchBytes)
        emit(lastHashStart == 0 ? batch.size() : lastHashStart, lastHashStart == 0);
      appendEntry(batch, reader.current());
    }
    if (!reader.atEnd())
      heads.emplace(reader.current().hash, run);
    if (heads.empty() || heads.top().first != hash) {
      lastHashStart = batch.size();
      if (heads.empty() || !heavyKeys.empty())
        emit(batch.size(), false);
    }
  }
}

} // namespace mloadc
