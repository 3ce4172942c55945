// An error's message is `cause; remedy`. Logs and reports keep it on one line, and people get it on two.
#pragma once

#include "runtime/support/error_code.h"

#include <span>
#include <string>
#include <string_view>

namespace mloadc {

inline constexpr std::string_view missingTableRemedy =
    "give the table's DDL to the job with `--schema FILE`, or name the store that has it with `--store`";

/// A semicolon that is the user's own divides nothing: one in quotes, backticks or brackets, in the name of a file that
/// exists, or before the text of a system error.
bool hasRemedy(std::string_view message);

/// `cause\nhint: remedy`. A `code` follows the cause, and may bring a remedy of its own. Where the message repeats one
/// of the command's `arguments`, that is the user's own too.
std::string withRemedyApart(std::string_view message, ErrorCode code = ErrorCode::None,
                            std::span<const std::string> arguments = {});

} // namespace mloadc
