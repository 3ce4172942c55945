#include "runtime/support/remedy.h"

#include <fmt/core.h>

namespace mloadc {

static size_t endOfCause(std::string_view message) {
  bool quoted = false;
  int depth = 0;
  for (size_t at = 0; at < message.size() && message[at] != '\n'; ++at) {
    quoted ^= message[at] == '`';
    if (quoted)
      continue;
    depth += (message[at] == '(') - (message[at] == ')');
    if (depth <= 0 && message.substr(at, 2) == "; ")
      return at;
  }
  return std::string_view::npos;
}

std::string withRemedyApart(std::string_view message, ErrorCode code) {
  const size_t end = endOfCause(message);
  std::string text(message.substr(0, end));
  if (code != ErrorCode::None)
    text += fmt::format(" ({})", static_cast<int>(code));
  if (end != std::string_view::npos)
    text += fmt::format("\nhint: {}", message.substr(end + 2));
  else if (code == ErrorCode::NoSuchObject)
    text += fmt::format("\nhint: {}", missingTableRemedy);
  return text;
}

} // namespace mloadc
