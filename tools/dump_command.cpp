#include "frontend/ir/printer.h"
#include "runtime/support/errors.h"
#include "tools/commands.h"
#include "tools/scripts.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

struct DumpSettings {
  std::string script;
  std::string stage;
  AheadSettings ahead;
  CodegenOptions codegen;
};

int dumpSyntaxTree(const DumpSettings &settings) {
  const AheadSettings &ahead = settings.ahead;
  std::vector<Diagnostic> diagnostics;
  fmt::print("{}", printScriptAst(scriptOptionsOf(readScriptFile(settings.script), ahead.compile, ahead.paths),
                                  ahead.aheadOptions(AheadPurpose::Check), diagnostics));
  return printDiagnostics(diagnostics) ? UserError : Success;
}

std::string stageOf(const CompiledStep &compiled, const KernelSet &kernels, const DumpSettings &settings) {
  const std::string &place = compiled.step.place;
  if (settings.stage == "llvm")
    return fmt::format("; {}\n{}", place, printLlvm(compiled.module, kernels, settings.codegen));
  if (settings.stage == "asm")
    return fmt::format("# {}\n{}", place, printAssembly(compiled.module, kernels, settings.codegen));
  const auto *task = std::get_if<TaskPlan>(&compiled.step.action);
  return fmt::format("; {}\n{}", place,
                     task ? ir::printTask(*task, compiled.module) : ir::printModule(compiled.module, kernels));
}

int dumpKernels(const DumpSettings &settings) {
  CompiledScript script = settings.ahead.compileScript(settings.script, AheadPurpose::Build);
  if (printDiagnostics(script.diagnostics))
    return UserError;
  for (CompiledStep &compiled : script.steps)
    if (const KernelSet *kernels = kernelsOf(compiled.step))
      fmt::print("{}\n", stageOf(compiled, *kernels, settings));
  return Success;
}

} // namespace

void addDumpCommand(Command &program) {
  Command command = program.subcommand("dump", "Print a stage of the compiler");
  auto &settings = command.state<DumpSettings>();
  command.positional("SCRIPT", "The script, or - for standard input", settings.script);
  command.choice("--emit", "The syntax tree, the typed IR, LLVM IR or assembly", {"ast", "ir", "llvm", "asm"},
                 settings.stage, true);
  addKernelOption(command, settings.codegen);
  addProcessorOption(command, settings.codegen);
  addAheadOptions(command, settings.ahead);
  command.footer("--emit=ir also gives the offset and length of each field of a load, and the length of its record.\n\n"
                 "Example:\n  mloadc dump nightly.mload --emit=llvm --schema tables.sql");
  command.action([&] { return settings.stage == "ast" ? dumpSyntaxTree(settings) : dumpKernels(settings); });
}

} // namespace mloadc
