// A picture becomes one cell for each character that it prints. Writing fills the cells from left to right, and
// leaves them blank until the first digit that counts; a floating sign or `$` then goes just before that digit.
#include "runtime/values/formatting/number_picture.h"

#include "runtime/values/digits.h"
#include "runtime/values/formatting/bad_format.h"
#include "runtime/values/text_scanner.h"

#include <algorithm>
#include <cstdlib>

namespace mloadc {
namespace {

std::string_view defaultPicture(const Type &type) {
  if (type.kind == TypeKind::Float)
    return "-9.99999999999999E-999";
  if (!type.isDecimal())
    return "-(I)9";
  return type.scale == 0 ? "-(I)9." : "--(I).9(F)";
}

/// In upper case, with `c(n)`, `c(I)` and `c(F)` written out.
std::string expandedPicture(std::string_view format, const Type &type) {
  const std::string upper = upperCased(format);
  std::string picture;
  for (TextScanner scanner{upper}; !scanner.atEnd();) {
    const char symbol = scanner.takeAny();
    int count = 1;
    if (scanner.take('(')) {
      if (scanner.take('I'))
        count = wholeDigitsOf(type);
      else if (scanner.take('F'))
        count = scaleOf(type);
      else if (!scanner.takeNumber(1, 3, count))
        refuseFormat(format, "needs a count after `(`");
      if (!scanner.take(')'))
        refuseFormat(format, "lacks a `)`");
    }
    picture.append(count, symbol == 'L' ? '$' : symbol);
    if (picture.size() > maxFormatLength)
      refuseFormat(format, fmt::format("is wider than {} characters", maxFormatLength));
  }
  return picture;
}

char shownSymbol(char symbol, bool negative) {
  if (symbol == '$')
    return symbol;
  if (negative)
    return '-';
  return symbol == '+' ? '+' : ' ';
}

} // namespace

NumberPicture::NumberPicture(const Type &type) {
  const std::string_view format = type.format.empty() ? defaultPicture(type) : type.format;
  const std::string expanded = expandedPicture(format, type);
  const std::string_view picture = expanded;
  const bool grouped = picture.starts_with('G');
  const size_t exponent = picture.find('E');
  addMantissa(picture.substr(0, exponent).substr(grouped), format);
  if (integerDigits + fractionDigits == 0)
    refuseFormat(format, "has no place for a digit");
  if (grouped)
    addGrouping();
  if (exponent != std::string_view::npos)
    addExponent(picture.substr(exponent + 1), format);
  if (picture.find('V') != std::string_view::npos)
    reading.impliedScale = fractionDigits;
}

void NumberPicture::addMantissa(std::string_view picture, std::string_view format) {
  for (size_t at = 0; at < picture.size(); ++at) {
    const char symbol = picture[at];
    if (symbol == '9' || symbol == 'Z') {
      addDigit(symbol == '9' ? Role::Digit : Role::BlankableDigit);
    } else if (symbol == '+' || symbol == '-' || symbol == '$') {
      addSymbol(picture, at);
    } else if (symbol == '.' || symbol == 'D' || symbol == 'V') {
      if (afterPoint)
        refuseFormat(format, "has two decimal points, or is meant for a date");
      afterPoint = true;
      if (symbol != 'V')
        cells.push_back({Role::Point, '.'});
    } else if (symbol == ',') {
      cells.push_back({Role::Comma, ','});
    } else if (symbol == 'C' || symbol == 'N') {
      reading.currencyName = symbol == 'C' ? "USD" : "US Dollars";
      addCopied(reading.currencyName);
    } else if (symbol == 'S' && at + 1 == picture.size()) {
      reading.zoned = true;
    } else if (std::string_view("B /:%").find(symbol) != std::string_view::npos) {
      cells.push_back({Role::Copied, symbol == 'B' ? ' ' : symbol});
    } else {
      refuseFormat(format, fmt::format("is not one for a number: it has `{}`", symbol));
    }
  }
}

void NumberPicture::addSymbol(std::string_view picture, size_t at) {
  const char symbol = picture[at];
  const bool leading = integerDigits + fractionDigits == 0 && !afterPoint;
  const size_t next = picture.find_first_not_of(',', at + 1);
  const size_t previous = at == 0 ? std::string_view::npos : picture.find_last_not_of(",.DV", at - 1);
  if (symbol == floatingSymbol && picture[previous] == symbol) {
    addDigit(Role::BlankableDigit);
  } else if (leading && floatingSymbol == 0 && next != std::string_view::npos && picture[next] == symbol) {
    floatingSymbol = symbol;
    cells.push_back({Role::Room});
  } else {
    // A dash between digits, as in 999-9999, is no sign.
    const bool inner = !leading && picture.find_first_of("9Z", at) != std::string_view::npos;
    cells.push_back({inner ? Role::Copied : Role::Sign, symbol});
  }
}

void NumberPicture::addDigit(Role role) {
  cells.push_back({role});
  ++(afterPoint ? fractionDigits : integerDigits);
}

void NumberPicture::addCopied(std::string_view text) {
  for (const char character : text)
    cells.push_back({Role::Copied, character});
}

void NumberPicture::addExponent(std::string_view picture, std::string_view format) {
  scientific = true;
  addCopied("E");
  if (picture.starts_with('+') || picture.starts_with('-')) {
    cells.push_back({Role::ExponentSign, picture.front()});
    picture.remove_prefix(1);
  }
  if (picture.empty() || picture.find_first_not_of('9') != std::string_view::npos)
    refuseFormat(format, "needs only a sign and `9`s after its `E`");
  cells.insert(cells.end(), picture.size(), {Role::ExponentDigit});
}

void NumberPicture::addGrouping() {
  std::vector<Cell> grouped;
  int left = integerDigits;
  for (const Cell &cell : cells) {
    grouped.push_back(cell);
    if (cell.role > Role::BlankableDigit)
      continue;
    --left;
    if (left > 0 && left % 3 == 0)
      grouped.push_back({Role::Comma, ','});
  }
  cells = std::move(grouped);
}

int NumberPicture::normalise(DecimalDigits &number, Rounding rounding) const {
  if (!scientific || number.isZero()) {
    number.round(fractionDigits, rounding);
    return 0;
  }
  number.round(integerDigits + fractionDigits - number.magnitude(), rounding);
  const int exponent = number.magnitude() - integerDigits;
  number.timesPowerOfTen(-exponent);
  return exponent;
}

void NumberPicture::writeMantissa(const DecimalDigits &number, char *out) const {
  char *firstShown = nullptr;
  char *lastDigit = nullptr;
  int power = integerDigits;
  for (const Cell &cell : cells) {
    char character = cell.symbol;
    if (cell.role <= Role::BlankableDigit) {
      character = number.digitAt(--power);
      lastDigit = out;
    }
    const bool counts = cell.role == Role::Digit || cell.role == Role::Point ||
                        (cell.role == Role::BlankableDigit && (character != '0' || power < 0));
    if (counts && !firstShown)
      firstShown = out;
    if (cell.role == Role::Sign)
      character = shownSymbol(cell.symbol, number.isNegative());
    else if (!firstShown && cell.role != Role::Copied)
      character = ' ';
    *out++ = character;
  }
  if (floatingSymbol != 0 && firstShown)
    firstShown[-1] = shownSymbol(floatingSymbol, number.isNegative());
  if (reading.zoned)
    *lastDigit = zonedDigits[number.digitAt(power) - '0' + (number.isNegative() ? 10 : 0)];
}

bool NumberPicture::writeExponent(int exponent, char *out) const {
  int left = std::abs(exponent);
  size_t at = cells.size() - 1;
  for (; cells[at].role == Role::ExponentDigit; --at, left /= 10)
    out[at] = static_cast<char>('0' + left % 10);
  if (cells[at].role != Role::ExponentSign)
    return left == 0 && exponent >= 0;
  out[at] = shownSymbol(cells[at].symbol, exponent < 0);
  return left == 0;
}

bool NumberPicture::write(DecimalDigits number, Rounding rounding, char *out) const {
  const int exponent = normalise(number, rounding);
  if (number.integerDigits() > integerDigits)
    return false;
  if (number.isZero() && std::ranges::find(cells, Role::Digit, &Cell::role) == cells.end()) {
    std::fill_n(out, cells.size(), ' ');
    return true;
  }
  writeMantissa(number, out);
  return !scientific || writeExponent(exponent, out);
}

char *writeCompactNumber(const DecimalDigits &number, char *out) {
  if (number.isNegative())
    *out++ = '-';
  const int shift =
      number.integerDigits() + number.fractionDigits() > static_cast<int>(maxDigits) ? number.magnitude() - 1 : 0;
  DecimalDigits shown = number;
  shown.timesPowerOfTen(-shift);
  const int last = -shown.fractionDigits();
  for (int power = shown.isZero() ? 0 : shown.integerDigits() - 1; power >= last; --power) {
    if (power == -1)
      *out++ = '.';
    *out++ = shown.digitAt(power);
  }
  if (shift == 0)
    return out;
  *out++ = 'E';
  *out++ = shift < 0 ? '-' : '+';
  return putNumber(std::abs(shift), out);
}

} // namespace mloadc
