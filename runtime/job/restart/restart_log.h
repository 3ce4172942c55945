// Decides, step by step, whether an earlier run of the job has done the work, and records what this run does.
//
// The script is always read from the top. Each step that has an effect or a result (SQL, a task, SYSTEM, DISPLAY,
// ACCEPT) is compared with the next record; when the records run out, the job runs on. A step that changes the
// store is recorded in the same commit. One that does not waits for the next commit: if the job dies first,
// nothing has happened since, and doing the step again is harmless.
//
// A refusal writes nothing, so the original script can still finish the job.
#pragma once

#include "runtime/job/restart/finished_inputs.h"
#include "runtime/plan/step.h"

namespace mloadc {

/// The record of a step before it has run.
StepRecord recordOf(const Step &step);

class RestartLog {
public:
  /// Locks the table, and reads it or creates it with `fresh`.
  RestartLog(Store &store, TableName name, const JobRecord &fresh, const PathMap &paths, bool overrideLog);

  const TableName &name() const { return table; }
  bool restarted() const { return foundProgress; }
  const JobRecord &job() const { return jobRecord; }
  JobIdentity identity() const { return {table, tableId, jobRecord.resumeCommand}; }

  /// Whether the job's own steps may be the reason that this table does not exist.
  bool mayHaveRemoved(const TableName &name) const;

  /// The step's record if an earlier run finished it; nothing if it must run now, and then be recorded.
  /// Throws if the script no longer fits the log.
  std::optional<StepRecord> replay(const Step &step);

  // A finished task may no longer compile, because later steps dropped or altered its tables.

  /// Each command that only declares, whether or not it compiled.
  void noteDeclaration(const Step &step);
  bool hasFinishedTaskAhead() const;
  /// At the END of a task that did not compile: its record, if its commands are those of the next finished task.
  std::optional<StepRecord> replayBySpelling();

  // Parallel Transporter skips a finished job step whole, without compiling it. Each ends with a record of its own.
  bool hasFinishedJobStepAhead() const;
  /// The records up to and with that of the next such end, which must be `end`'s.
  std::vector<StepRecord> replayJobStep(const Step &end);
  /// At the end of a job step that has run: throws if an earlier run did more in it.
  void requireNothingAhead(const Step &end);
  /// Defers the record of a task that has finished in another store.
  void adopt(StepRecord finishedTask);
  bool hasRecordsAhead() const { return position < earlier.size(); }

  /// Records the current step in `transaction`. It may be called again for the same step.
  void write(Transaction &transaction, const StepRecord &record);
  /// The same for a task, which has finished if there are statistics. `read` is how much of each input it read.
  void writeTask(Transaction &transaction, const Step &step, const TaskStatistics *statistics,
                 const std::vector<InputPosition> &read);
  /// The last `write` was committed, and its step is over.
  void advance();
  /// Records a step that changed nothing in the store, with the next commit.
  void defer(StepRecord record);
  /// Commits the deferred records now.
  void flush();
  /// Before the record of a step: whether the step began within a transaction of SQL.
  void noteTransaction(bool wasOpen) {
    if (!wasOpen)
      deferredBeforeTransaction = deferred.size();
  }
  /// The transaction is undone, and the job is ending. A restart begins it anew.
  void forgetTransaction() { deferred.resize(std::min(deferred.size(), deferredBeforeTransaction)); }

  /// Around SYSTEM, or another step that may change the input of a finished task. The second commits its record.
  void beginRewriting();
  void endRewriting(StepRecord record);
  /// In its place, if the step failed and is to run again.
  void cancelRewriting();
  bool isFinishedInput(std::string_view file) const { return inputs.watches(file); }

  /// Around a new connection to the store. The job stays at its step, but learns what was committed.
  void unlock() { lock.reset(); }
  void reread();

  /// At LOGOFF. Throws if that would leave a task unfinished.
  void drop();

private:
  void createTable(const JobRecord &fresh, bool replacing);
  void checkReplaceable(const Table &existing);
  void load(const JobRecord &fresh);
  void findOrphanedTask();
  std::optional<StepRecord> replayAbbreviated(const Step &step);
  std::optional<StepRecord> replayBeforeOrphan(const Step &step);
  StepRecord skipFinished(std::span<const StepRecord> fromIt);
  bool discardEmptyTask();
  void writeDeferred(Transaction &transaction);
  bool hasUnfinishedTask() const;
  [[noreturn]] void refuse(const std::string &reason) const;

  Store &store;
  TableName table;
  std::unique_ptr<Lock> lock;
  bool overrideLog;
  FinishedInputs inputs;
  bool diedRewriting = false; ///< see LogContent::rewriting
  bool dropping = false;
  uint64_t tableId = 0;
  JobRecord jobRecord;
  bool foundProgress = false;
  std::vector<StepRecord> earlier;
  size_t position = 0;              ///< of the first deferred record, or else of the current step
  std::vector<StepRecord> deferred; ///< never while `position` is within `earlier`
  size_t deferredBeforeTransaction = 0;
  std::string declarations; ///< since the latest BEGIN
  /// Why DATABASE or the like did not fit the log. An abbreviated task, if it comes next, makes that harmless.
  std::optional<std::string> postponedRefusal;
  /// Under `--override`: the targets of the task whose log table was lost. All steps before it had finished.
  std::optional<std::vector<TargetPlan>> orphanedTargets;
  /// The records of those steps that are still to come, if the log was kept with the task.
  std::optional<std::vector<StepRecord>> orphanedSteps;
};

/// The restart log's side of a step that changes the store. FastLoad has no log, and then it does nothing.
class StepCommit {
public:
  StepCommit(RestartLog *log, StepRecord record) : log(log), record(std::move(record)) {}

  void write(Transaction &transaction);
  void noteRemoved(const TableName &table) { record.removed.push_back(table); }
  void noteTemporaryTables(std::vector<TemporaryTableState> tables) { record.temporaryTables = std::move(tables); }
  void noteUnfilled(Transaction &transaction, const std::optional<TableName> &table);
  bool isLogTable(const TableName &table) const { return log && log->name() == table; }
  /// The step is over. After a failure, or if nothing was written, its record waits for the next commit.
  void finish(ErrorCode code);

private:
  RestartLog *log;
  StepRecord record;
  bool written = false;
};

} // namespace mloadc
