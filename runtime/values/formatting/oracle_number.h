// An Oracle-style number format, as TO_NUMBER and TO_CHAR take it: `9,999D99`, `FM0000`, `$999MI`.
#pragma once

#include "runtime/values/numbers/decimal_digits.h"

#include <optional>
#include <string>
#include <string_view>

namespace mloadc {

class OracleNumberFormat {
public:
  /// Throws a DatabaseError for a bad format.
  explicit OracleNumberFormat(std::string_view format);

  /// Nothing if the text does not match.
  std::optional<DecimalDigits> read(std::string_view text) const;
  /// Writes at most `width` characters, and returns their end. A number that is too wide becomes `#`s.
  char *write(DecimalDigits number, char *out) const;
  size_t width() const;

private:
  enum class Sign : uint8_t { Minus, Leading, Trailing, TrailingMinus, Brackets };

  bool takeSign(std::string_view &text) const;
  bool matchesWhole(std::string_view text) const;
  int wholeDigits() const;
  char *writeDigits(const DecimalDigits &number, char *out) const;

  std::string whole;    ///< `9`, `0` and `,`
  std::string fraction; ///< `9` and `0`
  std::string_view currency;
  Sign sign = Sign::Minus;
  bool hasPoint = false;
  bool scientific = false;
  bool compact = false;   ///< FM
  bool blankZero = false; ///< B
};

} // namespace mloadc
