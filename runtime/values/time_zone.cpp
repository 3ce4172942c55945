#include "runtime/values/time_zone.h"

#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/values/calendar.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <cctype>

namespace mloadc {

struct SessionZone::Named {
  absl::TimeZone zone;
};

bool isZoneName(const std::string &name) {
  // The library also takes paths, and `localtime`, which mean something else on the next machine.
  absl::TimeZone zone;
  return !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) && absl::LoadTimeZone(name, &zone);
}

SessionZone::SessionZone(const DataRules &rules) : fixedMinutes(rules.zoneMinutes) {
  if (rules.zoneName.empty())
    return;
  Named loaded;
  if (!absl::LoadTimeZone(rules.zoneName, &loaded.zone))
    throw JobError(fmt::format("this machine's zone data has no time zone {}; on Debian, install the package tzdata",
                               rules.zoneName));
  named = std::make_shared<const Named>(loaded);
}

int SessionZone::namedAtInstant(int64_t utcMicros) const {
  return named->zone.At(absl::FromUnixMicros(utcMicros)).offset / 60;
}

int SessionZone::namedAtClock(int64_t shownMicros) const {
  const int64_t shownSeconds = floorDivide(shownMicros, microsPerSecond);
  const absl::TimeZone::TimeInfo found = named->zone.At(absl::CivilSecond(1970) + shownSeconds);
  const absl::Time instant = found.kind == absl::TimeZone::TimeInfo::SKIPPED ? found.pre : found.post;
  return static_cast<int>((shownSeconds - absl::ToUnixSeconds(instant)) / 60);
}

SessionZone SessionZone::asOfNow() const {
  return named ? SessionZone({.zoneMinutes = atInstant(jobClockMicros())}) : *this;
}

} // namespace mloadc
