#include "runtime/job/restart/fresh_fastload.h"

#include "runtime/job/restart/unfinished_jobs.h"
#include "runtime/load/state/task_state.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

std::optional<UtilityLock> findStoppedFastLoad(Store &store, const TableName &table) {
  std::optional<UtilityLock> flag = findUtilityLock(store, table);
  const bool stopped = flag && traitsOf(flag->kind).fillsEmptyTable && store.tryLock(runningTaskLockName(table));
  return stopped ? flag : std::nullopt;
}

void startAfresh(Store &store, const TableName &table, std::string_view because) {
  // One of Parallel Transporter's is known by its job's checkpoint.
  abandonJob(store, findUtilityLock(store, table).value().job.logTable.value_or(table).text());
  warn(WarningKind::StartedAfresh,
       fmt::format("The unfinished FastLoad of {} was given up, with all that it had read, since the script {}.",
                   table.text(), because));
}

} // namespace

void FreshFastLoad::beforeSql(Store &store, const Step &step) {
  if (const auto *drop = std::get_if<step::Drop>(&step.action); drop && drop->kind == ObjectKind::Table) {
    dropped.push_back(drop->name);
    if (findStoppedFastLoad(store, drop->name))
      startAfresh(store, drop->name, "drops the table");
  }
  const auto *statement = std::get_if<StatementPlan>(&step.action);
  const bool empties = statement && statement->deletesAll();
  if (empties && findStoppedFastLoad(store, statement->table))
    startAfresh(store, statement->table, "empties the table");
}

void FreshFastLoad::beforeTask(Store &store, const TaskPlan &task) const {
  const std::optional<UtilityLock> flag = findStoppedFastLoad(store, task.targets.front().table);
  if (!flag || flag->phase == Phase::Cleanup || task.abbreviated())
    return;
  const TargetPlan &target = flag->targets.front();
  const auto wasDropped = [&](const TableName &name) { return std::ranges::count(dropped, name) != 0; };
  if (!wasDropped(target.acquisitionErrors) && !wasDropped(target.applicationErrors))
    return;
  // Records from a file that this script does not read would be lost, so such a load is left to be refused.
  const std::optional<TaskState> state = findTaskState(store, target.workTable);
  if (!state || state->firstImport != 0 || state->imports.size() > task.imports.size())
    return;
  for (size_t index = 0; index < state->imports.size(); ++index) {
    const InputSpec &input = task.imports[index].input;
    if (state->statistics.imports[index].file != (input.file.empty() ? input.inmod->module : input.file))
      return;
  }
  startAfresh(store, target.table, "drops its error tables");
}

} // namespace mloadc
