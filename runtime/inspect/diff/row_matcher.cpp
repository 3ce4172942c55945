#include "runtime/inspect/diff/row_matcher.h"

#include "runtime/spool/sorted_range.h"
#include "runtime/spool/temporary_file.h"
#include "runtime/support/digest.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/parallel.h"

#include <deque>

namespace mloadc::diff {
namespace {

constexpr size_t mostDistinctRowsOfKey = 32;

/// The distinct rows of one hash. They are copied, since they may span the sorter's batches.
class HashGroup {
public:
  void add(WorkRow row) {
    const RowView image = row.plainImage();
    auto known = std::ranges::find(rows, image, &CountedRow::bytes);
    if (known == rows.end())
      known = rows.insert(known, {images.keep(image)});
    ++known->copies[row.action()];
  }

  void clear() {
    rows.clear();
    images.reset();
  }

  std::vector<CountedRow> rows;

private:
  Scratch images;
};

/// Sorting leaves the rows where they were, so neighbours lie far apart.
void prefetchAhead(std::span<const WorkItem> items, size_t at) {
  const char *const later = items[std::min(at + 8, items.size() - 1)].bytes;
  for (const size_t line : {0, 64, 128})
    __builtin_prefetch(later + line);
}

/// Takes the rows of one range in the order of their hashes.
class RangeMatcher {
public:
  RangeMatcher(size_t mostDistinctRows, FunctionRef<void(std::span<const CountedRow>)> giveUnmatched,
               FunctionRef<void(const CountedRow &)> setAside)
      : mostDistinctRows(mostDistinctRows), giveUnmatched(giveUnmatched), setAside(setAside) {}

  void take(const WorkItem &item) {
    if (item.hash != hash) {
      endHash();
      hash = item.hash;
    }
    group.add(item.row());
    crowded = crowded || group.rows.size() > mostDistinctRows;
    if (crowded) {
      std::ranges::for_each(group.rows, setAside);
      group.clear();
    }
  }

  void endHash() {
    for (const CountedRow &row : group.rows)
      matched += row.matched();
    std::erase_if(group.rows, [](const CountedRow &row) { return row.surplus() == 0; });
    if (!group.rows.empty())
      giveUnmatched(group.rows);
    group.clear();
    crowded = false;
  }

  uint64_t matched = 0;

private:
  size_t mostDistinctRows;
  FunctionRef<void(std::span<const CountedRow>)> giveUnmatched;
  FunctionRef<void(const CountedRow &)> setAside;
  HashGroup group;
  uint32_t hash = 0;
  bool crowded = false;
};

} // namespace

// Of the memory, a quarter holds rows, an eighth buffers them, and a quarter sorts the ranges.
RowMatcher::RowMatcher(const RowLayout &layout, std::vector<uint16_t> key, const Resources &resources)
    : layout(layout), key(std::move(key)), resources(resources),
      runBytes(std::clamp<uint64_t>(resources.memoryBytes / 16 / resources.threads, 256 << 10, 4 << 20)),
      retained(resources.memoryBytes / 4), allRows(std::make_unique<TemporaryFile>(), "of a comparison", &retained),
      crowdedRows(std::make_unique<TemporaryFile>(), "of a comparison", &retained) {
  writers.reserve(resources.threads);
  while (writers.size() < resources.threads)
    writers.emplace_back(layout);
}

void RowMatcher::add(unsigned thread, Side side, const ColumnBatch &batch) {
  Writer &writer = writers[thread];
  const size_t before = writer.pending.size();
  writer.encoder.encode(batch, nullptr, side, writer.pending);
  const char *const end = writer.pending.data() + writer.pending.size();
  for (char *at = writer.pending.data() + before; at < end; at += WorkRow(at).size()) {
    const RowView row = WorkRow(at).plainImage();
    storeAs<uint32_t>(at + offsetof(WorkHeader, hash), key.empty() ? digestOf(row) : layout.hash(row.data(), key));
  }
  rowCounts[side] += batch.rows;
  if (writer.pending.size() >= runBytes)
    flush(writer, allRows);
}

void RowMatcher::setAside(unsigned thread, const CountedRow &row) {
  Writer &writer = writers[thread];
  const auto hash = static_cast<uint32_t>(digestOf(row.bytes));
  for (const Side side : {Left, Right})
    for (uint64_t copy = 0; copy < row.copies[side]; ++copy) {
      appendWorkRow(writer.pending, hash, side, row.bytes);
      if (writer.pending.size() >= runBytes)
        flush(writer, crowdedRows);
    }
}

void RowMatcher::flush(Writer &writer, WorkTable &work) {
  work.prepare({writer.pending.data(), writer.pending.size()}, WorkStream::Changes, true, writer.run);
  {
    const std::scoped_lock lock(mutex);
    work.append(writer.run, 0, 0);
  }
  work.write(writer.run);
  writer.pending.clear();
}

uint64_t RowMatcher::matchRanges(WorkTable &work, bool byKey, UnmatchedConsumer consume) {
  for (Writer &writer : writers)
    flush(writer, work);
  std::deque<RangeSorter> sorters;
  while (sorters.size() < resources.threads)
    sorters.emplace_back(resources.memoryBytes / 4 / resources.threads);
  const RangeSorter::SameKey noKeysWanted = [](const char *, const char *) { return true; };
  std::atomic<uint64_t> matched = 0;
  forEachInParallel(hashRangeCount, resources.threads, [&](size_t range, unsigned thread) {
    throwIfInterrupted();
    const auto giveUnmatched = [&](std::span<const CountedRow> rows) { consume(thread, rows, byKey); };
    const auto setRowAside = [&](const CountedRow &row) { setAside(thread, row); };
    RangeMatcher matcher(byKey ? mostDistinctRowsOfKey : SIZE_MAX, giveUnmatched, setRowAside);
    sorters[thread].visit(work, work.range(WorkStream::Changes, range), noKeysWanted, [&](const WorkBatch &batch) {
      for (size_t at = 0; at < batch.items.size(); ++at) {
        prefetchAhead(batch.items, at);
        matcher.take(batch.items[at]);
      }
    });
    matcher.endHash();
    matched += matcher.matched;
  });
  return matched;
}

uint64_t RowMatcher::match(UnmatchedConsumer consume) {
  const uint64_t matched = matchRanges(allRows, !key.empty(), consume);
  return matched + matchRanges(crowdedRows, false, consume);
}

} // namespace mloadc::diff
