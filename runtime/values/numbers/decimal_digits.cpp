#include "runtime/values/numbers/decimal_digits.h"

#include "runtime/values/characters.h"
#include "runtime/values/digits.h"

#include <charconv>
#include <iterator>

namespace mloadc {

DecimalDigits DecimalDigits::ofUnits(Int128 units, int scale) {
  DecimalDigits number;
  number.negative = units < 0;
  number.exponent = -scale;
  if (units != 0)
    number.count = static_cast<int>(putNumber(magnitudeOf(units), number.digits) - number.digits);
  return number;
}

DecimalDigits DecimalDigits::ofScientific(const char *text, const char *end) {
  DecimalDigits number;
  number.negative = *text == '-';
  for (bool afterPoint = false; text != end && *text != 'e'; ++text) {
    afterPoint |= *text == '.';
    if (isDigit(*text))
      number.append(*text, afterPoint);
  }
  int power = 0;
  if (text != end)
    std::from_chars(text + 1 + (text[1] == '+'), end, power);
  number.timesPowerOfTen(power);
  return number;
}

DecimalDigits DecimalDigits::ofFloat(double real) {
  char text[capacity + 16];
  return ofScientific(text, std::to_chars(text, std::end(text), real, std::chars_format::scientific, capacity).ptr);
}

DecimalDigits DecimalDigits::shortestOf(double real) {
  char text[32];
  return ofScientific(text, std::to_chars(text, std::end(text), real, std::chars_format::scientific).ptr);
}

DecimalDigits DecimalDigits::of(const Type &type, const Value &value) {
  return type.kind == TypeKind::Float ? shortestOf(value.real()) : ofUnits(unitsOf(type, value), scaleOf(type));
}

void DecimalDigits::round(int scale, Rounding rounding) {
  if (exponent >= -scale || count == 0)
    return;
  const int kept = count + exponent + scale;
  bool up = false;
  if (kept >= 0) {
    const bool more = std::any_of(digits + kept + 1, digits + count, [](char digit) { return digit != '0'; });
    up = roundsUp(rounding, digits[kept] == '5' ? more : digits[kept] - '5', digitAt(-scale) % 2 != 0);
  }
  count = std::max(kept, 0);
  exponent = -scale;
  if (!up)
    return;
  for (; count != 0 && digits[count - 1] == '9'; --count)
    ++exponent;
  if (count == 0)
    digits[count++] = '0';
  ++digits[count - 1];
}

int DecimalDigits::fractionDigits() const {
  int places = count == 0 ? 0 : std::max(-exponent, 0);
  while (places != 0 && digitAt(-places) == '0')
    --places;
  return places;
}

std::optional<Int128> DecimalDigits::toUnits(int scale) const {
  const int wanted = magnitude() + scale;
  if (count == 0 || wanted <= 0)
    return 0;
  if (wanted > static_cast<int>(maxDigits))
    return std::nullopt;
  const int used = std::min(wanted, count);
  Int128 units = 0;
  for (int index = 0; index < used; ++index)
    units = units * 10 + (digits[index] - '0');
  units *= powersOfTen[wanted - used];
  return negative ? -units : units;
}

std::optional<double> DecimalDigits::toFloat() const {
  if (count == 0)
    return 0.0;
  char text[capacity + 16];
  char *end = std::copy_n(digits, count, text);
  *end++ = 'e';
  end = std::to_chars(end, std::end(text), exponent).ptr;
  double real = 0;
  if (std::from_chars(text, end, real).ec != std::errc())
    return magnitude() > 0 ? std::nullopt : std::optional(0.0);
  return negative ? -real : real;
}

} // namespace mloadc
