// Finds the equalities by which a load's UPDATE or DELETE picks its rows: see PickPlan.
#pragma once

#include "frontend/ir/builder.h"
#include "runtime/plan/task_plan.h"

namespace mloadc {

struct Picking {
  PickPlan plan;
  /// The same WHERE with those equalities first. Nothing after one is computed unless it is true, so a row that they do
  /// not pick gives no error, and need not be looked at.
  ir::NodeId condition;
};

/// `condition` reads Stored and Input leaves. `overOperands` gives what reads a part of it from the work row, whose
/// operands have the types `operands`. The statement may use one of `indexes`. Adds the plan's kernels.
std::optional<Picking> planPicking(ir::Builder &builder, ir::NodeId condition, const Table &table,
                                   std::span<const Index> indexes, const std::vector<Type> &operands,
                                   const std::function<ir::NodeId(ir::NodeId)> &overOperands);

} // namespace mloadc
