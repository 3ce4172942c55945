// Compiles a whole job before any of it runs.
#include "frontend/lower/ahead_rules.h"
#include "frontend/lower/step_compiler.h"
#include "frontend/lower/transporter/job_compiler.h"
#include "frontend/lower/transporter/transporter.h"
#include "runtime/plan/codec.h"

#include <algorithm>

namespace mloadc::job {
namespace {

using transporter::commandOf;

class JobAhead {
public:
  JobAhead(const ScriptOptions &options, const AheadOptions &ahead)
      : ahead(ahead), checking(ahead.purpose == AheadPurpose::Check),
        hasSchema(!options.schemas.empty() || ahead.sharedSchema),
        compiler(options, checking ? Purpose::Check : Purpose::Build), schema(options, compiler.diagnostics) {
    compiler.catalog.store = ahead.store;
    compiler.context.unusable = &schema.unusable;
    compiler.context.schemaDifferences = checking ? &schema.differences : nullptr;
    compiler.onStatement = ahead.onStatement;
  }

  CompiledScript compile() {
    result.utility = Utility::Transporter;
    result.rules = compiler.context.rules;
    add({}, false);
    while (compiler.hasMore()) {
      bool isRequest = false;
      std::vector<CompiledStep> steps = compiler.compileNext(isRequest);
      add(std::move(steps), isRequest);
    }
    std::set<std::string> late;
    for (const CompiledStep &compiled : checking ? std::span<CompiledStep>() : std::span(result.steps))
      for (const Placeholder &use : placeholdersIn(encodeStep(compiled.step)))
        late.insert(upperCased(use.variable));
    result.runTimeVariables.assign(late.begin(), late.end());
    result.diagnostics = withoutRepeats(std::move(result.diagnostics));
    return std::move(result);
  }

private:
  void add(std::vector<CompiledStep> steps, bool isRequest) {
    std::vector<Diagnostic> reported = compiler.diagnostics.take();
    // The checks that all utilities share spell a variable as the older ones do.
    for (Diagnostic &one : reported)
      if (one.message.starts_with("`&"))
        one.message[1] = '@';
    StepAction failure = failureOf(reported, isRequest);
    const auto *refusal = hasError(reported) ? std::get_if<step::FailingSql>(&failure) : nullptr;
    if (refusal && std::ranges::count(ignoredErrors, static_cast<uint16_t>(refusal->code)) != 0) {
      steps = inPlaceOfPart(std::move(steps), std::move(failure));
      reported.clear();
    }
    if (checking)
      excuseUnknowns(reported, hasSchema, ahead.store != nullptr);
    if (!steps.empty())
      steps.front().step.warnings = jobWarningsOf(reported);
    std::ranges::move(reported, std::back_inserter(result.diagnostics));

    for (CompiledStep &compiled : steps) {
      if (const auto *begin = commandOf<transporter::BeginJob>(compiled.step))
        compiler.catalog.schema = loadSchemaAhead(
            schema, begin->home && !begin->home->user.empty() ? begin->home->user : compiler.context.user, ahead,
            result);
      if (const auto *apply = commandOf<transporter::Apply>(compiled.step))
        ignoredErrors = apply->ignoredErrors;
      compiler.catalog.apply(compiled.step.action);
      result.steps.push_back(std::move(compiled));
    }
  }

  const AheadOptions &ahead;
  bool checking;
  bool hasSchema;
  JobCompiler compiler;
  SchemaFiles schema;
  std::vector<uint16_t> ignoredErrors;
  CompiledScript result;
};

} // namespace

CompiledScript compileJobAhead(ScriptOptions options, const AheadOptions &ahead) {
  options.jobVariables.defines.insert(ahead.defines.begin(), ahead.defines.end());
  return JobAhead(options, ahead).compile();
}

std::string printJobAst(ScriptOptions options, const AheadOptions &ahead, std::vector<Diagnostic> &diagnostics) {
  options.jobVariables.defines.insert(ahead.defines.begin(), ahead.defines.end());
  SourceMap sources;
  Diagnostics reported(&sources);
  const std::optional<ast::job::Job> job = JobReader(options, sources, reported).readJob();
  std::ranges::move(reported.take(), std::back_inserter(diagnostics));
  return job ? printAst(*job) : "";
}

} // namespace mloadc::job
