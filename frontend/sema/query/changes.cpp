// UPDATE, DELETE and MERGE. Each is a join of the target's old rows with the statement's other tables. An update erases
// the old row and inserts the new one. A table without a primary index cannot find a row to erase, so it is written
// anew.
#include "frontend/sema/native_target.h"
#include "frontend/sema/query/statement_compiler.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

std::optional<CompiledStatement> StatementCompiler::compile(const ast::Update &update) {
  if (!openTarget(update.table, update.alias, update.from))
    return std::nullopt;
  const auto values = RowLowering(context, nodes, *target).assignedValues(update.assignments, scope.checker);
  if (!scope.addCondition(update.where) || !values || !addUpdates(*values) ||
      (update.elseInsert && !addElseInsert(*update.elseInsert)))
    return std::nullopt;
  return leavingUnread(finish(StatementPlan::Kind::Update), *values);
}

std::optional<CompiledStatement> StatementCompiler::compile(const ast::Delete &erase) {
  if (!openTarget(erase.table, erase.alias, erase.from) || !scope.addCondition(erase.where))
    return std::nullopt;
  if (scope.product.sources.empty() && scope.product.conditions.empty())
    plan.dropsOldRows = true;
  else
    addDeletions();
  return leavingUnread(finish(StatementPlan::Kind::Delete), {});
}

bool StatementCompiler::addUpdates(const std::vector<ColumnValue> &values) {
  const RowLowering lowering(context, nodes, *target);
  std::vector<ir::Cell> cells;
  for (const relation::Slot slot : std::span(oldRow).first(target->table.columns.size()))
    cells.push_back({.value = relations.read(slot), .stage = ir::Stage::Application});
  for (const ColumnValue &value : values)
    cells[value.column] = lowering.cellOf(value);
  const relation::Id matched =
      relations.match({relation::JoinKind::Inner, oldRows, scope.product, {}, ErrorCode::ManySourceRows});
  const std::optional<RowFlow> flow = storedRows(matched, cells, lowering.checks(ir::NodeKind::Updated, values));
  if (!flow)
    return false;
  plan.flows.push_back(*flow);
  keepOtherRows();
  return true;
}

void StatementCompiler::addDeletions() {
  plan.flows.push_back({relations.match({relation::JoinKind::Semi, oldRows, scope.product})});
  keepOtherRows();
}

/// The last flow is that of the rows that change. See `flowsIn` for a table without a primary index.
void StatementCompiler::keepOtherRows() {
  plan.flows.back().oldRow = oldRow;
  plan.dropsOldRows = target->table.primaryIndex.columns.empty();
  if (plan.dropsOldRows)
    plan.flows.push_back({.rows = relations.match({relation::JoinKind::Anti, oldRows, scope.product}),
                          .newRow = {oldRow.begin(), oldRow.end() - 1},
                          .counted = false});
}

std::optional<CompiledStatement> StatementCompiler::compile(const ast::Merge &merge) {
  target = resolveTarget(merge.table, context, nodes);
  if (!scope.addFromItem(merge.source) || !target)
    return std::nullopt;
  // The INSERT sees only the source. Both branches read the same rows of it.
  const RowLowering lowering(context, nodes, *target);
  const auto inserted =
      merge.insert ? lowering.insertedValues(*merge.insert, scope.checker) : std::vector<ColumnValue>();
  if (!scope.product.sources.empty())
    scope.product = {.sources = {relations.join(scope.product)}};
  const Product source = scope.product;

  if (!addTargetColumns(merge.alias.text, merge.table.range))
    return std::nullopt;
  const auto set = lowering.assignedValues(merge.assignments, scope.checker);
  if (!scope.addCondition(merge.on) || !inserted || !set)
    return std::nullopt;
  if (scope.product.sources != source.sources) {
    context.refuse(Problem::InvalidMerge, merge.range, "a MERGE can name only its target and its source",
                   ErrorCode::BadMerge);
    return std::nullopt;
  }
  if (!keepsToPrimaryIndex(merge, scope.product.conditions.back(), *set, *inserted) ||
      (!set->empty() && !addUpdates(*set)))
    return std::nullopt;
  if (merge.deletes)
    addDeletions();
  if (merge.insert) {
    const Product matching{
        {oldRows}, {scope.product.conditions.begin() + std::ssize(source.conditions), scope.product.conditions.end()}};
    const auto flow = insertedRows(relations.match({relation::JoinKind::Anti, relations.join(source), matching}),
                                   *inserted, merge.insert->range);
    if (!flow)
      return std::nullopt;
    plan.flows.push_back(*flow);
  }
  return finish(StatementPlan::Kind::Merge);
}

/// Teradata merges each source row on the AMP of its match, so it must know that AMP, and keep the row there.
bool StatementCompiler::keepsToPrimaryIndex(const ast::Merge &merge, ir::NodeId on, std::span<const ColumnValue> set,
                                            std::span<const ColumnValue> inserted) {
  const Table &table = target->table;
  if (table.native && !context.rules.strict)
    return true;
  const auto unconverted = [&](ir::NodeId value) {
    while (nodes.kindOf(value) == ir::NodeKind::Retype || nodes.opcodeOf(value) == Opcode::Assign)
      value = nodes.node(value).operands.front();
    return value;
  };
  std::multimap<uint16_t, ir::NodeId> equated;
  for (const ir::NodeId conjunct : relations.conjunctsOf({on}))
    if (const std::optional<Equality> equality = relations.equalityIn(conjunct))
      for (const auto &[one, other] :
           {std::pair{equality->left, equality->right}, std::pair{equality->right, equality->left}})
        if (const auto column = std::ranges::find(oldRow, relations.slotOf(unconverted(one))); column != oldRow.end())
          equated.emplace(column - oldRow.begin(), unconverted(other));
  const auto isEquated = [&](uint16_t column) { return equated.contains(column); };
  const auto isAsInOn = [&](const ColumnValue &given) {
    const auto [first, end] = equated.equal_range(given.column);
    return std::any_of(first, end, [&](const auto &entry) {
      // Constants have been converted already, each for its own purpose.
      const bool areConstants = nodes.constantOf(entry.second) && nodes.constantOf(given.value);
      return entry.second == unconverted(given.value) ||
             (areConstants && nodes.operate(Opcode::Equal, {entry.second, given.value}) == nodes.boolean(true));
    });
  };
  const auto refuse = [&](SourceRange range, const std::string &message) {
    context.refuse(Problem::InvalidMerge, range, message, ErrorCode::BadMerge)
        .hint("an UPDATE and an INSERT ... SELECT have no such rule");
    return false;
  };

  std::vector<uint16_t> placing = table.primaryIndex.columns;
  if (placing.empty())
    return refuse(merge.table.range,
                  fmt::format("`{}` has no primary index, which the target of a MERGE needs", table.name.text()));
  const auto findsOneRow = [&](const Index &index) {
    return index.unique && std::ranges::all_of(index.columns, isEquated);
  };
  const bool isByUniqueIndex = std::ranges::any_of(table.secondaryIndexes, findsOneRow) &&
                               (scope.product.sources.empty() || table.columns[placing.front()].identity);
  std::ranges::copy(table.partitioningColumns, std::back_inserter(placing));
  for (const uint16_t column : placing) {
    const std::string &name = table.columns[column].name;
    const auto change = std::ranges::find(set, column, &ColumnValue::column),
               value = std::ranges::find(inserted, column, &ColumnValue::column);
    if (!isByUniqueIndex && !isEquated(column))
      return refuse(merge.on.range,
                    fmt::format("ON must equate `{}`, which places the rows of `{}`, with a value of the source", name,
                                table.name.text()));
    if (change != set.end() && !isAsInOn(*change) && relations.slotOf(unconverted(change->value)) != oldRow[column])
      return refuse(change->source->range,
                    fmt::format("a MERGE cannot change `{}`, which places the rows of `{}`", name, table.name.text()));
    if (merge.insert && !isByUniqueIndex && !table.columns[column].identity &&
        (value == inserted.end() || !isAsInOn(*value)))
      return refuse(merge.insert->range,
                    fmt::format("the INSERT must give `{}` the value that ON equates it with", name));
  }
  return true;
}

bool StatementCompiler::addElseInsert(const ast::Insert &insert) {
  if (insert.query || !(context.qualified(insert.table) == target->name)) {
    context.refuse(Problem::InvalidQuery, insert.range, "ELSE INSERT must give VALUES for the table that is updated",
                   ErrorCode::Syntax);
    return false;
  }
  plan.otherwise = insertedValues(insert);
  return plan.otherwise.has_value();
}

/// The item of a FROM list that an UPDATE or DELETE means by `name`, if any.
const ast::TableSource *StatementCompiler::itemCalled(const ast::ObjectName &name,
                                                      const std::vector<ast::TableSource> &from) const {
  const auto found = std::ranges::find_if(from, [&](const ast::TableSource &item) {
    if (item.kind != ast::TableSource::Kind::Table)
      return false;
    if (!item.alias.text.empty())
      return name.database.empty() && sameName(item.alias.text, name.name);
    return context.qualified(item.table) == context.qualified(name) ||
           (name.database.empty() && sameName(item.table.name, name.name));
  });
  return found == from.end() ? nullptr : &*found;
}

/// Makes the target's columns known, and the other tables'. Only the others become sources of the scope's product.
bool StatementCompiler::openTarget(const ast::ObjectName &name, const ast::Name &alias,
                                   const std::vector<ast::TableSource> &from) {
  const ast::TableSource *own = alias.text.empty() ? itemCalled(name, from) : nullptr;
  target = resolveTarget(own ? own->table : name, context, nodes);
  bool valid = target && addTargetColumns((own ? own->alias : alias).text, name.range);
  for (const ast::TableSource &item : from) {
    if (&item == own)
      continue;
    if (valid && !own && alias.text.empty() && item.kind == ast::TableSource::Kind::Table &&
        context.qualified(item.table) == target->name) {
      context.refuse(Problem::UnknownAlias, name.range,
                     fmt::format("`{}` has the alias `{}`, and must be called by it", name.name, item.alias.text),
                     ErrorCode::AliasNotUsed);
      return false;
    }
    valid = scope.addFromItem(item) && valid;
  }
  return valid;
}

bool StatementCompiler::addTargetColumns(const std::string &alias, SourceRange range) {
  // A row without a primary index does not tell its hash, so that is read as a further column.
  Table scanned = target->table;
  if (scanned.primaryIndex.columns.empty())
    scanned.columns.push_back({.type = Type::of(TypeKind::BigInt)});
  oldRows = relations.scan(scanned);
  oldRow.assign(relations.makes(oldRows).begin(), relations.makes(oldRows).end());
  const auto overSlots = [&](ir::NodeId value) {
    const ir::NodeId read = nodes.substitute(value, [&](ir::NodeId id) {
      return nodes.kindOf(id) == ir::NodeKind::Stored ? Checked(relations.read(oldRow[nodes.node(id).index]))
                                                      : Checked();
    });
    const std::optional<relation::Slot> slot = relations.originOf(read);
    return slot && plan.slots[*slot] == nodes.typeOf(read) ? relations.read(*slot) : read;
  };
  std::vector<QueryColumn> columns;
  for (const Target::VisibleColumn &column : target->columns())
    columns.push_back({column.name, overSlots(column.value)});
  if (target->filter)
    scope.product.conditions.push_back(overSlots(*target->filter));
  return scope.addSource(alias.empty() ? target->name : TableName{"", alias}, std::move(columns), range);
}

/// A native table's rows can stay in place if no unique key changes. Then only the columns that are named matter.
CompiledStatement StatementCompiler::leavingUnread(CompiledStatement compiled,
                                                   std::span<const ColumnValue> values) const {
  std::set<uint16_t> set;
  for (const ColumnValue &value : values)
    set.insert(value.column);
  Table &table = *std::ranges::find(compiled.plan.kernels.assumed, compiled.plan.table, &Table::name);
  const auto changes = [&](const Index &index) {
    return std::ranges::any_of(index.columns, [&](uint16_t column) { return set.contains(column); });
  };
  const auto isCounter = [&](uint16_t column) { return table.columns[column].serverValue == ServerValue::Counter; };
  if (target->isView || !table.primaryIndex.unique || changes(table.primaryIndex) ||
      std::ranges::any_of(table.secondaryIndexes, changes) || std::ranges::any_of(set, isCounter))
    return compiled;
  std::set<uint16_t> read = set;
  for (uint16_t column = 0; column < static_cast<uint16_t>(table.columns.size()); ++column) {
    const std::string &name = table.columns[column].name;
    const auto checksIt = [&](const std::string &check) {
      return lowerCased(check).find(lowerCased(name)) != std::string::npos;
    };
    if (compiler.namedColumns.contains(lowerCased(name)) || std::ranges::any_of(table.checks, checksIt))
      read.insert(column);
  }
  for (const auto &[operation, outputs] : compiled.plan.relations)
    if (const auto *scan = std::get_if<relation::Scan>(&operation);
        scan && scan->table == table.name && scan->slots != oldRow)
      for (const relation::Slot slot : outputs)
        read.insert(slot - scan->slots.front());
  markUnreadColumns(table, std::move(read));
  return compiled;
}

} // namespace mloadc
