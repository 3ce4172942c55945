#include "runtime/values/numbers/number_target.h"

#include "runtime/values/compare.h"

#include <cmath>

namespace mloadc {
namespace {

/// Up to here a FLOAT holds every whole number, and every power of ten, exactly.
constexpr int64_t exactFloatLimit = int64_t{1} << 53;
constexpr int exactFloatPower = 18;

template <typename Integer> Integer roundedQuotient(Integer dividend, Integer divisor, Rounding rounding) {
  const bool negative = (dividend < 0) != (divisor < 0);
  dividend = dividend < 0 ? -dividend : dividend;
  divisor = divisor < 0 ? -divisor : divisor;
  Integer quotient = dividend / divisor;
  const Integer remainder = dividend - quotient * divisor;
  if (roundsUp(rounding, threeWay<Integer>(remainder, divisor - remainder), (quotient & 1) != 0))
    ++quotient;
  return negative ? -quotient : quotient;
}

bool hasFewDigits(Int256 units) { return units < powersOfTen[maxDigits] && units > -powersOfTen[maxDigits]; }

double floatPowerOfTen(int exponent) { return static_cast<double>(static_cast<int64_t>(powersOfTen[exponent])); }

} // namespace

Int256 divideRounded(Int256 dividend, Int256 divisor, Rounding rounding) {
  // The wide division goes bit by bit.
  if (hasFewDigits(dividend) && hasFewDigits(divisor))
    return roundedQuotient(static_cast<Int128>(dividend), static_cast<Int128>(divisor), rounding);
  return roundedQuotient(dividend, divisor, rounding);
}

ErrorCode finiteFloat(double real, Value &result) {
  if (!std::isfinite(real))
    return ErrorCode::Overflow;
  result = Value::ofFloat(real == 0 ? 0.0 : real);
  return ErrorCode::None;
}

NumberTarget::NumberTarget(const Type &type, const DataRules &rules) : kind(type.kind), scale(scaleOf(type)) {
  if (type.isDecimal()) {
    rounding = kind == TypeKind::Number ? Rounding::HalfAway : decimalRounding(rules);
    most = powersOfTen[type.precision] - 1;
    least = -most;
  } else if (type.isInteger()) {
    most = (Int128{1} << ((8 << static_cast<int>(storageOf(type))) - 1)) - 1;
    least = -most - 1;
  }
}

ErrorCode NumberTarget::inRange(Int256 units, Value &result) const {
  if (units < least || units > most)
    return ErrorCode::Overflow;
  result = Value::ofWide(static_cast<Int128>(units));
  return ErrorCode::None;
}

ErrorCode NumberTarget::fromUnits(Int256 units, int fromScale, Value &result) const {
  if (kind == TypeKind::Float) {
    if (units > exactFloatLimit || units < -exactFloatLimit || fromScale > exactFloatPower)
      return fromDigits(DecimalDigits::ofUnits(static_cast<Int128>(units), fromScale), result);
    return finiteFloat(static_cast<double>(static_cast<int64_t>(units)) / floatPowerOfTen(fromScale), result);
  }
  if (fromScale == scale)
    return inRange(units, result);
  if (fromScale > scale)
    return fromQuotient(units, widePowerOfTen(fromScale - scale), result);
  return hasFewDigits(units) ? inRange(units * powersOfTen[scale - fromScale], result) : ErrorCode::Overflow;
}

ErrorCode NumberTarget::fromQuotient(Int256 dividend, Int256 divisor, Value &result) const {
  return inRange(divideRounded(dividend, divisor, rounding), result);
}

ErrorCode NumberTarget::fromDigits(DecimalDigits number, Value &result) const {
  if (kind == TypeKind::Float) {
    const std::optional<double> real = number.toFloat();
    return real ? finiteFloat(*real, result) : ErrorCode::Overflow;
  }
  number.round(scale, rounding);
  const std::optional<Int128> units = number.toUnits(scale);
  return units ? inRange(*units, result) : ErrorCode::Overflow;
}

ErrorCode NumberTarget::fromFloat(double real, Value &result) const {
  if (kind == TypeKind::Float)
    return finiteFloat(real, result);
  if (!(std::abs(real) < 1e38))
    return ErrorCode::Overflow;
  if (rounding == Rounding::Truncate)
    return inRange(static_cast<Int128>(real), result);
  if (kind == TypeKind::Number)
    return fromDigits(DecimalDigits::shortestOf(real), result);
  if (scale <= exactFloatPower) {
    // Below 2^43 the product is off by less than a thousandth, so it rounds rightly unless it is nearly a half.
    const double scaled = real * floatPowerOfTen(scale);
    const double nearest = std::nearbyint(scaled);
    if (std::abs(scaled) < 0x1p43 && std::abs(scaled - nearest) < 0.499)
      return inRange(static_cast<int64_t>(nearest), result);
  }
  return fromDigits(DecimalDigits::ofFloat(real), result);
}

} // namespace mloadc
