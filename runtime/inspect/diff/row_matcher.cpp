#include "runtime/inspect/diff/row_matcher.h"

#include "runtime/spool/sorted_range.h"
#include "runtime/spool/temporary_file.h"
#include "runtime/support/digest.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/parallel.h"

#include <deque>

namespace mloadc::diff {
namespace {

/// The distinct rows of one hash: nearly always one. They are copied, since they may span the sorter's batches.
class HashGroup {
public:
  uint32_t hash = 0;

  void add(WorkRow row) {
    const RowView image = row.plainImage();
    auto known = std::ranges::find_if(rows, [&](const Row &other) { return imageOf(other) == image; });
    if (known == rows.end()) {
      known = rows.insert(known, {images.size(), image.size()});
      images.append(image.data(), image.size());
    }
    ++known->copies[row.action()];
  }

  /// Empties it, and gives how many rows have found their equal.
  uint64_t close(FunctionRef<void(RowView, Copies)> giveUnmatched) {
    uint64_t matched = 0;
    for (const Row &row : rows) {
      matched += std::min(row.copies[Left], row.copies[Right]);
      if (row.copies[Left] != row.copies[Right])
        giveUnmatched(imageOf(row), row.copies);
    }
    rows.clear();
    images.clear();
    return matched;
  }

private:
  struct Row {
    size_t offset;
    size_t size;
    Copies copies{};
  };

  RowView imageOf(const Row &row) const { return {images.data() + row.offset, row.size}; }

  std::vector<Row> rows;
  ByteBuffer images;
};

} // namespace

// Of the memory, a quarter holds rows, an eighth buffers them, and a quarter sorts the ranges. The rest is the
// caller's.
RowMatcher::RowMatcher(const RowLayout &layout, const Resources &resources)
    : resources(resources),
      runBytes(std::clamp<uint64_t>(resources.memoryBytes / 16 / resources.threads, 256 << 10, 4 << 20)),
      retained(resources.memoryBytes / 4), work(std::make_unique<TemporaryFile>(), "of a comparison", &retained) {
  writers.reserve(resources.threads);
  while (writers.size() < resources.threads)
    writers.emplace_back(layout);
}

void RowMatcher::add(unsigned thread, Side side, const ColumnBatch &batch) {
  Writer &writer = writers[thread];
  const size_t before = writer.pending.size();
  writer.encoder.encode(batch, nullptr, side, writer.pending);
  const char *const end = writer.pending.data() + writer.pending.size();
  for (char *at = writer.pending.data() + before; at < end; at += WorkRow(at).size())
    storeAs<uint32_t>(at + offsetof(WorkHeader, hash), digestOf(WorkRow(at).plainImage()));
  rowCounts[side] += batch.rows;
  if (writer.pending.size() >= runBytes)
    flush(writer);
}

void RowMatcher::flush(Writer &writer) {
  work.prepare({writer.pending.data(), writer.pending.size()}, WorkStream::Changes, true, writer.run);
  {
    const std::scoped_lock lock(mutex);
    work.append(writer.run, 0, 0);
  }
  work.write(writer.run);
  writer.pending.clear();
}

void RowMatcher::match(FunctionRef<void(unsigned, RowView, Copies)> giveUnmatched) {
  for (Writer &writer : writers)
    flush(writer);
  writers.clear();

  std::deque<RangeSorter> sorters;
  while (sorters.size() < resources.threads)
    sorters.emplace_back(resources.memoryBytes / 4 / resources.threads);
  const RangeSorter::SameKey noKeysWanted = [](const char *, const char *) { return true; };
  forEachInParallel(hashRangeCount, resources.threads, [&](size_t range, unsigned thread) {
    throwIfInterrupted();
    const auto give = [&](RowView row, Copies copies) { giveUnmatched(thread, row, copies); };
    HashGroup group;
    uint64_t matchedInRange = 0;
    sorters[thread].visit(work, work.range(WorkStream::Changes, range), noKeysWanted, [&](const WorkBatch &batch) {
      for (size_t at = 0; at < batch.items.size(); ++at) {
        // Sorting has left the rows where they were, so neighbours lie far apart.
        const char *const later = batch.items[std::min(at + 8, batch.items.size() - 1)].bytes;
        for (const size_t line : {0, 64, 128})
          __builtin_prefetch(later + line);
        const WorkItem &item = batch.items[at];
        if (std::exchange(group.hash, item.hash) != item.hash)
          matchedInRange += group.close(give);
        group.add(item.row());
      }
    });
    matched += matchedInRange + group.close(give);
  });
}

} // namespace mloadc::diff
