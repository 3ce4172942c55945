#include "frontend/ir/prune.h"

#include <functional>
#include <unordered_map>
#include <utility>

namespace mloadc::ir {
namespace {

/// Visits each NodeId that a kernel holds.
struct RootVisitor {
  std::function<void(NodeId &)> action;

  void operator()(Cell &cell) const { action(cell.value); }
  void operator()(Check &check) const { action(check.condition); }
  void operator()(std::optional<Cell> &cell) const {
    if (cell)
      action(cell->value);
  }
  void operator()(Action &made) const { each(made.image, made.operands, made.checks); }
  void operator()(Apply &apply) const {
    if (apply.condition)
      action(*apply.condition);
    each(apply.actions);
  }
  void operator()(Acquire &kernel) const { each(kernel.applies); }
  void operator()(Match &kernel) const { action(kernel.condition); }
  void operator()(Update &kernel) const { each(kernel.columns, kernel.checks); }
  void operator()(Purge &kernel) const { action(kernel.condition); }
  void operator()(Scalar &kernel) const { each(kernel.results, kernel.checks); }

  template <typename First, typename... Rest> void each(std::vector<First> &first, Rest &...rest) const {
    for (First &part : first)
      (*this)(part);
    (each(rest), ...);
  }
};

void forEachRoot(Module &module, std::function<void(NodeId &)> action) {
  const RootVisitor visitor{std::move(action)};
  for (Kernel &kernel : module.kernels)
    std::visit(visitor, kernel.body);
}

/// Refills a list with those of its entries that are asked for.
template <typename Entry> class Sieve {
public:
  explicit Sieve(std::vector<Entry> &list) : kept(list), all(std::exchange(list, {})) {}

  uint32_t keep(uint32_t index) {
    const auto [place, added] = newIndex.try_emplace(index, static_cast<uint32_t>(kept.size()));
    if (added)
      kept.push_back(std::move(all[index]));
    return place->second;
  }

private:
  std::vector<Entry> &kept;
  std::vector<Entry> all;
  std::unordered_map<uint32_t, uint32_t> newIndex;
};

} // namespace

void prune(Program &program) {
  Module &module = program.module;
  std::vector<bool> used(module.nodes.size());
  forEachRoot(module, [&](NodeId &root) { used[root] = true; });
  for (size_t id = used.size(); id-- > 0;)
    if (used[id])
      for (const NodeId operand : module.nodes[id].operands)
        used[operand] = true;

  Sieve nodes(module.nodes);
  Sieve constants(module.constants);
  Sieve operations(program.kernels.operations);
  Sieve parameters(program.kernels.parameters);
  for (NodeId id = 0; id < used.size(); ++id) {
    if (!used[id])
      continue;
    const NodeId keptId = nodes.keep(id);
    Node &node = module.nodes[keptId];
    for (NodeId &operand : node.operands)
      operand = nodes.keep(operand);
    if (node.kind == NodeKind::Constant)
      node.index = constants.keep(node.index);
    else if (node.kind == NodeKind::Call)
      node.index = operations.keep(node.index);
    else if (node.kind == NodeKind::Parameter)
      node.index = parameters.keep(node.index);
  }
  forEachRoot(module, [&](NodeId &root) { root = nodes.keep(root); });
}

} // namespace mloadc::ir
