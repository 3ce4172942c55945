#pragma once

#include <memory>
#include <optional>
#include <vector>

namespace mloadc::ast {

/// Leads a walk through the parts of a tree that are optional or repeated, and past the nodes that `Walker` has no
/// `walk` for. `Walker` derives from it, befriends it, and says `using TreeWalk::walk`.
template <typename Walker> class TreeWalk {
  friend Walker;
  TreeWalk() = default;

  template <typename Node> void walk(const Node &) {}

  template <typename Node> void walk(const std::optional<Node> &node) {
    if (node)
      walkAll(*node);
  }
  template <typename Node> void walk(const std::shared_ptr<const Node> &node) {
    if (node)
      walkAll(*node);
  }
  template <typename Node> void walk(const std::vector<Node> &nodes) {
    for (const Node &node : nodes)
      walkAll(node);
  }
  template <typename... Nodes> void walkAll(const Nodes &...nodes) { (static_cast<Walker *>(this)->walk(nodes), ...); }
};

} // namespace mloadc::ast
