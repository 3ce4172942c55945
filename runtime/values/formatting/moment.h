// A date, a time or a timestamp as a clock shows it: the form in which they are read, written and converted.
#pragma once

#include "runtime/support/error_code.h"
#include "runtime/values/calendar.h"
#include "runtime/values/rules.h"
#include "runtime/values/value.h"

namespace mloadc {

inline bool hasDate(const Type &type) { return type.kind == TypeKind::Date || type.kind == TypeKind::Timestamp; }
inline bool hasClock(const Type &type) { return type.kind == TypeKind::Time || type.kind == TypeKind::Timestamp; }
inline bool isMoment(const Type &type) { return hasDate(type) || hasClock(type); }

/// The code for text or bytes that are no value of such a type.
inline ErrorCode badMoment(TypeKind kind) {
  if (kind == TypeKind::Date)
    return ErrorCode::BadDate;
  return kind == TypeKind::Time ? ErrorCode::BadTime : ErrorCode::BadTimestamp;
}

inline bool isValidZone(int minutes) { return minutes > -13 * 60 && minutes <= 14 * 60; }

struct Moment {
  int64_t micros = 0; ///< since 1970-01-01 00:00 in its zone
  int zone = 0;       ///< minutes east of UTC

  int64_t day() const { return floorDivide(micros, microsPerDay); }
  int64_t timeOfDay() const { return floorModulo(micros, microsPerDay); }
  Moment inZone(int other) const { return {micros + (other - zone) * microsPerMinute, other}; }
};

/// Between Moments and the values of one type.
class MomentType {
public:
  MomentType(const Type &type, const DataRules &rules)
      : kind(type.kind), withZone(type.withZone), siteZone(rules.zoneMinutes) {}

  Moment momentOf(const Value &value) const {
    if (kind == TypeKind::Date)
      return {value.low * microsPerDay, siteZone};
    return withZone ? Moment{value.low, 0}.inZone(static_cast<int>(value.high)) : Moment{value.low, siteZone};
  }

  /// False if it lies outside the years 1 to 9999. A DATE drops the time of day, and a TIME the day.
  bool toValue(Moment moment, Value &result) const {
    const Moment held = moment.inZone(withZone ? 0 : siteZone);
    if (kind != TypeKind::Time && !(isValidInstant(held.micros) && isValidInstant(moment.micros)))
      return false;
    if (kind == TypeKind::Date)
      result = Value::ofInteger(held.day());
    else
      result = {kind == TypeKind::Time ? held.timeOfDay() : held.micros, withZone ? moment.zone : 0};
    return true;
  }

private:
  TypeKind kind;
  bool withZone;
  int siteZone;
};

} // namespace mloadc
