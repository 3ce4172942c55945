#include "runtime/store/store.h"

namespace mloadc {

RowCounts &RowCounts::operator+=(const RowCounts &other) {
  inserts += other.inserts;
  updates += other.updates;
  deletes += other.deletes;
  duplicates += other.duplicates;
  for (const auto &[code, count] : other.errors)
    errors[code] += count;
  return *this;
}

uint64_t RowCounts::errorRows() const {
  uint64_t rows = 0;
  for (const auto &[code, count] : errors)
    rows += count;
  return rows;
}

} // namespace mloadc
