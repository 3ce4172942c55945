// Text to syntax trees. ANTLR's types end here.
#pragma once

#include "frontend/diagnostics/diagnostics.h"
#include "frontend/syntax/ast.h"
#include "frontend/syntax/ast_job.h"
#include "runtime/plan/utility.h"
#include "runtime/values/rules.h"

#include <optional>
#include <string>
#include <string_view>

namespace mloadc {

// For the SQL that the catalog keeps as text: defaults, checks, partitioning and views. The trees have no places.
// These throw a DatabaseError (ErrorCode::Syntax) if the text does not parse.

/// With a `base`, the tree has places after all: offsets in `sql`, plus the base.
ast::Expression parseExpression(std::string_view sql, uint32_t base = 0);
/// One SQL statement. A view's `definitionSql` gives an ast::CreateView.
ast::Statement parseStatement(std::string_view sql);
/// A macro's `definitionSql`.
ast::Macro parseMacro(std::string_view sql);

/// TPump's commands are in MultiLoad's grammar.
struct ParseRequest {
  std::string_view text; ///< one statement as the script reader gives it: no comments, and no semicolon
  Grammar grammar = Grammar::Sql;
  uint32_t base = 0;   ///< the position of its first byte; 0 if it has no place
  bool strict = false; ///< refuse the loose spellings
  ClientCharset charset;
};

/// Nothing if it reported an error.
std::optional<ast::Statement> parseScriptStatement(const ParseRequest &request, Diagnostics &diagnostics);

// For Parallel Transporter. These too give nothing if they reported an error.
std::optional<ast::job::Job> parseJob(const ParseRequest &request, Diagnostics &diagnostics);
std::optional<std::vector<ast::job::Attribute>> parseJobVariables(const ParseRequest &request,
                                                                  Diagnostics &diagnostics);
std::optional<ast::ObjectName> parseObjectName(const ParseRequest &request, Diagnostics &diagnostics);

/// The tree as indented text, for `dump --emit=ast`.
std::string printAst(const ast::Statement &statement);
/// It leaves out the values of attributes, which may be passwords.
std::string printAst(const ast::job::Job &job);

} // namespace mloadc
