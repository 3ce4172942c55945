// Runs a Parallel Transporter job on the job's driver: see runtime/plan/transporter_command.h for its steps.
//
// The checkpoint is a restart log in the store of the first operator that changes tables. A job step ends with a record
// there, and a restart passes over such a step whole, since later steps may have changed the tables that it was for.
// Within the step that failed, the driver's own restart takes over. A step that changes another store has a restart
// log there too, because a record must be committed with its change.
#pragma once

#include "runtime/job/transporter/console.h"
#include "runtime/job/transporter/query_source.h"

namespace mloadc {

class FileWriter;

class TransporterRun {
public:
  TransporterRun(Driver &driver, StepSource &source, const JobOptions &options, JobLog &log, JobReport &report);

  void run();
  /// However `run` has ended.
  void close();

private:
  // transporter_run.cpp
  Step nextStep();
  void beginJob(const transporter::BeginJob &begin, uint64_t digest);
  void checkFixedVariables() const;
  size_t firstStepToRun();
  void runJobStep(size_t number, bool isWanted);
  /// Whether the step is over without running: it is not wanted, or an earlier run finished it.
  bool passOver(bool isWanted);
  Step passToEnd();
  void takeSteps();
  void endJobStep(const Step &end);
  void recordEnd(const Step &end, int status);
  void giveUpStep(int status);
  void leaveCheckpoint();
  step::Logon logonOf(const transporter::Logon &logon) const;
  Session &openSession(const transporter::Logon &logon, const TableName &checkpoint);
  /// Whether `-n` lets the job go on after the step of this number has failed.
  bool mayGoOnAfter(size_t number) const;
  void connect(const transporter::Connect &command);
  void useHome();

  // transporter_operators.cpp
  void beginApply(transporter::Apply next);
  void fixFiles();
  void submitRequest(Step first);
  void load(Step step);
  void refuseChangingSources(const TaskPlan &plan) const;
  /// Commits `values` to the session's log, unless an earlier run did at this point. Gives those that the log has.
  std::vector<std::string> rememberForRestart(Session &session, const std::string &kind,
                                              std::vector<std::string> values) const;
  /// Runs `work` while the queries of the producers that are not raw send it their rows as records.
  void withRowPipes(const Resources &resources, const std::function<void(const PathMap &)> &work);
  void raiseStatus(int status) { stepStatus = std::max(stepStatus, status); }

  // transporter_writing.cpp
  void write(const Step &step, const transporter::Write &command);
  /// Unless the checkpoint says that an earlier run did.
  void writeOnce(const Step &step, const transporter::Write &command);
  /// Gives the files that it read.
  std::vector<InputRecord> writeFiles(const transporter::Write &command);
  InputPosition copyRecords(const transporter::Producer &producer, const StatementPlan &selection, FileWriter &writer,
                            const PathMap &paths);
  void warnOfMissingFiles(const StepRecord &written) const;

  Driver &driver;
  StepSource &source;
  const JobOptions &options;
  JobLog &log;
  JobReport &report;
  Console console;
  std::string jobName;

  std::optional<transporter::BeginJob> job; ///< none until the script is known to compile
  Session *home = nullptr;
  std::string homeLocation;
  std::vector<Step> stepEnds; ///< of the job steps that are over
  bool saidRestart = false;
  std::string appendedWithoutCheckpoint; ///< the latest such file

  // Of the job step in hand.
  std::string stepName;
  int stepStatus = Success;
  bool actedOutside = false;                      ///< on files, or in another store
  std::map<std::string, Session *> otherSessions; ///< by the store's location
  std::string consumerLocation;
  PathMap stepPaths;         ///< with the files of its wildcards and file lists
  bool skippedApply = false; ///< an earlier run finished one of its APPLY clauses
  transporter::Apply apply;
  std::deque<QuerySource> queries;
  std::deque<StatementPlan> selections;
  bool awaitsQuery = false;
};

} // namespace mloadc
