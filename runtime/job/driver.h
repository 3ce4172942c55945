// Pulls steps from their source and runs them. job.cpp surrounds it with the log's start and end.
//
// A restart runs the script from the top, since variables and IFs must come out as they did before. So each step that
// changes the store or the world is entered in the restart log, if possible in its own commit, and a step that is found
// there is not run again: it only gives its recorded result. That makes a first run and a restart the same loop.
#pragma once

#include "runtime/job/log/job_warnings.h"
#include "runtime/job/log/report.h"
#include "runtime/job/log/task_log.h"
#include "runtime/job/notify.h"
#include "runtime/job/restart/fresh_fastload.h"
#include "runtime/job/session.h"
#include "runtime/job/sql_steps.h"
#include "runtime/script/accept.h"

#include <algorithm>

namespace mloadc {

/// A step::Failure that was reached.
struct ScriptFailure {
  step::Failure failure;
};

struct RequestOptions {
  std::span<const Value> fields = {};
  TableReader *records = nullptr;
  /// A failure undoes only this request, if that can be done, and not the transaction that it is in.
  bool keepsTransaction = false;
};

struct RequestResult {
  std::vector<SqlOutcome> outcomes; ///< of the statements before any failure
  std::optional<DatabaseError> failure;
};

class Driver {
public:
  Driver(StepSource &source, const JobOptions &options, JobLog &log, JobReport &report, int64_t startMicros);

  /// Up to LOGOFF, the end of the script or a pause.
  void run();
  /// After `run` has thrown: records what must not be repeated.
  void saveProgress();

  /// After `run`: adds the warnings that are still to come, such as those of a step that failed.
  void collectLastWarnings();

  /// The highest code so far is in the report.
  void raiseCode(int code) { report.returnCode = std::max(report.returnCode, code); }
  bool paused() const { return taskPaused; }
  Session &session() { return *jobSession; }
  JobWarnings &warnings() { return jobWarnings; }
  /// That of the latest task with NOTIFY, if any.
  Notifier *notifier() { return latestNotifier.get(); }
  /// Of the step that is running.
  const std::string &place() const { return currentPlace; }

  // For BTEQ, which takes the steps from their source by its own rules.
  std::optional<Step> nextStep() { return source.next(lookup); }
  void execute(const Step &step);
  void announce(const Step &step);
  void conclude(const Step &step);
  /// Runs statements that take effect together, without a word in the log.
  RequestResult tryRequest(std::span<const StepAction *const> actions, const RequestOptions &request);
  int shellStatus() const { return variables.sqlCode(); }
  void endSession();

  // For Parallel Transporter, which has a session in each store that it changes.
  Session &addSession() { return sessions.emplace_back(source, options, variables, log); }
  void useSession(Session &session) { jobSession = &session; }
  /// Runs and records statements that take effect together; nothing if an earlier run did. A failure whose code is not
  /// among `ignoredErrors` is thrown.
  std::optional<RequestResult> submit(std::span<const Step> steps, std::span<const uint16_t> ignoredErrors);
  /// Tells the report and the log of a step that an earlier run finished.
  void restore(const Step &step, const StepRecord &record);
  MessageFiles &messageFiles() { return files; }

  /// What the next tasks run with.
  struct TaskSetting {
    PathMap paths;
    Resources resources;
    std::function<std::unique_ptr<TaskLog>(const TaskPlan &)> makeLog = {}; ///< in place of the task's own utility's
  };
  TaskSetting taskSetting;

private:
  /// Gives the step after the request that `first` begins, if it had to read that.
  std::optional<Step> executeRequest(Step first);
  /// It takes the task's SELECTs from the source.
  void executeExport(const Step &step);
  /// The record of an earlier run, if that finished the step. It restores &SYSRC and the counts.
  std::optional<StepRecord> replay(const Step &step);
  void defer(StepRecord record);
  /// Runs and records a step that may change the input of a finished task.
  void performRewriting(const Step &step, const std::function<void()> &run);
  void logOff();

  void perform(const Step &step, const step::Declaration &);
  void perform(const Step &, const step::LogTable &logTable);
  void perform(const Step &, const step::Logon &logon);
  void perform(const Step &, const step::LogonFile &logonFile);
  void perform(const Step &, const step::Logoff &logoff);
  void perform(const Step &, const step::Set &set);
  void perform(const Step &, const step::If &branch);
  void perform(const Step &, const step::Else &);
  void perform(const Step &, const step::EndIf &) {}
  void perform(const Step &step, const step::Accept &accept);
  void perform(const Step &step, const step::Display &display);
  void perform(const Step &, const step::Print &print);
  void perform(const Step &step, const step::System &system);
  void perform(const Step &, const step::RouteMessages &route);
  void perform(const Step &step, const step::Failure &failure);
  void perform(const Step &step, const TaskPlan &task);
  /// All other actions are SQL.
  template <typename Sql> void perform(const Step &step, const Sql &) { submit({&step, 1}, {}); }

  std::optional<RequestResult> attemptRequest(std::span<const Step> steps, std::span<const uint16_t> ignoredErrors);
  /// Gives what Teradata would have refused, after undoing the transaction.
  RequestResult runRequest(std::span<const StepAction *const> actions, SqlRunner &runner, bool keepsTransaction);
  void reportSql(const Step &step, const std::string &verb, const RequestResult &result);

  void attemptTask(const Step &step, const TaskPlan &task, std::set<size_t> &spentInputs);

  TaskPlan withCommandLineOptions(TaskPlan task) const;
  std::unique_ptr<TaskLog> makeTaskLog(const TaskPlan &task);
  TaskEnvironment environmentOf(const Step &step, TaskObserver &observer);

  StepSource &source;
  const JobOptions &options;
  JobLog &log;
  JobReport &report;
  JobWarnings jobWarnings;
  Variables variables;
  VariableLookup lookup;
  std::deque<Session> sessions;
  Session *jobSession;
  MessageFiles files;
  AcceptReader accepts;
  FreshFastLoad freshFastLoad;
  std::unique_ptr<Notifier> latestNotifier;
  std::string currentPlace;
  /// From a command of a task that an earlier run may have finished. Its END tells whether it matters.
  std::optional<step::Failure> heldFailure;
  std::optional<StepAction> pendingDdl; ///< see SqlRunner
  bool ended = false;
  bool taskPaused = false;
  bool displayDeferred = false;
};

} // namespace mloadc
