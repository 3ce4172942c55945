#include "frontend/sema/load/picking.h"

#include "frontend/sema/equality.h"
#include "runtime/values/exact.h"

#include <algorithm>

namespace mloadc {
namespace {

/// The stored row is on the left.
struct PickingTerm {
  ir::NodeId condition;
  Equality sides;
  std::optional<uint16_t> column; ///< if an index on that column finds all the rows for which it holds
};

void addConjuncts(const ir::Builder &builder, ir::NodeId condition, std::vector<ir::NodeId> &conjuncts) {
  if (builder.kindOf(condition) != ir::NodeKind::And)
    return conjuncts.push_back(condition);
  for (const ir::NodeId operand : builder.node(condition).operands)
    addConjuncts(builder, operand, conjuncts);
}

/// Whether values that differ in `from` still do once they are compared as `to`.
bool keepsValuesApart(const Type &from, const Type &to) {
  constexpr int floatDigits = 15;
  if (from.isCharacter() && to.isCharacter())
    return to.caseSpecific >= from.caseSpecific && to.length >= from.length && !to.upperCase &&
           from.serverKind == to.serverKind;
  return isExact(from) && to.kind == TypeKind::Float && wholeDigitsOf(from) + scaleOf(from) <= floatDigits;
}

std::optional<uint16_t> indexableColumn(const ir::Builder &builder, ir::NodeId side) {
  const ir::Node node = builder.node(side);
  if (node.kind == ir::NodeKind::Stored)
    return node.index;
  const bool converts = node.kind == ir::NodeKind::Retype || builder.opcodeOf(side) == Opcode::Assign;
  if (converts && builder.kindOf(node.operands[0]) == ir::NodeKind::Stored &&
      keepsValuesApart(builder.typeOf(node.operands[0]), node.type))
    return builder.node(node.operands[0]).index;
  return std::nullopt;
}

std::optional<PickingTerm> pickingTermOf(const ir::Builder &builder, ir::NodeId condition) {
  const auto reads = [&](ir::NodeId side, ir::NodeKind leaf) { return !builder.leavesOf(side, leaf).empty(); };
  std::optional<Equality> sides = equalityIn(builder, condition);
  if (!sides)
    return std::nullopt;
  if (!reads(sides->left, ir::NodeKind::Stored))
    std::swap(sides->left, sides->right);
  if (!reads(sides->left, ir::NodeKind::Stored) || reads(sides->left, ir::NodeKind::Input) ||
      reads(sides->right, ir::NodeKind::Stored))
    return std::nullopt;
  return PickingTerm{condition, *sides, indexableColumn(builder, sides->left)};
}

/// Gives the columns of the best index that the terms cover, and puts their terms first, in the same order.
std::vector<uint16_t> chooseIndex(std::span<const Index> indexes, std::vector<PickingTerm> &terms) {
  const auto isGiven = [&](uint16_t column) { return std::ranges::count(terms, column, &PickingTerm::column) != 0; };
  const auto rank = [](const Index &index) { return std::pair(index.unique, index.columns.size()); };
  const Index *best = nullptr;
  for (const Index &index : indexes)
    if (std::ranges::all_of(index.columns, isGiven) && (!best || rank(index) > rank(*best)))
      best = &index;
  if (!best)
    return {};
  for (auto place = terms.begin(); const uint16_t column : best->columns)
    std::iter_swap(place++, std::ranges::find(terms, column, &PickingTerm::column));
  return best->columns;
}

} // namespace

std::optional<Picking> planPicking(ir::Builder &builder, ir::NodeId condition, const Table &table,
                                   std::span<const Index> indexes, const std::vector<Type> &operands,
                                   const std::function<ir::NodeId(ir::NodeId)> &overOperands) {
  std::vector<ir::NodeId> conjuncts, others;
  std::vector<PickingTerm> terms;
  addConjuncts(builder, condition, conjuncts);
  for (const ir::NodeId conjunct : conjuncts)
    if (const std::optional<PickingTerm> term = pickingTermOf(builder, conjunct))
      terms.push_back(*term);
    else
      others.push_back(conjunct);
  if (terms.empty())
    return std::nullopt;

  PickPlan plan{.operands = operands, .indexColumns = chooseIndex(indexes, terms)};
  ir::Scalar stored, sought{.inputs = operands}, indexValues{.inputs = operands};
  const auto columnAsInput = [&](ir::NodeId id) -> std::optional<ir::NodeId> {
    const ir::Node leaf = builder.node(id);
    if (leaf.kind != ir::NodeKind::Stored)
      return std::nullopt;
    const size_t input = std::ranges::find(plan.columns, leaf.index) - plan.columns.begin();
    if (input == plan.columns.size()) {
      plan.columns.push_back(leaf.index);
      stored.inputs.push_back(leaf.type);
    }
    return builder.leaf(ir::NodeKind::Input, input, leaf.type, leaf.nullable);
  };
  std::vector<ir::NodeId> ordered;
  for (const PickingTerm &term : terms) {
    const ir::NodeId value =
        builder.withLeavesAs(overOperands(term.sides.right), ir::NodeKind::Operand, ir::NodeKind::Input);
    plan.equalities.push_back({builder.typeOf(term.sides.left), builder.typeOf(value), term.sides.nullsMatch});
    stored.results.push_back({builder.substitute(term.sides.left, columnAsInput)});
    sought.results.push_back({value});
    if (ordered.size() < plan.indexColumns.size())
      indexValues.results.push_back({builder.convert(value, table.columns[*term.column].type)});
    const bool isLast = ordered.size() + 1 == conjuncts.size();
    ordered.push_back(isLast ? term.condition : builder.coalesce({term.condition, builder.boolean(false)}));
  }
  ordered.insert(ordered.end(), others.begin(), others.end());
  plan.stored = builder.addKernel(std::move(stored));
  plan.sought = builder.addKernel(std::move(sought));
  if (!plan.indexColumns.empty())
    plan.indexValues = builder.addKernel(std::move(indexValues));
  return Picking{std::move(plan), overOperands(builder.allOf(std::move(ordered)))};
}

} // namespace mloadc
