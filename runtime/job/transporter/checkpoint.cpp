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
        kind = step.task ? step.task->kind : kind;
  return kind;
}

std::string removeCheckpoints(Store &store, std::string_view jobName) {
  std::string said;
  for (const TableName &checkpoint : checkpointsOf(store, jobName))
    said += hasStreamedRows(store, checkpoint)
                ? fmt::format("The checkpoint {} is kept: a Stream or Inserter step has committed rows, which a fresh "
                              "run would apply twice.\nSubmit the job again to finish it. To start over all the same, "
                              "take those rows out and run `mloadc abandon {}`.\n",
                              checkpoint.text(), shellWord(checkpoint.text()))
                : abandonJob(store, checkpoint.text());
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

} // namespace mloadc
