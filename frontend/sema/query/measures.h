// The aggregates and window functions of one SELECT. Each is made of a few *measures*, which the runtime computes, and
// which stand as slots in the SELECT's expressions until its rows are grouped, and its windows added.
#pragma once

#include "frontend/sema/query/query_compiler.h"

namespace mloadc {

/// A window, with its expressions checked.
struct CheckedWindow {
  Nodes partition;
  Nodes order;
  std::vector<relation::Key> directions; ///< for `order`, without slots
  bool partitionsByGroups = false;

  bool operator==(const CheckedWindow &) const = default;
};

struct MeasureUse {
  relation::Measure measure = relation::Measure::Count;
  Checked argument;
  bool distinct = false;
  std::optional<CheckedWindow> window;
  relation::Frame frame;
  relation::Slot result = 0;
  SourceRange range;
};

/// Reports a Windowed expression, and gives true, if mloadc lacks its function.
bool refusesWindowFunction(const ast::Expression &call, const SemaContext &context);

class Measures {
public:
  Measures(RelationBuilder &relations, const SemaContext &context)
      : relations(relations), nodes(relations.nodes), context(context) {}

  /// An Aggregate or a Windowed expression.
  Checked check(const ast::Expression &call, ExpressionChecker &checker);
  /// These report a value that uses one where it cannot stand, and give true.
  bool refusesAggregate(ir::NodeId value, SourceRange range, std::string_view place) const;
  bool refusesWindow(ir::NodeId value, SourceRange range, std::string_view place) const;

  /// The groups of `rows`. The slots of `keys` come back in `keySlots`.
  relation::Id group(relation::Id rows, const Nodes &keys, const std::vector<std::vector<size_t>> &sets,
                     Slots &keySlots);
  relation::Id addWindows(relation::Id rows);

  std::vector<MeasureUse> aggregates, windows;
  std::vector<MeasureUse> groupings; ///< GROUPING(x)

private:
  // measures.cpp
  /// `use` says all but what is measured.
  Checked aggregate(const ast::Expression &call, MeasureUse use, ExpressionChecker &checker);
  Checked windowFunction(const ast::Expression &call, ExpressionChecker &checker);
  Checked shiftedValue(const ast::Expression &call, MeasureUse use, ExpressionChecker &checker);
  Checked argumentOf(const ast::Expression &expression, bool ofWindow, ExpressionChecker &checker) const;
  ir::NodeId measured(MeasureUse use, relation::Measure measure, Checked argument);
  bool usesAny(ir::NodeId value, const std::vector<MeasureUse> &uses) const;

  // grouping.cpp
  relation::Id groupOnce(relation::Id rows, const Slots &keys, const Slots &arguments);

  RelationBuilder &relations;
  ir::Builder &nodes;
  const SemaContext &context;
};

} // namespace mloadc
