#include "frontend/source/passwords.h"

#include "frontend/diagnostics/diagnostics.h"
#include "runtime/plan/bteq_command.h"
#include "runtime/script/bteq_splitter.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace mloadc {
namespace {

/// How far a password may lie from its LOGON. It keeps the search linear.
constexpr size_t logonReach = 1024;

/// To the semicolon or the end of the line; a semicolon within double quotes is part of the password.
TextSpan secretFrom(std::string_view text, size_t begin) {
  size_t at = skipBlanks(text, begin);
  for (bool quoted = false; at < text.size() && text[at] != '\n' && (quoted || text[at] != ';'); ++at)
    quoted ^= text[at] == '"';
  return {begin, at};
}

size_t endOfLine(std::string_view text, size_t at) { return std::min(text.find('\n', at), text.size()); }

/// A command, SQL or a comment, by how it begins; or else nothing at all.
bool isPlainlyNoSecret(std::string_view text, size_t at) {
  constexpr std::string_view sqlWords =
      "ABORT ALTER BT CALL CHECKPOINT COLLECT COMMENT COMMIT CREATE CT DATABASE DEL DELETE DROP ET EXEC EXECUTE "
      "EXPLAIN GRANT INS INSERT LOCK LOCKING MERGE RELEASE RENAME REPLACE REVOKE ROLLBACK SEL SELECT UPD UPDATE "
      "USING WITH";
  const std::string_view rest = text.substr(at);
  if (rest.empty() || rest.starts_with("/*") || rest.starts_with("*/") || rest.starts_with("-- ") ||
      rest.starts_with("---") || rest.starts_with("* ") || rest.starts_with("***"))
    return true;
  StatementHead head = statementHead(text, at);
  const bool isSetting =
      std::exchange(head.dotted, false) && (bteq::findSetting(head.first) || head.first == "ERRORLEVEL");
  const bool wordEnds =
      head.afterFirst == text.size() || isBlank(text[head.afterFirst]) || text[head.afterFirst] == ';';
  return wordEnds && (isSetting || head.isCommand() || isBteqCommand(head) || isOneOf(head.first, sqlWords));
}

/// What follows a password's `;` on its line may be more of it.
TextSpan passwordFrom(std::string_view text, size_t begin) {
  TextSpan password = secretFrom(text, begin);
  while (text.substr(password.end, 1) == ";") {
    const size_t next = std::min(text.find_first_not_of("; \t", password.end), text.size());
    if (isPlainlyNoSecret(text, next) || text[next] == '\n')
      break;
    password.end = secretFrom(text, next).end;
  }
  return password;
}

/// Lines of one word each from `at` on, which may answer BTEQ's prompts for the user and the password.
std::optional<TextSpan> answersFrom(std::string_view text, size_t at, size_t most) {
  std::optional<TextSpan> answers;
  for (; most > 0; --most) {
    const size_t begin = skipBlanks(text, at);
    const std::string_view near = text.substr(0, begin + logonReach);
    at = endOfLine(near, begin);
    if (isPlainlyNoSecret(near, begin) || std::ranges::any_of(withoutOuterSpace(TextSpan{begin, at}.in(text)), isBlank))
      break;
    answers = {answers ? answers->begin : begin, at};
  }
  return answers;
}

/// A logon that lacks its `;` ends before a line that is plainly a statement, unless a comma promises the password.
std::string_view argumentsOfLogon(std::string_view text, size_t begin) {
  std::string_view arguments = text.substr(begin, logonReach);
  arguments = arguments.substr(0, arguments.find(';'));
  for (size_t at = arguments.find('\n'); at < arguments.size(); at = arguments.find('\n', at)) {
    const size_t next = skipBlanksAndComments(arguments, at);
    if (next < arguments.size() && isPlainlyNoSecret(text, begin + next))
      return arguments.substr(0, at);
    at = next;
  }
  return arguments;
}

std::optional<TextSpan> secretAfterWord(std::string_view text, TextSpan word, bool dotted) {
  static const std::array<std::string, 2> commands{"LOGON", "LOGDATA"};
  const std::string_view spelling = word.in(text);
  const std::optional<std::string> command = sameName(spelling, "LOG") ? "LOGON" : nearestName(spelling, commands);
  if (!command || sameName(spelling, "LOGOFF") || word.end == text.size() ||
      !(isBlank(text[word.end]) || (text[word.end] == ';' && command == "LOGON")))
    return std::nullopt;
  if (command == "LOGDATA")
    return dotted || sameName(spelling, "LOGDATA") ? std::optional(passwordFrom(text, word.end + 1)) : std::nullopt;

  const std::string_view arguments = argumentsOfLogon(text, word.end);
  const size_t separator = passwordSeparator(arguments);
  if (separator == arguments.size()) {
    const size_t end = word.end + separator;
    const bool isCommand = dotted || (sameName(spelling, "LOGON") && arguments.find('/') != std::string_view::npos);
    return isCommand && text.substr(end, 1) == ";" ? answersFrom(text, end + 1, 2) : std::nullopt;
  }
  // Prose, and a column named like the command, have neither a period before them nor a system's name.
  const std::string_view user = withoutOuterSpace(arguments.substr(0, separator));
  const bool plainLogon =
      sameName(spelling, "LOGON") && arguments[separator] == ',' && user.find('(') == std::string_view::npos;
  if (user.empty() || !(dotted || plainLogon || user.find('/') != std::string_view::npos))
    return std::nullopt;
  TextSpan password = passwordFrom(text, word.end + separator + 1);
  // After `.LOGON system`, what was taken for the password is the user.
  if (isBlank(arguments[separator]) && text.substr(password.end, 1) == "\n")
    password.end = answersFrom(text, password.end, 1).value_or(password).end;
  return password;
}

} // namespace

std::vector<TextSpan> findPasswords(std::string_view text) {
  std::vector<TextSpan> passwords;
  std::string_view previous;
  bool definesUser = false;
  for (size_t at = 0; at < text.size();) {
    const std::string_view word = wordAt(text, at);
    const TextSpan span{at, at + std::max<size_t>(word.size(), 1)};
    std::optional<TextSpan> secret;
    if (word.empty()) {
      definesUser &= text[at] != ';';
    } else {
      definesUser |= sameName(word, "USER") && isOneOf(previous, "CREATE MODIFY");
      const bool dotted = at > 0 && text[at - 1] == '.' && (at == 1 || !isNameCharacter(text[at - 2]));
      secret =
          definesUser && sameName(word, "PASSWORD") ? secretFrom(text, span.end) : secretAfterWord(text, span, dotted);
      previous = word;
    }
    if (secret)
      passwords.push_back(*secret);
    at = secret ? secret->end : span.end;
  }
  return passwords;
}

std::vector<TextSpan> findPasswordsOfRunFile(std::string_view text) {
  const size_t begin = skipBlanksAndComments(text, 0);
  const std::string_view line = withoutOuterSpace(TextSpan{begin, endOfLine(text, begin)}.in(text));
  const std::string_view first = line.substr(0, std::min(line.find_first_of(" \t"), line.find("/*")));
  std::vector<TextSpan> passwords = findPasswords(text);
  if (line.starts_with('.') || (first != line && first.find_first_of("/,=") == std::string_view::npos))
    return passwords;
  size_t end = begin;
  while (!isPlainlyNoSecret(text, skipBlanksAndComments(text, end)))
    end = endOfLine(text, skipBlanksAndComments(text, end));
  if (end == begin)
    return passwords;
  passwords.push_back({begin, end});
  return joinedSpans(std::move(passwords));
}

std::vector<TextSpan> joinedSpans(std::vector<TextSpan> spans) {
  std::ranges::sort(spans, {}, &TextSpan::begin);
  std::vector<TextSpan> apart;
  for (const TextSpan span : spans)
    if (!apart.empty() && span.begin <= apart.back().end)
      apart.back().end = std::max(apart.back().end, span.end);
    else
      apart.push_back(span);
  return apart;
}

std::string withoutSpans(std::string_view text, TextSpan wanted, std::span<const TextSpan> hidden) {
  std::string shown;
  size_t at = wanted.begin;
  for (auto span = std::ranges::upper_bound(hidden, at, {}, &TextSpan::end);
       span != hidden.end() && span->begin < wanted.end; ++span) {
    shown += TextSpan{at, std::max(at, span->begin)}.in(text);
    at = std::min(span->end, wanted.end);
  }
  return shown += TextSpan{at, wanted.end}.in(text);
}

std::string withoutPasswords(std::string_view text) {
  return withoutSpans(text, {0, text.size()}, findPasswords(text));
}

size_t passwordSeparator(std::string_view arguments) {
  bool afterSystem = false, afterName = false;
  for (size_t at = skipBlanksAndComments(arguments, 0); at < arguments.size();) {
    const char symbol = arguments[at];
    if (symbol == ',' || (symbol == '/' && afterSystem))
      return at;
    if (isBlank(symbol)) {
      const size_t next = skipBlanksAndComments(arguments, at);
      if (afterName && next < arguments.size() && arguments[next] != ',' && arguments[next] != '/')
        return at;
      at = next;
      continue;
    }
    afterSystem |= symbol == '/';
    afterName = symbol != '/';
    at = symbol == '"' ? enclosureAt(arguments, at, true).end : at + 1;
  }
  return arguments.size();
}

} // namespace mloadc
