#include "runtime/job/restart/restart_log.h"

#include "runtime/job/shell.h"
#include "runtime/load/state/task_state.h"
#include "runtime/support/errors.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <thread>
#include <utility>

namespace mloadc {
namespace {

constexpr std::string_view jobStepVerb = "STEP";

/// A built program fills variables into an identity that is already in its plain form, so outside strings
/// neither blanks nor letter case may count.
uint64_t identityDigest(std::string_view identity) {
  std::string plain;
  bool quoted = false;
  for (const unsigned char c : identity) {
    quoted ^= c == '\'';
    if (quoted || !std::isspace(c))
      plain += static_cast<char>(quoted ? c : std::toupper(c));
  }
  return XXH64(plain.data(), plain.size(), 0);
}

std::string firstWord(std::string_view identity) {
  const auto isLetter = [](unsigned char c) { return std::isalpha(c) != 0; };
  const auto begin = std::ranges::find_if(identity, isLetter);
  return upperCased({begin, std::find_if_not(begin, identity.end(), isLetter)});
}

std::string targetNames(const std::vector<TargetPlan> &targets) {
  std::string names;
  for (const TargetPlan &target : targets)
    names += (names.empty() ? "" : ", ") + target.name.text();
  return names;
}

bool sharesTarget(const Step &step, const std::vector<TargetPlan> &targets) {
  const auto *task = std::get_if<TaskPlan>(&step.action);
  return task && std::ranges::find_first_of(task->targets, targets, {}, &TargetPlan::table, &TargetPlan::table) !=
                     task->targets.end();
}

std::string describeRecord(const StepRecord &record) {
  return record.task && !isOfWriter(record)
             ? fmt::format("the task on {} at {}", targetNames(record.task->targets), record.place)
             : fmt::format("the {} at {}", record.verb, record.place);
}

/// `status` holds the lock for an instant, to see whether the job is running.
std::unique_ptr<Lock> lockForJob(Store &store, const TableName &name) {
  for (int attempt = 0; attempt < 5; ++attempt) {
    if (std::unique_ptr<Lock> lock = tryLockLogTable(store, name))
      return lock;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw JobError(fmt::format("another job is running with the log table {}; wait for it to end, or give this job a "
                             "log table of its own",
                             name.text()));
}

} // namespace

StepRecord recordOf(const Step &step) {
  const auto *task = std::get_if<TaskPlan>(&step.action);
  return {.digest = identityDigest(task ? task->source.identity : step.identity),
          .place = step.place,
          .verb = firstWord(step.identity)};
}

RestartLog::RestartLog(Store &store, TableName name, const JobRecord &fresh, const PathMap &paths, bool overrideLog)
    : store(store), table(std::move(name)), lock(lockForJob(store, table)), overrideLog(overrideLog), inputs(paths),
      jobRecord(fresh) {
  store.followJob(table);
  const std::optional<Table> existing = store.findTable(table);
  if (existing && existing->role == TableRole::Log) {
    tableId = existing->id;
    load(fresh);
  } else if (existing) {
    checkUtilityLock(store, table, TableUse::Define);
    const std::unique_ptr<Lock> writeLock = store.lockTable(table);
    checkReplaceable(*existing);
    createTable(fresh, true);
  } else {
    createTable(fresh, false);
  }
  if (overrideLog && !hasUnfinishedTask())
    findOrphanedTask();
}

void RestartLog::checkReplaceable(const Table &existing) {
  const bool plainTable = existing.kind == ObjectKind::Table && existing.role == TableRole::User;
  if (!plainTable || !(overrideLog || hasLogShape(existing)) || store.read(table)->rowCount() != 0)
    throw JobError(fmt::format("{} exists and is not a restart log table, so it is left alone; give LOGTABLE a name "
                               "that is not in use",
                               table.text()));
}

void RestartLog::createTable(const JobRecord &fresh, bool replacing) {
  const std::unique_ptr<Transaction> transaction = store.begin();
  if (replacing)
    transaction->dropTable(table);
  transaction->createTable(logTableDefinition(table));
  tableId = transaction->findTable(table)->id;
  writeJobRecord(*transaction, table, fresh);
  transaction->commit();
}

void RestartLog::load(const JobRecord &fresh) {
  LogContent content = readLogTable(store, table);
  earlier = std::move(content.steps);
  diedRewriting = content.rewriting;
  // A task that was released, or whose targets were dropped, has nothing to resume. TPump sets no flag.
  if (hasUnfinishedTask() && !traitsOf(earlier.back().task->kind).commitsInBatches &&
      !findJobLock(store, table, *earlier.back().task))
    earlier.pop_back();
  foundProgress = !earlier.empty();
  if (foundProgress)
    jobRecord = content.job;
  if (foundProgress && !content.unfilled)
    return;

  const bool dropUnfilled = content.unfilled && store.findTable(*content.unfilled);
  const std::unique_ptr<Lock> writeLock = dropUnfilled ? store.lockTable(*content.unfilled) : nullptr;
  const bool stillEmpty = dropUnfilled && store.read(*content.unfilled)->rowCount() == 0;
  const std::unique_ptr<Transaction> transaction = store.begin();
  if (stillEmpty)
    transaction->dropTable(*content.unfilled);
  writeUnfilledTable(*transaction, table, std::nullopt);
  writeJobRecord(*transaction, table, foundProgress ? jobRecord : fresh);
  transaction->commit();
}

void RestartLog::findOrphanedTask() {
  std::optional<LogContent> kept;
  for (const Table &candidate : store.allTables()) {
    if (const std::optional<UtilityLock> flag = findUtilityLock(store, candidate.name);
        flag && flag->job.logTable == table) {
      orphanedTargets = flag->targets;
      kept = findKeptLog(store, *flag);
    }
  }
  if (!kept)
    return;
  // The task began with the first run's values, so they replace those of any run since.
  jobRecord.clockMicros = kept->job.clockMicros;
  jobRecord.computedFromClock = kept->job.computedFromClock;
  orphanedSteps = std::move(kept->steps);
  const std::unique_ptr<Transaction> transaction = store.begin();
  for (; !earlier.empty(); earlier.pop_back())
    eraseStepRecord(*transaction, table, earlier.size() - 1);
  writeJobRecord(*transaction, table, jobRecord);
  transaction->commit();
}

void RestartLog::reread() {
  // The server may not have noticed yet that the old connection is gone.
  lock = tryLockLogTable(store, table);
  if (!lock) {
    JobError error(fmt::format("another job, or this one's lost connection, holds the log table {}", table.text()));
    error.mayPass = true;
    throw std::move(error);
  }
  const std::optional<Table> existing = store.findTable(table);
  if (!existing && dropping)
    return;
  if (!existing || existing->id != tableId)
    throw JobError(fmt::format("the log table {} was dropped while the job had no connection, so another run has "
                               "finished the job or given it up. Look at its tables before you submit it again",
                               table.text()));
  store.followJob(table);
  const JobRecord own = jobRecord;
  const bool restartedBefore = foundProgress;
  load(own);
  foundProgress = restartedBefore;
  if (earlier.size() < position)
    throw JobError(
        fmt::format("the server has lost steps that it had committed to {}, as after a failover to a standby "
                    "that lagged. Submit the job again to go on from what it has",
                    table.text()));
  // Deferred records are written with the next commit, which may be the one that was in doubt.
  if (earlier.size() >= position + deferred.size()) {
    position += deferred.size();
    deferred.clear();
  }
}

bool RestartLog::mayHaveRemoved(const TableName &name) const {
  return orphanedTargets || std::ranges::any_of(earlier, [&](const StepRecord &step) {
           return std::ranges::count(step.removed, name) != 0;
         });
}

bool RestartLog::hasUnfinishedTask() const {
  return position < earlier.size() && earlier.back().task && !earlier.back().task->finished;
}

void RestartLog::refuse(const std::string &reason) const {
  const std::optional<UtilityLock> flag =
      !earlier.empty() && earlier.back().task ? findJobLock(store, table, *earlier.back().task) : std::nullopt;
  throw JobError(fmt::format("the script does not match the unfinished job in the log table {0}: {1}. Submit the same "
                             "script as before to finish that job, or give it up with `mloadc abandon {2}`{3}",
                             table.text(), reason, shellWord(table.text()), flag ? abandonCaveat(*flag) : ""));
}

std::optional<StepRecord> RestartLog::replayAbbreviated(const Step &step) {
  const auto last = std::ranges::find_if(earlier.rbegin(), earlier.rend(),
                                         [](const StepRecord &record) { return record.task.has_value(); });
  if (last == earlier.rend() || !sharesTarget(step, last->task->targets))
    refuse(fmt::format("it stopped at {}, and not in the task at {}", describeRecord(earlier.back()), step.place));
  postponedRefusal.reset();
  position = earlier.size() - (last->task->finished ? 0 : 1);
  return last->task->finished ? std::optional(*last) : std::nullopt;
}

std::optional<StepRecord> RestartLog::replayBeforeOrphan(const Step &step) {
  StepRecord record = recordOf(step);
  if (orphanedSteps) {
    // The last is the unfinished task. The script may have lost some of the others.
    const auto finishedEnd = orphanedSteps->end() - 1;
    const auto same = std::ranges::find(orphanedSteps->begin(), finishedEnd, record.digest, &StepRecord::digest);
    if (same != finishedEnd) {
      defer(skipFinished({same, orphanedSteps->end()}));
      orphanedSteps->erase(orphanedSteps->begin(), same + 1);
      return deferred.back();
    }
  }
  if (sharesTarget(step, *orphanedTargets))
    orphanedTargets.reset();
  // What ACCEPT gave is lost with the log, so it reads again.
  if (!orphanedTargets || std::holds_alternative<step::Accept>(step.action))
    return std::nullopt;
  warn(WarningKind::CodesLost,
       "Steps before the unfinished task were skipped, but their records were lost with the log table. &SYSRC and the "
       "counts were taken as 0 after them, and their input was not compared.");
  defer(std::move(record));
  return deferred.back();
}

/// `fromIt` is the step's record and those that follow it.
StepRecord RestartLog::skipFinished(std::span<const StepRecord> fromIt) {
  const StepRecord &record = fromIt.front();
  if (!record.task || !record.task->finished)
    return record;
  inputs.watch(*record.task);
  const std::optional<std::string> replaced = inputs.findReplaced(record, fromIt.subspan(1));
  if (!replaced)
    return record;
  if (!overrideLog && !diedRewriting)
    throw JobError(fmt::format(
        "{0} has changed since {1} loaded it, and the job in the log table {2} is unfinished: a restart skips that "
        "task, so the records that the file has now would not be loaded; to finish that job, put the old file back or "
        "move this one away, and submit it again. Then submit it once more with this file. If the file was only "
        "mended for a later task, submit it with --override",
        *replaced, describeRecord(record), table.text()));
  warn(WarningKind::InputChanged,
       fmt::format("{} has changed since {} loaded it{}. The task is skipped, and does not load the file as it is now.",
                   *replaced, describeRecord(record),
                   diedRewriting ? ", perhaps by the command during which the job stopped" : ""));
  return record;
}

/// Drops the unfinished task, if the script has come to it and it has kept no record: then it binds the script to
/// nothing.
bool RestartLog::discardEmptyTask() {
  if (!hasUnfinishedTask() || position + 1 != earlier.size() || postponedRefusal)
    return false;
  const TaskRecord &task = *earlier.back().task;
  const std::optional<UtilityLock> flag = findJobLock(store, table, task);
  const std::optional<TaskState> pump = findTaskState(store, table);
  if (flag ? !hasKeptNothing(store, *flag) : !pump || pump->holdsRecords())
    return false;
  const TableName &errorTable = task.targets.front().acquisitionErrors;
  const std::optional<Table> errors = flag ? std::nullopt : store.findTable(errorTable);
  const bool dropsErrors = errors && errors->role == TableRole::Error && store.read(errorTable)->rowCount() == 0;

  const std::unique_ptr<Transaction> transaction = store.begin();
  if (flag)
    discardTask(*transaction, *flag);
  else
    transaction->eraseNote(table, taskStateNote);
  if (dropsErrors)
    transaction->dropTable(errorTable);
  eraseStepRecord(*transaction, table, position);
  transaction->commit();
  earlier.pop_back();
  return true;
}

std::optional<StepRecord> RestartLog::replay(const Step &step) {
  if (position >= earlier.size())
    return orphanedTargets ? replayBeforeOrphan(step) : std::nullopt;
  if (const auto *task = std::get_if<TaskPlan>(&step.action); task && task->abbreviated())
    return replayAbbreviated(step);
  if (earlier[position].digest != recordOf(step).digest && discardEmptyTask())
    return std::nullopt;
  const StepRecord &expected = earlier[position];
  const bool unfinished = expected.task && !expected.task->finished;
  if (!postponedRefusal) {
    // The task compares the rest of itself with what it stored, and knows what may change.
    if (unfinished && sharesTarget(step, expected.task->targets))
      return std::nullopt;
    if (!unfinished && expected.digest == recordOf(step).digest)
      return skipFinished(std::span(earlier).subspan(position++));
    postponedRefusal = unfinished
                           ? fmt::format("it must first finish {}, but the script has a different statement at {}",
                                         describeRecord(expected), step.place)
                           : fmt::format("it had finished {}, and the statement at {} differs from that",
                                         describeRecord(expected), step.place);
  }
  if (!std::holds_alternative<step::InertSql>(step.action))
    refuse(*postponedRefusal);
  return recordOf(step);
}

void RestartLog::noteDeclaration(const Step &step) {
  // A restart may change BEGIN's options, and drop the PAUSE.
  const std::string verb = firstWord(step.identity);
  if (verb == "BEGIN")
    declarations.clear();
  else if (verb != "PAUSE" && verb != "END")
    declarations += step.identity;
}

bool RestartLog::hasFinishedTaskAhead() const {
  return std::any_of(earlier.begin() + static_cast<ptrdiff_t>(std::min(position, earlier.size())), earlier.end(),
                     [](const StepRecord &record) { return record.task && record.task->finished; });
}

std::optional<StepRecord> RestartLog::replayBySpelling() {
  if (position >= earlier.size() || postponedRefusal)
    return std::nullopt;
  const std::optional<TaskRecord> &task = earlier[position].task;
  if (!task || !task->finished || task->spelling != identityDigest(declarations))
    return std::nullopt;
  return skipFinished(std::span(earlier).subspan(position++));
}

bool RestartLog::hasFinishedJobStepAhead() const {
  return std::any_of(earlier.begin() + static_cast<ptrdiff_t>(std::min(position, earlier.size())), earlier.end(),
                     [](const StepRecord &record) { return record.verb == jobStepVerb; });
}

void RestartLog::requireNothingAhead(const Step &end) {
  if (hasRecordsAhead() && !discardEmptyTask())
    refuse(fmt::format("it had come to {}, which the step at {} no longer has", describeRecord(earlier[position]),
                       end.place));
}

std::vector<StepRecord> RestartLog::replayJobStep(const Step &end) {
  const StepRecord wanted = recordOf(end);
  const std::span<const StepRecord> ahead = std::span(earlier).subspan(position);
  const auto found = std::ranges::find(ahead, jobStepVerb, &StepRecord::verb);
  if (found->digest != wanted.digest)
    refuse(fmt::format("it had finished the step at {}, and the one at {} differs from that, in its text or its "
                       "variables",
                       found->place, end.place));
  std::vector<StepRecord> records;
  for (auto record = ahead.begin(); record <= found; ++record, ++position)
    records.push_back(skipFinished({record, ahead.end()}));
  return records;
}

void RestartLog::adopt(StepRecord finishedTask) {
  inputs.watch(finishedTask.task.value());
  defer(std::move(finishedTask));
}

void RestartLog::writeDeferred(Transaction &transaction) {
  for (size_t index = 0; index < deferred.size(); ++index)
    writeStepRecord(transaction, table, position + index, deferred[index]);
}

void RestartLog::write(Transaction &transaction, const StepRecord &record) {
  writeDeferred(transaction);
  writeStepRecord(transaction, table, position + deferred.size(), record);
}

void RestartLog::writeTask(Transaction &transaction, const Step &step, const TaskStatistics *statistics,
                           const std::vector<InputPosition> &read) {
  const auto &task = std::get<TaskPlan>(step.action);
  // An abbreviated task finishes the original one, whose script may yet be submitted again.
  StepRecord record = position < earlier.size() && task.abbreviated() ? earlier[position] : recordOf(step);
  if (!record.task)
    record.task = TaskRecord{.kind = task.kind, .targets = task.targets, .spelling = identityDigest(declarations)};
  if (!task.abbreviated())
    record.task->inputs = inputRecordsOf(task, read);
  else if (record.task->inputs) // the original's names, with what has been read of each
    for (size_t index = 0; index < std::min(read.size(), record.task->inputs->size()); ++index) {
      (*record.task->inputs)[index].bytes = read[index].bytes;
      (*record.task->inputs)[index].digest = read[index].digest;
    }
  if (statistics) {
    inputs.watch(*record.task);
    record.task->finished = true;
    record.task->statistics = encodeStatistics(*statistics);
  }
  write(transaction, record);
}

void RestartLog::advance() {
  position += deferred.size() + 1;
  deferred.clear();
}

void RestartLog::defer(StepRecord record) { deferred.push_back(std::move(record)); }

void RestartLog::flush() {
  const std::unique_ptr<Transaction> transaction = store.begin();
  writeDeferred(*transaction);
  transaction->commit();
  position += deferred.size();
  deferred.clear();
}

void RestartLog::beginRewriting() {
  // After a job died in such a step, the files stay unmarked, and whatever it did to them is recorded this time.
  if (!inputs.watchesAny() || diedRewriting)
    return;
  inputs.mark();
  const std::unique_ptr<Transaction> transaction = store.begin();
  writeRewriting(*transaction, table, true);
  transaction->commit();
}

void RestartLog::endRewriting(StepRecord record) {
  record.rewritten = inputs.changedSinceMark();
  if (record.task)
    inputs.watch(*record.task);
  const std::unique_ptr<Transaction> transaction = store.begin();
  write(*transaction, record);
  writeRewriting(*transaction, table, false);
  transaction->commit();
  advance();
  diedRewriting = false;
}

void RestartLog::cancelRewriting() {
  if (!inputs.watchesAny() || diedRewriting || !inputs.changedSinceMark().empty())
    return;
  const std::unique_ptr<Transaction> transaction = store.begin();
  writeRewriting(*transaction, table, false);
  transaction->commit();
}

void RestartLog::drop() {
  if (std::exchange(dropping, true) && !store.findTable(table))
    return;
  if (hasUnfinishedTask() && !discardEmptyTask())
    refuse(fmt::format("it must first finish {}, but the script logs off before that", describeRecord(earlier.back())));
  if (orphanedTargets)
    refuse(fmt::format("it must first finish the task on {}, but the script logs off before that",
                       targetNames(*orphanedTargets)));
  const std::unique_ptr<Transaction> transaction = store.begin();
  transaction->dropTable(table);
  transaction->commit();
}

void StepCommit::write(Transaction &transaction) {
  if (log)
    log->write(transaction, record);
  written = true;
}

void StepCommit::noteUnfilled(Transaction &transaction, const std::optional<TableName> &table) {
  if (log)
    writeUnfilledTable(transaction, log->name(), table);
}

void StepCommit::finish(ErrorCode code) {
  record.code = static_cast<int>(code);
  if (log && written && code == ErrorCode::None)
    log->advance();
  else if (log)
    log->defer(record);
}

} // namespace mloadc
