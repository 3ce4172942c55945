#include "frontend/survey/secrecy.h"

#include "frontend/lower/transporter/secrets.h"
#include "frontend/source/passwords.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace mloadc {
namespace {

/// Of a text that a refusal has between backticks.
std::string harmlessPartOf(std::string_view quoted, std::string_view command) {
  if (quoted == command || quoted == fmt::format("{} --help", command) || quoted.starts_with("--"))
    return std::string(quoted);
  if (quoted.starts_with('-'))
    return fmt::format("{}{}", quoted.substr(0, 2), quoted.size() > 2 ? "..." : "");
  return quoted.starts_with(fmt::format("{} < ", command)) ? fmt::format("{} < ...", command) : "...";
}

} // namespace

std::vector<TextSpan> passwordsOfAnyJob(std::string_view text) {
  std::vector<TextSpan> spans = findPasswords(text);
  std::set<std::string> variables;
  std::ranges::copy(job::findSecrets(text, variables), std::back_inserter(spans));
  return joinedSpans(std::move(spans));
}

void withholdText(Diagnostic &finding, std::string message, std::string hint) {
  finding.message = std::move(message);
  finding.hints = {std::move(hint)};
  finding.place.lineText = "...";
  finding.place.caretOffset = 0;
  finding.place.width = 1;
}

std::string withoutArguments(std::string_view refusal, std::string_view command) {
  // The name of a character set that mloadc lacks is what a survey is for.
  if (refusal.starts_with("-c: "))
    return std::string(refusal);
  std::string shown;
  bool isQuoted = false;
  for (const auto part : std::views::split(refusal, '`')) {
    const std::string_view text(part.begin(), part.end());
    shown += isQuoted ? fmt::format("`{}`", harmlessPartOf(text, command)) : std::string(text);
    isQuoted = !isQuoted;
  }
  return shown;
}

} // namespace mloadc
