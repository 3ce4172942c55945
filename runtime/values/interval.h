// Intervals: months for YEAR and MONTH, microseconds for the other fields.
#pragma once

#include "runtime/support/error_code.h"
#include "runtime/values/type.h"
#include "runtime/values/value.h"

#include <cstdint>
#include <string_view>

namespace mloadc {

inline constexpr unsigned maxIntervalDigits = 4;

inline bool countsMonths(const Type &interval) { return interval.firstField <= IntervalField::Month; }
/// One of a field, in months or microseconds.
int64_t unitOf(IntervalField field);

/// Drops what is finer than the type's last field, and fails if the leading field has too many digits.
ErrorCode fitInterval(const Type &type, Int128 amount, Value &result);
ErrorCode parseInterval(const Type &type, std::string_view text, Value &result);
/// As `-3 04:05:06.7`. Returns the end of what it wrote.
char *writeInterval(const Type &type, int64_t amount, char *out);
/// The most characters that it writes.
uint32_t intervalWidth(const Type &type);

} // namespace mloadc
