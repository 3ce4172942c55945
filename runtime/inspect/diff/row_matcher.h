// Cancels each row of one side against an equal row of the other, in bounded memory.
//
// Both sides go into one work table, by the hash of their key, or of the whole row if there is no key. So once a range
// is sorted, the rows that may be equal lie together, and so do a changed row's two forms. The hash only brings rows
// together: whether they are equal is decided by their bytes.
//
// A key that should be unique may have a great many different rows in a file. Those are set aside, and go round again
// by the hash of the whole row.
#pragma once

#include "runtime/query/batch/row_codec.h"
#include "runtime/spool/work_table.h"
#include "runtime/support/resources.h"

#include <mutex>

namespace mloadc::diff {

enum Side : uint8_t { Left, Right };

/// A row, and how often each side has it.
struct CountedRow {
  RowView bytes;
  std::array<uint64_t, 2> copies{};

  /// The one that has more.
  Side side() const { return copies[Left] > copies[Right] ? Left : Right; }
  uint64_t matched() const { return std::min(copies[Left], copies[Right]); }
  uint64_t surplus() const { return copies[side()] - matched(); }
};

class RowMatcher {
public:
  /// Takes distinct rows that the sides do not have equally often. If they `mayPair`, they include all such rows of
  /// their keys. It is called on any of the threads.
  using UnmatchedConsumer = FunctionRef<void(unsigned thread, std::span<const CountedRow> rows, bool mayPair)>;

  /// It borrows `layout`.
  RowMatcher(const RowLayout &layout, std::vector<uint16_t> key, const Resources &resources);

  /// Threads may call it at once, each with its own number.
  void add(unsigned thread, Side side, const ColumnBatch &batch);
  uint64_t rowsOf(Side side) const { return rowCounts[side]; }
  /// After the last `add`. Gives how many rows of each side have found their equal.
  uint64_t match(UnmatchedConsumer consume);

private:
  struct alignas(64) Writer {
    explicit Writer(const RowLayout &layout) : encoder(layout) {}

    query::RowEncoder encoder;
    ByteBuffer pending;
    PreparedRun run;
  };

  void flush(Writer &writer, WorkTable &work);
  void setAside(unsigned thread, const CountedRow &row);
  uint64_t matchRanges(WorkTable &work, bool byKey, UnmatchedConsumer consume);

  const RowLayout &layout;
  std::vector<uint16_t> key;
  Resources resources;
  uint64_t runBytes;
  RetainedMemory retained;
  WorkTable allRows;
  WorkTable crowdedRows; ///< those that were set aside
  std::mutex mutex;
  std::vector<Writer> writers;
  std::array<std::atomic<uint64_t>, 2> rowCounts{};
};

} // namespace mloadc::diff
