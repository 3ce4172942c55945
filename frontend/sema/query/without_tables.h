// The compiler gives up on a statement at its first unknown table. A check must still find what no definition can mend.
#pragma once

#include "frontend/sema/context.h"
#include "frontend/syntax/ast.h"

namespace mloadc {

/// If the statement names a table or a macro that the catalog lacks, checks its functions, its constants and its
/// number of values. It may report again what the compiler reports.
void checkWithoutTables(const ast::Statement &statement, const SemaContext &context);

} // namespace mloadc
