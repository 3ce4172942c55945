// Cancels each row of one side against an equal row of the other, in bounded memory.
//
// Both sides go into one work table, by a hash of the whole row, so equal rows meet in one range and, once that is
// sorted, lie together. The hash only brings them together: whether they are equal is decided by their bytes.
#pragma once

#include "runtime/query/batch/row_codec.h"
#include "runtime/spool/work_table.h"
#include "runtime/support/resources.h"

#include <mutex>

namespace mloadc::diff {

enum Side : uint8_t { Left, Right };

/// How often each side has a row.
using Copies = std::array<uint64_t, 2>;

class RowMatcher {
public:
  RowMatcher(const RowLayout &layout, const Resources &resources);

  /// Threads may call it at once, each with its own number.
  void add(unsigned thread, Side side, const ColumnBatch &batch);
  /// After the last `add`: gives each distinct row that the sides do not have equally often, on any of the threads.
  void match(FunctionRef<void(unsigned thread, RowView row, Copies copies)> giveUnmatched);

  uint64_t rowsOf(Side side) const { return rowCounts[side]; }
  /// After `match`.
  uint64_t matchedRows() const { return matched; }

private:
  struct alignas(64) Writer {
    explicit Writer(const RowLayout &layout) : encoder(layout) {}

    query::RowEncoder encoder;
    ByteBuffer pending;
    PreparedRun run;
  };

  void flush(Writer &writer);

  Resources resources;
  uint64_t runBytes;
  RetainedMemory retained;
  WorkTable work;
  std::mutex mutex;
  std::vector<Writer> writers;
  std::array<std::atomic<uint64_t>, 2> rowCounts{};
  std::atomic<uint64_t> matched = 0;
};

} // namespace mloadc::diff
