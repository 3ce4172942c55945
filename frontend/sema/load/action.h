// Divides a statement's work between acquisition, which sees the record, and application, which sees the row.
//
// Acquisition makes the work row: the image (an INSERT's row, or else the key and the plainly set values), and
// operands for all else that application needs of the record. What goes where follows from the statement's form and
// the types of its fields, and never from a literal: a built program, to which a literal may be a parameter, must
// read the work rows that `run` wrote.
#pragma once

#include "frontend/sema/load/dml.h"

#include <unordered_map>

namespace mloadc {

class ActionLowering {
public:
  /// `record` is null for a delete task without an import.
  ActionLowering(ir::Builder &builder, const RecordValues *record, const LoadTarget &target);

  /// An INSERT, an UPDATE or DELETE, or both for an upsert; the other is null. Adds the match and update kernels.
  void lower(const CheckedDml *search, const CheckedDml *insert);
  /// A delete task's statement. The action has only operands.
  PurgePlan lowerPurge(const CheckedDml &erase);

  ir::Action action;
  ActionPlan plan;

private:
  void placeInImage(ir::Cell cell);
  void noteSource(const ir::Cell &cell);
  void requireSameKey(const std::vector<ir::Cell> &key);
  ir::Cell updatedCell(ir::Cell cell, bool imageIsFree);
  ir::NodeId operand(ir::NodeId value, uint16_t column, bool notNull = false);
  ir::NodeId overOperands(ir::NodeId root, uint16_t column,
                          const std::unordered_map<ir::NodeId, uint16_t> &convertedEarly = {});
  ir::NodeId conditionOverOperands(const std::vector<ir::NodeId> &conditions);
  void findComparedFields(ir::NodeId condition, std::unordered_map<ir::NodeId, uint16_t> &found) const;
  std::optional<ir::Node> convertedLeaf(ir::NodeId value, ir::NodeKind kind) const;

  ir::Builder &builder;
  const RecordValues *record;
  std::unordered_map<ir::NodeId, uint32_t> operandIndex;
};

} // namespace mloadc
