// The one driver of jobs, for `mloadc run`, the drop-in commands and built programs.
#pragma once

#include "runtime/input/record_lengths.h"
#include "runtime/load/task.h"
#include "runtime/plan/step.h"
#include "runtime/store/store.h"
#include "runtime/support/paths.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace mloadc {

struct SessionSettings {
  std::optional<unsigned> maxSessions;
  std::optional<unsigned> minSessions;
  std::optional<unsigned> tenacityHours;
  std::optional<unsigned> sleepMinutes;
};

/// Takes what the statements of `mloadc query` have to say.
class AnswerSink {
public:
  virtual ~AnswerSink() = default;

  virtual void showRows(TableReader &rows) = 0;
  virtual void showText(std::string_view text) = 0;
};

/// `--now`.
struct FixedClock {
  int64_t micros = 0;     ///< since 1970
  bool namesZone = false; ///< then `micros` are in UTC; otherwise they are what the session's clock is to show
};

/// `--fail-on`: what gives return code 4 to a job that would have had less.
struct FailOn {
  bool rejects = false;
  bool warnings = false;
  bool sql = false;
};

/// The flags of `tbuild`.
struct TransporterOptions {
  std::string jobName;
  std::string firstStep; ///< by name, or by number from 1
  bool goesOnAfterFailure = false;
  bool dealsRowsRound = false; ///< among the files of a writer's instances
  unsigned checkpointSeconds = 0;
  std::string logFolder;
  std::optional<uint64_t> digest; ///< in place of the script's, where a command writes the script itself
};

struct JobOptions {
  StoreOptions store; ///< the driver adds the logon's user and password
  /// By the system name of a LOGON, in upper case: the store that stands for it, in place of `store.location`.
  std::map<std::string, std::string> systemStores;
  std::map<std::string, std::string> variables; ///< `-D`, by name in upper case
  Resources resources;
  PathMap paths;
  RecordLengths recordLengths;
  bool overrideLog = false;
  std::set<std::string> silencedWarnings; ///< `--no-warn`
  unsigned notifyDataOffset = 8;          ///< where an event's data starts in a NOTIFY exit's block
  std::string reportFile;
  std::optional<FixedClock> now;
  FailOn failOn;
  TransporterOptions transporter;
  bool summaryOnly = false; ///< `--brief`: standard output gets a summary in place of the log
  AnswerSink *answers = nullptr;
  bool interactive = false;         ///< BTEQ at a terminal
  std::string scriptName;           ///< for the report
  std::vector<std::string> command; ///< the program and its arguments, from which `status` learns how to resume
  std::string standardInput;        ///< the file that a drop-in's script came from, if it is known

  // From the drop-in commands' flags and configuration files.
  bool brief = false; ///< `-b`: Teradata's BRIEF log
  std::string errorLog;
  std::string logEncoding;                 ///< as iconv names it; empty leaves the bytes alone
  SessionSettings flagged;                 ///< these override the script
  SessionSettings configured;              ///< these count where the script leaves the default
  std::optional<AmpCheck> defaultAmpCheck; ///< for a task that leaves AMPCHECK at APPLY
};

/// Runs the job to its end and gives its return code. Every failure is reported in the log and on standard error.
int runJob(StepSource &source, const JobOptions &options);

} // namespace mloadc
