#include "frontend/source/script_reader.h"

#include "runtime/script/bteq_splitter.h"
#include "runtime/script/logon_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

constexpr size_t maxSubstitutedScriptBytes = size_t{256} << 20;

constexpr IgnoredColumns sequenceNumberColumns{73, 80};

/// A mainframe's editor numbers the lines there. Each line must show it, or a script's own text could be lost.
bool hasSequenceNumbers(std::string_view text) {
  constexpr size_t digits = sequenceNumberColumns.last - sequenceNumberColumns.first + 1;
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    if (std::ranges::count_if(line, startsCharacter) != sequenceNumberColumns.last ||
        line.find_first_not_of("0123456789", line.size() - digits) != std::string_view::npos)
      return false;
  }
  return true;
}

std::string withoutColumns(std::string_view text, IgnoredColumns ignored) {
  std::string kept;
  size_t column = 0;
  for (const char byte : text) {
    column = byte == '\n' ? 0 : column + startsCharacter(byte);
    if (column < ignored.first || column > ignored.last)
      kept += byte;
  }
  return kept;
}

/// A script from a mainframe may have broken bars for `||`. Every other byte keeps its position.
std::string withSolidBars(std::string text) {
  for (size_t at = 0; at < text.size(); at = enclosureAt(text, at, false).end)
    for (const std::string_view bars : {"\xC2\xA6\xC2\xA6", "\xA6\xA6"})
      if (text.compare(at, bars.size(), bars) == 0 && (at == 0 || text[at - 1] >= 0))
        text.replace(at, bars.size(), fmt::format("{:{}}", "||", bars.size()));
  return text;
}

/// Keeps a blank only between two words or strings.
std::string withoutSpacing(std::string_view text) {
  const auto isWordLike = [](char c) { return isNameCharacter(c) || c == '&' || c == '\'' || c == '"' || c < 0; };
  std::string compact;
  for (size_t at = skipBlanks(text, 0), end = at; at < text.size(); at = skipBlanks(text, end)) {
    if (at > end && isWordLike(compact.back()) && isWordLike(text[at]))
      compact += ' ';
    end = text[at] == '\'' || text[at] == '"' ? enclosureAt(text, at, false).end : at + 1;
    compact += TextSpan{at, end}.in(text);
  }
  return compact;
}

/// The part of a statement's body that may be shown and parsed.
std::string_view beforeSecret(std::string_view body) {
  const StatementHead head = statementHead(body, 0);
  if (head.isLogon())
    return body.substr(0, head.afterFirst + passwordSeparator(body.substr(head.afterFirst)));
  return head.holdsSecret() ? body.substr(0, head.afterFirst) : body;
}

std::string echoOf(std::string_view comments, std::string_view body, std::string_view closing) {
  const std::string_view shown = beforeSecret(body);
  if (shown.size() == body.size())
    return withoutPasswords(fmt::format("{}{}{}", comments, body, closing));
  return fmt::format("{}{}{};", withoutPasswords(comments), shown, statementHead(body, 0).isLogon() ? "," : " ");
}

} // namespace

std::string withBlankComments(std::string_view body, bool isBteq) {
  const StatementHead head = statementHead(body, 0);
  const bool inCommand = isBteq ? isBteqCommand(head) : head.isCommand();
  std::string text(body);
  for (size_t at = 0; at < text.size() && head.first != "OS";) {
    const Enclosure enclosure = (isBteq ? bteqEnclosureAt : enclosureAt)(body, at, inCommand);
    const bool continuesLine = isBteq && inCommand && body.substr(at, 2) == "-\n";
    if (enclosure.kind == Enclosure::Kind::Comment || continuesLine)
      std::fill(text.begin() + at, text.begin() + enclosure.end, ' ');
    at = enclosure.end;
  }
  return text;
}

void ScriptReader::open(std::string name, std::string bytes, IgnoredColumns ignored, bool isRunFile) {
  auto source = std::make_shared<const SourceFile>(std::move(name), std::move(bytes), isRunFile);
  if (ignored.first == 0 && hasSequenceNumbers(source->text()))
    ignored = sequenceNumberColumns;
  if (ignored.first != 0)
    source = std::make_shared<const SourceFile>(source->name(), withoutColumns(source->text(), ignored), isRunFile);
  files.push_back({std::move(source)});
}

std::optional<RawStatement> ScriptReader::nextRaw() {
  for (; !files.empty(); files.pop_back()) {
    OpenFile &file = files.back();
    if (std::optional<RawStatement> raw = splitStatement(file.source->text(), file.offset, splitting)) {
      file.offset = raw->whole.end;
      return raw;
    }
  }
  return std::nullopt;
}

Diagnostic &ScriptReader::errorAt(Problem problem, size_t offset, std::string message) {
  const uint32_t position = sources.add(files.back().source, offset, 1);
  return diagnostics.error(problem, {position, position + 1}, std::move(message));
}

bool ScriptReader::reportFault(const RawStatement &raw) {
  const std::string &text = files.back().source->text();
  const std::string_view whole = raw.whole.in(text);
  if (raw.whole.begin < 4 && whole.substr(0, 4).find('\0') != std::string_view::npos) {
    files.back().offset = text.size();
    diagnostics.add({.problem = Problem::UnreadableFile,
                     .message = "this is not a text file: it has zero bytes",
                     .hints = {"if it is UTF-16, save it with a byte order mark, or as UTF-8"},
                     .place = {.file = files.back().source->name()}});
  } else if (raw.fault == SplitFault::OpenComment) {
    errorAt(Problem::Unterminated, raw.faultAt, "this comment is never closed")
        .hint(splitting.isBteq ? "end it with `*/`" : "comments nest: each `/*` needs a `*/` of its own");
  } else if (raw.fault == SplitFault::OpenQuote) {
    errorAt(Problem::Unterminated, raw.faultAt, "this quote is never closed")
        .hint("within quotes, the quote itself is written twice");
  } else if (raw.fault == SplitFault::MissingSemicolon) {
    errorAt(Problem::Unterminated, raw.faultAt, "expected `;` at the end of this statement")
        .hint("add the `;`: a line end does not close it");
  } else if (!allowsPlaceholders && !placeholdersIn(whole).empty()) {
    errorAt(Problem::Syntax, raw.body.begin, "a script cannot have a name between the control characters 01 and 02");
  } else {
    return false;
  }
  return true;
}

void ScriptReader::reportUndefined(const Substitution &substitution, uint32_t base) {
  for (const TextSpan use : substitution.undefined) {
    const std::string_view name = use.in(substitution.text).substr(1);
    diagnostics
        .error(Problem::VariableWithoutValue,
               {static_cast<uint32_t>(base + use.begin), static_cast<uint32_t>(base + use.end)},
               fmt::format("the variable `&{}` is not defined", name))
        .hint(fmt::format("give it a value with .SET, .ACCEPT or `-D {}=VALUE`; `&&` stands for a plain `&`", name));
  }
}

std::optional<ScriptStatement> ScriptReader::next(const VariableResolver &variables) {
  const size_t depthBefore = files.size();
  const std::optional<RawStatement> raw = nextRaw();
  if (!raw)
    return std::nullopt;
  const std::shared_ptr<const SourceFile> source = files.back().source;
  const std::string_view comments = TextSpan{raw->whole.begin, raw->body.begin}.in(source->text());
  const std::string_view body = raw->body.in(source->text());
  const std::string_view closing = TextSpan{raw->body.end, std::max(raw->whole.end, raw->echoEnd)}.in(source->text());
  const auto substituted = [&](std::string_view text) {
    return variables && !splitting.isPlainSql && !splitting.isBteq ? substitute(text, variables, splitting)
                                                                   : Substitution{.text = std::string(text)};
  };

  ScriptStatement statement;
  Substitution substitution = substituted(body);
  const std::string_view shown = beforeSecret(substitution.text);
  const uint32_t base = sources.add(source, raw->body.begin, shown.size(), std::move(substitution.replacements));
  statement.range = {base, static_cast<uint32_t>(base + shown.size())};
  statement.firstWord = statementHead(shown, skipBlanks(shown, 0)).first;
  statement.faulty = true;
  if (substitution.text.size() > maxStatementBytes || sources.size() > maxSubstitutedScriptBytes) {
    errorAt(Problem::PastLimit, raw->body.begin,
            fmt::format("past the limit of {} MiB for a statement, or {} MiB for a whole script",
                        maxStatementBytes >> 20, maxSubstitutedScriptBytes >> 20));
    close();
    return statement;
  }
  statement.joinsNext = raw->joinsNext;
  statement.followsRunFile = files.size() < depthBefore;
  statement.written = echoOf(comments, body, closing);
  statement.substituted = statement.written;
  if (reportFault(*raw))
    return statement;
  reportUndefined(substitution, base);
  statement.faulty = !substitution.undefined.empty();
  statement.substituted = echoOf(substituted(comments).text, substitution.text, closing);
  statement.text = withSolidBars(withBlankComments(shown, splitting.isBteq));
  if (statement.firstWord == "LOGDATA") {
    statement.password = substitution.text.substr(shown.size());
  } else if (shown.size() < substitution.text.size()) {
    const std::string_view secret = std::string_view(substitution.text).substr(shown.size());
    statement.password = parseLogonString(fmt::format(",{}", secret.substr(1, secret.find(" /*") - 1))).password;
    if (isBlank(secret.front())) {
      diagnostics.error(Problem::Syntax, {statement.range.end, statement.range.end},
                        "expected `,` between the user and the password");
      statement.faulty = true;
    }
  }
  // Spacing goes before substitution, so that a value counts in full, as it does when it fills a placeholder.
  const std::string compact = withoutSpacing(withBlankComments(beforeSecret(body), splitting.isBteq));
  statement.identity = withoutPasswords(beforeSecret(substituted(compact).text));
  return statement;
}

BranchEnd ScriptReader::skipBranch() {
  size_t innerIfs = 0;
  while (const std::optional<RawStatement> raw = nextRaw()) {
    const std::string &word = raw->head.first;
    if (innerIfs == 0 && (word == "ELSE" || word == "ENDIF"))
      return word == "ELSE" ? BranchEnd::Else : BranchEnd::EndIf;
    if (word == "IF" && raw->head.dotted) // prose may begin with "if"
      ++innerIfs;
    innerIfs -= word == "ENDIF";
  }
  return BranchEnd::EndOfScript;
}

} // namespace mloadc
