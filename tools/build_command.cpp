#include "codegen/program.h"
#include "runtime/support/errors.h"
#include "tools/commands.h"
#include "tools/scripts.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

struct BuildSettings {
  std::string script;
  std::string output;
  AheadSettings ahead;
  CodegenOptions codegen;
};

void refuseToOverwrite(const std::string &source, const std::string &output) {
  if (std::error_code absent; std::filesystem::equivalent(source, output, absent))
    throw JobError(fmt::format("-o {} would overwrite {}, which the program is built from", output, source), UserError);
}

int buildScript(const BuildSettings &settings) {
  refuseToOverwrite(settings.script, settings.output);
  for (const std::string &schema : settings.ahead.compile.schemaFiles)
    refuseToOverwrite(schema, settings.output);
  CompiledScript script = settings.ahead.compileScript(settings.script, AheadPurpose::Build);
  if (printDiagnostics(script.diagnostics))
    return UserError;
  buildProgram(std::move(script), {settings.script, settings.ahead.variables, settings.codegen, settings.output});
  return Success;
}

} // namespace

void addBuildCommand(Command &program) {
  Command command = program.subcommand("build", "Compile a script to a native program that needs no mloadc");
  auto &settings = command.state<BuildSettings>();
  command.positional("SCRIPT", "The script, or - for standard input", settings.script);
  command.option("-o,--output", "EXE", "The program to write", settings.output, true);
  addKernelOption(command, settings.codegen);
  addProcessorOption(command, settings.codegen);
  addAheadOptions(command, settings.ahead);
  command.footer("A variable that is given here is fixed. Any other is set when the program runs.\n\n"
                 "Examples:\n"
                 "  mloadc build nightly.mload --schema tables.sql -o nightly\n"
                 "  ./nightly --store /data/store -D day=2026-01-05");
  command.action([&] { return buildScript(settings); });
}

} // namespace mloadc
