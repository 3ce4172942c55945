#include "frontend/survey/secrecy.h"

#include "frontend/lower/transporter/secrets.h"
#include "frontend/source/passwords.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace mloadc {
namespace {

/// After `.LOGON $LOGON`, the next line is taken for the password. One of SQL is none.
bool isStatementAfterOpenLogon(std::string_view text, TextSpan hidden) {
  const std::string_view line = withoutOuterSpace(hidden.in(text)), word = wordAt(line, 0);
  if (hidden.begin < 2 || text[hidden.begin - 1] != '\n')
    return false;
  const std::string_view logon = TextSpan{text.rfind('\n', hidden.begin - 2) + 1, hidden.begin}.in(text);
  return logon.find('$') != std::string_view::npos && line.substr(word.size()).starts_with(' ') &&
         isOneOf(word, "CALL COLLECT DATABASE DEL DELETE DROP INS INSERT MERGE SEL SELECT UPD UPDATE") &&
         findPasswords(line).empty();
}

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
  std::erase_if(spans, [&](TextSpan span) { return isStatementAfterOpenLogon(text, span); });
  std::set<std::string> variables;
  std::ranges::copy(job::findSecrets(text, variables), std::back_inserter(spans));
  std::ranges::sort(spans, {}, &TextSpan::begin);
  std::vector<TextSpan> apart;
  for (const TextSpan span : spans)
    if (!apart.empty() && span.begin <= apart.back().end)
      apart.back().end = std::max(apart.back().end, span.end);
    else
      apart.push_back(span);
  return apart;
}

bool mayBeBareCredentials(std::string_view text) {
  text = withoutOuterSpace(text.substr(skipBlanksAndComments(text, 0)));
  const std::string_view first = text.substr(0, std::min(text.find_first_of(" \t\n"), text.find("/*")));
  return !text.starts_with('.') && (first == text || first.find_first_of("/,=") != std::string_view::npos);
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
