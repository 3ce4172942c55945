// Exact numbers: an integer or a decimal is a whole number of units of 10^-scale.
#pragma once

#include "runtime/values/type.h"
#include "runtime/values/value.h"

#include <array>
#include <cstdint>

namespace mloadc {

using UInt128 = unsigned __int128;

inline constexpr unsigned maxDigits = 38;
/// The digits after the point that a NUMBER without a declared scale keeps.
inline constexpr unsigned floatingNumberScale = 15;

inline constexpr std::array<Int128, maxDigits + 1> powersOfTen = [] {
  std::array<Int128, maxDigits + 1> powers{1};
  for (size_t exponent = 1; exponent < powers.size(); ++exponent)
    powers[exponent] = powers[exponent - 1] * 10;
  return powers;
}();

inline bool isExact(const Type &type) { return type.isInteger() || type.isDecimal(); }
inline int scaleOf(const Type &type) { return type.isDecimal() ? type.scale : 0; }
inline UInt128 magnitudeOf(Int128 units) { return units < 0 ? -static_cast<UInt128>(units) : units; }
inline bool fitsWord(Int128 units) { return units == static_cast<int64_t>(units); }

/// The most digits before the point. A FLOAT counts as a BIGINT.
inline int wholeDigitsOf(const Type &type) {
  switch (type.kind) {
  case TypeKind::ByteInt:
    return 3;
  case TypeKind::SmallInt:
    return 5;
  case TypeKind::Integer:
    return 10;
  default:
    return type.isDecimal() ? type.precision - type.scale : 19;
  }
}

/// The units of a value of an exact type. Only the widest decimals use a Value's high word.
inline Int128 unitsOf(const Type &type, const Value &value) {
  return type.isDecimal() && type.precision > 18 ? value.wide() : value.low;
}

} // namespace mloadc
