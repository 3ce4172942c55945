#include "frontend/syntax/parser.h"

#include "frontend/syntax/antlr/expectation.h"
#include "frontend/syntax/antlr/thread_predictions.h"
#include "frontend/syntax/antlr/tree_builder.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

/// The parse tree of one statement, with all that it points into.
class Parse {
public:
  explicit Parse(const ParseRequest &request)
      : bytes(request.text), lexer(bytes, request), tokens(&lexer), parser(&tokens),
        builder(lexer, tokens, request.strict) {
    tokens.fill();
    parser.removeErrorListeners();
    usePredictionsOfThread(parser);
    parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  }

  /// Prediction without context is far quicker, and is wrong only by refusing, so the full one is the second try.
  template <typename Context> Context *match(Context *(G::*rule)(), size_t ruleIndex) {
    using antlr4::atn::PredictionMode;
    for (const PredictionMode mode : {PredictionMode::SLL, PredictionMode::LL}) {
      parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(mode);
      try {
        return (parser.*rule)();
      } catch (const antlr4::ParseCancellationException &) {
        parser.reset();
      }
    }
    throw explainMismatch(parser, ruleIndex, tokens.getTokens(), lexer);
  }

  ast::Expression expression() {
    return builder.expression(match(&G::sqlExpression, G::RuleSqlExpression)->expression());
  }

  ast::job::Job job() { return builder.job(match(&G::jobScript, G::RuleJobScript)->job()); }
  std::vector<ast::job::Attribute> jobVariables() {
    return builder.jobVariables(match(&G::jobVariableFile, G::RuleJobVariableFile)->jobVariables());
  }
  ast::ObjectName objectName() { return builder.objectName(match(&G::sqlName, G::RuleSqlName)->objectName()); }

  ast::Macro macro() { return builder.macro(match(&G::macroDefinition, G::RuleMacroDefinition)); }

  ast::Statement statement(Grammar grammar) {
    if (grammar == Grammar::MultiLoad)
      return builder.statement(match(&G::multiLoadStatement, G::RuleMultiLoadStatement));
    if (grammar == Grammar::FastLoad)
      return builder.statement(match(&G::fastLoadStatement, G::RuleFastLoadStatement));
    if (grammar == Grammar::Bteq)
      return builder.statement(match(&G::bteqStatement, G::RuleBteqStatement));
    return builder.statement(match(&G::sqlStatement, G::RuleSqlStatement));
  }

private:
  ByteStream bytes;
  StatementLexer lexer;
  antlr4::CommonTokenStream tokens;
  G parser;
  TreeBuilder builder;
};

template <typename Reading> auto parseStoredSql(std::string_view sql, uint32_t base, const Reading &read) {
  try {
    const ParseRequest request{.text = sql, .base = base};
    Parse parse(request);
    return read(parse);
  } catch (const SyntaxError &error) {
    throw DatabaseError(ErrorCode::Syntax, fmt::format("in the stored SQL `{}`: {}", sql, error.message));
  }
}

template <typename Reading>
auto parseOrReport(const ParseRequest &request, Diagnostics &diagnostics, const Reading &read)
    -> std::optional<std::invoke_result_t<Reading, Parse &>> {
  try {
    Parse parse(request);
    return read(parse);
  } catch (const SyntaxError &error) {
    Diagnostic &diagnostic = error.variable.empty()
                                 ? diagnostics.error(error.problem, error.range, error.message)
                                 : diagnostics.variableNeeded(error.range, error.variable, "what stands here");
    if (!error.hint.empty())
      diagnostic.hint(error.hint);
    return std::nullopt;
  }
}

} // namespace

ast::Expression parseExpression(std::string_view sql, uint32_t base) {
  return parseStoredSql(sql, base, [](Parse &parse) { return parse.expression(); });
}

ast::Statement parseStatement(std::string_view sql) {
  return parseStoredSql(sql, 0, [](Parse &parse) { return parse.statement(Grammar::Sql); });
}

ast::Macro parseMacro(std::string_view sql) {
  return parseStoredSql(sql, 0, [](Parse &parse) { return parse.macro(); });
}

std::optional<ast::Statement> parseScriptStatement(const ParseRequest &request, Diagnostics &diagnostics) {
  return parseOrReport(request, diagnostics, [&](Parse &parse) { return parse.statement(request.grammar); });
}

std::optional<ast::job::Job> parseJob(const ParseRequest &request, Diagnostics &diagnostics) {
  return parseOrReport(request, diagnostics, [](Parse &parse) { return parse.job(); });
}

std::optional<std::vector<ast::job::Attribute>> parseJobVariables(const ParseRequest &request,
                                                                  Diagnostics &diagnostics) {
  return parseOrReport(request, diagnostics, [](Parse &parse) { return parse.jobVariables(); });
}

std::optional<ast::ObjectName> parseObjectName(const ParseRequest &request, Diagnostics &diagnostics) {
  return parseOrReport(request, diagnostics, [](Parse &parse) { return parse.objectName(); });
}

} // namespace mloadc
