// The commands of `mloadc`. Each has a file of its own, and a line in main.cpp.
#pragma once

#include "tools/command_line.h"

namespace mloadc {

void addRunCommand(Command &program);
void addBuildCommand(Command &program);
void addCheckCommand(Command &program);
void addDumpCommand(Command &program);
void addEstimateCommand(Command &program);
void addQueryCommand(Command &program);
void addSqlCommand(Command &program);
void addExportCommand(Command &program);
void addDiffCommand(Command &program);
void addErrorsCommand(Command &program);
void addStatusCommand(Command &program);
void addAbandonCommand(Command &program);
void addAmpCommand(Command &program);
void addVerifyCommand(Command &program);

} // namespace mloadc
