// Writing decimal digits. Each function returns the end of what it wrote.
#pragma once

#include "runtime/values/exact.h"

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace mloadc {

inline constexpr std::array<char, 200> digitPairs = [] {
  std::array<char, 200> pairs{};
  for (size_t number = 0; number < 100; ++number) {
    pairs[2 * number] = static_cast<char>('0' + number / 10);
    pairs[2 * number + 1] = static_cast<char>('0' + number % 10);
  }
  return pairs;
}();

/// The last `count` digits of a number, with leading zeros.
inline char *putDigits(uint64_t number, unsigned count, char *out) {
  unsigned left = count;
  for (; left >= 2; left -= 2, number /= 100)
    std::memcpy(out + left - 2, &digitPairs[2 * (number % 100)], 2);
  if (left != 0)
    *out = static_cast<char>('0' + number % 10);
  return out + count;
}

/// All its digits, which are at most 39.
inline char *putNumber(UInt128 number, char *out) {
  if (number <= UINT64_MAX)
    return std::to_chars(out, out + 20, static_cast<uint64_t>(number)).ptr;
  constexpr auto split = static_cast<UInt128>(powersOfTen[19]);
  return putDigits(static_cast<uint64_t>(number % split), 19, putNumber(number / split, out));
}

/// The point and the first `digits` digits of a second's microseconds, or nothing if `digits` is 0.
inline char *putFraction(int64_t micros, unsigned digits, char *out) {
  if (digits == 0)
    return out;
  *out++ = '.';
  return putDigits(micros / static_cast<int64_t>(powersOfTen[6 - digits]), digits, out);
}

/// `+hh:mi`.
inline char *putZone(int64_t minutes, char *out) {
  *out++ = minutes < 0 ? '-' : '+';
  const int64_t distance = minutes < 0 ? -minutes : minutes;
  out = putDigits(distance / 60, 2, out);
  *out++ = ':';
  return putDigits(distance % 60, 2, out);
}

} // namespace mloadc
