// Builds a statement's operators. Expressions become kernels only at the end, and only if their values are used.
#pragma once

#include "frontend/sema/equality.h"
#include "frontend/sema/relations/logical.h"

#include <deque>
#include <map>

namespace mloadc {

class RelationBuilder {
public:
  using Id = relation::Id;
  using Slot = relation::Slot;

  explicit RelationBuilder(const DataRules &rules) : nodes(rules) {}
  RelationBuilder(const RelationBuilder &) = delete;
  RelationBuilder &operator=(const RelationBuilder &) = delete;

  // Slots: relation_builder.cpp

  Slot newSlot(const Type &type);
  Slots newSlots(std::span<const Type> types);
  ir::NodeId read(Slot slot) { return nodes.leaf(ir::NodeKind::Input, slot, plan.slots[slot], true); }
  Nodes read(const Slots &slots);
  /// The slot that a node merely reads, if that is all it does.
  std::optional<Slot> slotOf(ir::NodeId node) const;
  /// The slot whose value a node has, perhaps under another type.
  std::optional<Slot> originOf(ir::NodeId node) const;
  /// A key that compares a slot with others of its own type.
  relation::Key keyOf(Slot slot) const;
  std::vector<relation::Key> keysOf(const Slots &slots) const;
  /// The slots that an operator has for those who use it, and those that it reads from outside.
  const SlotSet &makes(Id id) const { return built[id].makes; }
  const SlotSet &needs(Id id) const { return built[id].needs; }
  /// The slots that must be there before a node can be computed.
  SlotSet dependencies(ir::NodeId node) const;

  // Operators: relation_builder.cpp

  /// For an operator without expressions.
  Id add(logical::Operator operation);
  Id single() { return add(relation::Single{}); }
  Id scan(const Table &table);
  /// Extends `rows` so that it has each value in a slot, and gives those.
  Slots project(Id &rows, const Nodes &values);
  Id compute(logical::Computed computed);
  Id compute(Id rows, const Nodes &values, Slots results, SlotSet hidden = {});
  /// Moves some slots to new ones, so that the rows can be joined to others that have the old ones. It adds the pairs
  /// of old and new to `keys`, in which NULL matches NULL.
  Id renamed(Id rows, std::span<const relation::Key> slots, std::vector<relation::KeyPair> &keys);

  // Joins: joins.cpp

  /// Puts each condition where it first can be tested. The runtime orders the joins.
  Id join(const Product &product);
  Id filter(Id rows, const Nodes &conditions) { return join({{rows}, conditions}); }
  Id match(Matching matching);
  Nodes conjunctsOf(const Nodes &conditions);
  std::optional<Equality> equalityIn(ir::NodeId condition) const { return mloadc::equalityIn(nodes, condition); }
  relation::KeyPair keyPairOf(Slot left, Slot right, bool nullsMatch) const;

  // Subqueries: decorrelation.cpp

  /// These give nodes that stand for a subquery, which is joined to whatever rows they are computed for.
  ir::NodeId exists(const Product &rows);
  /// The value of its only row, or NULL.
  ir::NodeId onlyValue(const Product &rows, ir::NodeId value);
  /// Whether some row differs from the outer one only where one of them is NULL. The outer values are on the left.
  ir::NodeId existsButForNulls(const Product &rows, const std::vector<Equality> &pairs);
  /// True if `sure` is. Otherwise unknown if `possible` is true, and false if it is not. Neither is ever NULL.
  ir::NodeId threeValued(ir::NodeId sure, ir::NodeId possible);
  bool hasSubquery(ir::NodeId node) const;

  // plan_writer.cpp

  /// Once the plan's flows are set: writes the operators that they use, with their kernels, into the plan.
  void finish();

  ir::Builder nodes;
  StatementPlan plan;

private:
  friend class PlanWriter;
  friend class Decorrelation;

  struct Built {
    logical::Operator operation;
    SlotSet makes, needs;
  };
  /// A subquery, by the slot of its result.
  struct Deferred {
    SlotSet needs;
    std::function<Id(Id rows)> attach;
    std::optional<Product> tested = {}; ///< if it is just an EXISTS
  };
  struct Verdicts {
    ir::NodeId sure, possible;
  };

  Built describe(logical::Operator operation) const;
  /// What an operator itself reads of its inputs' rows.
  SlotSet readsOf(const logical::Operator &operation) const;
  SlotSet needsOf(const Product &product, const Nodes &values = {}) const;
  SlotSet makesOf(const Product &product) const;

  Id restricted(Id source, const Nodes &conjuncts);
  Id testSubquery(Id rows, ir::NodeId condition);
  Id withLookup(Id source, const Nodes &conjuncts);
  std::optional<ir::NodeId> valueFor(Slot slot, const Nodes &conjuncts);
  Id firstOfEachPartition(Id source, Nodes &conjuncts);
  Nodes commonConjuncts(ir::NodeId disjunction);
  Id joinSeveral(Product product);
  Id matchDirectly(const Matching &matching, Id right, const Nodes &linking);
  /// For each source, the first one that it is linked to through equalities of two sources.
  std::vector<size_t> componentsOf(const Product &product) const;

  ir::NodeId defer(Slot result, Deferred subquery);
  Id withSubqueries(Id rows, const Nodes &values, SlotSet &added);
  /// For open rows: their rows for each different value that `outer` has in the slots that they need. `keys` gets the
  /// pairs that join them to `outer`.
  Id overOuterValues(Id open, Id outer, std::vector<relation::KeyPair> &keys);

  std::deque<Built> built;
  std::map<Id, Table> scanned;
  std::map<Slot, Deferred> deferred;
  std::map<ir::NodeId, Verdicts> verdicts; ///< of `threeValued`
};

} // namespace mloadc
