#include "frontend/sema/query/without_tables.h"

#include "frontend/sema/query/measures.h"
#include "frontend/sema/rows.h"
#include "runtime/plan/template.h"

#include <algorithm>

namespace mloadc {
namespace {

/// What a statement holds, at any depth of its queries.
class StatementParts {
public:
  void add(const ast::Statement &statement) {
    std::visit([this](const auto &body) { add(body); }, statement.body);
  }

  std::vector<ast::ObjectName> objects;
  std::vector<const ast::Expression *> values, conditions; ///< the outermost ones
  std::vector<const ast::Insert *> inserts;

private:
  template <typename Node> void add(const Node &) {}

  template <typename Node> void add(const std::optional<Node> &node) {
    if (node)
      add(*node);
  }
  template <typename Node> void add(const std::shared_ptr<const Node> &node) {
    if (node)
      add(*node);
  }
  template <typename Node> void add(const std::vector<Node> &nodes) {
    for (const Node &node : nodes)
      add(node);
  }
  template <typename... Nodes> void addAll(const Nodes &...nodes) { (add(nodes), ...); }

  void add(const ast::ObjectName &name) { objects.push_back(name); }

  void addInnerParts(const ast::Expression &expression) {
    // Naming a table joins it.
    if (!expression.database.empty())
      objects.push_back({expression.database, expression.table});
    for (const ast::Expression &operand : expression.operands)
      addInnerParts(operand);
    add(expression.query);
    if (expression.window)
      addAll(expression.window->partitionBy, expression.window->orderBy);
  }

  void add(const ast::Expression &value) {
    if (value.kind != ast::ExpressionKind::Default)
      values.push_back(&value);
    addInnerParts(value);
  }

  void addCondition(const ast::Expression &condition) {
    conditions.push_back(&condition);
    addInnerParts(condition);
  }
  void addCondition(const std::optional<ast::Expression> &condition) {
    if (condition)
      addCondition(*condition);
  }

  void add(const ast::SelectItem &item) { add(item.value); }
  void add(const ast::OrderItem &item) { add(item.value); }
  void add(const ast::Assignment &assignment) { add(assignment.value); }
  void add(const ast::NamedQuery &named) { add(named.query); }

  void add(const ast::TableSource &source) {
    if (source.kind == ast::TableSource::Kind::Table)
      add(source.table);
    addAll(source.query, source.sides);
    addCondition(source.on);
  }

  void add(const ast::Query &query) {
    const ast::Select &select = query.select;
    addAll(query.with, query.sides, select.items, select.from, select.groupBy, query.orderBy);
    for (const auto *condition : {&select.where, &select.having, &select.qualify})
      addCondition(*condition);
  }

  void add(const ast::Insert &insert) {
    inserts.push_back(&insert);
    addAll(insert.table, insert.values, insert.query);
  }

  void add(const ast::Update &update) {
    addAll(update.table, update.from, update.assignments, update.elseInsert);
    addCondition(update.where);
  }

  void add(const ast::Delete &erase) {
    addAll(erase.table, erase.from);
    addCondition(erase.where);
  }

  void add(const ast::Merge &merge) {
    addAll(merge.table, merge.source, merge.assignments, merge.insert);
    addCondition(merge.on);
  }

  void add(const ast::Abort &abort) {
    add(abort.from);
    addCondition(abort.where);
  }

  void add(const ast::ExecuteMacro &call) {
    if (!call.isCall)
      addAll(call.macro, call.arguments);
  }

  void add(const ast::Constraint &constraint) {
    if (constraint.kind == ast::Constraint::Kind::Check)
      addCondition(constraint.condition.tree);
  }

  void add(const ast::AlterTable &alter) { addAll(alter.name, alter.addedConstraints); }
  void add(const ast::CreateTable &create) { add(create.asQuery); }
  void add(const ast::CreateView &create) { add(create.query); }
  void add(const ast::Using &request) { add(request.statement); }
  void add(const ast::Explain &explain) { add(explain.statement); }
};

bool hasVariable(std::string_view text) { return !placeholdersIn(text).empty(); }

/// No name and no variable has a known value, and that is no error.
class ScopeOfUnknowns final : public Scope {
public:
  explicit ScopeOfUnknowns(const SemaContext &context)
      : Scope(context), nodes(context.rules), checker(context, nodes, *this) {}

  std::optional<Checked> intercept(const ast::Expression &part) override {
    using enum ast::ExpressionKind;
    const bool isUnknown = part.kind == Column || part.kind == Field || hasVariable(part.text);
    return isUnknown ? std::make_optional<Checked>() : std::nullopt;
  }

  Checked aggregate(const ast::Expression &call) override {
    if (call.window)
      refusesWindowFunction(call, context);
    return withOperandsChecked(call);
  }

  Checked subquery(const ast::Expression &expression) override { return withOperandsChecked(expression); }

  ir::Builder nodes;
  ExpressionChecker checker;

private:
  Checked withOperandsChecked(const ast::Expression &expression) {
    for (const ast::Expression &operand : expression.operands)
      checker.value(operand);
    return std::nullopt;
  }
};

void checkValueCount(const ast::Insert &insert, const SemaContext &context) {
  if (insert.columns.empty() || (insert.query && insert.query->kind != ast::Query::Kind::Select))
    return;
  // A variable may stand for a list.
  std::string names;
  for (const ast::Name &column : insert.columns)
    names += column.text;
  const auto noteValue = [&](const ast::Expression &value) {
    if (value.kind == ast::ExpressionKind::Placeholder || value.kind == ast::ExpressionKind::Column)
      names += value.text;
  };
  std::ranges::for_each(insert.values, noteValue);
  size_t count = insert.values.size();
  for (const ast::SelectItem &item : insert.query ? insert.query->select.items : std::span<const ast::SelectItem>()) {
    if (!item.value)
      return;
    noteValue(*item.value);
    ++count;
  }
  if (count != insert.columns.size() && !context.refusesVariable(names, insert.table.range, "a list"))
    refuseValueCount(insert, context.qualified(insert.table), count, insert.columns.size(), context);
}

} // namespace

void checkWithoutTables(const ast::Statement &statement, const SemaContext &context) {
  StatementParts parts;
  parts.add(statement);
  // The INSERT of a MERGE names no table.
  const auto isKnown = [&](const ast::ObjectName &name) {
    return name.name.empty() || context.catalog.findTable(context.qualified(name));
  };
  if (std::ranges::all_of(parts.objects, isKnown))
    return;
  ScopeOfUnknowns scope(context);
  for (const ast::Expression *value : parts.values)
    context.attempt<ir::NodeId>(value->range, [&] { return scope.checker.value(*value); });
  for (const ast::Expression *condition : parts.conditions)
    context.attempt<ir::NodeId>(condition->range, [&] { return scope.checker.condition(*condition); });
  for (const ast::Insert *insert : parts.inserts)
    checkValueCount(*insert, context);
}

} // namespace mloadc
