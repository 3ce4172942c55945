#pragma once

#include "runtime/values/row.h"

#include <span>
#include <vector>

namespace mloadc::embedded {

/// Room for a column's values. A NULL is zero or empty text, and text has `bufferSlack`.
struct ColumnValues {
  std::vector<int64_t> low;
  std::vector<int64_t> high;
  std::vector<uint8_t> nulls; ///< meaningless unless `anyNull`
  bool anyNull = false;

  /// Starts afresh, with no NULL.
  void reset(size_t rows);
  /// The flags, all clear when it is first called.
  uint8_t *markNulls();
  /// Takes the rows of `from` at these positions.
  void gather(const ColumnValues &from, Storage storage, std::span<const uint32_t> positions);
  ColumnVector vector(Storage storage) const;

  size_t rows = 0;
};

template <typename T> void gatherInto(T *to, const T *from, std::span<const uint32_t> positions) {
#pragma GCC unroll 4
  for (const uint32_t position : positions)
    *to++ = from[position];
}

} // namespace mloadc::embedded
