// A numeric FORMAT phrase, such as `$$,$$9.99-` or `9(5)V99S`.
#pragma once

#include "runtime/values/formatting/number_reader.h"
#include "runtime/values/rules.h"

#include <optional>
#include <string>
#include <vector>

namespace mloadc {

class NumberPicture {
public:
  /// The type's own format, or its default. Throws a DatabaseError for a bad one.
  explicit NumberPicture(const Type &type);

  const NumberSpelling &spelling() const { return reading; }
  uint32_t width() const { return cells.size(); }
  /// Nothing if an exponent makes room for any number.
  std::optional<unsigned> wholeDigits() const {
    return scientific ? std::nullopt : std::optional<unsigned>(integerDigits);
  }
  /// Writes `width` characters, or gives false if the number has too many digits.
  bool write(DecimalDigits number, Rounding rounding, char *out) const;

private:
  enum class Role : uint8_t {
    Digit,          ///< `9`
    BlankableDigit, ///< `Z`, and a floating symbol after its first
    Room,           ///< the first of a floating symbol
    Comma,
    Point,
    Sign,
    ExponentSign,
    ExponentDigit,
    Copied,
  };
  struct Cell {
    Role role;
    char symbol = ' ';
  };

  void addMantissa(std::string_view picture, std::string_view format);
  void addSymbol(std::string_view picture, size_t at);
  void addDigit(Role role);
  void addCopied(std::string_view text);
  void addExponent(std::string_view picture, std::string_view format);
  void addGrouping();
  /// Rounds the number to the picture, and gives its exponent.
  int normalise(DecimalDigits &number, Rounding rounding) const;
  void writeMantissa(const DecimalDigits &number, char *out) const;
  bool writeExponent(int exponent, char *out) const;

  std::vector<Cell> cells;
  NumberSpelling reading;
  int integerDigits = 0;
  int fractionDigits = 0;
  bool afterPoint = false;
  bool scientific = false;
  char floatingSymbol = 0;
};

/// With no more characters than it needs: `-.5`, `12`. It writes at most `compactNumberWidth`.
char *writeCompactNumber(const DecimalDigits &number, char *out);
inline constexpr uint32_t compactNumberWidth = 41;

} // namespace mloadc
