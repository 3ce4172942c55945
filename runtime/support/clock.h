#pragma once

#include <cstdint>
#include <string>

namespace mloadc {

/// Since 1970, UTC.
int64_t nowMicros();
/// In the local time zone, by strftime's format.
std::string localTimeText(int64_t micros, const char *format);

/// `--now`: stops the clock that scripts and SQL read at `micros`, and has it shown `zoneMinutes` east of UTC. The
/// log's times and all waiting still go by the real clock. Call it before any thread starts.
void fixJobClock(int64_t micros, int zoneMinutes);
/// The clock that scripts and SQL read.
int64_t jobClockMicros();
/// Its year: in UTC, unless it is the fixed one.
int jobClockYear();
/// A reading of that clock. It is in the local time zone, unless it is the fixed one.
std::string jobClockText(int64_t micros, const char *format);

/// All that this process has used so far.
double processorSeconds();

} // namespace mloadc
