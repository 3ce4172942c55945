// A job's restart log as it is stored: a table with Teradata's columns and no rows, whose notes hold the records.
#pragma once

#include "runtime/job/variables.h"
#include "runtime/load/state/utility_lock.h"
#include "runtime/plan/task_plan.h"
#include "runtime/session/sql_session.h"
#include "runtime/store/store.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mloadc {

struct JobRecord {
  int64_t clockMicros = 0;
  VariableValues computedFromClock;
  std::string resumeCommand;
};

/// What a task read of one input.
struct InputRecord {
  std::string file; ///< as the script names it, or the routine
  bool fromRoutine = false;
  uint64_t bytes = 0;
  uint64_t digest = 0;  ///< see InputPosition
  bool toItsEnd = true; ///< false if THRU or FOR, or a delete task's one record, ended the reading
  /// For a wildcard or a file list: how it names its files, and how much was read of each.
  std::optional<ConnectorRules> connector = {};
  std::string files = {};
};

/// A finished task's input, as a later step of the job left it.
struct RewrittenFile {
  std::string file;               ///< as in the InputRecord
  std::optional<uint64_t> digest; ///< of all its bytes; none if it was removed
};

struct TaskRecord {
  TaskKind kind = TaskKind::Import;
  std::vector<TargetPlan> targets;
  uint64_t spelling = 0; ///< a digest of its commands, by which it is known once it can no longer be compiled
  bool finished = false;
  std::string statistics; ///< encoded, once it has finished
  /// Only their names until it has finished. The first release stored none.
  std::optional<std::vector<InputRecord>> inputs = {};
};

/// A step that a restart must not repeat. Its text is not kept, since a command of SYSTEM may hold a password.
struct StepRecord {
  uint64_t digest = 0; ///< of its identity
  std::string place;
  std::string verb;
  int code = 0; ///< what it left in &SYSRC
  std::vector<std::string> accepted;
  std::optional<TaskRecord> task;
  std::vector<TableName> removed; ///< dropped or renamed; `--schema` must not bring them back
  std::vector<RewrittenFile> rewritten;
  std::vector<TemporaryTableState> temporaryTables; ///< those that it, or the transaction that it ends, touched
};

/// Parallel Transporter records the writing of files as a task without targets, so that its inputs are compared like a
/// load's. The files are in `accepted`.
inline bool isOfWriter(const StepRecord &record) { return record.task && record.task->targets.empty(); }

struct LogContent {
  JobRecord job;
  std::vector<StepRecord> steps; ///< only the last can be an unfinished task
  /// CREATE TABLE ... WITH DATA has made this table, but not filled it.
  std::optional<TableName> unfilled;
  /// A step that can rewrite the inputs of finished tasks has begun, and is not recorded.
  bool rewriting = false;
};

Table logTableDefinition(const TableName &name);
/// Whether a table that a user created is meant as a log table.
bool hasLogShape(const Table &table);

/// Held while the job runs. Null if another process has it.
std::unique_ptr<Lock> tryLockLogTable(Store &store, const TableName &name);

LogContent readLogTable(NoteReader &notes, const TableName &name);
void writeJobRecord(Transaction &transaction, const TableName &name, const JobRecord &job);
void writeStepRecord(Transaction &transaction, const TableName &name, size_t position, const StepRecord &step);
void writeUnfilledTable(Transaction &transaction, const TableName &name, const std::optional<TableName> &unfilled);
void writeRewriting(Transaction &transaction, const TableName &name, bool rewriting);
void eraseStepRecord(Transaction &transaction, const TableName &name, size_t position);

/// Before `table` is dropped or renamed. If it is the log table of an unfinished task, its content goes to the task's
/// work table, where `--override` finds it.
void keepLogWithTask(Transaction &transaction, const TableName &table);
std::optional<LogContent> findKeptLog(NoteReader &notes, const UtilityLock &flag);

/// The flag of a task of this job that is neither finished nor released.
std::optional<UtilityLock> findJobLock(NoteReader &notes, const TableName &logTable, const TaskRecord &task);

} // namespace mloadc
