#include "runtime/values/formatting/number_reader.h"

#include "runtime/values/text_scanner.h"

namespace mloadc {
namespace {

/// Reads the digits of an exponent, which must end the text.
bool readExponentDigits(TextScanner &scanner, bool negative, DecimalDigits &number) {
  constexpr int beyondEveryType = 1'000'000;
  if (scanner.atEnd() || scanner.digitsAhead() != scanner.rest.size())
    return false;
  int power = 0;
  while (!scanner.atEnd())
    power = std::min(power * 10 + (scanner.takeAny() - '0'), beyondEveryType);
  number.timesPowerOfTen(negative ? -power : power);
  return true;
}

bool takeSign(TextScanner &scanner, bool &negative) {
  negative = scanner.take('-');
  return negative || scanner.take('+');
}

/// One pass over a loosely written number: what opens it, its digits, and what closes it.
class LooseNumberScan {
public:
  LooseNumberScan(std::string_view text, const NumberSpelling &spelling, DecimalDigits &number)
      : scanner{text}, spelling(spelling), number(number) {}

  bool run() {
    const size_t zone =
        spelling.zoned && !scanner.atEnd() ? zonedDigits.find(scanner.rest.back()) : std::string_view::npos;
    if (zone != std::string_view::npos) {
      scanner.rest.remove_suffix(1);
      hasSign = true;
      number.negative = zone >= 10;
    }
    takeMarks(true);
    takeDigits();
    if (zone != std::string_view::npos) {
      if (!scanner.atEnd())
        return false;
      number.append(static_cast<char>('0' + zone % 10), hasPoint);
    }
    if (!hasPoint)
      number.timesPowerOfTen(-spelling.impliedScale);
    if (scanner.take('E') || scanner.take('e'))
      return !hasDashes && takeExponent();
    takeMarks(false);
    return scanner.atEnd() && !(hasDashes && (hasPoint || hasSign || hasCurrency));
  }

private:
  static bool isSkipped(char character) {
    return character == ',' || character == '/' || character == ':' || character == '%';
  }

  /// The sign and the currency, in either order.
  void takeMarks(bool leading) {
    while (!scanner.atEnd() && !isDigit(scanner.peek())) {
      if (!hasSign && takeSign(scanner, number.negative))
        hasSign = true;
      else if (!hasCurrency && takeCurrency(leading))
        hasCurrency = true;
      else if (isSkipped(scanner.peek()))
        scanner.takeAny();
      else
        return;
      if (leading)
        scanner.skipBlanks();
    }
  }

  bool takeCurrency(bool leading) {
    if (scanner.take('$'))
      return true;
    TextScanner ahead = scanner;
    if (!leading)
      ahead.skipBlanks();
    if (spelling.currencyName.empty() || !ahead.takeWord(spelling.currencyName))
      return false;
    scanner = ahead;
    return true;
  }

  void takeDigits() {
    for (; !scanner.atEnd(); scanner.takeAny()) {
      const char character = scanner.peek();
      if (isDigit(character))
        number.append(character, hasPoint);
      else if (character == '.' && !hasPoint)
        hasPoint = true;
      else if (character == '-' && scanner.rest.size() > 1 && isDigit(scanner.rest[1]))
        hasDashes = true;
      else if (!isSkipped(character))
        return;
    }
  }

  bool takeExponent() {
    bool negative = false;
    if (!takeSign(scanner, negative))
      scanner.take(' ');
    return readExponentDigits(scanner, negative, number);
  }

  TextScanner scanner;
  const NumberSpelling &spelling;
  DecimalDigits &number;
  bool hasSign = false;
  bool hasCurrency = false;
  bool hasPoint = false;
  bool hasDashes = false;
};

} // namespace

bool readLooseNumber(std::string_view text, const NumberSpelling &spelling, DecimalDigits &number) {
  return LooseNumberScan(withoutOuterBlanks(text), spelling, number).run();
}

std::optional<DecimalDigits> readStrictNumber(std::string_view text) {
  TextScanner scanner{text};
  DecimalDigits number;
  takeSign(scanner, number.negative);
  bool hasDigits = false;
  for (const bool afterPoint : {false, true}) {
    if (afterPoint && !scanner.take('.'))
      break;
    for (; isDigit(scanner.peek()); hasDigits = true)
      number.append(scanner.takeAny(), afterPoint);
  }
  if (scanner.take('E') || scanner.take('e')) {
    bool negative = false;
    takeSign(scanner, negative);
    if (!readExponentDigits(scanner, negative, number))
      return std::nullopt;
  }
  return hasDigits && scanner.atEnd() ? std::optional(number) : std::nullopt;
}

} // namespace mloadc
