// An error's message is `cause; remedy`. Logs and reports keep it on one line, and people get it on two.
#pragma once

#include "runtime/support/error_code.h"

#include <string>
#include <string_view>

namespace mloadc {

inline constexpr std::string_view missingTableRemedy =
    "give the table's DDL to the job with `--schema FILE`, or name the store that has it with `--store`";

/// `cause\nhint: remedy`. A semicolon between backticks or in brackets is the user's own, and divides nothing.
/// A `code` follows the cause, and may bring a remedy of its own.
std::string withRemedyApart(std::string_view message, ErrorCode code = ErrorCode::None);

} // namespace mloadc
