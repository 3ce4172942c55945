// Makes the batches of a RowSource, in a form in which equal rows have equal bytes.
//
// A file may hold what no column can, such as 0.504 for a DECIMAL(7,2). Such a *misfit* leaves its column NULL, and
// goes as text into a last column, which a table's rows have empty. So its row equals none of those, and can be shown.
#pragma once

#include "runtime/inspect/diff/sources/row_source.h"
#include "runtime/query/batch/column_buffer.h"

namespace mloadc::diff {

/// The wanted types, and that of the misfits.
std::vector<Type> batchTypesOf(std::span<const WantedColumn> wanted);
/// The text of one column among a row's misfits.
std::optional<std::string_view> findMisfit(std::string_view misfits, size_t column);

/// For one thread.
class alignas(64) BatchBuilder {
public:
  explicit BatchBuilder(std::span<const WantedColumn> wanted);

  /// Each row needs one of these two for each column that is not lent. Text must last until `flush`.
  void set(size_t column, const Value &value) {
    const ColumnRoom &room = rooms[column];
    room.low[rows] = value.null ? 0 : value.low;
    if (room.high)
      room.high[rows] = value.null ? 0 : value.high;
    room.nulls[rows] = value.null;
    buffers[column].mayHaveNulls |= value.null;
  }
  void setMisfit(size_t column, std::string_view text);
  void endRow();
  /// In place of `set`: the column of the next batch, whole.
  void lend(size_t column, const ColumnVector &values) { lent[column] = values; }

  uint32_t size() const { return rows; }
  uint32_t capacity() const { return mostRows; }
  /// Gives the rows, if there are any, and starts afresh.
  void flush(unsigned thread, ThreadConsumer consume);

  Scratch scratch;

private:
  std::vector<Type> types;
  uint32_t mostRows;
  uint32_t rows = 0;
  std::vector<query::ColumnBuffer> buffers;
  std::vector<ColumnRoom> rooms;
  std::vector<std::optional<ColumnVector>> lent;
  std::vector<ColumnVector> vectors;
  std::vector<int64_t> zeros;
  std::string misfits; ///< of the row that is being made
};

/// One for each thread.
std::vector<BatchBuilder> makeBuilders(std::span<const WantedColumn> wanted, unsigned threads);

} // namespace mloadc::diff
