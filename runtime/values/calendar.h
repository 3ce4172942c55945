// The Gregorian calendar, carried back to the year 1. Days count from 1970-01-01.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace mloadc {

inline constexpr int64_t microsPerSecond = 1'000'000;
inline constexpr int64_t microsPerMinute = 60 * microsPerSecond;
inline constexpr int64_t microsPerHour = 60 * microsPerMinute;
inline constexpr int64_t microsPerDay = 24 * microsPerHour;

struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;
};

constexpr int64_t floorDivide(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }
constexpr int64_t floorModulo(int64_t value, int64_t divisor) { return value - floorDivide(value, divisor) * divisor; }

constexpr int daysInMonth(int year, int month) {
  const auto last = std::chrono::year(year) / month / std::chrono::last;
  return static_cast<int>(static_cast<unsigned>(last.day()));
}

constexpr bool isValidDate(CivilDate date) {
  return date.year >= 1 && date.year <= 9999 && date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         date.day <= daysInMonth(date.year, date.month);
}

constexpr int64_t daysFromCivil(CivilDate date) {
  return std::chrono::sys_days(std::chrono::year(date.year) / date.month / date.day).time_since_epoch().count();
}

constexpr CivilDate civilFromDays(int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

inline constexpr int64_t firstDay = daysFromCivil({1, 1, 1});
inline constexpr int64_t lastDay = daysFromCivil({9999, 12, 31});

constexpr bool isValidDay(int64_t days) { return days >= firstDay && days <= lastDay; }
constexpr bool isValidInstant(int64_t micros) { return isValidDay(floorDivide(micros, microsPerDay)); }

/// 0 is Sunday.
constexpr int weekdayOf(int64_t days) { return static_cast<int>(floorModulo(days + 4, 7)); }

/// Teradata's integer form of a date: (year - 1900) * 10000 + month * 100 + day.
constexpr int32_t integerDate(int64_t days) {
  const CivilDate date = civilFromDays(days);
  return (date.year - 1900) * 10000 + date.month * 100 + date.day;
}

constexpr std::optional<int64_t> daysFromIntegerDate(int64_t integer) {
  if (integer < integerDate(firstDay) || integer > integerDate(lastDay))
    return std::nullopt;
  const auto digits = static_cast<int>(integer + 19'000'000);
  const CivilDate date{digits / 10000, digits / 100 % 100, digits % 100};
  return isValidDate(date) ? std::optional(daysFromCivil(date)) : std::nullopt;
}

/// The same day, so many months on. The result may be a date that does not exist.
constexpr CivilDate monthsLater(CivilDate date, int months) {
  const int64_t month = int64_t{date.year} * 12 + date.month - 1 + months;
  return {static_cast<int>(floorDivide(month, 12)), static_cast<int>(floorModulo(month, 12)) + 1, date.day};
}

} // namespace mloadc
