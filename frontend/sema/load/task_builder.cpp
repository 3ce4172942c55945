// Gathers MultiLoad's and TPump's commands, and checks their order.
#include "frontend/sema/load/declaration.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace mloadc {
namespace {

// An error row numbers its import, label, statement and APPLY clause in a BYTEINT each.
constexpr size_t maxTaskStatements = 100;
constexpr size_t maxImportApplies = 100;
constexpr size_t maxTaskImports = 127;

void appendCommand(CommandText &to, const CommandText &command) {
  to.text += command.text + "\n";
  to.identity += command.identity + "\n";
}

class TaskBuilder : public LoadBuilder {
public:
  explicit TaskBuilder(const SemaContext &context) : context(context) {}

  std::unique_ptr<LoadBuilder> clone() const override { return std::make_unique<TaskBuilder>(*this); }
  bool inTask() const override { return task.has_value(); }

  bool takes(const ast::Statement &statement) const override {
    return holdsOneOf<ast::BeginTask, ast::EndTask, ast::Layout, ast::Field, ast::TableFields, ast::DmlLabel,
                      ast::Import, ast::PauseAcquisition, ast::ExportCommand>(statement) ||
           (task && holdsOneOf<ast::Insert, ast::Update, ast::Delete>(statement));
  }

  LoweredAction add(const ast::Statement &statement, const CommandText &text) override {
    return actionOf(gather(statement, text));
  }

  std::optional<CompiledTask> gather(const ast::Statement &statement, const CommandText &text) {
    if (!holdsOneOf<ast::Field, ast::TableFields>(statement))
      openLayout.reset();
    if (task && !holdsOneOf<ast::Insert, ast::Update, ast::Delete>(statement))
      task->labelIsOpen = false;
    if (!task && holdsOneOf<ast::EndTask, ast::DmlLabel, ast::Import, ast::PauseAcquisition>(statement)) {
      context.diagnostics.error(Problem::MisplacedCommand, statement.range,
                                "this command belongs in a task, but no BEGIN has opened one");
      return std::nullopt;
    }
    const size_t errorsBefore = context.diagnostics.errorCount();
    std::visit([this](const auto &command) { declare(command); }, statement.body);
    const bool failed = context.diagnostics.errorCount() > errorsBefore;
    if (openLayout) {
      appendCommand(layouts[*openLayout].source, text);
      layouts[*openLayout].incomplete |= failed;
    }
    if (!task)
      return std::nullopt;
    task->load.incomplete |= failed;
    // A restart may change BEGIN's options and drop the PAUSE.
    if (!holdsOneOf<ast::PauseAcquisition>(statement))
      appendCommand(task->source, {text.text, holdsOneOf<ast::BeginTask>(statement) ? "" : text.identity});
    return holdsOneOf<ast::EndTask>(statement) ? finish() : std::nullopt;
  }

  void skip(std::string_view firstWord) override {
    const std::string word = upperCased(firstWord);
    if (word == "BEGIN" && !task) {
      task.emplace(OpenTask()).load.targetsUnknown = true;
    } else if (word == "LAYOUT") {
      layoutsUnknown = true;
      openLayout = "";
      layouts[""] = {};
    } else if (openLayout && word != "DML" && word != "IMPORT" && word != "END") {
      layouts[*openLayout].incomplete = true;
    }
    if (!task)
      return;
    task->load.incomplete = true;
    if (word == "END") {
      finish();
    } else if (word == "DML" || (!openLayout && !task->labelIsOpen && word != "IMPORT" && word != "BEGIN")) {
      task->labelsUnknown = task->labelIsOpen = true;
      task->load.labels.push_back({.incomplete = true});
    } else if (task->labelIsOpen) {
      task->load.labels.back().incomplete = true;
    }
  }

  void skipUnreadFile() override {
    layoutsUnknown = true;
    openLayout = openLayout.value_or("");
    layouts[*openLayout].incomplete = true;
    if (!task)
      return;
    task->load.incomplete = task->labelsUnknown = true;
    if (kind() == TaskKind::Delete)
      return;
    if (!std::exchange(task->labelIsOpen, true))
      task->load.labels.emplace_back();
    task->load.labels.back().incomplete = true;
  }

  std::optional<CompiledTask> endOfScript() override {
    if (task && !task->load.incomplete)
      context.diagnostics.error(Problem::IncompleteTask, task->load.begin.range,
                                fmt::format("this task has no `.{}`, so it never runs", endName()));
    if (task) {
      task->load.incomplete = true;
      finish();
    }
    return std::nullopt;
  }

private:
  struct OpenTask {
    DeclaredLoad load;
    CommandText source;
    std::set<std::string> ownLayouts, usedLayouts;
    size_t statements = 0;
    bool labelIsOpen = false;
    bool labelsUnknown = false; ///< a DML LABEL did not parse
  };

  TaskKind kind() const { return task->load.begin.kind; }
  std::string_view endName() const { return kind() == TaskKind::TPump ? "END LOAD" : "END MLOAD"; }
  Diagnostic &error(Problem problem, SourceRange range, std::string message) const {
    return context.diagnostics.error(problem, range, std::move(message));
  }

  /// `takes` lets no other through.
  template <typename Other> void declare(const Other &) {}

  void declare(const ast::BeginTask &begin) {
    if (task && !task->load.incomplete)
      error(Problem::MisplacedCommand, begin.range,
            fmt::format("a task cannot begin before the `.{}` of the one above", endName()));
    DeclaredLoad &load = task.emplace(OpenTask()).load;
    load.begin = begin;
    load.options = defaultOptions(begin.kind);
    applySettings(load.options, begin.settings, begin.kind, context);
  }

  void declare(const ast::ExportCommand &) {
    if (!task || !task->load.begin.isExport)
      error(Problem::WrongUtility, {}, "EXPORT is a command of FastExport").hint("run this script with `fexp`");
  }

  void declare(const ast::EndTask &end) {
    const DeclaredLoad &load = task->load;
    if (load.incomplete)
      return;
    if ((end.kind == TaskKind::TPump) != (kind() == TaskKind::TPump) || end.kind == TaskKind::FastLoad)
      error(Problem::MisplacedCommand, end.range, fmt::format("this task ends with `.{}`", endName()));
    else if (kind() == TaskKind::Delete ? load.labels.empty() && !load.imports.empty()
                                        : load.imports.empty() && (!load.labels.empty() || kind() == TaskKind::TPump))
      error(Problem::IncompleteTask, end.range,
            fmt::format("the task has no {}", kind() == TaskKind::Delete ? "DELETE" : "IMPORT"));
  }

  void declare(const ast::Layout &header) {
    openLayout = lowerCased(header.name.text);
    if (task && !task->ownLayouts.insert(*openLayout).second)
      error(Problem::DuplicateName, header.name.range,
            fmt::format("the task already has a layout named `{}`", header.name.text));
    if (header.continueIf && (header.continueIf->position == 0 || header.continueIf->value.empty()))
      error(Problem::BadField, header.range, "CONTINUEIF needs a position from 1, and a value that is not empty");
    layouts[*openLayout] = {};
    layouts[*openLayout].header = header;
  }

  RecordLayout &layoutFor(SourceRange field) {
    if (!openLayout) {
      error(Problem::MisplacedCommand, field, "a field must follow its LAYOUT, or another field");
      openLayout = "";
      layouts[""] = {};
    }
    return layouts[*openLayout];
  }

  void declare(const ast::Field &field) { layoutFor(field.range).add(field, context); }
  void declare(const ast::TableFields &fields) { layoutFor(fields.table.range).addColumns(fields.table, context); }

  std::optional<size_t> findLabel(std::string_view name) const {
    const std::vector<DeclaredLabel> &labels = task->load.labels;
    for (size_t at = 0; at < labels.size(); ++at)
      if (sameName(labels[at].syntax.name.text, name))
        return at;
    return std::nullopt;
  }

  void declare(const ast::DmlLabel &label) {
    if (kind() == TaskKind::Delete) {
      error(Problem::BadDeleteTask, label.range, "a delete task has no DML LABEL: its DELETE follows BEGIN");
      return;
    }
    if (findLabel(label.name.text))
      error(Problem::DuplicateName, label.name.range,
            fmt::format("the task already has a label named `{}`", label.name.text));
    if (kind() != TaskKind::TPump && (label.markExtraUpdate || label.markExtraDelete || !label.namedFields.empty()))
      error(Problem::WrongUtility, label.range, "EXTRA ROWS, SERIALIZEON and USE are TPump's, not MultiLoad's");
    task->load.labels.push_back({label});
    task->labelIsOpen = true;
  }

  void declare(const ast::Insert &insert) { addStatement(insert, insert.range); }
  void declare(const ast::Update &update) { addStatement(update, update.range); }
  void declare(const ast::Delete &erase) { addStatement(erase, erase.range); }

  void addStatement(DmlStatement statement, SourceRange range) {
    std::vector<DeclaredLabel> &labels = task->load.labels;
    if (kind() == TaskKind::Delete) {
      if (std::holds_alternative<ast::Delete>(statement) && labels.empty())
        labels.push_back({.statements = {std::move(statement)}});
      else
        error(Problem::BadDeleteTask, range, "a delete task has one DELETE, and no other statement");
      return;
    }
    if (++task->statements == maxTaskStatements + 1)
      error(Problem::PastLimit, range, fmt::format("a task is past the limit of {} statements", maxTaskStatements));
    if (task->statements > maxTaskStatements) {
      if (task->labelIsOpen)
        labels.back().incomplete = true;
    } else if (task->labelIsOpen) {
      labels.back().statements.push_back(std::move(statement));
    } else if (!task->load.targetsUnknown) {
      error(Problem::MisplacedCommand, range, "in a task, a statement must follow a DML LABEL or another statement")
          .hint("to run it at once, put it before BEGIN or after END");
      task->labelsUnknown = true;
    }
  }

  void declare(const ast::PauseAcquisition &pause) {
    std::optional<uint32_t> &after = task->load.options.pauseAfterImports;
    if (kind() != TaskKind::Import)
      error(Problem::MisplacedCommand, pause.range, "only an import task of MultiLoad has an acquisition to pause");
    else if (after)
      error(Problem::MisplacedCommand, pause.range, "a task can have only one PAUSE ACQUISITION");
    after = static_cast<uint32_t>(task->load.imports.size());
  }

  void declare(const ast::Import &import) {
    std::vector<DeclaredImport> &imports = task->load.imports;
    if (imports.size() == (kind() == TaskKind::Delete ? 1 : maxTaskImports)) {
      error(Problem::PastLimit, import.range,
            kind() == TaskKind::Delete ? "a delete task has at most one IMPORT"
                                       : fmt::format("a task is past the limit of {} imports", maxTaskImports));
      return;
    }
    if (import.accessModule)
      checkAccessModule(*import.accessModule, context);
    DeclaredImport declared{import.input, layoutNamed(import.layout), appliesOf(import), import.range};
    if (kind() == TaskKind::Delete)
      declared.input.lastRecord = declared.input.firstRecord;
    if (declared.input.inmod)
      checkFastLoadRoutine(declared.input, import.range);
    imports.push_back(std::move(declared));
  }

  RecordLayout layoutNamed(const ast::Name &name) {
    if (const auto found = layouts.find(lowerCased(name.text)); found != layouts.end()) {
      task->usedLayouts.insert(found->first);
      return found->second;
    }
    std::vector<std::string> names;
    names.reserve(layouts.size());
    for (const auto &[key, layout] : layouts)
      names.push_back(layout.header.name.text);
    if (!layoutsUnknown && !context.refusesVariable(name.text, name.range, "a layout's name"))
      error(Problem::UnknownLayout, name.range, fmt::format("no layout named `{}`", name.text))
          .suggest(name.text, names);
    RecordLayout unknown;
    unknown.incomplete = true;
    return unknown;
  }

  std::vector<DeclaredApply> appliesOf(const ast::Import &import) const {
    if (kind() == TaskKind::Delete) {
      if (!import.applies.empty())
        error(Problem::BadDeleteTask, import.applies.front().label.range, "the IMPORT of a delete task has no APPLY");
      return {};
    }
    if (import.applies.empty() && !task->load.targetsUnknown)
      error(Problem::IncompleteTask, import.range, "this IMPORT has no APPLY, so it would change nothing");
    if (import.applies.size() > maxImportApplies) {
      error(Problem::PastLimit, import.applies[maxImportApplies].label.range,
            fmt::format("an IMPORT is past the limit of {} APPLY clauses", maxImportApplies));
      return {};
    }
    std::vector<std::string> names;
    for (const DeclaredLabel &label : task->load.labels)
      names.push_back(label.syntax.name.text);
    std::vector<DeclaredApply> applies;
    for (const ast::Apply &apply : import.applies) {
      const ast::Name &name = apply.label;
      if (const std::optional<size_t> label = findLabel(name.text))
        applies.push_back({*label, apply.where});
      else if (!task->labelsUnknown && !context.refusesVariable(name.text, name.range, "a label's name"))
        error(Problem::UnknownLabel, name.range, fmt::format("no DML label named `{}`", name.text))
            .suggest(name.text, names);
    }
    return applies;
  }

  /// A routine that was written for FastLoad cannot filter a file, nor resume inside a range of records.
  void checkFastLoadRoutine(InputSpec &input, SourceRange range) {
    if (upperCased(input.inmod->parameters).find("FDLINMOD") == std::string::npos)
      return;
    input.inmod->fastLoadStyle = true;
    if (!input.file.empty())
      error(Problem::ConflictingOptions, range, "USING (FDLINMOD) cannot be combined with INFILE");
    if (kind() == TaskKind::Delete ||
        (input.firstRecord == 1 && input.lastRecord == UINT64_MAX && input.lateNumbers.empty()))
      return;
    if (const std::optional<ast::Count> &rate = task->load.begin.settings.checkpoint; rate && rate->text() != "0")
      error(Problem::ConflictingOptions, range, "USING (FDLINMOD) with FROM, FOR or THRU needs CHECKPOINT 0");
    task->load.options.checkpointMinutes = 0;
  }

  std::optional<CompiledTask> finish() {
    OpenTask ended = std::move(*task);
    task.reset();
    DeclaredLoad &load = ended.load;
    if (load.begin.kind == TaskKind::Delete && !load.labels.empty() && !load.imports.empty())
      load.imports.front().applies = {{}};
    CommandText source;
    for (const auto &[name, layout] : layouts)
      if (ended.usedLayouts.contains(name) && !ended.ownLayouts.contains(name))
        source = {source.text + layout.source.text, source.identity + layout.source.identity};
      else if (ended.ownLayouts.contains(name) && !ended.usedLayouts.contains(name))
        load.unusedLayouts.push_back(layout);

    std::optional<CompiledTask> compiled = compileLoad(load, context);
    if (compiled) {
      compiled->plan.source.text = source.text + ended.source.text;
      compiled->plan.source.identity += source.identity + ended.source.identity;
    }
    return compiled;
  }

  const SemaContext &context;
  std::map<std::string, RecordLayout> layouts; ///< by lower-case name; the empty name takes fields that have no layout
  std::optional<std::string> openLayout;
  bool layoutsUnknown = false; ///< a LAYOUT did not parse, or may be in a file that was not read
  std::optional<OpenTask> task;
};

} // namespace

std::unique_ptr<LoadBuilder> LoadBuilder::forTasks(const SemaContext &context) {
  return std::make_unique<TaskBuilder>(context);
}

} // namespace mloadc
