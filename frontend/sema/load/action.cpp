#include "frontend/sema/load/action.h"

#include "frontend/sema/load/picking.h"

#include <algorithm>

namespace mloadc {

ActionLowering::ActionLowering(ir::Builder &builder, const RecordValues *record, const LoadTarget &target)
    : builder(builder), record(record) {
  const Table &table = target.target->table;
  action.target = plan.target = target.index;
  for (const Column &column : table.columns) {
    action.shape.image.push_back(column.type);
    action.shape.columnNames.push_back(column.name);
  }
  action.primaryIndex = table.primaryIndex.columns;
  action.image.resize(table.columns.size());
  plan.sourceFields.assign(table.columns.size(), -1);
}

void ActionLowering::lower(const CheckedDml *search, const CheckedDml *insert) {
  plan.kind = search && insert ? ActionKind::Upsert : (search ? search : insert)->kind;
  plan.keyed = !search || !search->key.empty();
  if (!plan.keyed)
    action.primaryIndex.clear();
  for (const ir::Cell &cell : insert ? insert->cells : search->key)
    placeInImage(cell);
  if (search && insert)
    requireSameKey(search->key);
  if (insert)
    action.checks.insert(action.checks.end(), insert->checks.begin(), insert->checks.end());
  if (!search)
    return;

  const ir::NodeId where = builder.allOf(search->conditions);
  std::unordered_map<ir::NodeId, uint16_t> compared;
  findComparedFields(where, compared);
  const Picking picking(builder, where, [&](ir::NodeId part) { return overOperands(part, noColumn, compared); });
  std::vector<std::optional<ir::Cell>> columns(action.image.size());
  for (const ir::Cell &cell : search->cells) {
    columns[cell.column] = updatedCell(cell, !insert);
    plan.setColumns.push_back(cell.column);
  }
  std::ranges::sort(plan.setColumns);
  // Only now is the shape complete.
  const Table &table = search->target->target->table;
  if (!plan.keyed)
    plan.pick = picking.plan(table, table.secondaryIndexes, action.shape.operands);
  else if (!table.primaryIndex.unique)
    plan.pick = picking.plan(table, {}, action.shape.operands);
  if (!search->conditions.empty())
    plan.match = builder.addKernel(ir::Match{action.shape, picking.condition()});
  if (search->kind == ActionKind::Update)
    plan.update = builder.addKernel(ir::Update{action.shape, std::move(columns), search->checks});
}

PurgePlan ActionLowering::lowerPurge(const CheckedDml &erase) {
  plan.kind = ActionKind::Delete;
  plan.keyed = false;
  action.primaryIndex.clear();
  if (erase.conditions.empty())
    return {};
  const ir::NodeId condition = conditionOverOperands(erase.conditions);
  const std::vector<uint32_t> read = builder.leavesOf(condition, ir::NodeKind::Stored);
  const ir::NodeId overBatch = builder.substitute(condition, [&](ir::NodeId id) -> Checked {
    if (builder.kindOf(id) != ir::NodeKind::Stored)
      return std::nullopt;
    const ir::Node column = builder.node(id);
    const auto place = static_cast<uint32_t>(std::ranges::lower_bound(read, column.index) - read.begin());
    return builder.leaf(column.kind, place, column.type, column.nullable);
  });
  const std::vector<uint16_t> columns(read.begin(), read.end());
  return {builder.addKernel(ir::Purge{action.shape, columns, overBatch}), columns};
}

void ActionLowering::noteSource(const ir::Cell &cell) {
  const std::vector<uint32_t> fields = builder.leavesOf(cell.value, ir::NodeKind::Input);
  if (cell.column != noColumn && fields.size() == 1 && plan.sourceFields[cell.column] < 0)
    plan.sourceFields[cell.column] = record->specOf(fields.front());
}

void ActionLowering::placeInImage(ir::Cell cell) {
  noteSource(cell);
  cell.value = record->acquired(cell.value);
  action.image[cell.column] = cell;
}

/// An upsert's work row is routed by the INSERT's key, so the UPDATE must look for that one.
void ActionLowering::requireSameKey(const std::vector<ir::Cell> &key) {
  for (const ir::Cell &cell : key) {
    const ir::NodeId sought = record->acquired(cell.value);
    const ir::NodeId inserted = action.image[cell.column]->value;
    if (sought == inserted)
      continue;
    const ir::NodeId same = builder.coalesce({builder.operate(Opcode::Equal, {sought, inserted}),
                                              builder.allOf({builder.isNull(sought), builder.isNull(inserted)})});
    action.checks.push_back({same, ErrorCode::UpsertKeysDiffer, ir::Stage::Acquisition, cell.column});
  }
}

ir::Cell ActionLowering::updatedCell(ir::Cell cell, bool imageIsFree) {
  const bool plain = cell.stage == ir::Stage::Acquisition;
  if (plain && imageIsFree)
    placeInImage(cell);
  const std::optional<ir::Cell> &imaged = action.image[cell.column];
  if (!plain)
    cell.value = overOperands(cell.value, cell.column);
  else if (imaged->stage == ir::Stage::Acquisition && imaged->value == record->acquired(cell.value))
    cell.value = builder.leaf(ir::NodeKind::Image, cell.column, builder.typeOf(cell.value), !cell.notNull);
  else
    cell.value = operand(cell.value, cell.column, cell.notNull);
  cell.stage = ir::Stage::Application;
  return cell;
}

/// Has acquisition compute `value`, and gives the leaf that reads it back.
ir::NodeId ActionLowering::operand(ir::NodeId value, uint16_t column, bool notNull) {
  const auto [place, added] = operandIndex.try_emplace(value, static_cast<uint32_t>(action.operands.size()));
  if (added) {
    action.operands.push_back({record->acquired(value), false, ir::Stage::Acquisition, column});
    action.shape.operands.push_back(builder.typeOf(value));
  }
  if (ir::Cell &cell = action.operands[place->second]; notNull && !cell.notNull) {
    cell.notNull = true;
    cell.column = column;
  }
  noteSource({.value = value, .column = column});
  return builder.leaf(ir::NodeKind::Operand, place->second, builder.typeOf(value), builder.isNullable(value));
}

ir::NodeId ActionLowering::overOperands(ir::NodeId root, uint16_t column,
                                        const std::unordered_map<ir::NodeId, uint16_t> &convertedEarly) {
  return builder.substitute(root, [&](ir::NodeId id) -> Checked {
    if (const auto found = convertedEarly.find(id); found != convertedEarly.end())
      return operand(id, found->second);
    return builder.kindOf(id) == ir::NodeKind::Input ? Checked(operand(id, column)) : std::nullopt;
  });
}

ir::NodeId ActionLowering::conditionOverOperands(const std::vector<ir::NodeId> &conditions) {
  const ir::NodeId condition = builder.allOf(conditions);
  std::unordered_map<ir::NodeId, uint16_t> compared;
  findComparedFields(condition, compared);
  return overOperands(condition, noColumn, compared);
}

/// Finds each plain field that is compared with a column, with its conversions, and that column.
void ActionLowering::findComparedFields(ir::NodeId condition, std::unordered_map<ir::NodeId, uint16_t> &found) const {
  const ir::Node node = builder.node(condition);
  if (node.kind == ir::NodeKind::And || node.kind == ir::NodeKind::Or || node.kind == ir::NodeKind::Not)
    for (const ir::NodeId term : node.operands)
      findComparedFields(term, found);
  const std::optional<Opcode> opcode = builder.opcodeOf(condition);
  if (!opcode || *opcode < Opcode::Equal || *opcode > Opcode::GreaterOrEqual)
    return;
  for (const size_t side : {0, 1}) {
    const std::optional<ir::Node> column = convertedLeaf(node.operands[1 - side], ir::NodeKind::Stored);
    if (column && convertedLeaf(node.operands[side], ir::NodeKind::Input))
      found.emplace(node.operands[side], column->index);
  }
}

/// The leaf of this kind under at most two conversions: one that is written, and the comparison's.
std::optional<ir::Node> ActionLowering::convertedLeaf(ir::NodeId value, ir::NodeKind kind) const {
  for (unsigned conversions = 0; conversions <= 2; value = builder.node(value).operands.front()) {
    const std::optional<Opcode> opcode = builder.opcodeOf(value);
    if (opcode == Opcode::Assign || opcode == Opcode::Cast)
      ++conversions;
    else if (builder.kindOf(value) != ir::NodeKind::Retype)
      return builder.kindOf(value) == kind ? std::optional(builder.node(value)) : std::nullopt;
  }
  return std::nullopt;
}

} // namespace mloadc
