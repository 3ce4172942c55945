#include "frontend/sema/context.h"

#include "frontend/ir/printer.h"
#include "runtime/plan/template.h"

#include <fmt/core.h>

namespace mloadc {

TableName SemaContext::qualified(const ast::ObjectName &name) const {
  return {name.database.empty() ? database : name.database, name.name};
}

std::optional<Table> SemaContext::findTable(const ast::ObjectName &name) const {
  const TableName wanted = qualified(name);
  std::optional<Table> table = catalog.findTable(wanted);
  if (table && (table->kind == ObjectKind::Table || table->kind == ObjectKind::View))
    return table;
  if (table) {
    refuse(name.range, fmt::format("`{}` is neither a table nor a view", wanted.text()), ErrorCode::NoSuchObject);
    return std::nullopt;
  }
  if (refusesVariable(name.database + name.name, name.range, "a table's name"))
    return std::nullopt;

  std::vector<std::string> neighbours;
  for (const Table &other : catalog.allTables())
    if (other.role == TableRole::User && other.name == TableName{wanted.database, other.name.name})
      neighbours.push_back(other.name.name);
  diagnostics.error(name.range, fmt::format("table `{}` does not exist", ir::readable(wanted.text())))
      .missing(wanted.database, wanted.name)
      .suggest(wanted.name, neighbours);
  return std::nullopt;
}

Diagnostic &SemaContext::refuse(SourceRange range, std::string message, ErrorCode code) const {
  return diagnostics.error(range, std::move(message)).refusedAs(code);
}

bool SemaContext::refusesVariable(std::string_view text, SourceRange range, std::string_view role) const {
  const std::vector<Placeholder> variables = placeholdersIn(text);
  if (variables.empty())
    return false;
  diagnostics.variableNeeded(range, variables.front().variable, role);
  return true;
}

} // namespace mloadc
