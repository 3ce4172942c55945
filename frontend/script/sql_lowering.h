// SQL outside a task, as steps.
#pragma once

#include "frontend/ir/ir.h"
#include "frontend/sema/context.h"
#include "frontend/syntax/ast.h"
#include "runtime/plan/step.h"

namespace mloadc {

struct LoweredAction {
  StepAction action; ///< a Declaration after an error
  ir::Module module = {};
};

bool isSql(const ast::Statement &statement);

/// DATABASE changes the context.
LoweredAction lowerSql(const ast::Statement &statement, SemaContext &context);

} // namespace mloadc
