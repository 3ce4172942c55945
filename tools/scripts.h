// What the commands that compile a script have in common.
#pragma once

#include "codegen/codegen.h"
#include "frontend/lower/script_compiler.h"
#include "tools/options.h"

namespace mloadc {

/// `-` is standard input. A file that cannot be read is a JobError with return code 8.
ScriptFile readScriptFile(const std::string &path);
ScriptOptions scriptOptionsOf(ScriptFile script, const CompileSettings &settings, const PathMap &paths);

/// `--kernels`
void addKernelOption(Command &command, CodegenOptions &codegen);
/// `--cpu`
void addProcessorOption(Command &command, CodegenOptions &codegen);

/// For the commands that compile a whole script and run nothing.
struct AheadSettings {
  CompileSettings compile;
  StoreOptions store;
  std::map<std::string, std::string> variables;
  PathMap paths;

  AheadOptions aheadOptions(AheadPurpose purpose) const;
  /// It reads the store's definitions, if there is a store, and creates nothing.
  CompiledScript compileScript(const std::string &path, AheadPurpose purpose) const;
};

void addAheadOptions(Command &command, AheadSettings &settings);

/// To standard error. Gives whether one of them is an error.
bool printDiagnostics(const std::vector<Diagnostic> &diagnostics);

/// Compiles each step as it is reached, and runs it.
int runScript(ScriptOptions script, const JobOptions &job, const CodegenOptions &codegen);

} // namespace mloadc
