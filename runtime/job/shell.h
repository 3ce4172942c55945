// The job's dealings with the shell: SYSTEM, and the command line that `status` offers.
#pragma once

#include "runtime/job/job.h"

#include <set>
#include <string>

namespace mloadc {

/// Waits for `sh -c command`, and gives its exit status, or 128 plus the signal that ended it.
int runShellCommand(const std::string &command);

/// As one word of a command line.
std::string shellWord(std::string_view text);

/// The command that submits the job again, with `...` in place of whatever may be secret: a connection string, a
/// logon given as an argument, and the value of a variable that is in `hiddenVariables` or named like a password.
std::string resumeCommand(const JobOptions &options, const std::set<std::string> &hiddenVariables);

} // namespace mloadc
