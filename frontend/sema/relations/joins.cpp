// Takes the conditions of a join apart. One that concerns a single source becomes its filter, or a look-up by an index.
// One that equates values of two sources becomes a key, by which the runtime can hash. Only the rest is tested pair by
// pair.
#include "frontend/sema/relations/relation_builder.h"

#include <algorithm>
#include <numeric>

namespace mloadc {

using relation::Id;
using relation::JoinKind;
using relation::Slot;

namespace {

/// Which source of a product has each slot.
class SlotOwners {
public:
  SlotOwners(const RelationBuilder &relations, const Product &product) : relations(relations) {
    for (size_t source = 0; source < product.sources.size(); ++source)
      for (const Slot slot : relations.makes(product.sources[source]))
        owners.emplace(slot, source);
  }

  size_t of(Slot slot) const { return owners.at(slot); }
  std::set<size_t> of(const Nodes &values) const {
    std::set<size_t> sources;
    for (const ir::NodeId value : values)
      for (const Slot slot : relations.dependencies(value))
        sources.insert(of(slot));
    return sources;
  }

  /// The two sources that an equality links, if each side is of just one.
  std::optional<std::pair<size_t, size_t>> linkedBy(const std::optional<Equality> &equality) const {
    if (!equality)
      return std::nullopt;
    const std::set<size_t> left = of(Nodes{equality->left}), right = of(Nodes{equality->right});
    const bool links = left.size() == 1 && right.size() == 1 && left != right;
    return links ? std::optional(std::pair(*left.begin(), *right.begin())) : std::nullopt;
  }

private:
  const RelationBuilder &relations;
  std::map<Slot, size_t> owners;
};

} // namespace

/// `(a AND b) OR (a AND c)` implies `a`, which may be a key.
Nodes RelationBuilder::commonConjuncts(ir::NodeId disjunction) {
  const Nodes branches = nodes.node(disjunction).operands;
  Nodes common = conjunctsOf({branches.front()});
  std::erase_if(common, [&](ir::NodeId conjunct) { return !equalityIn(conjunct); });
  for (size_t at = 1; at < branches.size() && !common.empty(); ++at) {
    const Nodes others = conjunctsOf({branches[at]});
    std::erase_if(common, [&](ir::NodeId conjunct) { return std::ranges::count(others, conjunct) == 0; });
  }
  return common;
}

// Here a condition that is unknown counts as false, which spares IN and NOT IN some of their work.
Nodes RelationBuilder::conjunctsOf(const Nodes &conditions) {
  Nodes conjuncts;
  std::set<ir::NodeId> seen;
  const std::function<void(ir::NodeId, bool)> add = [&](ir::NodeId condition, bool truth) {
    const ir::Node node = nodes.node(condition);
    const auto verdict = verdicts.find(condition);
    if (node.kind == ir::NodeKind::Not)
      return add(node.operands.front(), !truth);
    if (verdict != verdicts.end()) {
      add(verdict->second.sure, truth);
      return truth ? void() : add(verdict->second.possible, false);
    }
    const bool splits =
        truth ? node.kind == ir::NodeKind::And : node.kind == ir::NodeKind::Or && hasSubquery(condition);
    if (splits)
      return void(std::ranges::for_each(node.operands, [&](ir::NodeId operand) { add(operand, truth); }));
    if (truth && node.kind == ir::NodeKind::Or)
      std::ranges::for_each(commonConjuncts(condition), [&](ir::NodeId common) { add(common, true); });
    if (const ir::NodeId conjunct = truth ? condition : nodes.negation(condition); seen.insert(conjunct).second)
      conjuncts.push_back(conjunct);
  };
  for (const ir::NodeId condition : conditions)
    add(condition, true);
  return conjuncts;
}

relation::KeyPair RelationBuilder::keyPairOf(Slot left, Slot right, bool nullsMatch) const {
  return {left, right, std::max(keyOf(left).likeness, keyOf(right).likeness), nullsMatch};
}

/// The constant that the conditions equate with a slot, in the slot's type.
std::optional<ir::NodeId> RelationBuilder::valueFor(Slot slot, const Nodes &conjuncts) {
  const Type type = plan.slots[slot];
  const auto isTheSlot = [&](ir::NodeId node) {
    while (nodes.kindOf(node) == ir::NodeKind::Retype && nodes.typeOf(node).caseSpecific >= type.caseSpecific)
      node = nodes.node(node).operands[0];
    return slotOf(node) == slot;
  };
  for (const ir::NodeId condition : conjuncts) {
    const std::optional<Equality> equality = equalityIn(condition);
    if (!equality || equality->nullsMatch || (!isTheSlot(equality->left) && !isTheSlot(equality->right)))
      continue;
    const ir::NodeId value = isTheSlot(equality->left) ? equality->right : equality->left;
    if (nodes.leavesOf(value, ir::NodeKind::Input).empty())
      return nodes.convert(value, type);
  }
  return std::nullopt;
}

Id RelationBuilder::withLookup(Id source, const Nodes &conjuncts) {
  const auto table = scanned.find(source);
  if (table == scanned.end())
    return source;
  std::vector<Index> indexes{table->second.primaryIndex};
  std::ranges::copy(table->second.secondaryIndexes, std::back_inserter(indexes));
  auto narrowed = std::get<relation::Scan>(built[source].operation);
  for (const Index &index : indexes) {
    Nodes values;
    for (const uint16_t column : index.columns)
      if (const std::optional<ir::NodeId> value = valueFor(narrowed.slots[column], conjuncts))
        values.push_back(*value);
    if (values.empty() || values.size() < index.columns.size())
      continue;
    narrowed.lookupColumns = index.columns;
    narrowed.lookupSlots = project(narrowed.lookupRow.emplace(single()), values);
    return add(std::move(narrowed));
  }
  return source;
}

/// `ROW_NUMBER() OVER (PARTITION BY ...) = 1` needs no sort. It takes that condition out.
Id RelationBuilder::firstOfEachPartition(Id source, Nodes &conjuncts) {
  const auto *window = std::get_if<relation::Window>(&built[source].operation);
  if (!window || window->partition.empty() || window->functions.size() != 1 ||
      window->functions[0].aggregate.measure != relation::Measure::RowNumber)
    return source;
  const Slot number = window->functions[0].aggregate.result;
  const auto isOne = [&](ir::NodeId value) {
    const std::optional<Constant> known = nodes.constantOf(value);
    return known && !known->null && known->type.isInteger() && known->low == 1;
  };
  const auto wantsFirst = [&](ir::NodeId condition) {
    const Nodes sides = nodes.node(condition).operands;
    return nodes.opcodeOf(condition) == Opcode::Equal &&
           ((originOf(sides[0]) == number && isOne(sides[1])) || (originOf(sides[1]) == number && isOne(sides[0])));
  };
  if (std::erase_if(conjuncts, wantsFirst) == 0)
    return source;
  return compute(add(relation::Best{window->input, window->partition, window->order}), {nodes.integer(1)}, {number});
}

Id RelationBuilder::testSubquery(Id rows, ir::NodeId condition) {
  const bool negated = nodes.kindOf(condition) == ir::NodeKind::Not;
  const ir::Node tested = nodes.node(negated ? nodes.node(condition).operands.front() : condition);
  if (tested.kind == ir::NodeKind::Input && deferred.at(tested.index).tested)
    return match({negated ? JoinKind::Anti : JoinKind::Semi, rows, *deferred.at(tested.index).tested});
  SlotSet added;
  rows = withSubqueries(rows, {condition}, added);
  return compute(add(logical::Restricted{rows, condition}), {}, {}, std::move(added));
}

// The plainer conditions go first, and spare the subqueries rows.
Id RelationBuilder::restricted(Id source, const Nodes &conjuncts) {
  Nodes plain, nested;
  for (const ir::NodeId condition : conjuncts)
    (hasSubquery(condition) ? nested : plain).push_back(condition);
  Id rows = firstOfEachPartition(withLookup(source, plain), plain);
  if (!plain.empty())
    rows = add(logical::Restricted{rows, nodes.allOf(plain)});
  for (const ir::NodeId condition : nested)
    rows = testSubquery(rows, condition);
  return rows;
}

std::vector<size_t> RelationBuilder::componentsOf(const Product &product) const {
  const SlotOwners owners(*this, product);
  std::vector<size_t> components(product.sources.size());
  std::iota(components.begin(), components.end(), 0);
  const auto link = [&](size_t one, size_t other) {
    std::ranges::replace(components, size_t{std::max(components[one], components[other])},
                         size_t{std::min(components[one], components[other])});
  };
  for (const relation::KeyPair &pair : product.keys)
    link(owners.of(pair.left), owners.of(pair.right));
  for (const ir::NodeId condition : product.conditions)
    if (const auto ends = owners.linkedBy(equalityIn(condition)))
      link(ends->first, ends->second);
  return components;
}

Id RelationBuilder::join(const Product &product) {
  if (!needsOf(product).empty())
    return add(product);
  const Nodes conjuncts = conjunctsOf(product.conditions);
  if (product.sources.size() > 1)
    return joinSeveral({product.sources, conjuncts, product.keys});
  return restricted(product.sources.empty() ? single() : product.sources.front(), conjuncts);
}

Id RelationBuilder::joinSeveral(Product product) {
  const SlotOwners owners(*this, product);
  // In `a.x + b.y = c.z`, the left side is a key only once `a` and `b` are joined. So if nothing else links `c` to
  // them, each lot of linked sources is joined first.
  const std::vector<size_t> components = componentsOf(product);
  if (const size_t count = std::set(components.begin(), components.end()).size();
      count > 1 && count < components.size()) {
    std::map<size_t, Product> lots;
    Product whole;
    for (size_t source = 0; source < components.size(); ++source)
      lots[components[source]].sources.push_back(product.sources[source]);
    for (const relation::KeyPair &pair : product.keys)
      lots[components[owners.of(pair.left)]].keys.push_back(pair);
    for (const ir::NodeId condition : product.conditions) {
      std::set<size_t> involved;
      for (const size_t source : owners.of(Nodes{condition}))
        involved.insert(components[source]);
      (involved.size() == 1 ? lots[*involved.begin()] : whole).conditions.push_back(condition);
    }
    for (const auto &[first, lot] : lots)
      whole.sources.push_back(join(lot));
    return join(whole);
  }

  std::vector<Nodes> own(product.sources.size());
  Nodes equalities, nested;
  logical::Joined joined{.keys = product.keys};
  for (const ir::NodeId condition : product.conditions) {
    const std::set<size_t> sources = owners.of(Nodes{condition});
    if (sources.size() <= 1)
      own[sources.empty() ? 0 : *sources.begin()].push_back(condition);
    else if (owners.linkedBy(equalityIn(condition)))
      equalities.push_back(condition);
    else
      (hasSubquery(condition) ? nested : joined.conditions).push_back(condition);
  }
  for (size_t source = 0; source < own.size(); ++source)
    joined.inputs.push_back(restricted(product.sources[source], own[source]));
  for (const ir::NodeId condition : equalities) {
    const Equality equality = *equalityIn(condition);
    const auto [left, right] = *owners.linkedBy(equality);
    const Slot leftSlot = project(joined.inputs[left], {equality.left}).front();
    joined.keys.push_back(
        keyPairOf(leftSlot, project(joined.inputs[right], {equality.right}).front(), equality.nullsMatch));
  }
  return restricted(add(std::move(joined)), nested);
}

Id RelationBuilder::match(Matching matching) {
  if (!describe(matching).needs.empty())
    return add(std::move(matching));

  const SlotSet rightSlots = makesOf(matching.right);
  const bool dropsUnmatched = matching.kind == JoinKind::Inner || matching.kind == JoinKind::Semi;
  const Nodes conjuncts = conjunctsOf(std::exchange(matching.right.conditions, {}));
  if (dropsUnmatched && matching.right.sources.empty())
    return restricted(matching.left, conjuncts);
  Nodes ofLeft, linking;
  for (const ir::NodeId condition : conjuncts) {
    const SlotSet slots = dependencies(condition);
    (liesWithin(slots, rightSlots)                               ? matching.right.conditions
     : dropsUnmatched && liesWithin(slots, makes(matching.left)) ? ofLeft
                                                                 : linking)
        .push_back(condition);
  }
  matching.left = restricted(matching.left, ofLeft);

  // Sources that only the left side links would be multiplied, so the left side's values must come between them.
  const auto isOneLot = [&] {
    return std::ranges::all_of(componentsOf(matching.right), [](size_t first) { return first == 0; });
  };
  if (needsOf(matching.right).empty() && (linking.empty() || isOneLot()) &&
      std::ranges::none_of(linking, [&](ir::NodeId condition) { return hasSubquery(condition); }))
    return matchDirectly(matching, join(matching.right), linking);

  matching.right.merge({.conditions = linking});
  logical::Matched matched{
      .kind = matching.kind, .left = matching.left, .mark = matching.mark, .ifSeveral = matching.ifSeveral};
  matched.right = overOuterValues(join(matching.right), matching.left, matched.keys);
  return add(std::move(matched));
}

Id RelationBuilder::matchDirectly(const Matching &matching, Id right, const Nodes &linking) {
  const auto isOf = [&](Id side, ir::NodeId value) {
    const SlotSet slots = dependencies(value);
    return !slots.empty() && liesWithin(slots, makes(side));
  };
  Nodes guards, others, lefts, rights;
  std::vector<bool> nullsMatch;
  std::ranges::copy_if(linking, std::back_inserter(guards),
                       [&](ir::NodeId condition) { return isOf(matching.left, condition); });
  for (const ir::NodeId condition : linking) {
    std::optional<Equality> equality = equalityIn(condition);
    if (equality && isOf(right, equality->left))
      std::swap(equality->left, equality->right);
    if (!equality || !isOf(matching.left, equality->left) || !isOf(right, equality->right)) {
      others.push_back(condition);
      continue;
    }
    // In `ON a.kind = 'N' AND CAST(a.x AS INTEGER) = b.k`, the cast is not for rows of another kind.
    const bool isGuarded = !guards.empty() && !originOf(equality->left);
    lefts.push_back(isGuarded
                        ? nodes.choice({nodes.allOf(guards), equality->left, nodes.null(nodes.typeOf(equality->left))})
                        : equality->left);
    rights.push_back(equality->right);
    nullsMatch.push_back(equality->nullsMatch);
  }

  logical::Matched matched{.kind = matching.kind,
                           .left = matching.left,
                           .right = right,
                           .mark = matching.mark,
                           .ifSeveral = matching.ifSeveral};
  const Slots leftSlots = project(matched.left, lefts), rightSlots = project(matched.right, rights);
  for (size_t key = 0; key < leftSlots.size(); ++key)
    matched.keys.push_back(keyPairOf(leftSlots[key], rightSlots[key], nullsMatch[key]));
  if (!others.empty())
    matched.condition = nodes.allOf(others);
  return add(std::move(matched));
}

} // namespace mloadc
