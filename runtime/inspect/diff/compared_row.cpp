#include "runtime/inspect/diff/compared_row.h"

#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/query/batch/sort_key.h"
#include "runtime/support/digest.h"
#include "runtime/values/display.h"
#include "runtime/values/exact.h"

namespace mloadc::diff {
namespace {

/// A file's time may have more digits of a second than its column.
Type withAllDigits(Type type, const Value &value) {
  constexpr int mostDigits = 6;
  const bool hasSeconds = type.kind == TypeKind::Time || type.kind == TypeKind::Timestamp ||
                          (type.kind == TypeKind::Interval && type.lastField == IntervalField::Second);
  while (hasSeconds && value.low % powersOfTen[mostDigits - type.scale] != 0)
    ++type.scale;
  return type;
}

} // namespace

bool ComparedRow::sameIn(size_t column, const ComparedRow &other) const {
  const bool null = RowLayout::isNull(bytes, column);
  if (null != RowLayout::isNull(other.bytes, column))
    return false;
  if (null)
    return findMisfit(misfits, column) == findMisfit(other.misfits, column);
  if (isText(column))
    return layout.get(bytes, column).text() == layout.get(other.bytes, column).text();
  const RowLayout::Slot &slot = layout.slots()[column];
  const size_t width = slot.storage == Storage::Float64 ? sizeof(double) : size_t{1} << static_cast<int>(slot.storage);
  return std::memcmp(bytes + slot.offset, other.bytes + slot.offset, width) == 0;
}

uint64_t ComparedRow::digestIn(size_t column) const {
  const Value value = layout.get(bytes, column);
  if (value.null)
    return ~digestOf(findMisfit(misfits, column).value_or(""));
  return isText(column) ? digestOf(value.text()) : mixHash(mixHash(mixHash(hashSeed, value.low), value.high), 0);
}

ShownValue ComparedRow::shown(size_t column) const {
  const Type &type = layout.types()[column];
  ShownValue result{.column = pairs.names[column], .isText = type.isCharacter() && !type.isServerNumber()};
  const Value value = layout.get(bytes, column);
  if (const std::optional<std::string_view> misfit = findMisfit(misfits, column))
    result.text = *misfit;
  else if (!value.null)
    result.text = displayed(withAllDigits(type, value), value);
  return result;
}

void ComparedRow::writeSortKey(std::string &out) const {
  constexpr size_t columnsInPlaceOfKey = 3;
  const size_t count = pairs.key.empty() ? std::min(columnsInPlaceOfKey, pairs.names.size()) : pairs.key.size();
  out.clear();
  for (size_t at = 0; at < count; ++at) {
    const size_t column = pairs.key.empty() ? at : pairs.key[at];
    const Type &type = layout.types()[column];
    const auto likeness = type.caseSpecific ? relation::Likeness::CaseSpecific : relation::Likeness::CaseBlind;
    appendKey(type, {.likeness = likeness}, layout.get(bytes, column), out);
  }
}

} // namespace mloadc::diff
