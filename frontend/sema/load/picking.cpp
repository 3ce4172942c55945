#include "frontend/sema/load/picking.h"

#include "runtime/values/exact.h"

#include <algorithm>
#include <unordered_set>

namespace mloadc {
namespace {

struct PickingTerm {
  Equality sides;
  std::optional<uint16_t> column; ///< if an index on that column finds all the rows that must be tested
};

void addConjuncts(const ir::Builder &builder, ir::NodeId condition, std::vector<ir::NodeId> &conjuncts) {
  if (builder.kindOf(condition) != ir::NodeKind::And)
    return conjuncts.push_back(condition);
  for (const ir::NodeId operand : builder.node(condition).operands)
    addConjuncts(builder, operand, conjuncts);
}

bool alwaysConverts(const Type &from, const Type &to) {
  if (from.isServerType() || to.isServerType())
    return false;
  // UNICODE refuses one character of LATIN.
  if (from.isCharacter() && to.isCharacter())
    return from.repertoire == Repertoire::Latin && to.repertoire == Repertoire::Latin && to.length >= from.length;
  if (isExact(from) && isExact(to)) // an integer type holds only some numbers of its most digits
    return scaleOf(to) >= scaleOf(from) && wholeDigitsOf(to) - (to.isInteger() ? 1 : 0) >= wholeDigitsOf(from);
  return isExact(from) && to.kind == TypeKind::Float;
}

bool callCanFail(const ir::Builder &builder, Opcode opcode, const ir::Node &call) {
  if (opcode == Opcode::Assign || opcode == Opcode::Cast)
    return !alwaysConverts(builder.typeOf(call.operands.front()), call.type);
  if (opcode == Opcode::Like)
    return call.operands.size() > 2; // by its escape character
  return opcode != Opcode::TryCast && (opcode < Opcode::Equal || opcode > Opcode::GreaterOrEqual);
}

/// True where in doubt.
bool canFail(const ir::Builder &builder, ir::NodeId root) {
  std::unordered_set<ir::NodeId> seen{root};
  for (std::vector<ir::NodeId> pending{root}; !pending.empty();) {
    const ir::Node node = builder.node(pending.back());
    const std::optional<Opcode> opcode = builder.opcodeOf(pending.back());
    pending.pop_back();
    if (opcode && callCanFail(builder, *opcode, node))
      return true;
    for (const ir::NodeId operand : node.operands)
      if (seen.insert(operand).second)
        pending.push_back(operand);
  }
  return false;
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

bool reads(const ir::Builder &builder, ir::NodeId value, ir::NodeKind leaf) {
  return !builder.leavesOf(value, leaf).empty();
}

/// An equality with only the stored row on its left, and none of it on its right.
std::optional<Equality> equalityOfRowIn(const ir::Builder &builder, ir::NodeId condition) {
  std::optional<Equality> sides = equalityIn(builder, condition);
  if (!sides)
    return std::nullopt;
  if (!reads(builder, sides->left, ir::NodeKind::Stored))
    std::swap(sides->left, sides->right);
  if (!reads(builder, sides->left, ir::NodeKind::Stored) || reads(builder, sides->left, ir::NodeKind::Input) ||
      reads(builder, sides->right, ir::NodeKind::Stored))
    return std::nullopt;
  return sides;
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

Picking::Picking(ir::Builder &builder, ir::NodeId where, const std::function<ir::NodeId(ir::NodeId)> &overOperands)
    : builder(builder) {
  std::vector<ir::NodeId> written;
  addConjuncts(builder, where, written);
  for (const ir::NodeId part : written) {
    const ir::NodeId test = overOperands(part);
    std::optional<Equality> sides = equalityOfRowIn(builder, part);
    if (sides)
      sides->right = overOperands(sides->right);
    conjuncts.push_back({test, sides, canFail(builder, test)});
  }
  // An equality with a literal stays: in a built program the literal may be a parameter, whose conversion can fail.
  std::ranges::stable_partition(conjuncts, [&](const Conjunct &conjunct) {
    return conjunct.sides && !conjunct.canFail && reads(builder, conjunct.sides->right, ir::NodeKind::Operand);
  });
}

ir::NodeId Picking::condition() const {
  std::vector<ir::NodeId> tests(conjuncts.size());
  bool laterCanFail = false;
  for (size_t at = conjuncts.size(); at-- > 0;) {
    const Conjunct &conjunct = conjuncts[at];
    // AND would go on after an unknown.
    tests[at] =
        conjunct.sides && laterCanFail ? builder.coalesce({conjunct.test, builder.boolean(false)}) : conjunct.test;
    laterCanFail = laterCanFail || conjunct.canFail;
  }
  return builder.allOf(std::move(tests));
}

std::optional<PickPlan> Picking::plan(const Table &table, std::span<const Index> indexes,
                                      const std::vector<Type> &operands) const {
  // A row or a record for which a term fails gets the full test. But an index would not find such a row, and no term
  // can tell for which rows another kind of conjunct fails.
  std::vector<PickingTerm> terms;
  bool rowCanFail = false;
  for (const Conjunct &conjunct : conjuncts) {
    if (conjunct.sides) {
      rowCanFail = rowCanFail || canFail(builder, conjunct.sides->left);
      terms.push_back({*conjunct.sides, rowCanFail ? std::nullopt : indexableColumn(builder, conjunct.sides->left)});
    } else if (conjunct.canFail) {
      break;
    }
  }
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
  for (const PickingTerm &term : terms) {
    const ir::NodeId value = builder.withLeavesAs(term.sides.right, ir::NodeKind::Operand, ir::NodeKind::Input);
    plan.equalities.push_back({builder.typeOf(term.sides.left), builder.typeOf(value), term.sides.nullsMatch});
    stored.results.push_back({builder.substitute(term.sides.left, columnAsInput)});
    sought.results.push_back({value});
    if (indexValues.results.size() < plan.indexColumns.size())
      indexValues.results.push_back({builder.convert(value, table.columns[*term.column].type)});
  }
  plan.stored = builder.addKernel(std::move(stored));
  plan.sought = builder.addKernel(std::move(sought));
  if (!plan.indexColumns.empty())
    plan.indexValues = builder.addKernel(std::move(indexValues));
  return plan;
}

} // namespace mloadc
