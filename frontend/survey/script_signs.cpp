#include "frontend/survey/script_signs.h"

#include "frontend/lower/transporter/transporter.h"
#include "runtime/plan/bteq_command.h"
#include "runtime/script/splitter.h"
#include "runtime/support/small_file.h"

#include <algorithm>

namespace mloadc {
namespace {

/// A line, or a part of one between semicolons.
struct Piece {
  std::string_view text;
  StatementHead head;

  std::string_view operands() const { return withoutOuterSpace(text.substr(std::min(head.afterFirst, text.size()))); }
};

template <typename Test> bool anyPiece(std::string_view text, const Test &test) {
  for (size_t at = 0; (at = skipBlanksAndComments(text, at)) < text.size();) {
    const size_t end = std::min(text.find_first_of(";\n", at), text.size());
    const std::string_view piece = TextSpan{at, end}.in(text);
    if (!piece.empty() && test(Piece{piece, statementHead(piece, 0)}))
      return true;
    at = std::min(end + 1, text.size());
  }
  return false;
}

bool logsOn(const Piece &piece) {
  return piece.head.first == "LOGON" &&
         (piece.head.dotted || piece.text.find_first_of("/,$") != std::string_view::npos);
}

bool beginsTask(const StatementHead &head) {
  return head.first == "BEGIN" && isOneOf(head.second, "DELETE EXPORT IMPORT LOAD LOADING MLOAD");
}

bool isOnlyUtilities(const Piece &piece) {
  const StatementHead &head = piece.head;
  if (logsOn(piece) || beginsTask(head) || (head.first == "END" && isOneOf(head.second, "LOADING MLOAD")))
    return true;
  // A style sheet, or a chain of calls, has such words after a period too.
  if (!head.dotted || piece.operands().starts_with('{') || piece.operands().starts_with("()"))
    return false;
  if (head.first == "IF")
    return isOneOf(wordAt(piece.text, piece.text.find_first_not_of(" \t(", head.afterFirst)), bteq::statusNames);
  return isOneOf(head.first, "EXIT LOGOFF LOGTABLE QUIT") || (head.first == "RUN" && head.second == "FILE") ||
         (isOneOf(head.first, "EXPORT IMPORT") && isOneOf(head.second, "DATA FILE INDICDATA INFILE REPORT VARTEXT"));
}

/// Past comments, also those of BTEQ and of a shell.
size_t firstStatementIn(std::string_view text) {
  size_t at = skipBlanksAndComments(text, 0);
  while (at < text.size() && (text[at] == '*' || text[at] == '#'))
    at = skipBlanksAndComments(text, std::min(text.find('\n', at), text.size()));
  return at;
}

bool isUtilityLog(std::string_view text) {
  return text.find("\n *** RC (return code) =") != std::string_view::npos ||
         text.find("  Highest return code encountered = '") != std::string_view::npos;
}

bool isCommentLine(std::string_view line) {
  line = withoutOuterSpace(line);
  return line.starts_with('#') || line.starts_with("::") || sameName(wordAt(line, line.starts_with('@')), "REM");
}

/// `before` and `after` are the rest of the line.
std::optional<CommandMention> mentionBetween(std::string_view before, TextSpan word, std::string_view after) {
  after.remove_prefix(sameName(after.substr(0, 4), ".EXE") ? 4 : 0);
  // Otherwise it is a part of the name of a file, a folder or an option.
  if (before.ends_with('.') || before.ends_with('-') || after.substr(0, 1).find_first_of("./\\-=") == 0)
    return std::nullopt;
  const std::string_view next = after.substr(skipBlanks(after, 0));
  const bool hasOption = next.size() > 1 && next[0] == '-' && !isBlank(next[1]);
  const bool isString = after.substr(0, 1).find_first_of("'\"") == 0 && !before.empty() &&
                        (before.back() == after.front() || before.back() == '/');
  const size_t last = before.find_last_not_of(" \t");
  const bool isPipedTo = last != std::string_view::npos && before[last] == '|';
  return CommandMention{word, hasOption || isString || isPipedTo || next.starts_with('<')};
}

} // namespace

bool opensLikeScript(std::string_view text) {
  constexpr std::string_view firstWords =
      "ALTER AXSMOD BEGIN BT CALL COLLECT CREATE DATABASE DATEFORM DEFINE DEL DELETE DROP ERRLIMIT EXEC INS INSERT "
      "LOCK "
      "LOCKING LOGDATA LOGMECH LOGON LOGTABLE MERGE NOTIFY RECORD RELEASE REPLACE SEL SELECT SESSIONS SET SHOW SLEEP "
      "TENACITY UPD UPDATE USING WITH";
  const size_t at = firstStatementIn(text);
  const std::string_view line = withoutOuterSpace(TextSpan{at, std::min(text.find('\n', at), text.size())}.in(text));
  const StatementHead head = statementHead(line, 0);
  const bool mayBeMisspelt = line.ends_with(';') && !head.first.empty() && !isOneOf(head.first, "IMPORT PACKAGE USE");
  return head.dotted || isOneOf(head.first, firstWords) || line.starts_with('$') || mayBeMisspelt;
}

bool looksLikeScript(std::string_view text) {
  return job::isJobScript(text) || (opensLikeScript(text) && !isUtilityLog(text) && anyPiece(text, isOnlyUtilities));
}

bool isLogonFile(std::string_view text) {
  const auto doesMore = [](const Piece &piece) {
    return !isOneOf(piece.head.first, "DATABASE DATEFORM IF LOGDATA LOGMECH LOGON LOGTABLE SESSIONS SET");
  };
  return anyPiece(text, logsOn) && !anyPiece(text, doesMore);
}

bool mentionsJob(std::string_view text) {
  constexpr std::string_view signs[] = {".BEGIN MLOAD",  ".BEGIN IMPORT", ".BEGIN DELETE", ".BEGIN LOAD",
                                        ".BEGIN EXPORT", "BEGIN LOADING", "DEFINE JOB ",   ".IF ERRORCODE",
                                        ".LOGOFF",       ".QUIT"};
  const std::string upper = upperCased(text);
  return !isUtilityLog(text) && std::ranges::any_of(signs, [&](std::string_view sign) {
    for (size_t at = upper.find(sign); at != std::string::npos; at = upper.find(sign, at + 1))
      if (at == 0 || !isNameCharacter(upper[at - 1]) || (at > 1 && upper.compare(at - 2, 2, "\\N") == 0))
        return true;
    return false;
  });
}

bool isListOfVariables(std::string_view text) {
  const size_t first = firstStatementIn(text);
  const std::string_view name = wordAt(text, first);
  return !name.empty() && text.substr(skipBlanks(text, first + name.size())).starts_with('=') &&
         !anyPiece(text, [](const Piece &piece) { return piece.head.dotted || beginsTask(piece.head); }) &&
         !mentionsJob(text);
}

bool hasLogonCommand(std::string_view text) {
  return anyPiece(text, [](const Piece &piece) { return isOneOf(piece.head.first, "LOGON RUN"); });
}

bool hasLoadCommand(std::string_view text) {
  return anyPiece(text, [](const Piece &piece) {
    const StatementHead &head = piece.head;
    const bool setsVariable = head.first == "SET" && upperCased(piece.text).find(" TO ") != std::string::npos;
    return beginsTask(head) || head.first == "LOGTABLE" ||
           (head.dotted && (setsVariable || isOneOf(head.first, "ACCEPT DISPLAY DML FIELD LAYOUT ROUTE SYSTEM")));
  });
}

std::vector<std::string> filesRunBy(std::string_view text) {
  std::vector<std::string> files;
  anyPiece(text, [&](const Piece &piece) {
    if (piece.head.first == "INCLUDE" && piece.operands().find_first_of("'\"") == 0)
      files.push_back(unquoted(piece.operands()));
    const size_t run = piece.head.first == "IF" ? upperCased(piece.text).find(".RUN ") : 0;
    if (run == std::string::npos || statementHead(piece.text, run).first != "RUN")
      return false;
    const StatementHead head = statementHead(piece.text, run);
    const size_t afterWords = skipBlanks(piece.text, head.afterFirst) + (head.second == "FILE" ? 4 : 0);
    std::string_view name =
        piece.text.substr(std::min(piece.text.find_first_not_of(" \t=", afterWords), piece.text.size()));
    const bool isQuoted = name.find_first_of("'\"") == 0;
    name = name.substr(0, isQuoted ? name.find(name.front(), 1) + 1 : name.find_first_of(" \t,"));
    if (!name.empty())
      files.push_back(unquoted(name));
    return false;
  });
  return files;
}

std::optional<Utility> utilityNamed(std::string_view word) {
  for (const UtilityTraits &utility : allUtilities())
    if (!utility.command.empty() && (sameName(word, utility.command) || sameName(word, utility.name)))
      return utility.utility;
  return std::nullopt;
}

bool isUtilityCommand(std::string_view word) {
  return word == "tdload" || (!word.empty() && std::ranges::count(allUtilities(), word, &UtilityTraits::command) > 0);
}

std::vector<CommandMention> utilityCommandsIn(std::string_view text) {
  std::vector<CommandMention> mentions;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (isCommentLine(TextSpan{start, end}.in(text)))
      continue;
    for (size_t at = start; at < end; ++at) {
      const TextSpan word{at, at + wordAt(text, at).size()};
      at = word.end;
      if (!isUtilityCommand(lowerCased(word.in(text))))
        continue;
      if (const auto mention = mentionBetween(TextSpan{start, word.begin}.in(text), word, TextSpan{at, end}.in(text)))
        mentions.push_back(*mention);
    }
  }
  return mentions;
}

} // namespace mloadc
