#include "frontend/lower/transporter/consumers.h"

#include "frontend/sema/load/declaration.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::job {
namespace {

ast::ObjectName helperTable(const std::vector<std::optional<ast::ObjectName>> &named, size_t index,
                            const ast::ObjectName &target, std::string_view suffix) {
  constexpr size_t longestName = 128;
  if (index < named.size() && named[index])
    return *named[index];
  return {target.database, target.name.substr(0, longestName - suffix.size()).append(suffix), target.range};
}

ast::BeginTask beginningOf(const Operator &consumer) {
  ast::BeginTask begin{.kind = consumer.taskKind, .range = consumer.name.range};
  for (size_t index = 0; index < consumer.targets.size(); ++index) {
    const ast::ObjectName &target = consumer.targets[index];
    // The Inserter has no error table of its own, and must not meet another operator's.
    const bool isInserter = consumer.kind == OperatorKind::Inserter;
    begin.errorTables.push_back({helperTable(consumer.firstErrorTables, index, target, isInserter ? "_IE" : "_ET"),
                                 helperTable(consumer.secondErrorTables, index, target, "_UV")});
    if (consumer.kind == OperatorKind::Update)
      begin.workTables.push_back(helperTable(consumer.workTables, index, target, "_WT"));
    // TPump's statements name its targets.
    if (consumer.taskKind != TaskKind::TPump)
      begin.tables.push_back(target);
  }
  return begin;
}

/// Each column gets the selected value of its name. Where the names are other ones, it gets the one in its place.
std::optional<ast::Insert> generatedInsert(ast::Insert insert, const Rows &rows, const SemaContext &context) {
  const std::optional<Table> table = context.findTable(insert.table);
  if (!table)
    return std::nullopt;
  const std::span<const Column> columns = std::span(table->columns).first(table->listedColumns());
  std::map<std::string, size_t> places;
  for (const NamedValue &selected : rows.selection)
    places.emplace(lowerCased(selected.name.text), &selected - rows.selection.data());
  const bool goesByPlace =
      columns.size() == rows.selection.size() && std::ranges::all_of(columns, [&](const Column &one) {
        const auto found = places.find(lowerCased(one.name));
        return found == places.end() || &columns[found->second] == &one;
      });
  for (size_t index = 0; index < columns.size(); ++index) {
    insert.columns.push_back({columns[index].name, insert.range});
    insert.values.push_back({.kind = ast::ExpressionKind::Field,
                             .range = insert.range,
                             .text = goesByPlace ? rows.selection[index].name.text : columns[index].name});
  }
  return insert;
}

void addUpdate(DeclaredLabel &label, ast::Update update, bool mayHaveElseInsert) {
  std::optional<ast::Insert> insert = mayHaveElseInsert ? std::exchange(update.elseInsert, std::nullopt) : std::nullopt;
  label.statements.emplace_back(std::move(update));
  if (!insert)
    return;
  label.statements.emplace_back(std::move(*insert));
  label.syntax.upsert = true;
}

DeclaredLabel labelOf(const GroupOutline &group, OperatorKind kind, const std::vector<Rows> &producers,
                      const SemaContext &context) {
  DeclaredLabel label{group.syntax->options};
  for (const Sql &sql : group.statements) {
    const ast::StatementBody &body = sql.tree.body;
    if (sql.markers != 0 && !producers.empty() && sql.markers != producers.front().selection.size()) {
      context.diagnostics.error(Problem::WrongValueCount, group.syntax->options.range,
                                fmt::format("this SQL has {} `?`, but each row has {} value(s)", sql.markers,
                                            producers.front().selection.size()));
      label.incomplete = true;
    } else if (const auto *update = std::get_if<ast::Update>(&body))
      addUpdate(label, *update, kind == OperatorKind::Stream && group.statements.size() == 1);
    else if (const auto *erase = std::get_if<ast::Delete>(&body))
      label.statements.emplace_back(*erase);
    else if (!isGeneratedInsert(sql.tree))
      label.statements.emplace_back(std::get<ast::Insert>(body));
    else if (auto insert = producers.empty() ? std::nullopt
                                             : generatedInsert(std::get<ast::Insert>(body), producers.front(), context))
      label.statements.emplace_back(std::move(*insert));
    else
      label.incomplete = true;
  }
  return label;
}

RecordLayout layoutOf(const Rows &rows, bool hasMarkers, const SemaContext &context) {
  RecordLayout layout;
  const InputSpec &input = rows.producer.input;
  layout.header.indicators = input.indicators;
  for (size_t index = 0; index < input.fields.size(); ++index)
    layout.add({{.name = rows.fieldNames[index], .range = rows.fieldNames[index].range}, input.fields[index].type},
               context);
  for (const NamedValue &selected : rows.selection)
    layout.select(selected.name, selected.value, context);
  for (size_t index = 0; hasMarkers && index < rows.selection.size(); ++index)
    layout.select({nameOfMarker(index), rows.selection[index].name.range}, rows.selection[index].value, context);
  layout.filter = rows.filter;
  return layout;
}

} // namespace

LoweredAction lowerLoad(const ApplyOutline &apply, const std::vector<Rows> &producers, bool rowsAreKnown,
                        const SemaContext &context) {
  const Operator &consumer = apply.consumer;
  DeclaredLoad load{.begin = beginningOf(consumer), .options = consumer.options, .incomplete = !rowsAreKnown};
  load.targetList = "the operator's TargetTable";
  std::vector<DeclaredApply> applies;
  bool hasMarkers = false;
  for (const GroupOutline &group : apply.groups) {
    hasMarkers |= std::ranges::any_of(group.statements, [](const Sql &sql) { return sql.markers != 0; });
    applies.push_back({load.labels.size(), group.syntax->condition});
    load.incomplete |= load.labels.emplace_back(labelOf(group, consumer.kind, producers, context)).incomplete;
  }
  for (const Rows &rows : producers)
    load.imports.push_back({rows.producer.input, layoutOf(rows, hasMarkers, context), applies, apply.syntax->range});
  if (!rowsAreKnown) {
    load.imports.assign(1, {.applies = applies, .range = apply.syntax->range});
    load.imports.front().layout.incomplete = true;
    for (DeclaredApply &unchecked : load.imports.front().applies)
      unchecked.where.reset();
  }

  if (consumer.kind == OperatorKind::Load) {
    load.options.endLoading = !consumer.pauses;
    for (DeclaredImport &import : load.imports)
      import.identity = apply.identityAcrossRuns;
  } else if (consumer.pauses) {
    load.options.pauseAfterImports = load.imports.size();
  }
  std::optional<CompiledTask> task = compileLoad(load, context);
  if (task)
    task->plan.source.identity += apply.identity;
  return actionOf(std::move(task));
}

} // namespace mloadc::job
