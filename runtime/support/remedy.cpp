#include "runtime/support/remedy.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace mloadc {

constexpr std::string_view remedyMark = "; ";

/// Where the `: No such file or directory` of `cannot read PATH: No such file or directory` begins, or else 0.
static size_t startOfSystemError(std::string_view line) {
  for (int error = 1; error <= EHWPOISON; ++error) {
    const std::string text = ": " + std::generic_category().message(error);
    const size_t at = line.rfind(text);
    if (at != std::string_view::npos && (line.ends_with(text) || line.substr(at + text.size()).starts_with(remedyMark)))
      return at;
  }
  return 0;
}

/// `mark` is the offset of a `; ` in the line.
static bool isInArgument(std::string_view line, size_t mark, std::string_view argument) {
  if (argument.starts_with("--"))
    argument.remove_prefix(argument.find('=') + 1);
  for (size_t at = 0; (at = argument.find(remedyMark, at)) <= mark; ++at)
    if (line.substr(mark - at).starts_with(argument))
      return true;
  return false;
}

static bool isInNameOfFile(std::string_view line, size_t mark) {
  const size_t begin = line.rfind(' ', mark) + 1;
  const size_t end = std::min(line.find_first_of(" :;,", mark + remedyMark.size()), line.size());
  std::error_code absent;
  return std::filesystem::exists(line.substr(begin, end - begin), absent);
}

/// The offset of the quote that closes the one at `at`, or else `at`. An apostrophe opens nothing.
static size_t endOfQuoted(std::string_view line, size_t at) {
  const bool opens = line[at] == '`' || (line[at] == '\'' && (at == 0 || line[at - 1] == ' '));
  const size_t end = opens ? line.find(line[at], at + 1) : std::string_view::npos;
  return end == std::string_view::npos ? at : end;
}

static size_t endOfCause(std::string_view message, std::span<const std::string> arguments) {
  const std::string_view line = message.substr(0, message.find('\n'));
  int depth = 0;
  for (size_t at = startOfSystemError(line); at < line.size(); at = endOfQuoted(line, at) + 1) {
    depth += (line[at] == '(') - (line[at] == ')');
    if (depth <= 0 && line.substr(at).starts_with(remedyMark) && !isInNameOfFile(line, at) &&
        std::ranges::none_of(arguments, [&](const std::string &one) { return isInArgument(line, at, one); }))
      return at;
  }
  return std::string_view::npos;
}

bool hasRemedy(std::string_view message) { return endOfCause(message, {}) != std::string_view::npos; }

std::string withRemedyApart(std::string_view message, ErrorCode code, std::span<const std::string> arguments) {
  const size_t end = endOfCause(message, arguments);
  std::string text(message.substr(0, end));
  if (code != ErrorCode::None)
    text += fmt::format(" ({})", static_cast<int>(code));
  if (end != std::string_view::npos)
    text += fmt::format("\nhint: {}", message.substr(end + remedyMark.size()));
  else if (code == ErrorCode::NoSuchObject)
    text += fmt::format("\nhint: {}", missingTableRemedy);
  return text;
}

} // namespace mloadc
