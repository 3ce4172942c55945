#include "runtime/job/driver.h"

#include "runtime/job/log/progress_bar.h"
#include "runtime/support/errors.h"

#include <utility>

namespace mloadc {
namespace {

/// An abbreviated task need not repeat the order of its targets, or the names of their work and error tables.
TaskPlan withStoredTargets(TaskPlan task, Store &store) {
  if (!task.abbreviated() || task.traits().takesFilesAcrossRuns)
    return task;
  const std::optional<UtilityLock> flag = findUtilityLock(store, task.targets.front().table);
  if (flag && std::ranges::is_permutation(task.targets, flag->targets, {}, &TargetPlan::table, &TargetPlan::table))
    task.targets = flag->targets;
  return task;
}

} // namespace

TaskPlan Driver::withCommandLineOptions(TaskPlan task) const {
  TaskOptions &chosen = task.options;
  const TaskOptions unset;
  const auto choose = [&](unsigned TaskOptions::*option, std::optional<unsigned> SessionSettings::*setting) {
    if (chosen.*option == unset.*option)
      chosen.*option = (options.configured.*setting).value_or(chosen.*option);
    chosen.*option = (options.flagged.*setting).value_or(chosen.*option);
  };
  choose(&TaskOptions::maxSessions, &SessionSettings::maxSessions);
  choose(&TaskOptions::minSessions, &SessionSettings::minSessions);
  choose(&TaskOptions::tenacityHours, &SessionSettings::tenacityHours);
  choose(&TaskOptions::sleepMinutes, &SessionSettings::sleepMinutes);
  if (chosen.ampCheck == unset.ampCheck)
    chosen.ampCheck = options.defaultAmpCheck.value_or(chosen.ampCheck);
  options.recordLengths.applyTo(task, options.paths);
  return task;
}

std::unique_ptr<TaskLog> Driver::makeTaskLog(const TaskPlan &task) {
  if (taskSetting.makeLog)
    return taskSetting.makeLog(task);
  return traitsOf(task.traits().utility).wording == LogWording::FastLoad ? makeFastLoadLog(log, files, task)
                                                                         : makeMultiLoadLog(log, files, task);
}

TaskEnvironment Driver::environmentOf(const Step &step, TaskObserver &observer) {
  const auto record = [&step, restart = jobSession->restartLog()](Transaction &transaction,
                                                                  const TaskStatistics *statistics,
                                                                  const std::vector<InputPosition> &read) {
    if (restart)
      restart->writeTask(transaction, step, statistics, read);
  };
  return {
      .store = jobSession->store(),
      .observer = observer,
      .resources = taskSetting.resources,
      .paths = taskSetting.paths,
      .session = jobSession->values(),
      .job = jobSession->identity(),
      .overrideLog = options.overrideLog,
      .compileStoredTask = [this](const TaskSource &text,
                                  const DataRules &rules) { return source.compileStoredTask(text, rules); },
      .logBegun = [record](Transaction &transaction) { record(transaction, nullptr, {}); },
      .logFinished = [record](Transaction &transaction, const TaskStatistics &statistics,
                              const std::vector<InputPosition> &read) { record(transaction, &statistics, read); },
  };
}

void Driver::perform(const Step &step, const TaskPlan &task) {
  const auto tasksBefore = static_cast<ptrdiff_t>(report.tasks.size());
  std::set<size_t> spentInputs;
  bool first = true;
  jobSession->persevere([&] {
    if (!std::exchange(first, false) && std::ssize(report.tasks) > tasksBefore)
      report.tasks.pop_back();
    attemptTask(step, task, spentInputs);
  });
}

void Driver::attemptTask(const Step &step, const TaskPlan &task, std::set<size_t> &spentInputs) {
  Store &store = jobSession->store();
  if (replay(step))
    return;
  if (jobSession->isInTransaction)
    throw JobError("a load cannot stand within a transaction, so that was undone; put its ET before the load",
                   UserError);
  const TaskPlan plan = withStoredTargets(withCommandLineOptions(task), store);
  TaskReport &taskReport = report.tasks.emplace_back(plan.kind, plan.targets, step.place);
  const std::unique_ptr<TaskLog> taskLog = makeTaskLog(plan);
  taskLog->taskBegan();
  checkAssumedTables(store, plan.kernels);
  if (!traitsOf(plan.traits().utility).hasLogTable)
    freshFastLoad.beforeTask(store, plan);

  const std::unique_ptr<QuietObserver> progressBar = makeProgressBar();
  ObserverList observers;
  observers.add(progressBar.get());
  observers.add(&taskReport);
  observers.add(taskLog.get());
  if (std::unique_ptr<Notifier> notifier = makeNotifier(plan, jobSession->values().user, options)) {
    latestNotifier = std::move(notifier);
    observers.add(latestNotifier.get());
  }

  TaskEnvironment environment = environmentOf(step, observers);
  environment.spentInputs = &spentInputs;
  const TaskOutcome outcome = runTask(plan, environment);
  if (RestartLog *restart = jobSession->restartLog(); restart && !outcome.paused)
    restart->advance();
  variables.setSqlCode(0);
  variables.setCounts(outcome.statistics);
  observers.taskEnded(outcome);
  jobWarnings.addThoseOfImports(outcome.statistics);
  if (!outcome.paused)
    return;
  taskPaused = true;
  raiseCode(Warning);
  log.say(message::paused, *outcome.paused);
  // A FastLoad without END LOADING still has its LOGOFF to come.
  ended = plan.options.endLoading;
}

} // namespace mloadc
