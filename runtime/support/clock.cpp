#include "runtime/support/clock.h"

#include <chrono>
#include <ctime>
#include <optional>

namespace mloadc {
namespace {

struct FixedReading {
  int64_t micros;
  int zoneMinutes;
};

std::optional<FixedReading> fixedReading;

std::string timeText(int64_t micros, const char *format, std::tm *(*split)(const std::time_t *, std::tm *)) {
  using namespace std::chrono;
  const std::time_t wholeSeconds = floor<seconds>(microseconds(micros)).count();
  std::tm parts{};
  split(&wholeSeconds, &parts);
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &parts)};
}

} // namespace

int64_t nowMicros() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

std::string localTimeText(int64_t micros, const char *format) { return timeText(micros, format, localtime_r); }

void fixJobClock(int64_t micros, int zoneMinutes) { fixedReading = {micros, zoneMinutes}; }

int64_t jobClockMicros() { return fixedReading ? fixedReading->micros : nowMicros(); }

int jobClockYear() {
  using namespace std::chrono;
  const auto shown = microseconds(jobClockMicros()) + minutes(fixedReading ? fixedReading->zoneMinutes : 0);
  return static_cast<int>(year_month_day(sys_days(floor<days>(shown))).year());
}

std::string jobClockText(int64_t micros, const char *format) {
  if (!fixedReading || micros != fixedReading->micros)
    return localTimeText(micros, format);
  return timeText(micros + fixedReading->zoneMinutes * int64_t{60'000'000}, format, gmtime_r);
}

double processorSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

} // namespace mloadc
