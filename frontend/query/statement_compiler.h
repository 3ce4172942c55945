// Compiles the SQL that reads or changes rows outside a task.
//
// Each function gives nothing if it reported an error. An error that Teradata would report too has a `code`, so that
// it only sets &SYSRC; one without a code names something that mloadc does not support.
#pragma once

#include "frontend/ir/ir.h"
#include "frontend/syntax/ast_sql.h"
#include "frontend/syntax/diagnostics.h"
#include "runtime/plan/statement_plan.h"

#include <optional>
#include <string>
#include <vector>

namespace mloadc {

struct SqlEnvironment {
  Catalog &catalog;
  std::string database; ///< the default one
  DataRules rules;
  Diagnostics &diagnostics;
};

struct CompiledStatement {
  StatementPlan plan; ///< without its code
  ir::Module module;
};

std::optional<CompiledStatement> compileStatement(const ast::Insert &insert, const SqlEnvironment &environment);
std::optional<CompiledStatement> compileStatement(const ast::Update &update, const SqlEnvironment &environment);
std::optional<CompiledStatement> compileStatement(const ast::Delete &erase, const SqlEnvironment &environment);

/// What CREATE TABLE ... AS ... WITH DATA inserts into `table`, which the catalog need not have yet.
std::optional<CompiledStatement> compileFill(const Table &table, const ast::Query &query,
                                             const SqlEnvironment &environment);
std::optional<CompiledStatement> compileFill(const Table &table, const ast::ObjectName &source,
                                             const SqlEnvironment &environment);

/// The rows of a view, as an INSERT without a table. It sets the view's columns to what they are now.
std::optional<CompiledStatement> compileView(Table &view, const SqlEnvironment &environment);

/// Checks a query, and gives the names and types of its columns. An expression without an alias has an empty name.
std::optional<std::vector<Column>> describeQuery(const ast::Query &query, const SqlEnvironment &environment);

} // namespace mloadc
