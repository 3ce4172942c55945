// Formats of dates and times: FORMAT phrases, those of a VARDATE, and the Oracle-style ones of TO_DATE and TO_CHAR.
// Each becomes one list of elements, which date_reading.cpp and date_writing.cpp follow.
#pragma once

#include "runtime/values/formatting/moment.h"

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace mloadc {

struct DateElement {
  enum Kind : uint8_t {
    Year,
    ShortYear,
    Month,
    MonthName,
    Day,
    DayOfYear,
    JulianDay, ///< days since 1 January 4713 BC
    // From here to WeekOfMonth they can only be written.
    YearDigits, ///< the last one or three
    IsoYear,
    Century,
    Quarter,
    IsoWeek,
    WeekOfYear, ///< of seven days each, from 1 January
    WeekOfMonth,
    Weekday,
    WeekdayName,
    Hour,
    Hour12,
    Minute,
    SecondOfDay,
    Second,
    Fraction,
    Meridian,
    Zone,
    ZoneHour,
    ZoneMinute,
    Separator, ///< when reading, any other will do
    Letter,
  };
  enum class Casing : uint8_t { Title, Upper, Lower };

  Kind kind;
  uint8_t width = 1; ///< digits, or the letters of a name
  char symbol = 0;   ///< of a separator or a letter; for a fraction, the point before it
  Casing casing = Casing::Title;
  bool filled = true;       ///< a number has leading zeros, and a name trailing blanks
  uint8_t centuryBreak = 0; ///< a short year below it is 20yy
  bool mayBeShort = false;  ///< a number is also read without its leading zeros

  bool isNumber() const { return kind <= Second && kind != MonthName && kind != WeekdayName; }
  bool isReadable() const { return kind < YearDigits || kind > WeekOfMonth; }
  bool isOfDate() const { return kind <= WeekdayName; }
};

/// The Julian day of 1970-01-01.
inline constexpr int64_t julianEpoch = 2'440'588;

inline constexpr std::array<std::string_view, 12> monthNames = {"January",   "February", "March",    "April",
                                                                "May",       "June",     "July",     "August",
                                                                "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> weekdayNames = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                                 "Thursday", "Friday", "Saturday"};

class DateFormat {
public:
  // These throw a DatabaseError for a bad format.
  /// The type's own format, or its default.
  static DateFormat of(const Type &type, const DataRules &rules);
  /// Parallel Transporter's FORMATIN or FORMATOUT.
  static DateFormat ofVarDate(std::string_view format);
  static DateFormat ofOracle(std::string_view format);
  /// The same, but it also refuses a format by which no text can be read.
  static DateFormat ofOracleForReading(std::string_view format);

  /// Reading then takes `2/3/2024`: a number that no other touches needs no leading zeros.
  void allowShortNumbers();

  const std::vector<DateElement> &elements() const { return parts; }
  bool has(DateElement::Kind kind) const;

  /// A year that becomes 19yy because no century break is set is counted in `warnings`, if given.
  std::optional<Moment> read(std::string_view text, WarningTally *warnings = nullptr) const;
  /// Writes at most `width` characters, and returns their end.
  char *write(Moment moment, char *out) const;
  uint32_t width() const;

private:
  friend class DateReading;
  DateFormat();

  std::vector<DateElement> parts;
  bool oracleStyle = false; ///< reading does without separators
  bool isLenient = false;   ///< reading takes a name whole or abbreviated, and a time that ends early
  bool takesZone = true;
  bool showsZone = true;
  unsigned fractionDigits = 6; ///< the most that reading takes
  int currentYear;
};

} // namespace mloadc
