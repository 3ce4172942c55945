// EXPLAIN: the nodes that a statement would run, inputs first, with the rows that each is expected to give.
#include "runtime/query/memory_table.h"
#include "runtime/query/operators/node.h"
#include "runtime/query/run_statement.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mloadc {
namespace {

class StepList {
public:
  StepList() : lines(std::make_unique<MemoryTable>(TableName{"", "Explanation"})) {
    constexpr uint32_t longestLine = 4000;
    lines->define({{.name = "Explanation", .type = Type::text(TypeKind::VarChar, longestLine, Repertoire::Unicode)}});
  }

  /// Gives the number of the step from which the node's rows come; 0 for the one row of a query without tables.
  size_t add(const query::Node &node) {
    if (const auto known = numbers.find(&node); known != numbers.end())
      return known->second;
    std::vector<size_t> inputs;
    for (const std::shared_ptr<query::Node> &input : node.inputs)
      if (const size_t step = add(*input))
        inputs.push_back(step);
    const std::string description = node.description();
    if (description.empty())
      return inputs.empty() ? 0 : inputs.front();
    return numbers[&node] = addStep(description, inputs, node.expectedRows);
  }

  size_t addStep(std::string_view description, const std::vector<size_t> &inputs, double rows) {
    const std::string origin =
        inputs.empty() ? ""
                       : fmt::format(", from step{} {}", inputs.size() == 1 ? "" : "s", fmt::join(inputs, " and "));
    const std::string count = fmt::format("{:.0f}", rows);
    lines->add(
        {fmt::format("{}) {}{}: about {} row{}.", ++steps, description, origin, count, count == "1" ? "" : "s")});
    return steps;
  }

  std::unique_ptr<MemoryTable> lines;

private:
  std::map<const query::Node *, size_t> numbers;
  size_t steps = 0;
};

std::string endOf(const StatementPlan &plan, const RowFlow &flow) {
  if (plan.kind == StatementPlan::Kind::Select)
    return "Give the answer";
  if (!flow.counted)
    return fmt::format("Write the other rows of {} again, since it has no primary index", plan.table.text());
  const bool inserts = plan.inserts(flow);
  return fmt::format("{} {}",
                     flow.newRow.empty() ? "Delete from"
                     : inserts           ? "Insert into"
                                         : "Update",
                     plan.table.text());
}

} // namespace

std::unique_ptr<TableReader> explain(const StatementPlan &plan, const StatementSite &site) {
  Snapshot tables = site.snapshotFor(plan);
  query::Execution execution(plan, tables, site.session, site.resources);
  StepList steps;
  std::vector<std::shared_ptr<query::Node>> roots;
  for (const RowFlow &flow : plan.flowsIn(site.store.isServer())) {
    const query::Node &root = *roots.emplace_back(execution.node(flow.rows, {flow.oldRow, flow.newRow}));
    const size_t last = steps.add(root);
    steps.addStep(endOf(plan, flow), last == 0 ? std::vector<size_t>() : std::vector{last}, root.expectedRows);
  }
  if (plan.deletesAll()) {
    Snapshot target(site.store, {plan.table}, nullptr, site.temporaryStore);
    steps.addStep("Empty " + plan.table.text(), {}, static_cast<double>(target.open(plan.table).roughRowCount()));
  }
  return std::move(steps.lines);
}

} // namespace mloadc
