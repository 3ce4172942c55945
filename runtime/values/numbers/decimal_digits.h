// A number as its decimal digits: the form in which text, exact numbers and FLOATs meet.
#pragma once

#include "runtime/values/exact.h"

#include <algorithm>
#include <optional>

namespace mloadc {

enum class Rounding : uint8_t { Truncate, HalfEven, HalfAway };

/// Whether a magnitude goes up, given how what is dropped compares with a half.
inline bool roundsUp(Rounding rounding, int againstHalf, bool odd) {
  if (rounding == Rounding::Truncate)
    return false;
  return againstHalf > 0 || (againstHalf == 0 && (odd || rounding == Rounding::HalfAway));
}

/// The value is the digits, which have no leading zero, times 10^exponent.
class DecimalDigits {
public:
  static DecimalDigits ofUnits(Int128 units, int scale);
  /// The binary fraction itself: 0.1 is 0.1000000000000000055...
  static DecimalDigits ofFloat(double real);
  /// The fewest digits that give the same FLOAT again.
  static DecimalDigits shortestOf(double real);
  /// Of any numeric type; the shortest digits of a FLOAT.
  static DecimalDigits of(const Type &type, const Value &value);

  void append(char digit, bool afterPoint) {
    exponent -= afterPoint;
    if (count < capacity) {
      digits[count] = digit;
      count += count != 0 || digit != '0';
      return;
    }
    // Rounding needs to know only that something was dropped here.
    ++exponent;
    if (digit != '0' && digits[capacity - 1] == '0')
      digits[capacity - 1] = '1';
  }
  void timesPowerOfTen(int power) { exponent += power; }
  /// Keeps `scale` digits after the point; a negative scale clears digits before it.
  void round(int scale, Rounding rounding);

  bool isZero() const { return count == 0; }
  bool isNegative() const { return negative && count != 0; }
  /// How far the point lies after the first digit's start: 3 for 123, and -1 for 0.01.
  int magnitude() const { return count == 0 ? 0 : count + exponent; }
  int integerDigits() const { return std::max(magnitude(), 0); }
  /// Without trailing zeros.
  int fractionDigits() const;
  /// The digit that counts 10^power.
  char digitAt(int power) const {
    const int index = count - 1 - power + exponent;
    return index >= 0 && index < count ? digits[index] : '0';
  }

  /// Nothing if it has more than 38 digits. Those beyond the scale are dropped.
  std::optional<Int128> toUnits(int scale) const;
  /// The nearest, or nothing if it is too large.
  std::optional<double> toFloat() const;

  bool negative = false;

private:
  static constexpr int capacity = 64;
  static DecimalDigits ofScientific(const char *text, const char *end);

  int count = 0;
  int exponent = 0;
  char digits[capacity];
};

} // namespace mloadc
