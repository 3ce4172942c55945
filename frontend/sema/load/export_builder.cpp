// Gathers FastExport's commands, and compiles a task at its END.
#include "frontend/sema/load/declaration.h"
#include "frontend/sema/query/statements.h"

#include <fmt/format.h>

#include <map>

namespace mloadc {
namespace {

class ExportBuilder final : public LoadBuilder {
public:
  explicit ExportBuilder(const SemaContext &context) : context(context) {}

  std::unique_ptr<LoadBuilder> clone() const override { return std::make_unique<ExportBuilder>(*this); }
  bool inTask() const override { return task.has_value(); }

  bool takes(const ast::Statement &statement) const override {
    return holdsOneOf<ast::BeginTask, ast::EndTask, ast::Layout, ast::Field, ast::TableFields, ast::Import,
                      ast::ExportCommand, ast::DmlLabel, ast::PauseAcquisition, ast::Query>(statement);
  }

  LoweredAction add(const ast::Statement &statement, const CommandText &text) override {
    if (!task && !holdsOneOf<ast::BeginTask, ast::Layout, ast::Field, ast::TableFields>(statement)) {
      error(Problem::MisplacedCommand, "this belongs between BEGIN EXPORT and END EXPORT");
      return {};
    }
    const size_t errorsBefore = context.diagnostics.errorCount();
    std::visit([this](const auto &command) { declare(command); }, statement.body);
    if (!task)
      return {};
    task->incomplete |= context.diagnostics.errorCount() > errorsBefore;
    // A restart may change BEGIN's options.
    if (!holdsOneOf<ast::BeginTask>(statement))
      task->step.identity += text.identity + "\n";
    return holdsOneOf<ast::EndTask>(statement) ? compile(*std::exchange(task, std::nullopt)) : LoweredAction{};
  }

  void skip(std::string_view firstWord) override {
    if (firstWord == "BEGIN")
      task.emplace(OpenExport());
    if (task)
      task->incomplete = true;
    if (firstWord == "END")
      task.reset();
  }

  void skipUnreadFile() override {
    layoutsUnknown = true;
    if (task)
      task->incomplete = true;
  }

  std::optional<CompiledTask> endOfScript() override {
    if (const std::optional<OpenExport> open = std::exchange(task, std::nullopt); open && !open->incomplete)
      error(Problem::IncompleteTask, "the last task has no `.END EXPORT`, so it never runs");
    return std::nullopt;
  }

private:
  struct OpenExport {
    step::Export step;
    std::vector<ast::Query> selects;
    bool hasFile = false;
    bool incomplete = false;
  };

  Diagnostic &error(Problem problem, std::string message) const {
    return context.diagnostics.error(problem, {}, std::move(message));
  }

  template <typename Other> void declare(const Other &) {
    error(Problem::WrongUtility, "FastExport has no such command");
  }

  void declare(const ast::BeginTask &begin) {
    if (task && !task->incomplete)
      error(Problem::MisplacedCommand, "a task cannot begin before the `.END EXPORT` of the one above");
    TaskOptions options = defaultOptions(TaskKind::Import);
    options.maxSessions = begin.settings.sessionsGiven ? 0 : 4;
    applySettings(options, begin.settings, TaskKind::Import, context);
    task.emplace(OpenExport()).step.maxSessions = options.maxSessions;
  }

  void declare(const ast::EndTask &end) {
    if (!end.isExport)
      error(Problem::MisplacedCommand, "this task ends with `.END EXPORT`");
    else if (!task->incomplete && (!task->hasFile || task->selects.empty()))
      error(Problem::IncompleteTask, fmt::format("the task has no {}", task->hasFile ? "SELECT" : "EXPORT"));
  }

  void declare(const ast::Query &query) { task->selects.push_back(query); }

  void declare(const ast::ExportCommand &command) {
    if (std::exchange(task->hasFile, true))
      error(Problem::MisplacedCommand, "a task has only one EXPORT");
    if (command.accessModule)
      checkAccessModule({*command.accessModule}, context);
    task->step.file = command.file;
  }

  void declare(const ast::Layout &header) {
    openLayout = lowerCased(header.name.text);
    layouts[openLayout] = {};
    layouts[openLayout].header = header;
  }

  void declare(const ast::TableFields &fields) { layouts[openLayout].addColumns(fields.table, context); }

  void declare(const ast::Field &field) {
    if (field.derived || field.nullIf || field.dropLeading != ast::DroppedPadding::None ||
        field.dropTrailing != ast::DroppedPadding::None)
      error(Problem::BadField, "in an export, mloadc does not support NULLIF, DROP or a derived field")
          .hint("do that in the SELECT");
    else
      layouts[openLayout].add(field, context);
  }

  void declare(const ast::Import &import) {
    const auto layout = layouts.find(lowerCased(import.layout.text));
    task->incomplete |= layoutsUnknown;
    if (layout == layouts.end()) {
      if (!layoutsUnknown)
        error(Problem::UnknownLayout, fmt::format("no layout named `{}`", import.layout.text));
      return;
    }
    if (task->step.input || !import.applies.empty())
      error(Problem::MisplacedCommand, "an export has at most one IMPORT, without APPLY");
    if (import.accessModule)
      checkAccessModule(*import.accessModule, context);
    InputSpec &input = task->step.input.emplace(import.input);
    input.indicators = layout->second.header.indicators;
    input.continueIf = layout->second.header.continueIf;
    for (const auto &[syntax, declared, selected] : layout->second.fields()) {
      Type type = declared.value_or(Type());
      if (type.isCharacter() && !type.graphic)
        type.repertoire = context.rules.charset.repertoire();
      const uint64_t position = syntax.position && !isDelimited(input.format) ? syntax.position->value : 0;
      input.fields.push_back({syntax.name.text, type, static_cast<uint32_t>(position), syntax.filler});
    }
  }

  LoweredAction compile(OpenExport ended) const {
    if (ended.incomplete)
      return {};
    const RecordFields record{ended.step.input.value_or(InputSpec()).fields};
    SemaContext inner = context;
    inner.record = &record;
    ended.step.rules = context.rules;
    LoweredAction lowered{std::move(ended.step)};
    for (const ast::Query &query : ended.selects) {
      std::optional<CompiledStatement> select = compileStatement(query, inner);
      if (!select)
        return {};
      lowered.following.push_back({std::move(select->plan), std::move(select->module)});
    }
    return lowered;
  }

  const SemaContext &context;
  std::map<std::string, RecordLayout> layouts; ///< by lower-case name
  std::string openLayout;
  bool layoutsUnknown = false; ///< a file that was not read may have some, or their fields
  std::optional<OpenExport> task;
};

} // namespace

std::unique_ptr<LoadBuilder> LoadBuilder::forExports(const SemaContext &context) {
  return std::make_unique<ExportBuilder>(context);
}

} // namespace mloadc
