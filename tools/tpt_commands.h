// The commands that stand in for those of Parallel Transporter. Each is the whole of a `main`.
#pragma once

#include "tools/scripts.h"

namespace mloadc {

int runTbuild(int argc, char **argv);
int runTdload(int argc, char **argv);
int runTwbrmcp(int argc, char **argv);

/// What `tbuild` and `tdload` have in common.
struct TransporterCommand {
  JobOptions job;
  CompileSettings compile;
  CodegenOptions codegen;

  /// `-L`, `-r`, `-z`, the job's name, and the options of `mloadc run`.
  void addOptions(Command &program);
  /// With the settings and the global variables of the configuration files. It chooses the folder of the job's log.
  ScriptOptions scriptOptionsFor(ScriptFile script);
  /// So that `mloadc status` does not show a password.
  void hideInCommand(const std::string &argument, const std::string &shown);
};

} // namespace mloadc
