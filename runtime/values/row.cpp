#include "runtime/values/row.h"

#include "runtime/support/digest.h"
#include "runtime/values/characters.h"
#include "runtime/values/compare.h"
#include "runtime/values/hash.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace mloadc {
namespace {

uint32_t slotBytes(Storage storage) {
  static constexpr uint8_t bytes[] = {1, 2, 4, 8, 16, 8, 0};
  return bytes[static_cast<int>(storage)];
}

std::string_view storedText(const Type &type, const Value &value) {
  if (value.null)
    return {};
  return type.kind == TypeKind::Char ? withoutTrailing(value.text()) : value.text();
}

/// Stores the low bytes of a value: rows are little-endian.
void storeLowBytes(char *to, uint32_t bytes, const Value &value) {
  switch (bytes) {
  case 1:
    return storeAs(to, static_cast<int8_t>(value.low));
  case 2:
    return storeAs(to, static_cast<int16_t>(value.low));
  case 4:
    return storeAs(to, static_cast<int32_t>(value.low));
  case 8:
    return storeAs(to, value.low);
  default:
    return storeAs(to, value.wide());
  }
}

} // namespace

RowLayout::RowLayout(std::vector<Type> types) : columnTypes(std::move(types)) {
  fixedSize = (columnTypes.size() + 7) / 8;
  uint32_t longestText = 0;
  for (const Type &type : columnTypes) {
    const Storage storage = storageOf(type);
    if (storage > Storage::Int64)
      inexactColumns.push_back(columnSlots.size());
    else if (!exactSpans.empty() && exactSpans.back().first + exactSpans.back().second == fixedSize)
      exactSpans.back().second += slotBytes(storage);
    else
      exactSpans.emplace_back(fixedSize, slotBytes(storage));
    columnSlots.push_back({storage, fixedSize});
    fixedSize += slotBytes(storage);
    if (storage == Storage::Text)
      longestText += maxTextBytes(type);
  }
  if (longestText > UINT8_MAX)
    textEndWidth = longestText > UINT16_MAX ? 4 : 2;
  for (Slot &slot : columnSlots) {
    if (slot.storage != Storage::Text)
      continue;
    slot.offset = fixedSize;
    slot.firstText = !std::exchange(hasText, true);
    fixedSize += textEndWidth;
  }
  maxSize = fixedSize + longestText;
}

void RowLayout::append(std::span<const Value> values, ByteBuffer &out) const {
  size_t size = fixedSize;
  for (size_t column = 0; column < columnSlots.size(); ++column)
    if (columnSlots[column].storage == Storage::Text)
      size += storedText(columnTypes[column], values[column]).size();
  char *row = out.extend(size);
  std::memset(row, 0, fixedSize);
  char *const text = row + fixedSize;
  char *end = text;
  for (size_t column = 0; column < columnSlots.size(); ++column) {
    const Slot &slot = columnSlots[column];
    const Value &value = values[column];
    if (value.null)
      row[column / 8] = static_cast<char>(row[column / 8] | 1 << column % 8);
    if (slot.storage == Storage::Text) {
      end = std::ranges::copy(storedText(columnTypes[column], value), end).out;
      storeLowBytes(row + slot.offset, textEndWidth, Value::ofInteger(end - text));
    } else if (!value.null) {
      storeLowBytes(row + slot.offset, slotBytes(slot.storage), value);
    }
  }
}

uint32_t RowLayout::hash(const char *row, std::span<const uint16_t> columns) const {
  uint64_t state = hashSeed;
  for (const uint16_t column : columns)
    state = mixHash(state, hashWord(columnTypes[column], get(row, column)));
  return finishHash(state);
}

// Unlike the row hash, it tells NULL from 0, and keeps letter case where that counts: otherwise many different rows
// could share it, and the duplicate check would go quadratic.
uint64_t RowLayout::fingerprint(const char *row) const {
  const size_t wholeNullBytes = columnSlots.size() / 8;
  uint64_t state = mixHash(hashSeed, hashBytesWord({row, wholeNullBytes}));
  if (const unsigned lastNullBits = columnSlots.size() % 8)
    state = mixHash(state, row[wholeNullBytes] & ((1U << lastNullBits) - 1));
  for (const auto &[offset, size] : exactSpans)
    state = mixHash(state, digestOf({row + offset, size}));
  for (const uint16_t column : inexactColumns) {
    const Type &type = columnTypes[column];
    const Value value = slotValue(row, columnSlots[column]);
    state = mixHash(state, !type.isCharacter() ? hashWord(type, value)
                           : type.caseSpecific ? hashBytesWord(withoutTrailing(value.text()))
                                               : hashTextWord(value.text(), type.repertoire));
  }
  return state;
}

inline bool RowLayout::equalIn(const char *left, const char *right, size_t column) const {
  if (isNull(left, column) != isNull(right, column))
    return false;
  // A NULL's slot is zero and its text is empty, so two NULLs need no case of their own.
  const Slot &slot = columnSlots[column];
  const Value first = slotValue(left, slot);
  const Value second = slotValue(right, slot);
  if (slot.storage <= Storage::Int64)
    return first.low == second.low;
  if (slot.storage == Storage::Text && first.text() == second.text())
    return true;
  return compareValues(columnTypes[column], first, second) == 0;
}

bool RowLayout::equal(const char *left, const char *right, std::span<const uint16_t> columns) const {
  for (const uint16_t column : columns)
    if (!equalIn(left, right, column))
      return false;
  return true;
}

bool RowLayout::equal(const char *left, const char *right) const {
  for (size_t column = 0; column < columnSlots.size(); ++column)
    if (!equalIn(left, right, column))
      return false;
  return true;
}

} // namespace mloadc
