// The binary forms of a client's machine. A workstation is little-endian, a mainframe big-endian.
#pragma once

#include "runtime/values/formatting/moment.h"
#include "runtime/values/value.h"

#include <optional>
#include <string>
#include <string_view>

namespace mloadc {

/// Two's complement, of at most 16 bytes. No bytes are 0.
Int128 readInteger(std::string_view bytes, bool bigEndian);
void appendInteger(Int128 value, size_t width, bool bigEndian, std::string &out);

/// A digit in each half of a byte, and the sign in the last half. Nothing if a half is neither.
/// A value of more than 38 digits is given as 10^38, which no type holds.
std::optional<Int128> readPacked(std::string_view bytes);
void appendPacked(Int128 value, size_t width, std::string &out);

/// IBM's hexadecimal floating point: a sign bit, an exponent of 16 that is biased by 64, and 56 bits of fraction.
double fromIbmFloat(uint64_t bits);
/// Nothing if it is too large.
std::optional<uint64_t> toIbmFloat(double real);

/// The bytes of one bound of a PERIOD, by its element's type.
size_t boundWidth(const Type &element);
std::optional<Moment> readBound(const Type &element, std::string_view bytes, const DataRules &rules);
void appendBound(const Type &element, Moment moment, const DataRules &rules, std::string &out);

} // namespace mloadc
