#include "runtime/job/restart/log_table.h"

#include "runtime/plan/members.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

MLOADC_MEMBERS(JobRecord, clockMicros, computedFromClock, resumeCommand)
MLOADC_MEMBERS(InputRecord, file, fromRoutine, bytes, digest, toItsEnd, (connector, Sparse), (files, Sparse | Bytes))
MLOADC_MEMBERS(RewrittenFile, file, digest)
MLOADC_MEMBERS(TaskRecord, kind, targets, finished, statistics, spelling, inputs)
MLOADC_MEMBERS(TemporaryTableState, name, definition, hasRows)
MLOADC_MEMBERS(StepRecord, digest, place, verb, code, accepted, task, removed, rewritten, temporaryTables)
MLOADC_MEMBERS(LogContent, job, steps, unfilled, rewriting)

namespace {

constexpr std::string_view jobNote = "job";
constexpr std::string_view unfilledNote = "job.unfilled";
constexpr std::string_view rewritingNote = "job.rewriting";
constexpr std::string_view keptLogNote = "kept-log";

std::string stepNote(size_t position) { return fmt::format("job.step.{}", position); }

} // namespace

Table logTableDefinition(const TableName &name) {
  Table table{.name = name, .role = TableRole::Log, .fallback = true};
  const auto add = [&](const Type &type, std::initializer_list<const char *> names) {
    for (const char *column : names)
      table.columns.push_back({.name = column, .type = type});
  };
  const Type integer = Type::of(TypeKind::Integer);
  const Type bytes = Type::text(TypeKind::VarByte, 255);
  add(integer, {"LogType", "Seq", "ReqRC", "ReqType", "ReqLen"});
  add(Type::text(TypeKind::VarChar, 255), {"ReqMsg"});
  add(bytes, {"SysInfo"});
  add(integer, {"MiscInt1", "MiscInt2", "MiscInt3", "MiscInt4", "MiscInt5", "MiscInt6", "MiscInt7", "MiscInt8",
                "MLoadSeq", "MLoadImpSeq", "MLoadSrcSeq"});
  add(bytes, {"MLoadCkpt"});
  add(Type::of(TypeKind::Date), {"RunDate"});
  add(Type::of(TypeKind::Float), {"RunTime"});
  const uint16_t loadSequence = *table.findColumn("MLoadSeq");
  table.columns[loadSequence].defaultSql = "0";
  table.primaryIndex = {.columns = {0, 1, loadSequence}, .unique = true};
  return table;
}

bool hasLogShape(const Table &table) {
  return std::ranges::all_of(std::initializer_list<const char *>{"LogType", "Seq", "ReqRC", "ReqType"},
                             [&](const char *column) { return table.findColumn(column).has_value(); });
}

std::unique_ptr<Lock> tryLockLogTable(Store &store, const TableName &name) {
  return store.tryLock("log;" + name.key());
}

LogContent readLogTable(NoteReader &notes, const TableName &name) {
  const std::map<std::string, std::string> all = notes.notes(name);
  LogContent content;
  if (const auto job = all.find(std::string(jobNote)); job != all.end())
    content.job = fromCbor<JobRecord>(job->second);
  if (const auto unfilled = all.find(std::string(unfilledNote)); unfilled != all.end())
    content.unfilled = fromCbor<TableName>(unfilled->second);
  content.rewriting = all.contains(std::string(rewritingNote));
  for (auto step = all.find(stepNote(0)); step != all.end(); step = all.find(stepNote(content.steps.size())))
    content.steps.push_back(fromCbor<StepRecord>(step->second));
  return content;
}

void writeJobRecord(Transaction &transaction, const TableName &name, const JobRecord &job) {
  transaction.setNote(name, jobNote, toCbor(job));
}

void writeStepRecord(Transaction &transaction, const TableName &name, size_t position, const StepRecord &step) {
  transaction.setNote(name, stepNote(position), toCbor(step));
}

void writeUnfilledTable(Transaction &transaction, const TableName &name, const std::optional<TableName> &unfilled) {
  if (unfilled)
    transaction.setNote(name, unfilledNote, toCbor(*unfilled));
  else
    transaction.eraseNote(name, unfilledNote);
}

void writeRewriting(Transaction &transaction, const TableName &name, bool rewriting) {
  if (rewriting)
    transaction.setNote(name, rewritingNote, toCbor(true));
  else
    transaction.eraseNote(name, rewritingNote);
}

void eraseStepRecord(Transaction &transaction, const TableName &name, size_t position) {
  transaction.eraseNote(name, stepNote(position));
}

void keepLogWithTask(Transaction &transaction, const TableName &table) {
  if (!transaction.note(table, jobNote))
    return;
  const LogContent content = readLogTable(transaction, table);
  const TaskRecord *task = content.steps.empty() || !content.steps.back().task ? nullptr : &*content.steps.back().task;
  const std::optional<UtilityLock> flag =
      task && !task->finished ? findJobLock(transaction, table, *task) : std::nullopt;
  if (flag && transaction.findTable(flag->targets.front().workTable))
    transaction.setNote(flag->targets.front().workTable, keptLogNote, toCbor(content));
}

std::optional<LogContent> findKeptLog(NoteReader &notes, const UtilityLock &flag) {
  const std::optional<std::string> bytes = notes.note(flag.targets.front().workTable, keptLogNote);
  return bytes ? std::optional(fromCbor<LogContent>(*bytes)) : std::nullopt;
}

std::optional<UtilityLock> findJobLock(NoteReader &notes, const TableName &logTable, const TaskRecord &task) {
  for (const TargetPlan &target : task.targets)
    if (std::optional<UtilityLock> lock = findUtilityLock(notes, target.table); lock && lock->job.logTable == logTable)
      return lock;
  return std::nullopt;
}

} // namespace mloadc
