// One APPLY: its requests or its load.
#include "runtime/input/file_set.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/job/transporter/transporter_run.h"
#include "runtime/load/state/restart_checks.h"
#include "runtime/support/clock.h"
#include "runtime/support/warning_kinds.h"

#include <filesystem>

namespace mloadc {

void TransporterRun::beginApply(transporter::Apply next) {
  apply = std::move(next);
  if (apply.number == 0)
    fixFiles();
  if (skippedApply && !queries.empty())
    warn(WarningKind::InputNotCompared,
         fmt::format(
             "An earlier run finished a part of the step {}. Its queries now run again for the rest, so if their "
             "tables have changed since, {} gets other rows than the APPLY before it.",
             stepName, apply.consumer));
  if (apply.kind == transporter::OperatorKind::Ddl)
    console.say(apply.consumer, "connecting sessions");
}

/// Every APPLY of the step reads the same files, whatever has arrived or been written since.
void TransporterRun::fixFiles() {
  for (const transporter::Producer &producer : apply.producers) {
    if (producer.isQuery)
      continue;
    const std::vector<std::string> files = filesOf(producer.input, stepPaths);
    if (namesFileSet(producer.input))
      stepPaths.fixedFileSets[stepPaths.resolve(producer.input.file)] = files;
    for (const std::string &path : files) {
      if (apply.count != 1 && isReadOnlyOnce({.file = path}, {}))
        throw JobError(fmt::format("{} is a pipe, but each APPLY of a step reads the producer anew; copy it to a "
                                   "file first",
                                   path),
                       UserError);
      for (const transporter::Producer &other : apply.producers)
        if (std::error_code absent; !other.input.errorFile.empty() &&
                                    std::filesystem::equivalent(stepPaths.resolve(other.input.errorFile), path, absent))
          throw JobError(fmt::format("the error file of {} would overwrite {}, which the step reads; give "
                                     "RecordErrorFileName another name",
                                     other.name, path),
                         UserError);
    }
  }
}

std::vector<std::string> TransporterRun::rememberForRestart(Session &session, const std::string &kind,
                                                            std::vector<std::string> values) const {
  const Step note{.place = driver.place(), .identity = kind};
  if (const std::optional<StepRecord> earlier = session.restartLog()->replay(note))
    return earlier->accepted;
  StepRecord record = recordOf(note);
  record.accepted = values;
  session.restartLog()->defer(std::move(record));
  session.persevere([&] { session.restartLog()->flush(); });
  return values;
}

void TransporterRun::submitRequest(Step first) {
  std::vector<Step> request;
  request.push_back(std::move(first));
  while (request.back().joinsNext)
    request.push_back(nextStep());
  driver.announce({.place = request.front().place});
  if (const std::optional<RequestResult> result = driver.submit(request, apply.ignoredErrors))
    console.showRequest(apply.consumer, request, *result);
  driver.conclude(request.front());
}

void TransporterRun::withRowPipes(const Resources &resources, const std::function<void(const PathMap &)> &work) {
  PathMap paths = stepPaths;
  std::deque<RowPipe> pipes;
  auto query = queries.begin();
  for (const transporter::Producer &producer : apply.producers) {
    if (producer.isQuery && !producer.isRaw)
      paths.prefixes.emplace(paths.prefixes.begin(), producer.input.file,
                             pipes.emplace_back(*query, producer, resources).path());
    query += producer.isQuery ? 1 : 0;
  }
  try {
    work(paths);
  } catch (const JobError &error) {
    // A reader sees a failed query only as a broken record.
    for (RowPipe &pipe : pipes)
      pipe.finish();
    for (const RowPipe &pipe : pipes)
      if (std::string_view(error.what()).starts_with(pipe.path() + " has changed"))
        throw JobError("cannot restart: the query no longer gives the rows that the job has applied, so the job cannot "
                       "tell where to go on; take those rows out of the target, and then give the job up with "
                       "`mloadc abandon`");
    throw;
  }
}

/// Each APPLY runs the queries anew, and all must get the same rows.
void TransporterRun::refuseChangingSources(const TaskPlan &plan) const {
  for (const QuerySource &query : queries)
    for (const TargetPlan &target : plan.targets)
      if (apply.number + 1 != apply.count && query.location == consumerLocation &&
          std::ranges::count(query.select.kernels.assumed, target.table, &Table::name) != 0)
        throw JobError(fmt::format("this APPLY changes {}, which the step must still read for the next; make it the "
                                   "last APPLY of the step",
                                   target.table.text()),
                       UserError);
}

void TransporterRun::load(Step step) {
  auto &plan = std::get<TaskPlan>(step.action);
  refuseChangingSources(plan);
  // A query's rows come in another order each time, so a restart must read them from the start.
  plan.options.checkpointSeconds = queries.empty() ? options.transporter.checkpointSeconds : 0;

  // The queries run beside the load, so they share its memory.
  Resources ofLoad = options.resources, ofQuery = options.resources;
  if (!queries.empty()) {
    ofLoad.memoryBytes -= ofLoad.memoryBytes / 3;
    ofQuery.memoryBytes /= 3 * queries.size();
    // A restart finds its place in the rows only if they come in the same order.
    ofQuery.threads = plan.traits().commitsInBatches ? 1 : ofQuery.threads;
  }

  Session &session = driver.session();
  takeOverTargets(session.store(), plan, session.restartLog()->name());
  if (!session.restartLog()->hasRecordsAhead())
    checkNotAppliedBefore(session.store(), plan, recordOf(step).digest, session.restartLog()->name());
  if (plan.traits().commitsInBatches && !queries.empty()) {
    // So must the query see the same time.
    const std::string clock = rememberForRestart(session, "CLOCK", {std::to_string(jobClockMicros())}).front();
    for (QuerySource &query : queries)
      query.session.clockMicros = std::stoll(clock);
  }
  withRowPipes(ofQuery, [&](const PathMap &paths) {
    driver.taskSetting = {paths, ofLoad, [&](const TaskPlan &task) {
                            return makeOperatorLog(console, log, driver.messageFiles(), task, apply);
                          }};
    step.warnings.clear();
    driver.execute(step);
  });
  queries.clear();
  skippedApply |= report.tasks.back().state == "skipped";
  for (const ImportStatistics &import : report.tasks.back().statistics.imports)
    raiseStatus(errorRowsOf(import) != 0 ? Warning : Success);
}

} // namespace mloadc
