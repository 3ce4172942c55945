#include "runtime/plan/template.h"

#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

// A placeholder's first character is a digit made of these bits, since a letter might change its case.
constexpr int quotedBit = 1;
constexpr int periodBit = 2;

struct FoundPlaceholder {
  Placeholder placeholder;
  size_t begin;
  size_t end;
};

// A delimiter given in hex may hold either marker, so only a whole placeholder counts.
std::optional<FoundPlaceholder> findPlaceholder(std::string_view text, size_t from) {
  for (size_t begin; (begin = text.find(placeholderStart, from)) != std::string_view::npos; from = begin + 1) {
    const size_t end = std::find_if_not(text.begin() + begin + 1, text.end(), isVariableCharacter) - text.begin();
    if (end == text.size() || text[end] != placeholderEnd || end < begin + 3)
      continue;
    const int bits = text[begin + 1] - '0';
    const std::string variable(text.substr(begin + 2, end - begin - 2));
    return FoundPlaceholder{{variable, (bits & quotedBit) != 0, (bits & periodBit) != 0}, begin, end + 1};
  }
  return std::nullopt;
}

std::string undoubled(std::string_view value, const std::string &variable) {
  std::string result;
  for (size_t at = 0; at < value.size(); ++at) {
    result += value[at];
    if (value.substr(at, 2) == "''")
      ++at;
    else if (value[at] == '\'')
      throw JobError(fmt::format("the value of &{} has an apostrophe, which would end the string that it stands in; "
                                 "write the apostrophe twice",
                                 variable),
                     UserError);
  }
  return result;
}

std::string filled(std::string_view text, const VariableLookup &variables, bool outOfQuotes) {
  std::string result;
  size_t from = 0;
  while (const std::optional<FoundPlaceholder> found = findPlaceholder(text, from)) {
    const auto &[variable, quoted, swallowedPeriod] = found->placeholder;
    result += text.substr(from, found->begin - from);
    from = found->end;
    if (const std::optional<std::string> value = variables(variable))
      result += quoted && outOfQuotes ? undoubled(*value, variable) : *value;
    else if (quoted)
      result += "&" + variable + (swallowedPeriod ? "." : "");
    else
      throw JobError(fmt::format("the variable &{0} is not defined; give it a value with -D {0}=VALUE", variable),
                     UserError);
  }
  return result += text.substr(from);
}

} // namespace

bool isVariableCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' || c == '#';
}

std::string Placeholder::text() const {
  // Only quoted text can get its period back, and `&db.` must name the same database as `&db`.
  const auto bits = static_cast<char>('0' + (quoted ? quotedBit : 0) + (quoted && swallowedPeriod ? periodBit : 0));
  return std::string{placeholderStart, bits} + variable + placeholderEnd;
}

std::vector<Placeholder> placeholdersIn(std::string_view text) {
  std::vector<Placeholder> placeholders;
  for (auto found = findPlaceholder(text, 0); found; found = findPlaceholder(text, found->end))
    placeholders.push_back(found->placeholder);
  return placeholders;
}

std::string fillPlaceholders(std::string_view text, const VariableLookup &variables) {
  return filled(text, variables, false);
}

std::string fillValue(std::string_view text, const VariableLookup &variables) { return filled(text, variables, true); }

} // namespace mloadc
