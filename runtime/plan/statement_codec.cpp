#include "runtime/plan/members.h"

namespace mloadc {

namespace relation {

void members(Archive &archive, Computation &computation) {
  archive("kernel", computation.kernel)("inputs", computation.inputs)("results", computation.results);
}

void members(Archive &archive, Key &key) {
  archive("slot", key.slot)("caseSpecific", key.caseSpecific)("scale", key.scale)("descending", key.descending);
}

void members(Archive &, Single &) {}

void members(Archive &archive, Scan &scan) {
  archive("table", scan.table)("columns", scan.columns)("slots", scan.slots);
  archive("lookupColumns", scan.lookupColumns)("lookup", scan.lookup);
}

void members(Archive &archive, Compute &compute) { archive("input", compute.input)("values", compute.values); }

void members(Archive &archive, Filter &filter) { archive("input", filter.input)("condition", filter.condition); }

void members(Archive &archive, Probe &probe) {
  archive("input", probe.input)("carried", probe.carried)("keys", probe.keys)("wanted", probe.wanted);
  archive("nullsMatch", probe.nullsMatch);
}

void members(Archive &archive, Join &join) {
  archive("kind", join.kind)("left", join.left)("right", join.right)("padded", join.padded);
}

void members(Archive &archive, Union &both) { archive("inputs", both.inputs); }

void members(Archive &archive, Aggregate &aggregate) {
  archive("kind", aggregate.kind)("argument", aggregate.argument)("distinct", aggregate.distinct);
  archive("result", aggregate.result);
}

void members(Archive &archive, Group &group) {
  archive("input", group.input)("keys", group.keys)("aggregates", group.aggregates);
}

void members(Archive &archive, Top &top) {
  archive("input", top.input)("carried", top.carried)("keys", top.keys)("count", top.count);
}

void members(Archive &archive, Subquery &subquery) {
  archive("kind", subquery.kind)("input", subquery.input)("value", subquery.value)("result", subquery.result);
  archive("constant", subquery.constant);
}

void members(Archive &archive, Operator &any) {
  size_t alternative = any.index();
  archive("operator", alternative);
  [&]<size_t... Index>(std::index_sequence<Index...>) {
    ((Index == alternative && Index != any.index() ? (void)any.emplace<Index>() : void()), ...);
  }(std::make_index_sequence<std::variant_size_v<Operator>>());
  std::visit([&](auto &chosen) { members(archive, chosen); }, any);
}

} // namespace relation

void members(Archive &archive, StatementPlan &statement) {
  archive("kind", statement.kind)("table", statement.table)("kernels", statement.kernels);
  archive("slots", statement.slots)("relations", statement.relations)("oldRows", statement.oldRows);
  archive("changes", statement.changes)("newRow", statement.newRow);
  archive("otherwise", statement.otherwise)("otherwiseRow", statement.otherwiseRow);
  archive("dropDuplicateRows", statement.dropDuplicateRows);
}

} // namespace mloadc
