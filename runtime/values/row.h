// The form of a row between the kernels and the store. Work tables hold it, so it is frozen.
//
//   null bits   one for each column, the first in the lowest bit; 1 is NULL
//   slots       one for each column that is not text, in column order, unaligned; zero if NULL
//   text ends   one for each text column: where its bytes end, counted from the start of the text
//   text        the text columns' bytes, in column order; none for NULL, and no padding for CHAR
#pragma once

#include "runtime/support/bytes.h"
#include "runtime/values/type.h"
#include "runtime/values/value.h"

#include <span>
#include <string_view>
#include <vector>

namespace mloadc {

using RowView = std::string_view;

class RowLayout {
public:
  struct Slot {
    Storage storage;
    uint32_t offset;        ///< of the value, or of the text's end
    bool firstText = false; ///< its bytes start at 0, not at the end before it
  };

  explicit RowLayout(std::vector<Type> types);

  const std::vector<Type> &types() const { return columnTypes; }
  const std::vector<Slot> &slots() const { return columnSlots; }
  /// The size of a text end: 1, 2 or 4, the least that holds the longest text of a row.
  uint32_t endWidth() const { return textEndWidth; }
  /// Where the text starts.
  uint32_t fixedBytes() const { return fixedSize; }
  uint32_t maxBytes() const { return maxSize; }

  static bool isNull(const char *row, size_t column) { return (row[column / 8] >> (column % 8) & 1) != 0; }
  uint32_t sizeOf(const char *row) const { return fixedSize + (hasText ? textEnd(row + fixedSize - textEndWidth) : 0); }
  Value get(const char *row, size_t column) const {
    return isNull(row, column) ? Value::ofNull() : slotValue(row, columnSlots[column]);
  }
  /// Appends a row of one value for each column. The values must already be of the columns' types.
  void append(std::span<const Value> values, ByteBuffer &out) const;

  /// The row hash of these columns: see hash.h.
  uint32_t hash(const char *row, std::span<const uint16_t> columns) const;
  /// A 64-bit digest of all columns, alike for rows that `equal` finds equal. It is never stored.
  uint64_t fingerprint(const char *row) const;
  /// Equality as an index sees it: NULL equals NULL; trailing blanks never count, letter case by the column.
  bool equal(const char *left, const char *right, std::span<const uint16_t> columns) const;
  bool equal(const char *left, const char *right) const;

private:
  uint32_t textEnd(const char *at) const {
    if (textEndWidth == 1)
      return loadAs<uint8_t>(at);
    return textEndWidth == 2 ? loadAs<uint16_t>(at) : loadAs<uint32_t>(at);
  }
  Value slotValue(const char *row, const Slot &slot) const;
  bool equalIn(const char *left, const char *right, size_t column) const;

  std::vector<Type> columnTypes;
  std::vector<Slot> columnSlots;
  /// Slots that are equal only if their bytes are, with neighbours joined: offsets and sizes.
  std::vector<std::pair<uint32_t, uint32_t>> exactSpans;
  std::vector<uint16_t> inexactColumns;
  uint32_t textEndWidth = 1;
  uint32_t fixedSize = 0;
  uint32_t maxSize = 0;
  bool hasText = false;
};

inline Value RowLayout::slotValue(const char *row, const Slot &slot) const {
  const char *at = row + slot.offset;
  switch (slot.storage) {
  case Storage::Int8:
    return Value::ofInteger(loadAs<int8_t>(at));
  case Storage::Int16:
    return Value::ofInteger(loadAs<int16_t>(at));
  case Storage::Int32:
    return Value::ofInteger(loadAs<int32_t>(at));
  case Storage::Int64:
  case Storage::Float64:
    return Value::ofInteger(loadAs<int64_t>(at));
  case Storage::Int128:
    return Value::ofWide(loadAs<Int128>(at));
  case Storage::Text:
    break;
  }
  const uint32_t start = slot.firstText ? 0 : textEnd(at - textEndWidth);
  return Value::ofText({row + fixedSize + start, textEnd(at) - start});
}

/// One column of many rows, as the words of their Values.
struct ColumnVector {
  const int64_t *low = nullptr;
  const int64_t *high = nullptr;  ///< only for Int128 and Text
  const uint8_t *nulls = nullptr; ///< a byte for each row; absent if no row is NULL

  Value at(size_t row) const { return {low[row], high ? high[row] : 0, nulls && nulls[row] != 0}; }
};

struct ColumnBatch {
  const ColumnVector *columns = nullptr; ///< in the order in which they were asked for
  uint32_t rows = 0;
};

} // namespace mloadc
