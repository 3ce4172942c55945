// The source of steps for `run`. It compiles a statement only when the one before it has run, so that it sees the
// variables, the tables and the files as that one left them.
#include "frontend/lower/dialect.h"
#include "frontend/lower/schema_files.h"
#include "frontend/lower/step_compiler.h"
#include "frontend/lower/transporter/transporter.h"

#include <deque>
#include <utility>

namespace mloadc {
namespace {

class RunningScript final : public StepSource {
public:
  RunningScript(const ScriptOptions &options, AttachCode attachCode, std::function<void(const std::string &)> warn)
      : attachCode(std::move(attachCode)), warn(std::move(warn)), compiler(options),
        schema(options, compiler.diagnostics) {
    compiler.context.unusable = &schema.unusable;
    compiler.context.schemaDifferences = &schema.differences;
    // A faulty schema stops the job before its logon, where nothing is left behind. Only the store is not known yet.
    Diagnostics trial;
    schema.definitions(compiler.context.database, nullptr, trial);
    for (Diagnostic &diagnostic : trial.take())
      if (diagnostic.severity == Severity::Error && diagnostic.missingTable.empty())
        compiler.diagnostics.add(std::move(diagnostic));
    queueFailure();
    compiler.setup.logonIsKnown = compiler.utility == Utility::Bteq;
    if (traitsOf(compiler.utility).splitting.isPlainSql) {
      compiler.setup.loggedOn = true;
      ready.push_back({.action = step::Logon{.user = options.user}});
    }
  }

  Utility utility() const override { return compiler.utility; }
  const DataRules &rules() const override { return compiler.context.rules; }

  std::vector<Table> loggedOn(Catalog &store, const std::string &user) override {
    compiler.catalog.store = &store;
    compiler.context.database = compiler.context.user = user;
    std::vector<Table> tables = schema.definitions(user, &store, compiler.diagnostics);
    return queueFailure() ? std::vector<Table>() : std::move(tables);
  }

  std::optional<Step> next(const VariableLookup &variables) override {
    if (ready.empty() && !ended) {
      if (const auto statement = compiler.input.next([&](const Placeholder &use) { return variables(use.variable); }))
        compile(*statement);
      else
        finish();
    }
    if (ready.empty())
      return std::nullopt;
    Step step = std::move(ready.front());
    ready.pop_front();
    return step;
  }

  std::optional<Step> passNext() override {
    if (!ready.empty())
      return next({});
    std::optional<ParsedStatement> statement = compiler.input.passNext();
    if (!statement)
      return std::nullopt;
    queue(compiler.lower(*statement), false);
    return next({});
  }

  void skipBranch() override {
    const BranchEnd end = compiler.input.reader.skipBranch();
    if (end == BranchEnd::EndIf) {
      openIfs.pop_back();
    } else if (end == BranchEnd::Else && std::exchange(openIfs.back().inElse, true)) {
      compiler.reportSecondElse(openIfs.back().range);
      queueFailure();
    }
  }

  std::optional<TaskPlan> compileStoredTask(const TaskSource &source, const DataRules &taskRules) override {
    ScriptOptions options{.script = {"the stored task", source.text}, .rules = taskRules};
    StepCompiler stored(options);
    stored.catalog.store = compiler.catalog.store;
    stored.context.database = source.database;
    stored.setup = {.loggedOn = true, .hasLogTable = true};
    std::optional<CompiledStep> compiled;
    while (const std::optional<ParsedStatement> statement = stored.input.next({}))
      compiled = stored.lower(*statement);
    if (stored.loads->inTask())
      compiled = stored.closeLoad();
    if (!compiled || stored.diagnostics.hasErrors() || !std::holds_alternative<TaskPlan>(compiled->step.action))
      return std::nullopt;
    return std::get<TaskPlan>(withCode(std::move(*compiled)).action);
  }

private:
  struct OpenIf {
    SourceRange range;
    bool inElse = false;
  };

  Step withCode(CompiledStep compiled) const {
    if (KernelSet *kernels = kernelsOf(compiled.step))
      kernels->code = attachCode(std::move(compiled.module), *kernels);
    return std::move(compiled.step);
  }

  void compile(const ParsedStatement &statement) {
    const bool runsAlone = compiler.runsAlone(statement);
    CompiledStep compiled = compiler.lower(statement);
    followBranches(statement);
    if (const auto *command = statement.as<ast::RunFile>())
      if (std::optional<ScriptFile> file = compiler.input.read(*command))
        compiler.input.include(*command, std::move(*file));
    if (statement.as<ast::Logoff>()) {
      ended = true;
      // Under a condition, LOGOFF may leave a task on purpose.
      if (std::optional<CompiledStep> load = openIfs.empty() ? compiler.closeLoad() : std::nullopt)
        queue(inPlaceOf(compiled.step, std::move(*load)), false);
    }
    queue(std::move(compiled), runsAlone);
  }

  void followBranches(const ParsedStatement &statement) {
    if (statement.as<ast::If>()) {
      compiler.checkIfDepth(openIfs.size());
      openIfs.push_back({statement.source.range});
    } else if ((statement.as<ast::Else>() || statement.as<ast::EndIf>()) && openIfs.empty()) {
      compiler.reportStrayBranchEnd(statement);
    } else if (statement.as<ast::EndIf>()) {
      openIfs.pop_back();
    } else if (statement.as<ast::Else>() && std::exchange(openIfs.back().inElse, true)) {
      compiler.reportSecondElse(openIfs.back().range);
    }
  }

  void finish() {
    ended = true;
    if (!openIfs.empty())
      compiler.reportOpenIf(openIfs.back().range);
    if (std::optional<CompiledStep> load = compiler.closeLoad())
      queue(std::move(*load), false);
    queueFailure();
  }

  /// Queues the step, or what the errors that were reported make of it.
  void queue(CompiledStep compiled, bool runsAlone) {
    std::vector<Diagnostic> diagnostics = compiler.diagnostics.take();
    compiled.step.warnings = jobWarningsOf(diagnostics);
    std::erase_if(diagnostics, [](const Diagnostic &diagnostic) { return diagnostic.jobWarning.has_value(); });
    if (hasError(diagnostics))
      compiled.step.action = failureOf(diagnostics, runsAlone && utility() != Utility::Query);
    else if (warn && !diagnostics.empty())
      warn(renderDiagnostics(diagnostics));
    std::vector<CompiledStep> following = std::exchange(compiled.following, {});
    ready.push_back(withCode(std::move(compiled)));
    for (CompiledStep &next : following)
      ready.push_back(withCode(std::move(next)));
  }

  bool queueFailure() {
    const bool failed = compiler.diagnostics.hasErrors();
    if (failed)
      queue({}, false);
    return failed;
  }

  AttachCode attachCode;
  std::function<void(const std::string &)> warn;
  StepCompiler compiler;
  SchemaFiles schema;
  std::vector<OpenIf> openIfs;
  std::deque<Step> ready;
  bool ended = false;
};

} // namespace

std::unique_ptr<StepSource> openScript(const ScriptOptions &options, AttachCode attachCode,
                                       std::function<void(const std::string &)> warn) {
  if (isJob(options))
    return job::openJob(options, std::move(attachCode), std::move(warn));
  return std::make_unique<RunningScript>(options, std::move(attachCode), std::move(warn));
}

} // namespace mloadc
