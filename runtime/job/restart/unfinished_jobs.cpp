#include "runtime/job/restart/unfinished_jobs.h"

#include "runtime/job/log/observers.h"
#include "runtime/job/shell.h"
#include "runtime/load/state/task_state.h"
#include "runtime/plan/archive.h"
#include "runtime/store/tidy.h"
#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

UnfinishedJob jobOfLogTable(Store &store, const TableName &name) {
  const LogContent content = readLogTable(store, name);
  UnfinishedJob job{.name = name,
                    .hasLogTable = true,
                    .running = tryLockLogTable(store, name) == nullptr,
                    .resumeCommand = content.job.resumeCommand,
                    .startMicros = content.job.clockMicros,
                    .finishedSteps = content.steps.size()};
  if (!content.steps.empty() && content.steps.back().task && !content.steps.back().task->finished) {
    job.task = content.steps.back().task;
    --job.finishedSteps;
  }
  return job;
}

void addLockedTable(Store &store, std::vector<UnfinishedJob> &jobs, const TableName &table, const UtilityLock &lock) {
  const TableName name = lock.job.logTable.value_or(table);
  auto job = std::ranges::find(jobs, name, &UnfinishedJob::name);
  if (job == jobs.end())
    job = jobs.insert(job, {.name = name});
  job->running = job->running || !store.tryLock(runningTaskLockName(table));
  job->task = TaskRecord{.kind = lock.kind, .targets = lock.targets};
  job->lock = lock;
  job->lockedTables.push_back(table);
  job->resumeCommand = lock.job.resumeCommand;
  // The job's log table is gone, and may have been made anew.
  const std::optional<Table> logTable = store.findTable(name);
  if (lock.job.logTable && (!logTable || logTable->id != lock.job.logTableId))
    job->resumeCommand += " --override";
}

/// One job as `status` shows it.
struct JobStatus {
  std::string job;
  std::optional<std::string> logTable;
  bool running = false;
  std::optional<std::string> started;
  uint64_t finishedSteps = 0;
  std::optional<std::string> task;
  std::vector<std::string> targets;
  std::optional<std::string> phase;
  std::optional<std::string> progress;
  std::vector<std::string> locks;
  std::string resume;
  std::string_view abandonCaveat;
};

void members(Archive &archive, JobStatus &status) {
  archive("job", status.job)("log_table", status.logTable)("running", status.running)("started", status.started);
  archive("finished_steps", status.finishedSteps)("task", status.task)("targets", status.targets);
  archive("phase", status.phase)("progress", status.progress)("locks", status.locks)("resume", status.resume);
}

JobStatus statusOf(Store &store, const UnfinishedJob &job) {
  JobStatus status{
      .job = job.name.text(), .running = job.running, .finishedSteps = job.finishedSteps, .resume = job.resumeCommand};
  if (job.hasLogTable)
    status.logTable = job.name.text();
  if (job.startMicros)
    status.started = localTimeText(*job.startMicros, "%Y-%m-%d %H:%M:%S");
  if (job.task) {
    status.task = traitsOf(job.task->kind).description;
    for (const TargetPlan &target : job.task->targets)
      status.targets.push_back(target.name.text());
  }
  if (job.lock) {
    status.phase = lowerCased(phaseName(job.lock->phase));
    status.progress = describeProgress(store, *job.lock);
    status.abandonCaveat = abandonCaveat(*job.lock);
  } else if (const std::optional<TaskState> pump = findTaskState(store, job.name)) {
    status.progress = fmt::format("{} records are applied", totalOf(pump->statistics.imports).read);
  } else if (job.task) {
    status.progress = "its targets were released or dropped; once its work and error tables are gone, it starts anew";
  }
  for (const TableName &table : job.lockedTables)
    status.locks.push_back(table.text());
  return status;
}

std::string joinedNames(const std::vector<std::string> &names) {
  std::string text;
  for (const std::string &name : names)
    text += (text.empty() ? "" : ", ") + name;
  return text;
}

std::string statusText(const JobStatus &status) {
  std::string text = fmt::format("{}: {}\n", status.job, status.running ? "running" : "not running");
  const auto row = [&](std::string_view label, const std::optional<std::string> &value) {
    if (value && !value->empty())
      text += fmt::format("  {:<10}{}\n", label, *value);
  };
  row("started", status.started);
  if (status.logTable)
    row("finished", fmt::format("{} step(s)", status.finishedSteps));
  if (status.task)
    row("task", fmt::format("{} on {}", *status.task, joinedNames(status.targets)));
  row("phase", status.phase);
  row("progress", status.progress);
  row("locks", status.locks.empty() ? "none" : joinedNames(status.locks));
  if (!status.running) {
    row("resume", status.resume);
    row("give up", fmt::format("mloadc abandon {}{}", shellWord(status.job), status.abandonCaveat));
  }
  return text;
}

UnfinishedJob jobNamed(Store &store, std::string_view name) {
  std::vector<UnfinishedJob> jobs = findUnfinishedJobs(store);
  std::erase_if(jobs, [&](const UnfinishedJob &job) {
    return !sameName(job.name.text(), name) && !sameName(job.name.name, name);
  });
  if (jobs.empty())
    throw JobError(fmt::format("no unfinished job has the log table {}; `mloadc status` lists the jobs", name),
                   UserError);
  if (jobs.size() > 1)
    throw JobError(fmt::format("{} could be {} or {}", name, jobs[0].name.text(), jobs[1].name.text()), UserError);
  return jobs.front();
}

/// The work and error tables that go with the job.
std::vector<TableName> helpersToDrop(Store &store, const UnfinishedJob &job) {
  std::vector<TableName> names;
  for (const TargetPlan &target : job.task ? job.task->targets : std::vector<TargetPlan>()) {
    // A target that was released may be another job's by now, and so may the tables named after it.
    if (const std::optional<UtilityLock> flag = findUtilityLock(store, target.table);
        flag && flag->job.logTable.value_or(target.table) != job.name)
      continue;
    for (const TableName &name : {target.workTable, target.acquisitionErrors, target.applicationErrors}) {
      const std::optional<Table> table = store.findTable(name);
      if (!table || table->role == TableRole::User || std::ranges::count(names, name) != 0)
        continue;
      // Otherwise error rows tell of changes that stay: a published task's, TPump's, or a later job's.
      const bool undone = job.lock && job.lock->phase != Phase::Cleanup;
      if (undone || table->role == TableRole::Work || store.read(name)->rowCount() == 0)
        names.push_back(name);
    }
  }
  return names;
}

} // namespace

std::vector<UnfinishedJob> findUnfinishedJobs(Store &store) {
  const std::vector<Table> tables = store.allTables();
  std::vector<UnfinishedJob> jobs;
  for (const Table &table : tables)
    if (table.role == TableRole::Log)
      jobs.push_back(jobOfLogTable(store, table.name));
  for (const Table &table : tables)
    if (const std::optional<UtilityLock> lock = findUtilityLock(store, table.name))
      addLockedTable(store, jobs, table.name, *lock);
  std::ranges::sort(jobs, {}, [](const UnfinishedJob &job) { return job.name.key(); });
  return jobs;
}

void checkNoTaskNeeds(Store &store, const Table &table) {
  if (table.role != TableRole::Work && table.role != TableRole::Error)
    return;
  for (const UnfinishedJob &job : findUnfinishedJobs(store))
    for (const TargetPlan &target : job.task ? job.task->targets : std::vector<TargetPlan>())
      if (table.name == target.workTable || table.name == target.acquisitionErrors ||
          table.name == target.applicationErrors)
        throw beingLoadedError(job.task->kind, table.name,
                               fmt::format("The unfinished job {} needs it as it is.", job.name.text()));
}

std::string describeJobs(Store &store, const std::vector<UnfinishedJob> &jobs, bool asJson) {
  std::vector<JobStatus> statuses;
  std::string text;
  for (const UnfinishedJob &job : jobs)
    text += (text.empty() ? "" : "\n") + statusText(statuses.emplace_back(statusOf(store, job)));
  if (asJson)
    return toJson(statuses);
  return text.empty() ? "No job is unfinished.\n" : text;
}

std::string abandonJob(Store &store, std::string_view name) {
  const TableName logTable = jobNamed(store, name).name;
  const std::unique_ptr<Lock> lock = tryLockLogTable(store, logTable);
  if (!lock)
    throw JobError(fmt::format("the job of {} is running; stop it first", logTable.text()));
  // Read again, now that the job cannot move.
  const UnfinishedJob job = jobNamed(store, logTable.text());
  std::vector<TableName> dropped = helpersToDrop(store, job);
  const std::optional<TaskState> pump = job.hasLogTable && !job.lock ? findTaskState(store, job.name) : std::nullopt;
  if (job.hasLogTable)
    dropped.push_back(job.name);
  {
    const std::unique_ptr<Transaction> transaction = store.begin();
    if (job.lock)
      releaseTask(store, *transaction, *job.lock);
    for (const TableName &table : dropped)
      if (transaction->findTable(table))
        transaction->dropTable(table);
    transaction->commit();
  }
  tidyOrWarn(store, job.lockedTables);
  std::string text;
  for (const TableName &table : job.lockedTables)
    text += fmt::format("Released {}, with {}.\n", table.text(), describeRows(*job.lock));
  for (const TableName &table : dropped)
    text += fmt::format("Dropped {}.\n", table.text());
  if (pump && pump->holdsRecords())
    text += fmt::format("The changes of its first {} record(s) stay, so a new run would apply those again.\n",
                        totalOf(pump->statistics.imports).read);
  return text;
}

} // namespace mloadc
