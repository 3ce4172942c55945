// Text to a number.
#pragma once

#include "runtime/values/numbers/decimal_digits.h"

#include <optional>
#include <string_view>

namespace mloadc {

/// What a FORMAT adds to the reading of a number.
struct NumberSpelling {
  int impliedScale = 0;          ///< the digits after a `V`
  bool zoned = false;            ///< `S`: the last character holds a digit and the sign
  std::string_view currencyName; ///< of `C` or `N`
};

/// The last characters of zoned decimals: +0 to +9, then -0 to -9.
inline constexpr std::string_view zonedDigits = "{ABCDEFGHI}JKLMNOPQR";

/// Teradata's loose reading: blanks are 0, the sign may trail, and currency and separators are skipped.
/// False for a bad character.
bool readLooseNumber(std::string_view text, const NumberSpelling &spelling, DecimalDigits &number);

/// A sign, digits with a point, and an exponent, as in a literal, and nothing else.
std::optional<DecimalDigits> readStrictNumber(std::string_view text);

} // namespace mloadc
