#include "runtime/store/embedded/block/column_values.h"

#include <algorithm>

namespace mloadc::embedded {

void ColumnValues::reset(size_t count) {
  if (count > low.size()) {
    low.resize(count);
    high.resize(count);
    nulls.resize(count);
  }
  rows = count;
  anyNull = false;
}

uint8_t *ColumnValues::markNulls() {
  if (!anyNull)
    std::fill_n(nulls.begin(), rows, 0);
  anyNull = true;
  return nulls.data();
}

void ColumnValues::gather(const ColumnValues &from, Storage storage, std::span<const uint32_t> positions) {
  reset(positions.size());
  gatherInto(low.data(), from.low.data(), positions);
  if (hasHighWord(storage))
    gatherInto(high.data(), from.high.data(), positions);
  anyNull = from.anyNull;
  if (anyNull)
    gatherInto(nulls.data(), from.nulls.data(), positions);
}

ColumnVector ColumnValues::vector(Storage storage) const {
  return {low.data(), hasHighWord(storage) ? high.data() : nullptr, anyNull ? nulls.data() : nullptr};
}

} // namespace mloadc::embedded
