#include "frontend/survey/shell_expansion.h"

#include "frontend/source/columns.h"
#include "frontend/survey/script_signs.h"
#include "frontend/survey/secrecy.h"
#include "frontend/survey/shell_commands.h"
#include "runtime/plan/template.h"
#include "runtime/script/splitter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mloadc {
namespace {

/// The placeholder's name for what no `-D` can give: a command's output, `$?` and the like.
constexpr std::string_view unnamedVariable = "$#";
/// How far the bracket or backtick that closes a substitution is sought. It keeps the search linear.
constexpr size_t substitutionReach = 4096;
constexpr size_t maxExpandedBytes = size_t{64} << 20;

std::string_view shellNameAt(std::string_view text, size_t at) {
  size_t end = at;
  while (end < text.size() && isNameCharacter(text[end]) && text[end] != '$' && text[end] != '#')
    ++end;
  return TextSpan{at, end}.in(text);
}

struct VariableUse {
  size_t end = 0;
  std::string_view name = {}; ///< empty for a command
  bool isAltered = false;     ///< as by `${file%.txt}`
};

} // namespace

class ExpandedText::Expander {
public:
  Expander(ExpandedText &result, TextSpan part, const ExpansionRules &rules)
      : result(result), text(std::string_view(result.file.text()).substr(0, part.end)), part(part), rules(rules),
        hasLogon(hasLogonCommand(part.in(text))) {}

  void expand() {
    for (size_t at = part.begin; at < part.end;) {
      const bool startsLine = at == part.begin || text[at - 1] == '\n';
      if (rules.stripsTabs && startsLine && text[at] == '\t') {
        at = replace({at, std::min(text.find_first_not_of('\t', at), text.size())}, "");
      } else if (isQuote(at)) {
        quote = quote == 0 ? text[at] : '\0';
        at = replace({at, at + 1}, "");
      } else if (isEscape(at)) {
        at = replace({at, at + 2}, text[at + 1] == '\n' ? "" : text.substr(at + 1, 1));
      } else if (const std::optional<VariableUse> use = variableAt(at)) {
        ++result.variableCount;
        at = replace({at, use->end}, valueOf(*use, at));
      } else {
        result.expanded += text[at++];
      }
    }
  }

private:
  size_t replace(TextSpan written, std::string_view value) {
    const size_t begin = result.expanded.size();
    result.expanded += value;
    result.replacements.push_back({written, {begin, result.expanded.size()}});
    return written.end;
  }

  bool isWord() const { return rules.expansion == Expansion::Word; }

  bool isQuote(size_t at) const {
    return isWord() && (quote == 0 ? text[at] == '\'' || text[at] == '"' : text[at] == quote);
  }

  bool isEscape(size_t at) const {
    if (text[at] != '\\' || quote == '\'' || at + 1 == text.size())
      return false;
    if (isWord() && (quote == 0 || text[at + 1] == '"'))
      return true;
    return rules.expansion >= Expansion::HereDocument && text.substr(at + 1, 1).find_first_of("$`\\\n") == 0;
  }

  /// `$` is a letter of Teradata's names, as in `amt$usd`.
  bool continuesName(size_t at) const {
    const bool followsVariable = !result.replacements.empty() && result.replacements.back().written.end == at;
    return at > part.begin && isNameCharacter(text[at - 1]) && !followsVariable;
  }

  std::optional<VariableUse> variableAt(size_t at) const {
    if (quote == '\'')
      return std::nullopt;
    const bool takesCommands = rules.expansion >= Expansion::HereDocument;
    const auto command = [](std::optional<size_t> end) {
      return end ? std::optional(VariableUse{*end}) : std::nullopt;
    };
    if (text[at] == '`' && takesCommands)
      return command(afterBrackets(text, at, substitutionReach));
    if (text[at] != '$' || at + 1 == text.size() || rules.expansion == Expansion::None)
      return std::nullopt;
    const char next = text[at + 1];
    if (next == '{')
      return bracedVariableAt(at);
    if (takesCommands && next == '(')
      return command(afterBrackets(text, at + 1, substitutionReach));
    if (takesCommands && isDigit(next))
      return VariableUse{at + 2, text.substr(at + 1, 1)};
    if (takesCommands && std::string_view("$?!#*@").find(next) != std::string_view::npos)
      return command(at + 2);
    const std::string_view name = shellNameAt(text, at + 1);
    if (name.empty() || isDigit(next) || rules.expansion == Expansion::Braces)
      return std::nullopt;
    if (rules.expansion == Expansion::Variables && continuesName(at) && !rules.values.contains(upperCased(name)))
      return std::nullopt;
    return VariableUse{at + 1 + name.size(), name};
  }

  std::optional<VariableUse> bracedVariableAt(size_t at) const {
    const std::optional<size_t> end = afterBrackets(text, at + 1, substitutionReach);
    if (!end)
      return std::nullopt;
    const std::string_view name = shellNameAt(text, at + 2);
    std::string_view operation = TextSpan{at + 2 + name.size(), *end}.in(text);
    operation.remove_prefix(operation.starts_with(':'));
    // A default leaves a value as it is.
    return VariableUse{*end, name, operation.find_first_of("}-=?") != 0};
  }

  std::string valueOf(const VariableUse &use, size_t at) {
    const auto given = rules.values.find(upperCased(use.name));
    if (given != rules.values.end() && !use.isAltered && result.expanded.size() < maxExpandedBytes)
      return given->second;
    const bool isNamed = !use.name.empty() && !use.isAltered;
    std::string placeholder =
        Placeholder{.variable = isNamed ? "$" + std::string(use.name) : std::string(unnamedVariable), .quoted = true}
            .text();
    if (isWord() || !standsForStatements({at, use.end}))
      return placeholder;
    // A job without a logon gets it from there, as from a file that it runs.
    const bool endsItself = text.substr(use.end, 1) == ";";
    const bool isLogon = !std::exchange(hasLogon, true) && skipBlanks(text, use.end + endsItself) < text.size();
    return fmt::format("{}{}{}", isLogon ? ".RUN FILE " : "", placeholder, endsItself ? "" : ";");
  }

  /// Whether it is alone on its line, and no statement is open before it.
  bool standsForStatements(TextSpan written) {
    const size_t after = text.find_first_not_of(" \t", written.end + (text.substr(written.end, 1) == ";"));
    if (after != std::string_view::npos && text[after] != '\n')
      return false;
    const size_t lastShown = result.expanded.find_last_not_of(" \t");
    if (lastShown != std::string::npos && result.expanded[lastShown] != '\n')
      return false;
    noteStatementsSoFar();
    return !inStatement;
  }

  /// A command with a period is taken to end with its line, as most do.
  void noteStatementsSoFar() {
    const std::string_view done = result.expanded;
    while ((noted = skipBlanksAndComments(done, noted)) < done.size()) {
      const StatementHead head = inStatement ? StatementHead() : statementHead(done, noted);
      if (head.dotted && !isOneOf(head.first, "BEGIN DEFINE DML FIELD INSERT") && head.second != "INFILE") {
        noted = std::min(done.find('\n', noted), done.size());
      } else {
        inStatement = done[noted] != ';';
        noted = enclosureAt(done, noted, false).end;
      }
    }
  }

  ExpandedText &result;
  std::string_view text;
  TextSpan part;
  const ExpansionRules &rules;
  bool hasLogon;
  char quote = 0;   ///< that is open, in a word
  size_t noted = 0; ///< of the expanded text
  bool inStatement = false;
};

ExpandedText::ExpandedText(const SourceFile &file, TextSpan part, const ExpansionRules &rules)
    : file(file), start(part.begin) {
  Expander(*this, part, rules).expand();
  for (size_t at = 0; (at = expanded.find('\n', at)) != std::string::npos;)
    lineStarts.push_back(++at);
  if (hadVariables() && !rules.values.empty())
    passwords = passwordsOfAnyJob(expanded);
}

TextSpan ExpandedText::spanOf(const SourcePlace &placeInText) const {
  const auto afterCharacters = [&](size_t at, size_t count) {
    for (; count > 0 && at < expanded.size() && expanded[at] != '\n'; count -= startsCharacter(expanded[at]))
      ++at;
    return at;
  };
  const size_t lineStart = lineStarts[std::min<size_t>(placeInText.line, lineStarts.size()) - 1];
  const size_t before = std::max(placeInText.column, 1U) - 1;
  const size_t begin =
      before > countedLineBytes ? std::min(lineStart + before, expanded.size()) : afterCharacters(lineStart, before);
  return {begin, afterCharacters(begin, placeInText.width)};
}

/// An offset within a variable's value leads to the variable's start, or to its end if `isEnd`.
size_t ExpandedText::offsetInFile(size_t offset, bool isEnd) const {
  const auto after = std::ranges::partition_point(
      replacements, [&](const Replacement &replacement) { return replacement.substituted.begin + isEnd <= offset; });
  if (after == replacements.begin())
    return start + offset;
  const auto &[written, substituted] = after[-1];
  if (offset >= substituted.end)
    return written.end + (offset - substituted.end);
  return isEnd ? written.end : written.begin;
}

SourcePlace ExpandedText::placeInFile(const SourcePlace &placeInText) const {
  const TextSpan span = spanOf(placeInText);
  return file.excerpt(offsetInFile(span.begin, false), offsetInFile(span.end, true));
}

bool ExpandedText::isInRestOfPassword(const SourcePlace &placeInText) const {
  const size_t at = spanOf(placeInText).begin;
  const auto value =
      std::ranges::upper_bound(replacements, at, {}, [](const Replacement &one) { return one.substituted.end; });
  if (value == replacements.end())
    return false;
  const auto password = std::ranges::lower_bound(passwords, value->substituted.begin, {}, &TextSpan::end);
  return password != passwords.end() && password->end <= at;
}

std::string_view ExpandedText::statementFrom(const SourcePlace &placeInText) const {
  const size_t begin = spanOf(placeInText).begin;
  const bool isCommand = expanded[skipBlanks(expanded, spanOf({.line = placeInText.line}).begin)] == '.';
  return TextSpan{begin, std::min(expanded.find_first_of(isCommand ? ";\n" : ";", begin), expanded.size())}.in(
      expanded);
}

std::string variableAsWritten(std::string_view variable, std::optional<Utility> utility) {
  if (variable == unnamedVariable)
    return "$(...)";
  if (variable.starts_with('$'))
    return fmt::format("${{{}}}", variable.substr(1));
  return fmt::format("{}{}", utility == Utility::Transporter ? '@' : '&', variable);
}

std::string withShellVariablesAsWritten(std::string_view message) {
  std::string shown;
  for (size_t at = 0; (at = message.find("&$")) != std::string_view::npos;) {
    const size_t length = message.substr(at + 1).starts_with(unnamedVariable) ? unnamedVariable.size()
                                                                              : 1 + shellNameAt(message, at + 2).size();
    shown += message.substr(0, at);
    shown += variableAsWritten(message.substr(at + 1, length));
    message.remove_prefix(at + 1 + length);
  }
  return shown += message;
}

} // namespace mloadc
