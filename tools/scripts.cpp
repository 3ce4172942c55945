#include "tools/scripts.h"

#include "runtime/job/log/message_file.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"

#include <algorithm>

namespace mloadc {

ScriptFile readScriptFile(const std::string &path) {
  constexpr size_t maxScriptFileBytes = size_t{64} << 20;
  try {
    return {path == "-" ? "<stdin>" : path, readSmallFile(path == "-" ? "*" : path, maxScriptFileBytes)};
  } catch (const JobError &error) {
    throw JobError(error.what(), UserError);
  }
}

ScriptOptions scriptOptionsOf(ScriptFile script, const CompileSettings &settings, const PathMap &paths) {
  ScriptOptions options{.script = std::move(script),
                        .rules = settings.rules,
                        .paths = paths,
                        .skippedCalls = settings.skippedCalls,
                        .utility = settings.utility};
  for (const std::string &file : settings.schemaFiles)
    options.schemas.push_back(readScriptFile(file));
  for (const std::string &file : settings.variableFiles)
    options.jobVariables.files.push_back(readScriptFile(file));
  return options;
}

void addKernelOption(Command &command, CodegenOptions &codegen) {
  static const std::vector<std::string> tiers = {"auto", "inlined", "calls", "general"};
  auto &tier = command.state<std::string>() = tiers.front();
  command.choice("--kernels", "How much of the conversions is compiled in (default: auto)", tiers, tier);
  command.prepare([&] { codegen.tier = static_cast<KernelTier>(std::ranges::find(tiers, tier) - tiers.begin()); });
}

void addProcessorOption(Command &command, CodegenOptions &codegen) {
  command.option("--cpu", "NAME", "The processor to compile for, or native (default: any x86-64)", codegen.cpu);
}

AheadOptions AheadSettings::aheadOptions(AheadPurpose purpose) const {
  return {.purpose = purpose, .defines = {variables.begin(), variables.end()}};
}

CompiledScript AheadSettings::compileScript(const std::string &path, AheadPurpose purpose) const {
  const ScriptOptions script = scriptOptionsOf(readScriptFile(path), compile, paths);
  const std::unique_ptr<Store> definitions = openStore({.location = store.location, .create = false});
  AheadOptions ahead = aheadOptions(purpose);
  if (!definitions->allTables().empty())
    ahead.store = definitions.get();
  return compileAhead(script, ahead);
}

void addAheadOptions(Command &command, AheadSettings &settings) {
  addStoreOption(command, settings.store);
  addVariableOption(command, settings.variables);
  addPathOption(command, settings.paths);
  addUtilityOption(command, settings.compile);
  addCompileOptions(command, settings.compile);
}

bool printDiagnostics(const std::vector<Diagnostic> &diagnostics) {
  writeToStandardError(renderDiagnostics(diagnostics));
  return std::ranges::any_of(diagnostics, [](const Diagnostic &one) { return one.severity == Severity::Error; });
}

int runScript(ScriptOptions script, const JobOptions &job, const CodegenOptions &codegen) {
  script.jobVariables.defines = job.variables;
  script.jobVariables.jobId = jobIdOf(jobNameOf(job.transporter));
  const auto attachCode = [&codegen](ir::Module module, const KernelSet &kernels) {
    return compileLazily(std::move(module), kernels, codegen);
  };
  return runJob(*openScript(script, attachCode, writeToStandardError), job);
}

} // namespace mloadc
