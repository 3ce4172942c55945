// The order in which a load's UPDATE or DELETE tests its WHERE, and the equalities that pick its rows: see PickPlan.
//
// Equalities between the row and the record that cannot fail come first. All else keeps its written order, so a guard
// still protects what follows it. Nothing after an equality is computed unless that is true.
#pragma once

#include "frontend/sema/equality.h"
#include "runtime/plan/task_plan.h"

namespace mloadc {

class Picking {
public:
  /// `where` reads Stored and Input leaves. `overOperands` gives what reads a part of it from the work row. It sees
  /// the conjuncts in their written order, which decides the order of the operands that work tables hold.
  Picking(ir::Builder &builder, ir::NodeId where, const std::function<ir::NodeId(ir::NodeId)> &overOperands);

  /// The WHERE in the order of testing, over the row and the work row's operands.
  ir::NodeId condition() const;
  /// It passes over a row only where `condition` would neither hold nor fail. The operands have the types `operands`,
  /// and the statement may use one of `indexes`. Adds the plan's kernels.
  std::optional<PickPlan> plan(const Table &table, std::span<const Index> indexes,
                               const std::vector<Type> &operands) const;

private:
  struct Conjunct {
    ir::NodeId test;
    std::optional<Equality> sides; ///< if it equates the row, on the left, with what does not depend on the row
    bool canFail;
  };

  ir::Builder &builder;
  std::vector<Conjunct> conjuncts; ///< in the order of testing
};

} // namespace mloadc
