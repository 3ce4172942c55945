// The generated lexer, completed: it reads bytes, knows the keywords, and enters a mode where a command calls for it.
//
// The same characters are different tokens in different places: after INFILE, `data/a-1.txt` is one path, and in SQL it
// is a division and a subtraction. The grammars have no actions, so this class watches the tokens go by and switches
// the lexer's mode itself. It also counts nesting, to refuse a statement before the parser could recurse too deep.
#pragma once

#include "frontend/diagnostics/problems.h"
#include "frontend/syntax/parser.h"

#include <ScriptLexer.h>
#include <ScriptParser.h>

#include <string_view>

namespace mloadc {

using Token = antlr4::Token;
/// The token types, and the parse tree's classes.
using G = grammar::ScriptParser;

/// Ends the parsing of a statement.
struct SyntaxError {
  SourceRange range;
  std::string message;
  std::string hint = {};
  Problem problem = Problem::Syntax;
  std::string variable = {}; ///< set, in place of a message, if the cause is a variable that is left to run time
};

/// How a keyword is written; empty for any other type of token.
std::string_view keywordSpelling(size_t tokenType);

/// Each byte is one character, so that no encoding is assumed.
class ByteStream final : public antlr4::ANTLRInputStream {
public:
  explicit ByteStream(std::string_view bytes);
  std::string getText(const antlr4::misc::Interval &interval) override;

private:
  std::string_view bytes;
};

class StatementLexer final : public grammar::ScriptLexer {
public:
  StatementLexer(ByteStream &stream, const ParseRequest &request);

  /// Throws a SyntaxError past the limits of length and nesting, before the parser could recurse too deep.
  std::unique_ptr<Token> nextToken() override;

  std::string_view spelling(const Token *token) const;
  /// Whether the text is a whole job of Parallel Transporter, or its variables, and not one statement.
  bool isJob() const { return request.grammar == Grammar::Transporter; }
  /// The bytes of `'...'XC` as text in a script would spell those characters.
  std::string hexCharacters(std::string bytes) const;
  SourceRange rangeOf(const Token *first, const Token *last) const;
  SourceRange rangeOf(const Token *token) const { return rangeOf(token, token); }

private:
  size_t typeOfWord(std::string_view word, std::string_view following) const;
  bool takesLateNumber() const;
  size_t bteqModeAfter(size_t type) const;
  size_t modeAfter(size_t type, std::string_view following) const;
  void enforceLimits(const Token *token);

  const ParseRequest &request;
  size_t command = 0; ///< the statement's first word
  size_t previous = 0;
  size_t wordsBefore = 0;      ///< the tokens since the command's period
  std::vector<size_t> openers; ///< the parentheses and CASEs that are open
};

} // namespace mloadc
