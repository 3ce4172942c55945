#include "runtime/values/formatting/oracle_number.h"

#include "runtime/values/digits.h"
#include "runtime/values/formatting/bad_format.h"
#include "runtime/values/formatting/number_reader.h"
#include "runtime/values/text_scanner.h"

#include <algorithm>
#include <cstdlib>

namespace mloadc {
namespace {

bool takePrefix(std::string_view &text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

bool takeSuffix(std::string_view &text, char suffix) {
  const bool found = text.ends_with(suffix);
  text.remove_suffix(found);
  return found;
}

} // namespace

OracleNumberFormat::OracleNumberFormat(std::string_view format) {
  TextScanner scanner{format};
  compact = scanner.takeWord("FM");
  if (scanner.takeWord("S"))
    sign = Sign::Leading;
  while (!scanner.atEnd()) {
    if (scanner.peek() == '9' || scanner.peek() == '0')
      (hasPoint ? fraction : whole) += scanner.takeAny();
    else if (!hasPoint && !whole.empty() && (scanner.take(',') || scanner.takeWord("G")))
      whole += ',';
    else if (!hasPoint && (scanner.take('.') || scanner.takeWord("D")))
      hasPoint = true;
    else if (currency.empty() && (scanner.take('$') || scanner.takeWord("L")))
      currency = "$";
    else if (currency.empty() && scanner.takeWord("C"))
      currency = "USD";
    else if (scanner.takeWord("B"))
      blankZero = true;
    else
      break;
  }
  scientific = scanner.takeWord("EEEE");
  for (const auto &[word, meaning] :
       {std::pair{"S", Sign::Trailing}, {"MI", Sign::TrailingMinus}, {"PR", Sign::Brackets}})
    if (sign == Sign::Minus && scanner.takeWord(word))
      sign = meaning;
  if (!scanner.atEnd() || (whole.empty() && fraction.empty()) || format.size() > maxFormatLength)
    refuseFormat(format, "is not one for a number");
  if (scientific)
    whole = "0";
}

/// Gives whether the sign is a minus.
bool OracleNumberFormat::takeSign(std::string_view &text) const {
  if (sign == Sign::Brackets)
    return text.ends_with('>') && takePrefix(text, "<") && takeSuffix(text, '>');
  if (sign == Sign::Trailing || sign == Sign::TrailingMinus)
    return !takeSuffix(text, '+') && takeSuffix(text, '-');
  return !takePrefix(text, "+") && takePrefix(text, "-");
}

/// From the right, each digit and comma must meet its like; only `9`s and commas may be left over.
bool OracleNumberFormat::matchesWhole(std::string_view text) const {
  if (text.size() > whole.size() || (!scientific && whole.find('0') < whole.size() - text.size()))
    return false;
  return std::equal(text.rbegin(), text.rend(), whole.rbegin(),
                    [](char found, char wanted) { return wanted == ',' ? found == ',' : isDigit(found); });
}

std::optional<DecimalDigits> OracleNumberFormat::read(std::string_view text) const {
  text = withoutOuterBlanks(text);
  const bool negative = takeSign(text);
  if (!takePrefix(text, currency))
    return std::nullopt;
  const std::string_view mantissa = scientific ? text.substr(0, text.find_first_of("Ee")) : text;
  const size_t point = std::min(mantissa.find('.'), mantissa.size());
  const std::string_view decimals = mantissa.substr(std::min(point + 1, mantissa.size()));
  if (!matchesWhole(mantissa.substr(0, point)) || (point < mantissa.size() && !hasPoint) ||
      decimals.size() > fraction.size() || !std::ranges::all_of(decimals, isDigit) ||
      std::ranges::none_of(mantissa, isDigit))
    return std::nullopt;
  DecimalDigits number;
  if (!readLooseNumber(text, {}, number))
    return std::nullopt;
  number.negative = negative;
  return number;
}

int OracleNumberFormat::wholeDigits() const { return static_cast<int>(std::ranges::count_if(whole, isDigit)); }

size_t OracleNumberFormat::width() const {
  return (sign == Sign::Brackets ? 2 : 1) + currency.size() + whole.size() + hasPoint + fraction.size() +
         (scientific ? 5 : 0);
}

char *OracleNumberFormat::writeDigits(const DecimalDigits &number, char *out) const {
  int power = wholeDigits();
  bool shown = false;
  for (const char place : whole) {
    if (place != ',')
      --power;
    shown |= place == '0' || (place == '9' && (number.digitAt(power) != '0' || (power == 0 && fraction.empty())));
    if (shown)
      *out++ = place == ',' ? ',' : number.digitAt(power);
  }
  if (!hasPoint)
    return out;
  const auto required = static_cast<int>(fraction.rfind('0') + 1);
  const int places = compact ? std::max(required, number.fractionDigits()) : static_cast<int>(fraction.size());
  if (!shown && places == 0)
    *out++ = '0';
  *out++ = '.';
  for (int place = 1; place <= places; ++place)
    *out++ = number.digitAt(-place);
  return out;
}

char *OracleNumberFormat::write(DecimalDigits number, char *out) const {
  number.round(static_cast<int>(fraction.size()) + (scientific ? 1 - number.magnitude() : 0), Rounding::HalfAway);
  const int exponent = scientific && !number.isZero() ? number.magnitude() - 1 : 0;
  number.timesPowerOfTen(-exponent);
  if (number.integerDigits() > wholeDigits())
    return std::fill_n(out, width(), '#');
  if (blankZero && number.isZero())
    return std::fill_n(out, compact ? 0 : width(), ' ');
  // What stands before and after the digits, for plus and for minus, in the order of Sign.
  static constexpr std::string_view before[][2] = {{"", "-"}, {"+", "-"}, {}, {}, {"", "<"}};
  static constexpr std::string_view after[][2] = {{}, {}, {"+", "-"}, {" ", "-"}, {" ", ">"}};
  char *end = std::ranges::copy(before[static_cast<int>(sign)][number.isNegative()], out).out;
  end = writeDigits(number, std::ranges::copy(currency, end).out);
  if (scientific)
    end = putDigits(std::abs(exponent), std::abs(exponent) < 100 ? 2 : 3,
                    std::copy_n(exponent < 0 ? "E-" : "E+", 2, end));
  end = std::ranges::copy(after[static_cast<int>(sign)][number.isNegative()], end).out;
  if (compact)
    return end - (end[-1] == ' ');
  std::fill(out, std::copy_backward(out, end, out + width()), ' ');
  return out + width();
}

} // namespace mloadc
