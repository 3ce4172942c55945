#include "frontend/sema/query/without_tables.h"

#include "frontend/sema/query/measures.h"
#include "frontend/sema/rows.h"
#include "frontend/syntax/ast_walk.h"
#include "runtime/plan/template.h"

#include <algorithm>

namespace mloadc {
namespace {

/// What a statement holds, at any depth of its queries.
class StatementParts : ast::TreeWalk<StatementParts> {
public:
  void walk(const ast::Statement &statement) {
    std::visit([this](const auto &body) { walk(body); }, statement.body);
  }

  std::vector<ast::ObjectName> objects;
  std::vector<const ast::Expression *> values, conditions; ///< the outermost ones
  std::vector<const ast::Insert *> inserts;

private:
  friend TreeWalk;
  using TreeWalk::walk;

  void walk(const ast::ObjectName &name) { objects.push_back(name); }

  void walkInnerParts(const ast::Expression &expression) {
    // Naming a table joins it.
    if (!expression.database.empty())
      objects.push_back({expression.database, expression.table});
    for (const ast::Expression &operand : expression.operands)
      walkInnerParts(operand);
    walk(expression.query);
    if (expression.window)
      walkAll(expression.window->partitionBy, expression.window->orderBy);
  }

  void walk(const ast::Expression &value) {
    if (value.kind != ast::ExpressionKind::Default)
      values.push_back(&value);
    walkInnerParts(value);
  }

  void walkCondition(const ast::Expression &condition) {
    conditions.push_back(&condition);
    walkInnerParts(condition);
  }
  void walkCondition(const std::optional<ast::Expression> &condition) {
    if (condition)
      walkCondition(*condition);
  }

  void walk(const ast::SelectItem &item) { walk(item.value); }
  void walk(const ast::OrderItem &item) { walk(item.value); }
  void walk(const ast::Assignment &assignment) { walk(assignment.value); }
  void walk(const ast::NamedQuery &named) { walk(named.query); }

  void walk(const ast::TableSource &source) {
    if (source.kind == ast::TableSource::Kind::Table)
      walk(source.table);
    walkAll(source.query, source.sides);
    walkCondition(source.on);
  }

  void walk(const ast::Query &query) {
    const ast::Select &select = query.select;
    walkAll(query.with, query.sides, select.items, select.from, select.groupBy, query.orderBy);
    for (const auto *condition : {&select.where, &select.having, &select.qualify})
      walkCondition(*condition);
  }

  void walk(const ast::Insert &insert) {
    inserts.push_back(&insert);
    walkAll(insert.table, insert.values, insert.query);
  }

  void walk(const ast::Update &update) {
    walkAll(update.table, update.from, update.assignments, update.elseInsert);
    walkCondition(update.where);
  }

  void walk(const ast::Delete &erase) {
    walkAll(erase.table, erase.from);
    walkCondition(erase.where);
  }

  void walk(const ast::Merge &merge) {
    walkAll(merge.table, merge.source, merge.assignments, merge.insert);
    walkCondition(merge.on);
  }

  void walk(const ast::Abort &abort) {
    walk(abort.from);
    walkCondition(abort.where);
  }

  void walk(const ast::ExecuteMacro &call) {
    if (!call.isCall)
      walkAll(call.macro, call.arguments);
  }

  void walk(const ast::Constraint &constraint) {
    if (constraint.kind == ast::Constraint::Kind::Check)
      walkCondition(constraint.condition.tree);
  }

  void walk(const ast::AlterTable &alter) { walkAll(alter.name, alter.addedConstraints); }
  void walk(const ast::CreateTable &create) { walk(create.asQuery); }
  void walk(const ast::CreateView &create) { walk(create.query); }
  void walk(const ast::Using &request) { walk(request.statement); }
  void walk(const ast::Explain &explain) { walk(explain.statement); }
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
  parts.walk(statement);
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
