#include "frontend/sema/equality.h"

namespace mloadc {

std::optional<Equality> equalityIn(const ir::Builder &nodes, ir::NodeId condition) {
  const std::vector<ir::NodeId> operands = nodes.node(condition).operands;
  if (nodes.opcodeOf(condition) == Opcode::Equal)
    return Equality{operands[0], operands[1]};
  if (nodes.kindOf(condition) != ir::NodeKind::Or || operands.size() != 2)
    return std::nullopt;

  // `a = b OR (a IS NULL AND b IS NULL)`, in any order. The comparison may have converted its operands.
  const bool equalsFirst = nodes.opcodeOf(operands[0]) == Opcode::Equal;
  const ir::NodeId equal = operands[equalsFirst ? 0 : 1];
  const ir::Node both = nodes.node(operands[equalsFirst ? 1 : 0]);
  if (nodes.opcodeOf(equal) != Opcode::Equal || both.kind != ir::NodeKind::And || both.operands.size() != 2)
    return std::nullopt;
  const auto testsForNull = [&](ir::NodeId test, ir::NodeId value) {
    if (nodes.kindOf(test) != ir::NodeKind::IsNull)
      return false;
    const ir::NodeId tested = nodes.node(test).operands.front();
    while (value != tested && (nodes.kindOf(value) == ir::NodeKind::Retype || nodes.opcodeOf(value) == Opcode::Assign))
      value = nodes.node(value).operands.front();
    return value == tested;
  };
  const std::vector<ir::NodeId> sides = nodes.node(equal).operands;
  for (const size_t first : {0, 1})
    if (testsForNull(both.operands[first], sides[0]) && testsForNull(both.operands[1 - first], sides[1]))
      return Equality{sides[0], sides[1], true};
  return std::nullopt;
}

} // namespace mloadc
