// ANTLR's own report names the decision at which prediction began, which may lie well before the mistake. So once a
// statement has failed, it is matched again here against the grammar's automaton, trying every alternative, to find
// the furthest token that any reading reaches and all that could have stood there.
#include "frontend/syntax/antlr/expectation.h"

#include "runtime/plan/bteq_command.h"
#include "runtime/script/characters.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace mloadc {
namespace {

namespace atn = antlr4::atn;
using TokenTypes = std::set<size_t>;

/// A misspelt keyword may have passed as a name, so the last few tokens are looked at too.
constexpr size_t suspectTokens = 3;
constexpr size_t longestList = 12;

constexpr std::string_view unsupportedWords =
    "ARRAY AT BLOB CLOB DATASET DIAGNOSTIC EXPAND JSON PIVOT QUEUE ST_GEOMETRY UNPIVOT "
    "SYSUDTLIB TRANSACTIONTIME VALIDTIME XML";

class Matcher {
public:
  Matcher(const atn::ATN &automaton, const std::vector<Token *> &tokens) : automaton(automaton), tokens(tokens) {}

  /// The positions at which `rule` can end, if it starts at `start`.
  const std::vector<size_t> &ends(size_t rule, size_t start) {
    const auto [known, isNew] = ruleEnds.try_emplace({rule, start});
    if (!isNew)
      return known->second;
    std::set<Item> seen;
    std::vector<Item> pending{{automaton.ruleToStartState[rule], start}};
    while (!pending.empty()) {
      const Item item = pending.back();
      pending.pop_back();
      if (!seen.insert(item).second)
        continue;
      if (item.first->getStateType() == atn::ATNState::RULE_STOP)
        known->second.push_back(item.second);
      else
        for (const atn::Transition *transition : item.first->transitions)
          follow(*transition, item.second, pending);
    }
    return known->second;
  }

  /// By position, for the furthest few. `Word` stands for any name.
  std::map<size_t, TokenTypes> expected;

private:
  using Item = std::pair<atn::ATNState *, size_t>;

  void follow(const atn::Transition &transition, size_t position, std::vector<Item> &pending) {
    if (transition.getSerializationType() == atn::Transition::RULE) {
      const auto &call = static_cast<const atn::RuleTransition &>(transition);
      for (const size_t end : ends(call.ruleIndex, position))
        pending.emplace_back(call.followState, end);
    } else if (transition.isEpsilon()) {
      pending.emplace_back(transition.target, position);
    } else {
      note(transition, position);
      const size_t type = tokens[position]->getType();
      if (type != Token::EOF && transition.matches(type, 1, automaton.maxTokenType))
        pending.emplace_back(transition.target, position + 1);
    }
  }

  void note(const atn::Transition &transition, size_t position) {
    if (!expected.empty() && position + suspectTokens <= expected.rbegin()->first)
      return;
    TokenTypes &types = expected[position];
    if (transition.getSerializationType() == atn::Transition::NOT_SET)
      types.insert(G::Word);
    else
      for (const ssize_t type : transition.label().toList())
        types.insert(type);
    if (expected.size() > suspectTokens)
      expected.erase(expected.begin());
  }

  const atn::ATN &automaton;
  const std::vector<Token *> &tokens;
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> ruleEnds;
};

class Explainer {
public:
  Explainer(const G &parser, const std::vector<Token *> &tokens, const StatementLexer &lexer,
            std::map<size_t, TokenTypes> expected)
      : parser(parser), tokens(tokens), lexer(lexer), expected(std::move(expected)),
        position(this->expected.rbegin()->first), found(tokens[position]) {}

  SyntaxError explain() const {
    const SourceRange range = lexer.rangeOf(found);
    if (lexer.isJob() && found->getType() == G::Variable)
      return {.range = range,
              .variable = std::string(lexer.spelling(found).substr(lexer.spelling(found).rfind('@') + 1))};
    if (isOneOf(lexer.spelling(found), unsupportedWords))
      return {range,
              fmt::format("mloadc does not support {} here", upperCased(lexer.spelling(found))),
              {},
              Problem::UnsupportedSql};
    if (found->getType() == G::WITH && expects(G::SELECT))
      return {range, "mloadc does not support WITH", "write the named query as a derived table, or as a view",
              Problem::UnsupportedSql};
    if (position > 0 && sameName(lexer.spelling(tokens[position - 1]), "GROUPING"))
      return {range, "mloadc does not support GROUPING SETS", {}, Problem::UnsupportedSql};
    if (const std::string statement = lackedStatement(); !statement.empty())
      return {range, "mloadc does not support " + statement, {}, Problem::UnsupportedStatement};
    if (const std::string clause = lackedClause(); !clause.empty())
      return {range, "mloadc does not support " + clause, {}, Problem::UnsupportedSql};
    for (size_t at = position - std::min<size_t>(position, 1); at <= position; ++at)
      if (const std::vector<Placeholder> variables = placeholdersIn(lexer.spelling(tokens[at])); !variables.empty())
        return {.range = lexer.rangeOf(tokens[at]), .variable = variables.front().variable};
    return {range, fmt::format("expected {}, but found {}", expectedInWords(), foundInWords()), likelySlip()};
  }

private:
  bool expects(size_t type) const { return expected.at(position).contains(type); }
  size_t typeAt(size_t at) const { return at < tokens.size() ? tokens[at]->getType() : Token::EOF; }

  /// In upper case. Before the first token there is none, since `at` wraps around.
  std::string spellingAt(size_t at) const {
    return typeAt(at) == Token::EOF ? "" : upperCased(lexer.spelling(tokens[at]));
  }

  /// The name of what Teradata would take this for, or nothing.
  std::string lackedStatement() const {
    constexpr std::string_view subjects =
        "CAST COLUMN CONSTRAINT DATABASE ERROR FUNCTION INDEX METHOD PROCEDURE SEL SELECT "
        "SESSION STAT STATISTICS STATS TRANSFORM TYPE USER VOLATILE";
    const std::string first = spellingAt(0), second = spellingAt(1);
    if (position != 1)
      return {};
    if (isOneOf(first, "HELP SHOW") && isOneOf(second, subjects))
      return fmt::format("{} {}", first, second);
    if (expects(G::REMARK) && isOneOf(second, "HELP SHOW"))
      return fmt::format("BTEQ's {} command", second);
    if (first == "SET" && bteq::findSetting(second))
      return fmt::format("BTEQ's SET {} without a period before it", second);
    return {};
  }

  std::string lackedClause() const {
    const std::string before = spellingAt(position - 1), word = spellingAt(position), next = spellingAt(position + 1);
    if (word == "ORDER" && next == "BY" && expects(G::DESC) && expects(G::RightParenthesis))
      return "ORDER BY among a function's arguments";
    // EXPAND passes as an alias.
    if (before == "EXPAND" && word == "ON")
      return "EXPAND ON";
    if (word == "WITH" && expects(Token::EOF) && isOneOf(next, "AVE AVERAGE AVG COUNT MAX MAXIMUM MIN MINIMUM SUM"))
      return "totals by WITH";
    if (word == "," && spellingAt(position - 2) == "SAMPLE")
      return "several samples in one SAMPLE";
    if (before == "SAMPLE" && isOneOf(word, "RANDOMIZED WHEN WITH"))
      return "SAMPLE " + word;
    return {};
  }

  std::string typeInWords(size_t type) const {
    static const std::map<size_t, std::string> phrases{
        {Token::EOF, "`;`"},     {G::Word, "a name"},      {G::String, "a string"},
        {G::Digits, "a number"}, {G::Path, "a file name"}, {G::Concatenation, "`||`"},
        {G::DotStar, "`.*`"},    {G::RawText, "its text"}, {G::Equals, "`=`"}};
    if (type == Token::EOF && lexer.isJob())
      return "the end of the file";
    if (const auto phrase = phrases.find(type); phrase != phrases.end())
      return phrase->second;
    if (!keywordSpelling(type).empty())
      return std::string(keywordSpelling(type));
    const std::string literal = parser.getVocabulary().getLiteralName(type);
    return literal.empty() ? "" : fmt::format("`{}`", unquoted(literal));
  }

  std::string expectedInWords() const {
    if (expects(G::GRANT))
      return "a command or a SQL statement";
    TokenTypes types = expected.at(position);
    std::vector<std::string> choices;
    const auto summarise = [&](size_t sign, std::initializer_list<size_t> rules, const char *phrase) {
      if (!expects(sign))
        return;
      choices.emplace_back(phrase);
      for (const size_t rule : rules)
        for (const ssize_t type : parser.getATN().nextTokens(parser.getATN().ruleToStartState[rule]).toList())
          types.erase(type);
    };
    summarise(G::CAST, {G::RuleExpression, G::RuleSubquery, G::RuleQuantifier}, "a value");
    summarise(G::BYTEINT, {G::RuleTypeName}, "a data type");
    summarise(G::UPPERCASE, {G::RuleColumnAttribute}, "an attribute");
    summarise(G::DoubleStar, {G::RuleTest, G::RuleIntervalQualifier}, "an operator");
    if (expects(G::DoubleStar))
      for (const size_t type : std::initializer_list<size_t>{G::AND, G::OR, G::MOD, G::Plus, G::Dash, G::Star, G::Slash,
                                                             G::DoubleStar, G::Concatenation, G::LeftParenthesis})
        types.erase(type);
    // Names and symbols come first: they are the likelier omissions.
    for (const bool keywords : {false, true})
      for (const size_t type : types)
        if (std::string words = typeInWords(type); !words.empty() && type != G::Period && (type < G::Word) == keywords)
          choices.push_back(std::move(words));
    if (choices.size() > longestList) {
      choices.resize(longestList - 1);
      choices.emplace_back("another keyword");
    }
    std::string list;
    for (size_t at = 0; at < choices.size(); ++at)
      list += (at == 0 ? "" : at + 1 < choices.size() ? ", " : " or ") + choices[at];
    return list;
  }

  std::string foundInWords() const {
    const std::string_view spelling = lexer.spelling(found);
    if (found->getType() == Token::EOF)
      return lexer.isJob() ? "the end of the file" : "the end of the statement";
    if (found->getType() == G::String)
      return "a string";
    if (static_cast<unsigned char>(spelling.front()) < ' ')
      return fmt::format("the control character {:02X}", spelling.front());
    return fmt::format("`{}`", spelling.substr(0, std::min<size_t>(spelling.find('\n'), 60)));
  }

  std::optional<std::string> nearKeyword(size_t at) const {
    const std::string_view word = lexer.spelling(tokens[at]);
    if (typeAt(at) > G::Word || (at < position && (typeAt(at) != G::Word || word.size() < 3)))
      return std::nullopt;
    std::vector<std::string> keywords;
    for (const size_t type : expected.at(at))
      if (type < G::Word)
        keywords.emplace_back(keywordSpelling(type));
    return nearestName(word, keywords);
  }

  std::string likelySlip() const {
    const std::string_view spelling = lexer.spelling(found);
    const size_t before = position > 0 ? typeAt(position - 1) : 0;
    if (before == G::Comma && (found->getType() == G::RightParenthesis || found->getType() == Token::EOF ||
                               found->getType() == G::FROM || found->getType() == G::WHERE))
      return "remove the comma before it";
    if (lexer.isJob() && before == G::Equals && found->getType() <= G::Word)
      return "a value that is not a number stands in quotes";
    if (spelling == "{" && lexer.spelling(tokens[position - (position > 0)]).ends_with('$'))
      return "`${...}` is for a shell to expand; in a script, write `&name` and give it with -D";
    if (typeAt(1) == G::FIELD && position == 4 && found->getType() == G::LeftParenthesis)
      return "the name is followed by a start position, or by `*` for the next one, and then by the type";
    if (found->getType() == G::Period && before == G::THEN)
      return "that is BTEQ's IF; here write `.IF condition THEN;`, the commands, and `.ENDIF;`";
    if (found->getType() == G::Period && expects(Token::EOF))
      return "end the statement with `;` before the next command";
    if (const std::optional<std::string> keyword = nearKeyword(position))
      return fmt::format("did you mean `{}`?", *keyword);
    if (expects(G::Word) && found->getType() < G::Word)
      return fmt::format("{} is a reserved word; as a name it needs double quotes", upperCased(spelling));
    if (expects(Token::EOF) && isOneOf(spelling, "INSERT UPDATE DELETE CREATE DROP BEGIN END DEFINE LOGOFF SET"))
      return "if a new statement begins here, end the one before it with `;`";
    for (auto earlier = ++expected.rbegin(); earlier != expected.rend(); ++earlier)
      if (const std::optional<std::string> keyword = nearKeyword(earlier->first))
        return fmt::format("did you mean `{}` for `{}`?", *keyword, lexer.spelling(tokens[earlier->first]));
    return {};
  }

  const G &parser;
  const std::vector<Token *> &tokens;
  const StatementLexer &lexer;
  std::map<size_t, TokenTypes> expected;
  size_t position;
  const Token *found;
};

} // namespace

SyntaxError explainMismatch(const G &parser, size_t rule, const std::vector<Token *> &tokens,
                            const StatementLexer &lexer) {
  Matcher matcher(parser.getATN(), tokens);
  matcher.ends(rule, 0);
  return Explainer(parser, tokens, lexer, std::move(matcher.expected)).explain();
}

} // namespace mloadc
