#include "frontend/syntax/antlr/tokens.h"

#include "runtime/plan/template.h"
#include "runtime/script/characters.h"
#include "runtime/support/text.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace mloadc {
namespace {

constexpr size_t maxTokens = 200'000;
constexpr size_t maxParentheses = 256;

/// Reserved in SQL, but of no use in the conditions of FIELD and IMPORT, where they may name fields.
constexpr std::string_view wordsOfSqlOnly =
    "ALL ANY BY CHECK COLUMN CONSTRAINT CROSS DEFAULT DISTINCT EACH EXCEPT FOREIGN FULL GROUP HAVING INNER INSERT "
    "INTERSECT INTO JOIN MINUS ON ORDER OUTER OVER PRIMARY QUALIFY SEL SOME TABLE UNION UNIQUE USER VALUES";

struct Keywords {
  std::vector<std::string> spellings;
  std::unordered_map<std::string_view, size_t> types;

  /// The keywords are the tokens that the lexer's grammar declares before its first rule.
  Keywords() : spellings(G::Word) {
    ByteStream nothing("");
    const grammar::ScriptLexer lexer(&nothing);
    for (size_t type = 1; type < G::Word; ++type) {
      std::string &spelling = spellings[type] = lexer.getVocabulary().getSymbolicName(type);
      if (spelling.ends_with('_'))
        spelling.pop_back();
      types.emplace(spelling, type);
    }
  }
};

const Keywords &keywords() {
  static const Keywords table;
  return table;
}

/// The lexer takes any byte above 127 for a letter, so a no-break space would join two words into one name.
bool hasTypography(std::string_view word) {
  return word.find("\xE2\x80") != std::string_view::npos || word.find("\xC2\xA0") != std::string_view::npos;
}

} // namespace

std::string_view keywordSpelling(size_t tokenType) {
  return tokenType < G::Word ? std::string_view(keywords().spellings[tokenType]) : std::string_view();
}

ByteStream::ByteStream(std::string_view bytes) : bytes(bytes) {
  _data.resize(bytes.size());
  std::ranges::transform(bytes, _data.begin(), [](unsigned char byte) { return byte; });
}

std::string ByteStream::getText(const antlr4::misc::Interval &interval) {
  return std::string(bytes.substr(std::min<size_t>(interval.a, bytes.size()), interval.b - interval.a + 1));
}

StatementLexer::StatementLexer(ByteStream &stream, const ParseRequest &request)
    : ScriptLexer(&stream), request(request) {
  removeErrorListeners();
}

std::string_view StatementLexer::spelling(const Token *token) const {
  return TextSpan{token->getStartIndex(), token->getStopIndex() + 1}.in(request.text);
}

/// A command that describes the input gives the bytes of the file. SQL gives LATIN's, unless they are UTF-8.
std::string StatementLexer::hexCharacters(std::string bytes) const {
  using enum ClientCharset::Family;
  const ClientCharset &charset = request.charset;
  const bool describesInput = isOneOf(keywordSpelling(command), "DEF DEFINE FIELD FILLER IMPORT LAYOUT") ||
                              (command == G::SET && request.grammar == Grammar::FastLoad);
  if (describesInput && charset.mainframe()) {
    const ClientCodec codec(charset);
    return codec.repertoire() == Repertoire::Latin ? latinToUtf8(codec.decode(bytes)) : codec.decode(bytes);
  }
  const bool readsUtf8 = charset.family != Latin && charset.family != CodePage;
  return !describesInput && readsUtf8 && !isUtf8(bytes) ? latinToUtf8(bytes) : std::move(bytes);
}

SourceRange StatementLexer::rangeOf(const Token *first, const Token *last) const {
  if (request.base == 0)
    return {};
  return {static_cast<uint32_t>(request.base + first->getStartIndex()),
          static_cast<uint32_t>(request.base + last->getStopIndex() + 1)};
}

std::unique_ptr<Token> StatementLexer::nextToken() {
  std::unique_ptr<Token> token = ScriptLexer::nextToken();
  if (token->getType() == Token::EOF || (token->getType() == G::Period && wordsBefore == 0))
    return token;
  const std::string_view following = request.text.substr(skipBlanks(request.text, token->getStopIndex() + 1));
  if (token->getType() == G::Word && hasTypography(spelling(token.get())))
    throw SyntaxError{rangeOf(token.get()),
                      "this has a typographic quote, dash or blank, as a word processor writes them",
                      "type the plain one"};
  if (token->getType() == G::Word)
    static_cast<antlr4::CommonToken &>(*token).setType(typeOfWord(spelling(token.get()), following));
  const size_t type = token->getType();
  if (wordsBefore == 0)
    command = type;
  enforceLimits(token.get());
  if (!isJob() && (type != G::Equals || (mode != FileId && mode != BteqFileId)))
    setMode(request.grammar == Grammar::Bteq ? bteqModeAfter(type) : modeAfter(type, following));
  previous = type;
  ++wordsBefore;
  return token;
}

size_t StatementLexer::typeOfWord(std::string_view word, std::string_view following) const {
  if (following.starts_with('\'') && isOneOf(word, "_LATIN _UNICODE"))
    return G::Introducer;
  if (request.grammar == Grammar::Transporter && sameName(word, "$INSERT"))
    return G::GeneratedInsert;
  if (word.starts_with(placeholderStart) && takesLateNumber())
    return G::Digits;
  const auto found = keywords().types.find(upperCased(word));
  if (found == keywords().types.end())
    return G::Word;
  const size_t type = found->second;
  const bool beforeNumber =
      following.size() > following.starts_with('.') && isDigit(following[following.starts_with('.')]);
  // These are common names of columns, and what follows tells when they are meant as keywords.
  if (((type == G::TOP || type == G::SAMPLE) && !beforeNumber) || (type == G::POSITION && !following.starts_with('(')))
    return G::Word;
  const bool isCompared =
      following.find_first_of("=<>") == 0 && type != G::NULL_ && type != G::NOT && type != G::NULLIF;
  if (request.grammar != Grammar::Bteq && !isJob() && (command == G::FIELD || command == G::IMPORT) &&
      (isCompared || isOneOf(word, wordsOfSqlOnly)))
    return G::Word;
  return type;
}

/// Whether the next token can be a number that a built program reads when it runs (runtime/plan/written_number.h).
bool StatementLexer::takesLateNumber() const {
  const std::string_view keyword = keywordSpelling(previous);
  if (command == G::IMPORT || command == G::RECORD)
    return openers.empty() && isOneOf(keyword, "FROM FOR THRU RECORD");
  constexpr std::string_view options =
      "ERRLIMIT SESSIONS CHECKPOINT TENACITY SLEEP TABLEWAIT RATE LATENCY PACK RETRYTIMES";
  const bool setsOptions =
      command == G::BEGIN || (request.grammar == Grammar::FastLoad && isOneOf(keywordSpelling(command), options));
  return setsOptions && (previous == G::Digits || previous == G::Star || isOneOf(keyword, options));
}

size_t StatementLexer::bteqModeAfter(size_t type) const {
  const std::string_view first = keywordSpelling(command);
  if (isOneOf(first, "LOGON LOGDATA OS REMARK GOTO LABEL"))
    return RestOfCommand;
  return isOneOf(first, "RUN EXPORT IMPORT") && (type == G::FILE_ || type == G::DDNAME) ? size_t{BteqFileId}
                                                                                        : DEFAULT_MODE;
}

size_t StatementLexer::modeAfter(size_t type, std::string_view following) const {
  const std::string_view nextWord = wordAt(following, 0);
  const auto pathIf = [](bool wanted) -> size_t { return wanted ? FileId : DEFAULT_MODE; };
  switch (command) {
  case G::LOG:
    return wordsBefore > 0 || sameName(nextWord, "OFF") ? DEFAULT_MODE : size_t{RestOfCommand};
  case G::LOGON:
  case G::LOGDATA:
  case G::OS:
    return RestOfCommand;
  case G::RUN: {
    const std::string_view afterWord = following.substr(nextWord.size());
    const bool saysFile = sameName(nextWord, "FILE") && afterWord.find_first_of("./\\-") != 0;
    return pathIf(wordsBefore == 0 ? !saysFile : type == G::FILE_);
  }
  case G::EXPORT:
    return pathIf(type == G::OUTFILE || type == G::OUTMOD || type == G::MLSCRIPT || type == G::AXSMOD);
  case G::AXSMOD:
    return pathIf(wordsBefore == 0);
  case G::ACCEPT:
    return pathIf(type == G::FILE_ && wordsBefore > 1 && previous != G::Comma);
  case G::DISPLAY:
  case G::ROUTE:
    return pathIf(type == G::FILE_);
  case G::DEF:
  case G::DEFINE:
    return pathIf(type == G::Equals && (previous == G::FILE_ || previous == G::DDNAME || previous == G::INMOD));
  case G::BEGIN:
  case G::NOTIFY:
    return pathIf((type == G::EXIT || type == G::EXIT64 || type == G::EXITEON) && !sameName(nextWord, "TEXT"));
  case G::IMPORT:
    if (type == G::USING && previous == G::Path)
      return RoutineParameters;
    return pathIf((type == G::INFILE || type == G::INMOD || type == G::AXSMOD || type == G::EFILE) &&
                  previous != G::LAYOUT && previous != G::APPLY);
  default:
    return DEFAULT_MODE;
  }
}

void StatementLexer::enforceLimits(const Token *token) {
  const size_t type = token->getType();
  // CASE and END can be names too, so a parenthesis closes any CASE that is still open within it.
  const bool isKeyword = previous != G::Colon && previous != G::Period && previous != G::NO && previous != G::NAMED;
  if (type == G::LeftParenthesis || (type == G::CASE && isKeyword)) {
    openers.push_back(type);
  } else if (type == G::END && isKeyword && !openers.empty() && openers.back() == G::CASE) {
    openers.pop_back();
  } else if (type == G::RightParenthesis) {
    while (!openers.empty() && openers.back() == G::CASE)
      openers.pop_back();
    if (!openers.empty())
      openers.pop_back();
  }
  if (openers.size() > maxParentheses)
    throw SyntaxError{rangeOf(token),
                      fmt::format("parentheses and CASE nest deeper than the limit of {}", maxParentheses),
                      {},
                      Problem::PastLimit};
  if (wordsBefore >= maxTokens)
    throw SyntaxError{rangeOf(token),
                      fmt::format("this statement is past the limit of {} words and symbols", maxTokens),
                      {},
                      Problem::PastLimit};
}

} // namespace mloadc
