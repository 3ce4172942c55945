// The text of `dump --emit=ir`. It is for people, and no program reads it back.
#pragma once

#include "frontend/ir/ir.h"
#include "runtime/plan/task_plan.h"

#include <string>

namespace mloadc::ir {

/// The parameters, then each kernel. A node is listed where a kernel first needs it; `?` follows a type that can
/// be NULL.
std::string printModule(const Module &module, const KernelSet &kernels);

/// The task's targets, imports and actions, then its module.
std::string printTask(const TaskPlan &task, const Module &module);

/// With placeholders spelt `&name`.
std::string readable(std::string_view text);

} // namespace mloadc::ir
