#include "frontend/lower/transporter/secrets.h"

#include "frontend/lower/transporter/job_reader.h"
#include "frontend/lower/transporter/transporter.h"
#include "frontend/source/passwords.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace mloadc::job {
namespace {

/// Between a password's name and its `=`. Without a limit, unclosed comments would take quadratic time.
constexpr size_t longestComment = 1000;

/// Of strings, words and variables that `||` joins. A string ends with its line at the latest.
size_t endOfValue(std::string_view text, size_t at) {
  for (;; at = skipBlanksAndComments(text, at + 2)) {
    if (at < text.size() && (text[at] == '\'' || text[at] == '"'))
      at = std::min({enclosureAt(text, at, false).end, text.find('\n', at), text.size()});
    // A stray quote may have ended the string too early.
    at = std::min(text.find_first_of(" \t\n,;)|", at), text.size());
    const size_t next = skipBlanksAndComments(text, at);
    if (text.substr(next, 2) != "||")
      return at;
    at = next;
  }
}

} // namespace

bool isNamedLikePassword(std::string_view name) {
  const std::string upper = upperCased(name);
  return std::ranges::any_of(std::initializer_list<const char *>{"PASSW", "PWD", "SECRET", "LOGONMECHDATA", "INITSTR"},
                             [&](const char *part) { return upper.find(part) != std::string::npos; });
}

std::vector<TextSpan> findSecrets(std::string_view text, std::set<std::string> &secretVariables) {
  std::multimap<std::string, size_t> values;
  std::vector<std::string> pending;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string name = upperCased(wordAt(text, at));
    at += name.size();
    if (name.empty())
      continue;
    const bool isSecret = isNamedLikePassword(name) || secretVariables.contains(name);
    const size_t next =
        isSecret ? skipBlanksAndComments(text.substr(0, at + longestComment), at) : skipBlanks(text, at);
    if (next >= text.size())
      continue;
    // The `=` may have been forgotten, or typed as a colon.
    const bool isMistyped = isSecret && (text[next] == ':' || (text[next] == '\'' && next != at));
    if (text[next] != '=' && !isMistyped)
      continue;
    values.emplace(name, text.find_first_not_of(":= \t\n", next));
    if (isSecret)
      pending.push_back(name);
  }

  std::vector<TextSpan> spans;
  while (!pending.empty()) {
    const auto assignment = values.extract(pending.back());
    if (assignment.empty()) {
      pending.pop_back();
      continue;
    }
    const size_t begin = skipBlanksAndComments(text, std::min(assignment.mapped(), text.size()));
    const std::string_view value = TextSpan{begin, endOfValue(text, begin)}.in(text);
    for (size_t at = 0; at < value.size(); at = enclosureAt(value, at, false).end)
      if (value[at] == '@' && !wordAt(value, at + 1).empty())
        secretVariables.insert(pending.emplace_back(upperCased(wordAt(value, at + 1))));
    if (!value.starts_with('@') || value.size() != 1 + wordAt(value, 1).size())
      spans.push_back({begin, begin + value.size()});
  }
  return joinedSpans(std::move(spans));
}

std::string withoutSecrets(std::string assignments, const ScriptOptions &job) {
  std::set<std::string> variables = JobReader::secretVariablesOf(job);
  const std::vector<TextSpan> spans = findSecrets(assignments, variables);
  for (const TextSpan span : std::views::reverse(spans))
    assignments.replace(span.begin, span.end - span.begin, "...");
  return assignments;
}

} // namespace mloadc::job
