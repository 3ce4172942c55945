// The options that several commands share. They need only the runtime, so a built program has them too: it links
// the library `mloadc_options`.
#pragma once

#include "runtime/job/job.h"
#include "runtime/values/rules.h"
#include "tools/command_line.h"

#include <map>
#include <string>
#include <vector>

namespace mloadc {

/// `--store`; else `$MLOADC_STORE`, else `./mloadc.store`.
void addStoreOption(Command &command, StoreOptions &store);
/// `-D NAME=VALUE`. Names are put in upper case.
void addVariableOption(Command &command, std::map<std::string, std::string> &variables);
/// `--map-path FROM=TO`.
void addPathOption(Command &command, PathMap &paths);
/// `--lrecl [FILE=]N`.
void addRecordLengthOption(Command &command, RecordLengths &lengths);
/// `--threads` and `--memory`.
void addResourceOptions(Command &command, Resources &resources);
/// `--no-warn KIND`.
void addWarningOption(Command &command, std::set<std::string> &silenced);
/// `--now TIMESTAMP`.
void addClockOption(Command &command, std::optional<FixedClock> &now);

/// `--store`, and without it the stores that the configuration file of `utility` names.
void addStoresOption(Command &command, JobOptions &options, Utility utility);

/// All that is chosen when a job runs: the options above, those about its log and its restart, and the stores that the
/// configuration file of `utility` names.
void addJobOptions(Command &command, JobOptions &options, Utility utility = Utility::MultiLoad);

/// What is fixed when a script is compiled.
struct CompileSettings {
  std::vector<std::string> schemaFiles;
  DataRules rules;
  std::optional<Utility> utility;
  std::vector<std::string> skippedCalls;
  std::vector<std::string> variableFiles;
};

/// `--schema`, `--charset`, `--strict` and the site settings.
void addCompileOptions(Command &command, CompileSettings &settings);

/// `--time-zone`, which is one of those.
void addTimeZoneOption(Command &command, DataRules &rules);

/// `--utility`, and `--job-variables`.
void addUtilityOption(Command &command, CompileSettings &settings);

/// `FROM=TO`
void addPathPrefix(PathMap &paths, const std::string &mapping);

/// A JobError with return code 8 for an unknown name.
ClientCharset charsetNamed(const std::string &name);

} // namespace mloadc
