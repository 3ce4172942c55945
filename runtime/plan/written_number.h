#pragma once

#include <cstdint>
#include <string>

namespace mloadc {

/// The number after an option that shapes no code, so that a variable may give it when a built program runs.
struct WrittenNumber {
  enum class Option : uint8_t {
    ErrorLimit,
    ErrorPercent,
    Checkpoint,
    MaxSessions,
    MinSessions,
    Tenacity,
    Sleep,
    TableWait,
    Rate,
    Latency,
    Pack,
    From,
    For,
    Thru,
  };
  Option option = Option::ErrorLimit;
  std::string text;

  bool operator==(const WrittenNumber &) const = default;
};

} // namespace mloadc
