#pragma once

#include "frontend/ir/builder.h"

namespace mloadc {

/// Two values that a condition equates.
struct Equality {
  ir::NodeId left;
  ir::NodeId right;
  bool nullsMatch = false;
};

std::optional<Equality> equalityIn(const ir::Builder &nodes, ir::NodeId condition);

} // namespace mloadc
