// A built-in function. Each file of this folder has a table of them, and registry.cpp searches the tables.
#pragma once

#include "runtime/values/operations/operands.h"
#include "runtime/values/operations/routines.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace mloadc {

struct Function {
  std::string_view name;
  uint8_t leastArguments;
  uint8_t mostArguments;
  /// See routines.h.
  void (*resolve)(Operation &, const DataRules &);
  RoutinePtr (*prepare)(const Operation &, const DataRules &);
};

std::span<const Function> textFunctions();
std::span<const Function> searchFunctions();
std::span<const Function> numberFunctions();
std::span<const Function> dateFunctions();
std::span<const Function> oracleFunctions();
std::span<const Function> hashFunctions();
std::span<const Function> calendarFunctions();
std::span<const Function> patternFunctions();
std::span<const Function> queryFunctions();
std::span<const Function> varDateFunctions();

// TRUNC takes a number or a date.
void resolveDateTruncation(Operation &operation, const DataRules &rules);
RoutinePtr prepareDateTruncation(const Operation &operation, const DataRules &rules);

/// The first `texts` arguments become text of one repertoire, and the others integers.
void wantTextsThenIntegers(Operation &operation, size_t texts, const DataRules &rules);

/// An integer argument that counts characters or digits, kept small enough for sums of them not to overflow.
inline int64_t countOf(const Value &value) {
  constexpr int64_t limit = int64_t{1} << 60;
  return std::clamp(value.low, -limit, limit);
}

} // namespace mloadc
