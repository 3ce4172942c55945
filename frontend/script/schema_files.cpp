#include "frontend/script/schema_files.h"

#include "frontend/script/script_catalog.h"
#include "frontend/script/sql_lowering.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

/// How the lines begin that BTEQ and other query tools put around a definition. No SQL statement begins so.
bool isToolOutput(std::string_view line) {
  constexpr std::string_view starts[] = {".",     "***",       "+-",        "BTEQ",         "Teradata ",  "Enter your",
                                         "SHOW ", "Copyright", "Password:", "Request Text", "RequestText"};
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return sameName(line.substr(0, start.size()), start); });
}

/// Every line keeps its number.
std::string withoutToolOutput(std::string text) {
  for (size_t at = 0; (at = skipBlanksAndComments(text, at)) < text.size();) {
    if (isToolOutput(std::string_view(text).substr(at)))
      for (; at < text.size() && text[at] != '\n'; ++at)
        text[at] = ' ';
    else
      at = splitStatement(text, at, false)->whole.end;
  }
  return text;
}

void moveDiagnostics(Diagnostics &from, Diagnostics &to) {
  for (Diagnostic &diagnostic : from.take())
    to.add(std::move(diagnostic));
}

/// A schema holds no rows, and a name in it means one thing.
void checkSchemaStep(const StepAction &action, const ScriptCatalog &catalog, Diagnostics &diagnostics) {
  const auto *create = std::get_if<step::Create>(&action);
  if (std::holds_alternative<StatementPlan>(action) || (create && create->fill))
    diagnostics.error({}, "a schema file holds only definitions, but this statement changes rows");
  const auto earlier = create && !create->replace ? catalog.own.find(create->object.name.key()) : catalog.own.end();
  if (earlier != catalog.own.end() && earlier->second)
    if (const std::optional<std::string> difference = firstDifference(*earlier->second, create->object))
      diagnostics.error({},
                        fmt::format("`{}` is defined a second time, and {}", create->object.name.text(), *difference));
}

} // namespace

SchemaFiles::SchemaFiles(const ScriptOptions &options, Diagnostics &diagnostics) : rules(options.rules) {
  for (const ScriptFile &schema : options.schemas) {
    const ScriptOptions asScript{.script = {schema.name, withoutToolOutput(SourceFile({}, schema.bytes).text())}};
    File &file = files.emplace_back(File{std::make_unique<ScriptInput>(asScript, Grammar::Sql), {}});
    while (std::optional<ParsedStatement> statement = file.input->next({}))
      if (statement->tree)
        file.statements.push_back(std::move(*statement->tree));
    moveDiagnostics(file.input->diagnostics, diagnostics);
  }
}

std::vector<Table> SchemaFiles::definitions(const std::string &user, Catalog *store, Diagnostics &diagnostics) {
  ScriptCatalog catalog;
  catalog.store = store;
  std::vector<std::string> order;
  for (const File &file : files) {
    SemaContext context{catalog, file.input->diagnostics, rules, user};
    for (const ast::Statement &statement : file.statements) {
      context.diagnostics.setFallback(statement.range);
      const StepAction action = lowerSql(statement, context).action;
      checkSchemaStep(action, catalog, context.diagnostics);
      catalog.apply(action);
      if (const auto *create = std::get_if<step::Create>(&action))
        order.push_back(create->object.name.key());
      else if (const auto *rename = std::get_if<step::Rename>(&action))
        order.push_back(rename->to.key());
      moveDiagnostics(context.diagnostics, diagnostics);
    }
  }
  std::vector<Table> tables;
  for (const std::string &key : order)
    if (const auto entry = catalog.own.extract(key); entry && entry.mapped())
      tables.push_back(*entry.mapped());
  return tables;
}

} // namespace mloadc
