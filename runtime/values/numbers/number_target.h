// Fitting a number to a numeric type: rounding as that type rounds, then testing its range.
#pragma once

#include "runtime/support/error_code.h"
#include "runtime/values/numbers/decimal_digits.h"
#include "runtime/values/rules.h"

namespace mloadc {

/// Holds 76 digits, so any product of two decimals.
using Int256 = _BitInt(256);

/// Up to 10^76.
inline Int256 widePowerOfTen(int exponent) {
  if (exponent <= static_cast<int>(maxDigits))
    return powersOfTen[exponent];
  return Int256{powersOfTen[maxDigits]} * powersOfTen[exponent - maxDigits];
}

Int256 divideRounded(Int256 dividend, Int256 divisor, Rounding rounding);

/// How DECIMALs round at this site.
inline Rounding decimalRounding(const DataRules &rules) {
  return rules.roundHalfAway ? Rounding::HalfAway : Rounding::HalfEven;
}

/// Each function sets `result` or gives ErrorCode::Overflow.
class NumberTarget {
public:
  NumberTarget(const Type &type, const DataRules &rules);

  /// From units of 10^-fromScale, which is at most 76. A FLOAT takes no more than 38 digits.
  ErrorCode fromUnits(Int256 units, int fromScale, Value &result) const;
  /// For an exact type, from a quotient that counts its units.
  ErrorCode fromQuotient(Int256 dividend, Int256 divisor, Value &result) const;
  ErrorCode fromDigits(DecimalDigits number, Value &result) const;
  ErrorCode fromFloat(double real, Value &result) const;

private:
  ErrorCode inRange(Int256 units, Value &result) const;

  TypeKind kind;
  int scale;
  Rounding rounding = Rounding::Truncate;
  Int128 least = 0;
  Int128 most = 0;
};

/// Sets `result`, unless the FLOAT is infinite or not a number.
ErrorCode finiteFloat(double real, Value &result);

} // namespace mloadc
