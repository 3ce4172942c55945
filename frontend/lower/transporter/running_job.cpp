// The source of steps for a job that runs now.
#include "frontend/lower/schema_files.h"
#include "frontend/lower/step_compiler.h"
#include "frontend/lower/transporter/job_compiler.h"
#include "frontend/lower/transporter/transporter.h"
#include "runtime/support/errors.h"

namespace mloadc::job {
namespace {

class RunningJob final : public StepSource {
public:
  RunningJob(ScriptOptions given, AttachCode attachCode, std::function<void(const std::string &)> warn)
      : options(std::move(given)), attachCode(std::move(attachCode)), warn(std::move(warn)),
        compiler(options, Purpose::Run), schema(options, compiler.diagnostics) {
    compiler.context.unusable = &schema.unusable;
    compiler.context.schemaDifferences = &schema.differences;
    queue({}, false);
  }

  Utility utility() const override { return Utility::Transporter; }
  const DataRules &rules() const override { return compiler.context.rules; }

  std::vector<Table> loggedOn(Catalog &store, const std::string &user) override {
    compiler.catalog.store = &store;
    compiler.context.database = compiler.context.user = user;
    if (!changesTables || !sessions.insert(&store).second)
      return {};
    std::vector<Table> tables = schema.definitions(user, &store, compiler.diagnostics);
    const bool failed = compiler.diagnostics.hasErrors();
    queue({}, false);
    return failed ? std::vector<Table>() : std::move(tables);
  }

  std::optional<Step> next(const VariableLookup &) override {
    while (ready.empty() && compiler.hasMore()) {
      bool isRequest = false;
      std::vector<CompiledStep> steps = compiler.compileNext(isRequest);
      queue(std::move(steps), isRequest);
    }
    if (ready.empty())
      return std::nullopt;
    Step step = std::move(ready.front());
    ready.pop_front();
    if (const auto *own = std::get_if<step::Transporter>(&step.action))
      if (const auto *connect = std::get_if<transporter::Connect>(&own->command))
        changesTables = connect->changesTables;
    return step;
  }

  std::optional<Step> passNext() override {
    ready.clear();
    return compiler.passToEndOfStep();
  }

  void skipBranch() override {}
  std::optional<TaskPlan> compileStoredTask(const TaskSource &, const DataRules &) override { return std::nullopt; }

private:
  void queue(std::vector<CompiledStep> steps, bool isRequest) {
    std::vector<Diagnostic> diagnostics = withoutRepeats(compiler.diagnostics.take());
    const std::vector<JobWarning> warnings = jobWarningsOf(diagnostics);
    std::erase_if(diagnostics, [](const Diagnostic &diagnostic) { return diagnostic.jobWarning.has_value(); });
    if (hasError(diagnostics))
      steps = inPlaceOfPart(std::move(steps), failureOf(diagnostics, isRequest));
    else if (warn && !diagnostics.empty())
      warn(renderDiagnostics(diagnostics));
    if (!steps.empty())
      steps.front().step.warnings = warnings;
    for (CompiledStep &compiled : steps) {
      if (KernelSet *kernels = kernelsOf(compiled.step))
        kernels->code = attachCode(std::move(compiled.module), *kernels);
      ready.push_back(std::move(compiled.step));
    }
  }

  ScriptOptions options;
  AttachCode attachCode;
  std::function<void(const std::string &)> warn;
  JobCompiler compiler;
  SchemaFiles schema;
  std::deque<Step> ready;
  bool changesTables = true;          ///< the session that is logging on; the first has the checkpoint
  std::set<const Catalog *> sessions; ///< those that have been given the schema's tables
};

} // namespace

std::unique_ptr<StepSource> openJob(const ScriptOptions &options, AttachCode attachCode,
                                    std::function<void(const std::string &)> warn) {
  return std::make_unique<RunningJob>(options, std::move(attachCode), std::move(warn));
}

std::map<std::string, std::string> givenVariables(const ScriptOptions &options) {
  SourceMap sources;
  Diagnostics diagnostics(&sources);
  JobReader reader(options, sources, diagnostics);
  if (!reader.readVariables())
    throw JobError("the job variables cannot be read\n" + renderDiagnostics(diagnostics.take()), UserError);
  std::map<std::string, std::string> values;
  for (const auto &[name, value] : reader.variables.given)
    if (!value.items.empty() && !value.items.front().text.empty())
      values[name] = value.items.front().text;
  return values;
}

} // namespace mloadc::job
