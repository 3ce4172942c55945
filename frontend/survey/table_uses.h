// The tables that a script names. They come from its syntax, so they are known without any definition.
#pragma once

#include "frontend/sema/context.h"
#include "frontend/syntax/ast.h"
#include "runtime/plan/utility.h"

#include <map>
#include <set>

namespace mloadc {

/// Names as they are shown, by the same in upper case.
using TableNames = std::map<std::string, std::string>;

struct TableUses {
  TableNames read;
  TableNames written; ///< also those that are created, altered or dropped
  /// What it creates for other scripts to use, a load's error tables among them. A database may be a placeholder.
  std::vector<TableName> created;
};

/// Volatile tables are left out, and so are a load's work and error tables, unless SQL names them.
class TableUseFinder {
public:
  explicit TableUseFinder(Utility utility) : utility(utility) {}

  void note(const ast::Statement &statement, const SemaContext &statementContext);

  TableUses uses;

private:
  class Walk;
  Utility utility;
  std::set<std::string> volatileTables;
};

} // namespace mloadc
