// Keeps passwords out of a survey's findings, where the compiler cannot know that a text is one.
#pragma once

#include "frontend/diagnostics/diagnostics.h"
#include "runtime/script/characters.h"

#include <vector>

namespace mloadc {

/// Those of LOGON commands and of TPT jobs, in order and apart from each other.
std::vector<TextSpan> passwordsOfAnyJob(std::string_view text);

/// Puts `message` and `hint` in place of all that the finding quotes.
void withholdText(Diagnostic &finding, std::string message, std::string hint);

/// Why `command` refuses its arguments, with only the names of options left of them. They must have had no backticks.
std::string withoutArguments(std::string_view refusal, std::string_view command);

} // namespace mloadc
