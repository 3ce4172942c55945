#include "runtime/job/transporter/checkpoint.h"

#include "runtime/job/log/observers.h"
#include "runtime/job/restart/unfinished_jobs.h"
#include "runtime/job/shell.h"
#include "runtime/load/state/task_state.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/digest.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

constexpr std::string_view checkpointPrefix = "TPT_";

/// Short and plain enough, with its suffixes, for a table's name in any store.
std::string stemOf(std::string_view jobName) {
  constexpr size_t longestName = 32;
  std::string plain(jobName);
  std::ranges::replace_if(plain, [](unsigned char c) { return !std::isalnum(c) && c != '_' && c != '-'; }, '_');
  if (plain != jobName || plain.size() > longestName)
    plain = fmt::format("{:.23}_{:08x}", plain, static_cast<uint32_t>(digestOf(jobName)));
  return std::string(checkpointPrefix) + plain;
}

bool hasStreamedRows(Store &store, const TableName &checkpoint) {
  const std::optional<TaskState> unfinished = findTaskState(store, checkpoint);
  return (unfinished && unfinished->holdsRecords()) ||
         std::ranges::any_of(readLogTable(store, checkpoint).steps, [](const StepRecord &step) {
           return step.task && step.task->finished && traitsOf(step.task->kind).commitsInBatches &&
                  totalOf(decodeStatistics(step.task->statistics).imports).satisfied != 0;
         });
}

} // namespace

std::string jobNameOf(const TransporterOptions &options) {
  return options.jobName.empty() ? loginName() : options.jobName;
}

std::string checkpointNameOf(const TransporterOptions &options, uint64_t digest) {
  const std::string stem = stemOf(jobNameOf(options));
  return options.jobName.empty() ? fmt::format("{}#{:016x}", stem, options.digest.value_or(digest)) : stem;
}

TableName placeOfCheckpoint(Store &store, const TableName &usual) {
  if (!usual.database.empty() && store.findTable(usual))
    return usual;
  for (const Table &table : store.allTables())
    if (table.role == TableRole::Log && sameName(table.name.name, usual.name) && tryLockLogTable(store, table.name))
      return table.name;
  return usual;
}

std::vector<TableName> checkpointsOf(Catalog &store, std::string_view jobName) {
  const std::string stem = stemOf(jobName);
  std::vector<TableName> names;
  for (const Table &table : store.allTables())
    if (table.role == TableRole::Log && sameName(table.name.name.substr(0, table.name.name.find('#')), stem))
      names.push_back(table.name);
  return names;
}

std::optional<TaskKind> latestLoadIn(Store &store, std::string_view checkpointName) {
  std::optional<TaskKind> kind;
  for (const Table &table : store.allTables())
    if (table.role == TableRole::Log && sameName(table.name.name, checkpointName))
      for (const StepRecord &step : readLogTable(store, table.name).steps)
        kind = step.task && !isOfWriter(step) ? step.task->kind : kind;
  return kind;
}

std::string removeCheckpoints(std::span<const std::unique_ptr<Store>> stores, std::string_view jobName) {
  std::vector<std::pair<Store *, TableName>> checkpoints;
  bool areKept = false;
  for (const std::unique_ptr<Store> &store : stores)
    for (const TableName &name : checkpointsOf(*store, jobName)) {
      checkpoints.emplace_back(store.get(), name);
      areKept |= hasStreamedRows(*store, name);
    }
  std::string said;
  for (const auto &[store, name] : checkpoints)
    said += areKept
                ? fmt::format("The checkpoint {} is kept: a Stream or Inserter step has committed rows, which a fresh "
                              "run would apply twice.\nSubmit the job again to finish it. To start over all the same, "
                              "take those rows out and run `mloadc abandon {}`.\n",
                              name.text(), shellWord(name.text()))
                : abandonJob(*store, name.text());
  return said;
}

void takeOverTargets(Store &store, const TaskPlan &task, const TableName &ownCheckpoint) {
  for (const TargetPlan &target : task.targets) {
    const std::optional<UtilityLock> flag = findUtilityLock(store, target.table);
    const std::optional<TableName> holder = flag ? flag->job.logTable : std::nullopt;
    if (!holder || holder == ownCheckpoint || !holder->name.starts_with(checkpointPrefix) ||
        !hasKeptNothing(store, *flag) || readLogTable(store, *holder).steps.size() > 1 ||
        !tryLockLogTable(store, *holder))
      continue;
    abandonJob(store, holder->text());
    warn(WarningKind::StartedAfresh,
         fmt::format("The failed job {} held {}, but had loaded nothing, so it was given up.", holder->text(),
                     target.table.text()));
  }
}

void checkNotAppliedBefore(Store &store, const TaskPlan &task, uint64_t taskDigest, const TableName &ownCheckpoint) {
  // A target that has been emptied since holds none of those rows.
  const auto sharesFilledTarget = [&](const TaskRecord &other) {
    return std::ranges::any_of(task.targets, [&](const TargetPlan &target) {
      return std::ranges::count(other.targets, target.table, &TargetPlan::table) != 0 &&
             store.read(target.table)->rowCount() != 0;
    });
  };
  for (const Table &table : store.allTables()) {
    const TableName &other = table.name;
    if (table.role != TableRole::Log || !other.name.starts_with(checkpointPrefix) || other == ownCheckpoint ||
        !tryLockLogTable(store, other))
      continue;
    const std::optional<TaskState> stream = findTaskState(store, other);
    for (const StepRecord &step : readLogTable(store, other).steps) {
      if (step.task && !step.task->finished && stream && stream->holdsRecords() && sharesFilledTarget(*step.task))
        throw JobError(fmt::format("the failed job {} has applied a part of its records to {}, and this job might "
                                   "apply them again; finish that job first (`mloadc status` shows how), or take its "
                                   "rows out and run `mloadc abandon {}`",
                                   other.text(), step.task->targets.front().name.text(), shellWord(other.text())));
      if (step.task && step.task->finished && step.digest == taskDigest && sharesFilledTarget(*step.task))
        warn(WarningKind::OtherCheckpoint,
             fmt::format("The failed job {} had finished the same load of {}. Unless its rows were taken out, or the "
                         "input has other records now, they are applied twice.",
                         other.text(), step.task->targets.front().name.text()));
    }
  }
}

} // namespace mloadc
