// Reads text by a DateFormat: first the fields as they are written, then the moment that they mean.
#include "runtime/support/warning_kinds.h"
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/text_scanner.h"

#include <algorithm>
#include <span>

namespace mloadc {

class DateReading {
public:
  DateReading(const DateFormat &format, std::string_view text)
      : format(format), scanner{withoutOuterBlanks(text)}, date{format.currentYear, 1, 1} {}

  std::optional<Moment> run() {
    if (scanner.atEnd())
      return std::nullopt;
    for (Elements rest = format.parts; !rest.empty() && !(scanner.atEnd() && mayBeMissing(rest));
         rest = rest.subspan(1))
      if (!take(rest))
        return std::nullopt;
    if (format.takesZone && !zone && !takeZone())
      return std::nullopt;
    return scanner.atEnd() ? moment() : std::nullopt;
  }

  bool assumedCentury = false;

private:
  using Elements = std::span<const DateElement>;

  bool mayBeMissing(Elements rest) const {
    if (format.isLenient)
      return std::ranges::none_of(rest, &DateElement::isOfDate);
    return rest.back().kind == DateElement::Zone && std::ranges::all_of(rest, [](const DateElement &element) {
             return element.kind == DateElement::Zone || element.kind == DateElement::Fraction ||
                    element.kind == DateElement::Separator;
           });
  }

  /// Takes the first of the elements.
  bool take(Elements rest) {
    const DateElement &element = rest.front();
    switch (element.kind) {
    case DateElement::Year:
      return scanner.takeNumber(4, 4, date.year);
    case DateElement::ShortYear:
      return takeShortYear(rest);
    case DateElement::Month:
      return takeNumber(element, date.month);
    case DateElement::MonthName:
      return takeName(element, monthNames, date.month);
    case DateElement::Day:
      return takeNumber(element, date.day);
    case DateElement::DayOfYear:
      return takeNumber(element, dayOfYear) && dayOfYear != 0;
    case DateElement::JulianDay:
      return takeJulianDay(element);
    case DateElement::SecondOfDay:
      return takeSecondOfDay(element);
    case DateElement::Weekday:
      return takeNumber(element, weekday) && weekday != 0;
    case DateElement::WeekdayName:
      return takeName(element, weekdayNames, weekday);
    case DateElement::Hour:
      return takeNumber(element, hour) && hour <= 23;
    case DateElement::Hour12:
      return takeNumber(element, hour) && hour >= 1 && hour <= 12;
    case DateElement::Minute:
      return takeNumber(element, minute) && minute <= 59;
    case DateElement::Second:
      return takeNumber(element, second) && second <= (format.oracleStyle ? 59 : 61);
    case DateElement::Fraction:
      return takeFraction(element);
    case DateElement::Meridian:
      afternoon = scanner.takeWord("PM");
      return *afternoon || scanner.takeWord("AM");
    case DateElement::Zone:
      return takeZone();
    case DateElement::ZoneHour:
      return takeZoneHour();
    case DateElement::ZoneMinute:
      return takeZoneMinute();
    case DateElement::Separator:
      return takeSeparator(rest);
    case DateElement::Letter:
      return scanner.takeWord({&element.symbol, 1});
    default:
      return false;
    }
  }

  bool takeSecondOfDay(const DateElement &element) {
    int seconds = 0;
    if (!takeNumber(element, seconds))
      return false;
    hour = seconds / 3600;
    minute = seconds / 60 % 60;
    second = seconds % 60;
    return hour <= 23;
  }

  bool takeJulianDay(const DateElement &element) {
    int julian = 0;
    if (!takeNumber(element, julian) || !isValidDay(julian - julianEpoch))
      return false;
    date = civilFromDays(julian - julianEpoch);
    return true;
  }

  bool takeNumber(const DateElement &element, int &number) {
    return scanner.takeNumber(element.mayBeShort ? 1 : element.width, element.width, number);
  }

  /// It has four digits if the text has two more than the numbers that follow without a separator need.
  bool takeShortYear(Elements rest) {
    size_t needed = 0;
    for (const DateElement &element : rest) {
      if (!element.isNumber())
        break;
      needed += element.width;
    }
    if (scanner.digitsAhead() >= needed + 2)
      return scanner.takeNumber(4, 4, date.year);
    if (!scanner.takeNumber(2, 2, date.year))
      return false;
    date.year += date.year < rest.front().centuryBreak ? 2000 : 1900;
    assumedCentury = rest.front().centuryBreak == 0;
    return true;
  }

  /// Gives the name's number, from 1.
  bool takeName(const DateElement &element, std::span<const std::string_view> names, int &number) {
    for (size_t index = 0; index < names.size(); ++index) {
      const std::string_view name = names[index];
      if (format.isLenient ? scanner.takeWord(name) || scanner.takeWord(name.substr(0, 3))
                           : scanner.takeWord(name.substr(0, element.width))) {
        number = static_cast<int>(index) + 1;
        return true;
      }
    }
    return false;
  }

  bool takeFraction(const DateElement &element) {
    if (element.symbol != 0 && !scanner.take(element.symbol))
      return true;
    micros = scanner.takeMicros(format.fractionDigits);
    int cut = 0;
    if (format.oracleStyle)
      scanner.takeNumber(0, 3, cut);
    return !isDigit(scanner.peek());
  }

  bool takeSeparator(Elements rest) {
    if (format.oracleStyle)
      scanner.skipBlanks();
    const char character = scanner.peek();
    const bool signOfZone = rest.size() > 1 && rest[1].kind == DateElement::ZoneHour && character != rest[0].symbol;
    if (scanner.atEnd() || isDigit(character) || isAsciiLetter(character) || signOfZone)
      return format.oracleStyle;
    scanner.takeAny();
    if (format.oracleStyle)
      scanner.skipBlanks();
    return true;
  }

  /// True, too, if there is none.
  bool takeZone() {
    if (scanner.peek() != '+' && scanner.peek() != '-')
      return true;
    return takeZoneHour() && scanner.take(':') && takeZoneMinute();
  }

  bool takeZoneHour() {
    west = scanner.take('-');
    if (!west)
      scanner.take('+');
    int hours = 0;
    const bool found = scanner.takeNumber(2, 2, hours);
    zone = zone.value_or(0) + 60 * hours;
    return found;
  }

  bool takeZoneMinute() {
    int minutes = 0;
    const bool found = scanner.takeNumber(2, 2, minutes) && minutes <= 59;
    zone = zone.value_or(0) + minutes;
    return found;
  }

  std::optional<Moment> moment() const {
    if (!isValidDate(date))
      return std::nullopt;
    const int64_t day = dayOfYear == 0 ? daysFromCivil(date) : daysFromCivil({date.year, 1, 1}) + dayOfYear - 1;
    if (dayOfYear != 0 && civilFromDays(day).year != date.year)
      return std::nullopt;
    if (weekday != 0 && weekday != weekdayOf(day) + 1)
      return std::nullopt;
    const int east = zone.value_or(0) * (west ? -1 : 1);
    if (!isValidZone(east))
      return std::nullopt;
    const bool hasTwelveHours = afternoon || (!format.oracleStyle && format.has(DateElement::Meridian));
    const int hours = hasTwelveHours ? hour % 12 + (afternoon.value_or(false) ? 12 : 0) : hour;
    return Moment{day * microsPerDay + ((hours * 60 + minute) * 60 + second) * microsPerSecond + micros, east, !zone};
  }

  const DateFormat &format;
  TextScanner scanner;
  CivilDate date;
  int dayOfYear = 0;
  int weekday = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micros = 0;
  std::optional<bool> afternoon;
  std::optional<int> zone; ///< minutes from UTC
  bool west = false;
};

std::optional<Moment> DateFormat::read(std::string_view text, WarningTally *warnings) const {
  DateReading reading(*this, text);
  const std::optional<Moment> moment = reading.run();
  if (moment && reading.assumedCentury && warnings)
    warnings->raise(WarningKind::TwoDigitYear);
  return moment;
}

} // namespace mloadc
