#pragma once

#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <string_view>

namespace mloadc {

/// The most characters of a format, once its repetitions are written out.
inline constexpr size_t maxFormatLength = 255;

[[noreturn]] inline void refuseFormat(std::string_view format, std::string_view reason) {
  throw DatabaseError(ErrorCode::BadFormat, fmt::format("the format '{}' {}", format, reason));
}

} // namespace mloadc
