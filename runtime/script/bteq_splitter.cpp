#include "runtime/script/bteq_splitter.h"

#include "runtime/plan/bteq_command.h"

#include <algorithm>

namespace mloadc {
namespace {

/// These need no period.
constexpr std::string_view bteqCommandWords =
    "ELSEIF ENDIF EXIT EXPORT GOTO IF IMPORT LABEL LOGDATA LOGOFF LOGON OS QUIT REMARK REPEAT RUN";

class BteqSplitter {
public:
  BteqSplitter(std::string_view text, size_t begin) : text(text) {
    statement.whole.begin = statement.body.begin = statement.body.end = begin;
    statement.head = statementHead(text, begin);
  }

  RawStatement split() {
    const size_t begin = statement.whole.begin;
    if (text[begin] == '*' || text[begin] == ';')
      return statement.endAt(text[begin] == '*' ? lineEnd(begin) : begin + 1);
    if (const Enclosure first = bteqEnclosureAt(text, begin, false); first.kind == Enclosure::Kind::Comment)
      return first.closed ? statement.endAt(first.end) : statement.failAt(SplitFault::OpenComment, begin, first.end);
    return isBteqCommand(statement.head) || text[begin] == '=' ? command() : sql();
  }

private:
  size_t lineEnd(size_t at) const { return std::min(text.find('\n', at), text.size()); }
  bool isBlankToLineEnd(size_t at) const { return skipBlanks(text, at) >= lineEnd(at); }

  bool startsCommand(size_t at) const {
    const StatementHead next = statementHead(text, at);
    return next.dotted &&
           (isOneOf(next.first, bteqCommandWords) || isOneOf(next.first, "SET ELSE") || bteq::findSetting(next.first));
  }

  bool goesOnAfterLine() const {
    const char last = text[statement.body.end - 1];
    const StatementHead &head = statement.head;
    return (last == '-' && !head.takesRawText()) ||
           (last == ',' && (head.first == "ERRORLEVEL" || head.second == "ERRORLEVEL"));
  }

  /// A password on a line of its own must not be taken for SQL, and shown.
  bool passwordFollows(size_t end) const {
    const std::string_view logon = statement.body.in(text);
    const size_t next = skipBlanks(text, end);
    const std::string_view line = TextSpan{next, lineEnd(next)}.in(text);
    return statement.head.isLogon() && logon.find('\n') == std::string_view::npos &&
           (logon.find(',') == std::string_view::npos || logon.ends_with(',')) && !line.empty() &&
           line.find_first_of(" \t;") == std::string_view::npos && line.find_first_of("./*-") != 0 &&
           !isOneOf(line, "SELECT SEL INSERT UPDATE DELETE CREATE MERGE DATABASE");
  }

  RawStatement command() {
    const StatementHead &head = statement.head;
    for (size_t at = statement.body.begin; at < text.size();) {
      if (text[at] == '\n' && !goesOnAfterLine() && !passwordFollows(at))
        return statement.endAt(at);
      if (text[at] == ';' && (head.first != "OS" || isBlankToLineEnd(at + 1)))
        return statement.endAt(at + 1);
      if (const std::string_view word = wordAt(text, at); head.first == "IF" && sameName(word, "THEN")) {
        statement.echoEnd = lineEnd(at);
        statement.body.end = at + word.size();
        return statement.endAt(statement.body.end);
      }
      const Enclosure enclosure =
          head.takesRawText() ? rawEnclosureAt(text, at, head) : bteqEnclosureAt(text, at, true);
      if (enclosure.kind == Enclosure::Kind::Quoted && (!enclosure.closed || enclosure.end > lineEnd(at)))
        return statement.failAt(SplitFault::OpenQuote, at, lineEnd(at));
      if (!enclosure.closed)
        return statement.failAt(SplitFault::OpenComment, at, text.size());
      if (enclosure.kind != Enclosure::Kind::Comment && !isBlank(text[at]))
        statement.body.end = enclosure.end;
      at = enclosure.end;
    }
    return statement.endAt(text.size());
  }

  RawStatement sql() {
    long parentheses = 0;
    for (size_t at = statement.body.begin; at < text.size();) {
      if (text[at] == ';' && parentheses <= 0) {
        const size_t next = skipBlanks(text, at + 1);
        statement.joinsNext = next < text.size() && TextSpan{at, next}.in(text).find('\n') == std::string_view::npos;
        statement.echoEnd = statement.joinsNext ? next : 0;
        return statement.endAt(at + 1);
      }
      if (text[at] == '\n' && startsCommand(std::min(text.find_first_not_of(" \t", at + 1), text.size())))
        return statement.failAt(SplitFault::MissingSemicolon, statement.body.end, at);
      parentheses += (text[at] == '(') - (text[at] == ')');
      const Enclosure enclosure = bteqEnclosureAt(text, at, false);
      const bool isComment = enclosure.kind == Enclosure::Kind::Comment;
      if (!enclosure.closed)
        return statement.failAt(isComment ? SplitFault::OpenComment : SplitFault::OpenQuote, at, text.size());
      if (!isComment && !isBlank(text[at]))
        statement.body.end = enclosure.end;
      at = enclosure.end;
    }
    return statement.failAt(SplitFault::MissingSemicolon, statement.body.end, text.size());
  }

  std::string_view text;
  RawStatement statement;
};

} // namespace

bool isBteqCommand(const StatementHead &head) { return head.dotted || isOneOf(head.first, bteqCommandWords); }

bool beginsBteqCommand(std::string_view argument) {
  const StatementHead head = statementHead(argument, 0);
  return (head.dotted ? !head.first.empty() : head.first == "LOGON") &&
         (head.afterFirst == argument.size() || isBlank(argument[head.afterFirst]));
}

Enclosure bteqEnclosureAt(std::string_view text, size_t at, bool inCommand) {
  if (text.substr(at, 2) != "/*")
    return enclosureAt(text, at, inCommand);
  const size_t closer = text.find("*/", at + 2);
  const bool closed = closer != std::string_view::npos;
  return {Enclosure::Kind::Comment, closed ? closer + 2 : text.size(), closed};
}

RawStatement splitBteqStatement(std::string_view text, size_t from) { return BteqSplitter(text, from).split(); }

} // namespace mloadc
