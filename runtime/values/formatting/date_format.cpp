#include "runtime/values/formatting/date_format.h"

#include "runtime/support/clock.h"
#include "runtime/values/formatting/bad_format.h"
#include "runtime/values/text_scanner.h"

#include <algorithm>
#include <span>

namespace mloadc {
namespace {

struct ElementSpelling {
  std::string_view word;
  DateElement element;
};

using Part = DateElement::Kind;

// In both tables a word comes before those that it starts with.
constexpr ElementSpelling teradataSpellings[] = {
    {"YYYY", {Part::Year, 4}},
    {"Y4", {Part::Year, 4}},
    {"YY", {Part::ShortYear, 2}},
    {"MMMM", {.kind = Part::MonthName, .width = 9, .filled = false}},
    {"M4", {.kind = Part::MonthName, .width = 9, .filled = false}},
    {"MMM", {Part::MonthName, 3}},
    {"M3", {Part::MonthName, 3}},
    {"MM", {Part::Month, 2}},
    {"DDD", {Part::DayOfYear, 3}},
    {"D3", {Part::DayOfYear, 3}},
    {"DD", {Part::Day, 2}},
    {"EEEE", {.kind = Part::WeekdayName, .width = 9, .filled = false}},
    {"E4", {.kind = Part::WeekdayName, .width = 9, .filled = false}},
    {"EEE", {Part::WeekdayName, 3}},
    {"E3", {Part::WeekdayName, 3}},
    {"HH", {Part::Hour, 2}},
    {"MI", {Part::Minute, 2}},
    {"SS", {Part::Second, 2}},
    {"T", {Part::Meridian, 2, 0, DateElement::Casing::Upper}},
    {"Z", {Part::Zone, 6}},
    {"B", {Part::Separator, 1, ' '}},
    {"D", {Part::Separator, 1, '.'}},
};

constexpr ElementSpelling oracleSpellings[] = {
    {"YYYY", {Part::Year, 4}},
    {"RRRR", {Part::Year, 4}},
    {"YYY", {Part::YearDigits, 3}},
    {"YY", {.kind = Part::ShortYear, .width = 2, .centuryBreak = 100}},
    {"Y", {Part::YearDigits, 1}},
    {"IYYY", {Part::IsoYear, 4}},
    {"IYY", {Part::IsoYear, 3}},
    {"IY", {Part::IsoYear, 2}},
    {"IW", {Part::IsoWeek, 2}},
    {"I", {Part::IsoYear, 1}},
    {"CC", {Part::Century, 2}},
    {"Q", {Part::Quarter, 1}},
    {"WW", {Part::WeekOfYear, 2}},
    {"W", {Part::WeekOfMonth, 1}},
    {"J", {Part::JulianDay, 7}},
    {"RR", {.kind = Part::ShortYear, .width = 2, .centuryBreak = 50}},
    {"MONTH", {Part::MonthName, 9}},
    {"MON", {Part::MonthName, 3}},
    {"MM", {Part::Month, 2}},
    {"DDD", {Part::DayOfYear, 3}},
    {"DD", {Part::Day, 2}},
    {"DAY", {Part::WeekdayName, 9}},
    {"DY", {Part::WeekdayName, 3}},
    {"D", {Part::Weekday, 1}},
    {"HH24", {Part::Hour, 2}},
    {"HH12", {Part::Hour12, 2}},
    {"HH", {Part::Hour12, 2}},
    {"MI", {Part::Minute, 2}},
    {"SSSSS", {Part::SecondOfDay, 5}},
    {"SS", {Part::Second, 2}},
    {"FF", {Part::Fraction, 6}},
    {"AM", {Part::Meridian, 2}},
    {"PM", {Part::Meridian, 2}},
    {"TZH", {Part::ZoneHour, 3}},
    {"TZM", {Part::ZoneMinute, 2}},
};

std::optional<DateElement> takeElement(TextScanner &scanner, std::span<const ElementSpelling> spellings) {
  for (const ElementSpelling &spelling : spellings)
    if (scanner.takeWord(spelling.word))
      return spelling.element;
  const char symbol = scanner.peek();
  if (symbol < ' ' || symbol > '~' || isDigit(symbol) || isAsciiLetter(symbol))
    return std::nullopt;
  return DateElement{Part::Separator, 1, scanner.takeAny()};
}

/// A point just before a fraction belongs to it: the two are there together or not at all.
void addElement(std::vector<DateElement> &parts, DateElement element) {
  if (element.kind == Part::Fraction && !parts.empty() && parts.back().kind == Part::Separator &&
      parts.back().symbol == '.') {
    parts.pop_back();
    element.symbol = '.';
  }
  parts.push_back(element);
}

/// `S(n)` and `S(F)`, and the letters that may follow a field of the time.
std::optional<DateElement> takeTimeSuffix(TextScanner &scanner, const std::vector<DateElement> &parts, int scale) {
  TextScanner ahead = scanner;
  int digits = scale;
  if (ahead.takeWord("S(") && (ahead.takeWord("F") || ahead.takeNumber(1, 1, digits)) && ahead.take(')') &&
      digits <= 6) {
    scanner = ahead;
    return DateElement{Part::Fraction, static_cast<uint8_t>(digits)};
  }
  if (parts.empty())
    return std::nullopt;
  const DateElement::Kind last = parts.back().kind;
  const bool follows = (last == Part::Hour && scanner.peek() == 'h') ||
                       (last == Part::Minute && scanner.peek() == 'm') ||
                       ((last == Part::Second || last == Part::Fraction) && scanner.peek() == 's');
  // In `hhmimm`, the letter after the minutes starts the month.
  if (!follows || (scanner.rest.size() > 1 && scanner.rest[1] == scanner.peek()))
    return std::nullopt;
  return DateElement{Part::Letter, 1, scanner.takeAny()};
}

std::string_view defaultDateFormat(const Type &type, const DataRules &rules) {
  if (type.kind == TypeKind::Date)
    return rules.ansiDate ? std::string_view("YYYY-MM-DD") : rules.dateFormat;
  return type.kind == TypeKind::Time ? "HH:MI:SS.S(F)Z" : "YYYY-MM-DDBHH:MI:SS.S(F)Z";
}

void requireEachPartOnce(std::string_view format, const std::vector<DateElement> &parts) {
  static_assert(Part::Separator <= 32, "each kind has a bit");
  uint32_t seen = 0;
  for (const DateElement &element : parts) {
    if (element.kind >= Part::Separator)
      continue;
    if ((seen & 1U << element.kind) != 0)
      refuseFormat(format, element.kind == Part::Month ? "has the month twice; minutes are `MI`" : "has a part twice");
    seen |= 1U << element.kind;
  }
  if (seen == 0)
    refuseFormat(format, "has no part of a date or time");
}

void checkElements(std::string_view format, const std::vector<DateElement> &parts, const Type &type) {
  for (const DateElement &element : parts)
    if (element.kind < Part::Separator && (element.isOfDate() ? !hasDate(type) : !hasClock(type)))
      refuseFormat(format, fmt::format("has a part that {} lacks", toSql(type)));
  requireEachPartOnce(format, parts);
}

DateElement::Casing casingOf(std::string_view word) {
  if (word.front() >= 'a')
    return DateElement::Casing::Lower;
  return word.size() > 1 && word[1] >= 'a' ? DateElement::Casing::Title : DateElement::Casing::Upper;
}

[[noreturn]] void refuseElement(std::string_view format, const TextScanner &scanner) {
  refuseFormat(format, fmt::format("is not one for a date or time, from `{}` on", scanner.rest));
}

} // namespace

DateFormat::DateFormat() : currentYear(jobClockYear()) {}

DateFormat DateFormat::of(const Type &type, const DataRules &rules) {
  const std::string_view format = type.format.empty() ? defaultDateFormat(type, rules) : type.format;
  if (format.size() > maxFormatLength)
    refuseFormat(format, fmt::format("is longer than {} characters", maxFormatLength));
  DateFormat result;
  result.takesZone = hasClock(type);
  result.showsZone = type.withZone;
  result.fractionDigits = type.scale;
  for (TextScanner scanner{format}; !scanner.atEnd();) {
    std::optional<DateElement> element = takeTimeSuffix(scanner, result.parts, type.scale);
    if (!element)
      element = takeElement(scanner, teradataSpellings);
    if (!element)
      refuseElement(format, scanner);
    element->centuryBreak = rules.centuryBreak;
    addElement(result.parts, *element);
  }
  checkElements(format, result.parts, type);
  if (result.has(Part::Meridian))
    for (DateElement &element : result.parts)
      element.kind = element.kind == Part::Hour ? Part::Hour12 : element.kind;
  return result;
}

DateFormat DateFormat::ofVarDate(std::string_view format) {
  if (format.empty())
    refuseFormat(format, "has no part of a date or time");
  DataRules rules;
  rules.centuryBreak = 69;
  DateFormat result =
      of({.kind = TypeKind::Timestamp, .scale = 6, .withZone = true, .format = std::string(format)}, rules);
  result.isLenient = true;
  result.takesZone = false;
  result.allowShortNumbers();
  return result;
}

DateFormat DateFormat::ofOracle(std::string_view format) {
  DateFormat result;
  result.oracleStyle = result.isLenient = true;
  result.takesZone = false;
  bool filled = true;
  for (TextScanner scanner{format}; !scanner.atEnd();) {
    const std::string_view start = scanner.rest;
    if (scanner.takeWord("FM")) {
      filled = !filled;
    } else if (scanner.take('"')) {
      while (!scanner.atEnd() && !scanner.take('"'))
        result.parts.push_back({Part::Letter, 1, scanner.takeAny()});
    } else if (std::optional<DateElement> element = takeElement(scanner, oracleSpellings)) {
      if (int digits = 0; element->kind == Part::Fraction && scanner.takeNumber(1, 1, digits))
        element->width = digits;
      element->casing = casingOf(start);
      element->filled = filled;
      element->mayBeShort = true;
      addElement(result.parts, *element);
    } else {
      refuseElement(format, scanner);
    }
  }
  return result;
}

DateFormat DateFormat::ofOracleForReading(std::string_view format) {
  DateFormat result = ofOracle(format);
  if (!std::ranges::all_of(result.parts, &DateElement::isReadable))
    refuseFormat(format, "has a part, such as a week or a quarter, that only TO_CHAR takes");
  requireEachPartOnce(format, result.parts);
  return result;
}

void DateFormat::allowShortNumbers() {
  const auto hasDigits = [&](size_t at) {
    return at < parts.size() && (parts[at].isNumber() || (parts[at].kind == Part::Fraction && parts[at].symbol == 0));
  };
  for (size_t at = 0; at < parts.size(); ++at)
    parts[at].mayBeShort = (at == 0 || !hasDigits(at - 1)) && !hasDigits(at + 1);
}

bool DateFormat::has(DateElement::Kind kind) const {
  return std::ranges::find(parts, kind, &DateElement::kind) != parts.end();
}

} // namespace mloadc
