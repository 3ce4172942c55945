// From a declared load to its plan: for each IMPORT, each APPLY and each statement, an action.
#include "frontend/sema/load/action.h"
#include "frontend/sema/load/declaration.h"
#include "frontend/sema/native_target.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace mloadc {
namespace {

SourceRange rangeOfDml(const DmlStatement &statement) {
  return std::visit([](const auto &dml) { return dml.range; }, statement);
}

/// A statement is checked once for each APPLY of its label, and in that order rather than the script's.
void sortAndDropRepeats(Diagnostics &diagnostics) {
  std::vector<Diagnostic> all = diagnostics.take();
  std::ranges::stable_sort(all, {}, [](const Diagnostic &one) { return std::tie(one.place.file, one.place.line); });
  std::set<std::string> seen;
  for (Diagnostic &one : all)
    if (seen.insert(one.place.text() + one.message).second)
      diagnostics.add(std::move(one));
}

class LoadCompiler {
public:
  LoadCompiler(const DeclaredLoad &load, const SemaContext &context)
      : load(load), context(context), kind(load.begin.kind), builder(context.rules), targets(load, context, builder),
        applied(load.labels.size()) {}

  /// Nothing if a part was lost to an error. One that only got an error may still be there.
  std::optional<CompiledTask> compile() && {
    for (const DeclaredLabel &label : load.labels)
      checkShape(label);
    for (const DeclaredImport &import : load.imports)
      compileImport(import);
    for (size_t label = 0; label < load.labels.size(); ++label)
      if (!applied[label])
        compileUnapplied(load.labels[label]);
    for (const RecordLayout &layout : load.unusedLayouts) [[maybe_unused]]
      const RecordValues checked(context, builder, layout, RecordFormat::FastLoad);
    if (!sound || load.incomplete)
      return std::nullopt;

    plan.kind = kind;
    plan.targets = targets.plans();
    for (auto &[target, read] : readColumns)
      if (!searchedWhole.contains(target))
        markUnreadColumns(builder.assumed(plan.targets[target].table), std::move(read));
    plan.options = load.options;
    plan.source = {.identity = identityOfBegin(), .database = context.database};
    ir::Program program = std::move(builder).finish();
    plan.kernels = std::move(program.kernels);
    return CompiledTask{std::move(plan), std::move(program.module)};
  }

private:
  std::string identityOfBegin() const {
    std::string identity = fmt::format("BEGIN {}", upperCased(traitsOf(kind).name));
    for (const TargetPlan &target : targets.plans())
      identity += fmt::format(" ({} {} {} {})", target.name.text(), target.workTable.text(),
                              target.acquisitionErrors.text(), target.applicationErrors.text());
    return identity + ";\n";
  }

  static bool isUpsert(const DeclaredLabel &label) {
    return label.syntax.upsert && label.statements.size() == 2 &&
           std::holds_alternative<ast::Update>(label.statements[0]) &&
           std::holds_alternative<ast::Insert>(label.statements[1]);
  }

  void checkShape(const DeclaredLabel &label) const {
    const ast::Name &name = label.syntax.name;
    if (label.incomplete)
      return;
    if (label.statements.empty())
      context.diagnostics.error(Problem::IncompleteTask, name.range,
                                fmt::format("no INSERT, UPDATE or DELETE follows label `{}`", name.text));
    else if (label.syntax.upsert && !isUpsert(label))
      context.diagnostics.error(Problem::BadUpsert, name.range,
                                fmt::format("label `{}` has DO INSERT FOR MISSING UPDATE ROWS, so it needs "
                                            "exactly an UPDATE and then an INSERT",
                                            name.text));
  }

  std::optional<CheckedDml> check(const DmlStatement &statement, const RecordValues *record) {
    const bool withoutFields = kind == TaskKind::Delete && !load.incomplete;
    return checkDml(statement, {context, builder, kind, targets, record, withoutFields});
  }

  void compileUnapplied(const DeclaredLabel &label) {
    for (const DmlStatement &statement : label.statements) {
      const std::optional<CheckedDml> dml = check(statement, nullptr);
      if (kind != TaskKind::Delete)
        continue;
      if (dml) {
        ActionLowering lowering(builder, nullptr, *dml->target);
        plan.purge = lowering.lowerPurge(*dml);
        noteColumnsUsed(*dml, lowering.plan);
      }
      sound = sound && dml;
    }
  }

  void compileImport(const DeclaredImport &import) {
    const ast::Layout &layout = import.layout.header;
    RecordValues record(context, builder, import.layout, import.input.format);
    ImportPlan &compiled = plan.imports.emplace_back(ImportPlan{.input = import.input, .identity = import.identity});
    compiled.input.fields = record.specs();
    // A delimited record has no indicator bytes, whatever its layout says: an empty item is its NULL.
    const bool delimited = isDelimited(import.input.format);
    compiled.input.indicators = layout.indicators && !delimited;
    compiled.input.continueIf = layout.continueIf;
    ir::Acquire acquire{delimited, compiled.input.indicators, record.specs()};
    if (record.specs().empty() && !import.layout.incomplete)
      context.diagnostics.error(Problem::IncompleteTask, import.range, "the record has no field that takes input");
    sound = sound && !import.layout.incomplete;

    for (const DeclaredApply &apply : import.applies) {
      applied[apply.label] = true;
      const DeclaredLabel &label = load.labels[apply.label];
      for (const ast::Name &field : label.syntax.namedFields)
        import.layout.require(field, context);
      const Checked condition = record.condition(apply.where);
      sound = sound && (condition || (!apply.where && !import.layout.filter));
      acquire.applies.push_back({label.syntax.name.text, condition});
      for (size_t statement = 0; statement < label.statements.size(); statement += isUpsert(label) ? 2 : 1)
        if (std::optional<ActionLowering> lowered = compileStatement(label, statement, record)) {
          lowered->action.index = static_cast<uint16_t>(compiled.actions.size());
          lowered->plan.label = static_cast<uint8_t>(apply.label + 1);
          lowered->plan.statement = static_cast<uint8_t>(statement + 1);
          lowered->plan.apply = static_cast<uint8_t>(acquire.applies.size());
          acquire.applies.back().actions.push_back(std::move(lowered->action));
          compiled.actions.push_back(std::move(lowered->plan));
        } else {
          sound = false;
        }
    }
    compiled.acquire = builder.addKernel(std::move(acquire));
  }

  std::optional<ActionLowering> compileStatement(const DeclaredLabel &label, size_t statement,
                                                 const RecordValues &record) {
    const std::optional<CheckedDml> first = check(label.statements[statement], &record);
    const std::optional<CheckedDml> second = isUpsert(label) ? check(label.statements[1], &record) : std::nullopt;
    if (!first || (isUpsert(label) && (!second || !pairUp(*first, *second))))
      return std::nullopt;
    return context.attempt<ActionLowering>(rangeOfDml(label.statements[statement]), [&] {
      ActionLowering lowering(builder, &record, *first->target);
      if (kind == TaskKind::Delete)
        plan.purge = lowering.lowerPurge(*first);
      else if (first->kind == ActionKind::Insert)
        lowering.lower(nullptr, &*first);
      else
        lowering.lower(&*first, second ? &*second : nullptr);
      setMarks(lowering.plan, label.syntax);
      noteColumnsUsed(*first, lowering.plan);
      if (second)
        noteColumnsUsed(*second, lowering.plan);
      return lowering;
    });
  }

  /// For a server, which need not send the other columns, and may have to fill some.
  void noteColumnsUsed(const CheckedDml &dml, ActionPlan &action) {
    const Table &table = dml.target->target->table;
    std::set<uint16_t> used;
    const auto noteLeaves = [&](ir::NodeId value) {
      for (const ir::NodeKind leaf : {ir::NodeKind::Stored, ir::NodeKind::Updated})
        for (const uint32_t column : builder.leavesOf(value, leaf))
          used.insert(column);
    };
    if (!table.native)
      return;
    std::ranges::for_each(dml.conditions, noteLeaves);
    std::ranges::for_each(dml.cells, noteLeaves, &ir::Cell::value);
    std::ranges::for_each(dml.checks, noteLeaves, &ir::Check::condition);
    readColumns[dml.target->index].insert(used.begin(), used.end());
    if (!action.keyed && kind != TaskKind::Delete)
      searchedWhole.insert(dml.target->index);

    for (const ir::Cell &cell : dml.cells)
      if (!std::ranges::binary_search(dml.omitted, cell.column))
        used.insert(cell.column);
    for (const uint16_t column : table.primaryIndex.columns)
      used.erase(column);
    action.usesServerValues |= std::ranges::any_of(
        used, [&](uint16_t column) { return table.columns[column].serverValue != ServerValue::None; });
    if (dml.kind == ActionKind::Insert)
      action.omittedColumns = dml.omitted;
  }

  bool pairUp(const CheckedDml &update, const CheckedDml &insert) const {
    if (update.target->index != insert.target->index)
      context.refuse(Problem::BadUpsert, insert.range, "the UPDATE and the INSERT of an upsert must name one table");
    else if (update.key.empty())
      context.refuse(Problem::NeedsPrimaryIndex, update.range,
                     "the UPDATE of an upsert must give the whole primary index, by `=`", ErrorCode::NeedsPrimaryIndex);
    else
      return true;
    return false;
  }

  void setMarks(ActionPlan &action, const ast::DmlLabel &label) const {
    const bool deletes = action.kind == ActionKind::Delete;
    const bool marks = !(label.upsert && kind == TaskKind::TPump);
    action.markDuplicateInsert = label.markDuplicateInsert.value_or(marks);
    action.markDuplicateUpdate = label.markDuplicateUpdate.value_or(marks);
    action.markMissing = (deletes ? label.markMissingDelete : label.markMissingUpdate).value_or(!label.upsert);
    action.markExtra = (deletes ? label.markExtraDelete : label.markExtraUpdate).value_or(marks);
  }

  const DeclaredLoad &load;
  const SemaContext &context;
  TaskKind kind;
  ir::Builder builder;
  LoadTargets targets;
  std::vector<bool> applied;                          ///< by label
  std::map<uint16_t, std::set<uint16_t>> readColumns; ///< of each native target
  std::set<uint16_t> searchedWhole; ///< the targets of statements without a key, whose rows are rewritten whole
  TaskPlan plan;
  bool sound = true;
};

} // namespace

std::optional<CompiledTask> compileLoad(const DeclaredLoad &load, const SemaContext &context) {
  const size_t errorsBefore = context.diagnostics.errorCount();
  std::optional<CompiledTask> task = LoadCompiler(load, context).compile();
  if (context.diagnostics.errorCount() > errorsBefore)
    task.reset();
  sortAndDropRepeats(context.diagnostics);
  return task;
}

} // namespace mloadc
