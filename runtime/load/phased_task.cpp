#include "runtime/load/phased_task.h"

#include "runtime/apply/reapplication.h"
#include "runtime/load/kill_hook.h"
#include "runtime/store/tidy.h"
#include "runtime/support/invariant.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace mloadc {
namespace {

/// For choosing how well to compile. A pipe or a routine may give any amount.
uint64_t expectedInputBytes(const TaskPlan &plan, const TaskEnvironment &environment) {
  constexpr uint64_t unknownInputBytes = 256 << 20;
  constexpr uint64_t purgeBytesPerRow = 8;
  if (plan.purge)
    return environment.store.read(plan.targets.front().table)->rowCount() * purgeBytesPerRow;
  uint64_t bytes = 0;
  for (const ImportPlan &import : plan.imports)
    bytes += RecordReader::expectedBytes(import.input, environment.paths).value_or(unknownInputBytes);
  return bytes;
}

} // namespace

PhasedTask::PhasedTask(ClaimedTask claimed, const TaskEnvironment &environment)
    : environment(environment), store(environment.store), observer(environment.observer), task(std::move(claimed)),
      plan(task.plan), state(task.state), inputBytes(expectedInputBytes(plan, environment)), direct(mayApplyDirectly()),
      budget(environment.resources, inputBytes, direct), memory(budget.retainedBytes, budget.bytesToSortAll) {
  for (const TargetPlan &target : plan.targets)
    targets.emplace_back(store, plan.kind, target, existingTable(store, target.table), state.session.clockMicros);
  if (plan.traits().takesFilesAcrossRuns) {
    std::set<uint16_t> omitted(state.omittedColumns.begin(), state.omittedColumns.end());
    for (const ImportPlan &import : plan.imports)
      omitted.insert(import.actions.front().omittedColumns.begin(), import.actions.front().omittedColumns.end());
    plainInsert.omittedColumns = state.omittedColumns = {omitted.begin(), omitted.end()};
  }
}

bool PhasedTask::mayApplyDirectly() const {
  if (!mayRetainWorkRows(plan, inputBytes) || task.phase != Phase::Acquisition || !state.imports.empty() ||
      killIsPlannedIn(Phase::Acquisition))
    return false;
  return std::ranges::all_of(plan.targets, [&](const TargetPlan &target) {
    const auto reader = store.read(target.table);
    return reader->isEmpty() && !writesFallbackLast(reader->table());
  });
}

bool PhasedTask::writesFallbackLast(const Table &table) const {
  return traitsOf(plan.kind).writesFallbackLast && table.fallback;
}

TaskOutcome PhasedTask::run() {
  if (!environment.job.logTable)
    store.followJob(plan.targets.front().workTable);
  if (task.resumed)
    observer.resuming(task.phase, state.imports.empty() ? 0 : state.imports.size() - 1,
                      state.imports.empty() ? 0 : state.imports.back().position.records);
  std::optional<std::string> paused = heldByAmpCheck(AmpCheck::All);
  if (!paused && task.phase != Phase::Cleanup) {
    observer.phaseBegan(Phase::Dml);
    if (plan.kernels.code)
      kernels.emplace(plan.kernels, state.session, inputBytes);
    openWorkTables();
    if (task.phase == Phase::Acquisition)
      paused = acquire();
    if (!paused)
      paused = apply();
  } else if (!paused && writesFallbackLast(targets.front().table) && store.amps().count > 1) {
    // The one copy that was published may be lost by now; the work rows have two.
    openWorkTables();
    Changes changes = lockTargets(true);
    applyWork(applyJob(0, true), *changes.front(), budget);
    commit([&](Transaction &transaction) { transaction.publish(*changes.front()); });
  }
  if (!paused)
    cleanUp();
  enter(timedPhase);
  return {state.statistics, paused};
}

std::optional<std::string> PhasedTask::heldByAmpCheck(AmpCheck strictness) {
  if (!traitsOf(plan.kind).obeysAmpCheck || plan.options.ampCheck < strictness)
    return std::nullopt;
  const AmpStatus amps = store.amps();
  if (amps.down.empty())
    return std::nullopt;
  return fmt::format("AMP {0} is down, and AMPCHECK {1} holds the task. Bring it back with `mloadc amp up {0}`, or say "
                     "AMPCHECK NONE, and submit the job again",
                     amps.down.front(), plan.options.ampCheck == AmpCheck::All ? "ALL" : "APPLY");
}

void PhasedTask::openWorkTables() {
  for (size_t index = 0; index < targets.size(); ++index) {
    const TableName &name = targets[index].plan.workTable;
    WorkTable &work = targets[index].work.emplace(store.openWorkFile(name), name.text(), direct ? &memory : nullptr);
    if (task.resumed)
      work.recover(state.workBytes[index]);
  }
}

void PhasedTask::enter(Phase phase) {
  const auto now = std::chrono::steady_clock::now();
  state.statistics.seconds[static_cast<size_t>(timedPhase)] +=
      std::chrono::duration<double>(now - std::exchange(phaseStart, now)).count();
  if (std::exchange(timedPhase, phase) != phase)
    observer.phaseBegan(phase);
}

void PhasedTask::commit(FunctionRef<void(Transaction &)> alongside) {
  const auto transaction = store.begin();
  alongside(*transaction);
  storeProgress(*transaction, task, environment.job);
  transaction->commit();
}

// Acquisition.

std::optional<std::string> PhasedTask::acquire() {
  if (!plan.imports.empty())
    enter(Phase::Acquisition);
  const std::optional<uint32_t> pause = plan.options.pauseAfterImports;
  for (size_t index = 0; index < std::min<size_t>(plan.imports.size(), pause.value_or(UINT32_MAX)); ++index) {
    const size_t number = state.firstImport + index;
    if (number >= state.imports.size() || !state.imports[number].done)
      acquireImport(index);
    observer.importEnded(number, state.statistics);
  }

  std::optional<std::string> paused = heldByAmpCheck(AmpCheck::Apply);
  if (pause)
    paused = "PAUSE ACQUISITION stops the task here. Take the command out and submit the job again to go on";
  else if (!plan.options.endLoading)
    paused = "There is no END LOADING, so the load waits for another file, or for a job that ends it";
  if (!paused)
    return std::nullopt;
  if (direct)
    checkpointAcquisition();
  showAcquisitionErrors();
  if (!plan.options.endLoading && !plan.imports.empty()) {
    state.firstImport = state.imports.size();
    commit([](Transaction &) {});
  }
  return paused;
}

void PhasedTask::acquireImport(size_t planImport) {
  const TaskOptions &options = plan.options;
  Stretch stretch;
  if (options.checkpointRecords != 0)
    stretch.records = options.checkpointRecords;
  if (options.checkpointMinutes != 0)
    stretch.duration = std::chrono::minutes(options.checkpointMinutes);
  if (options.checkpointSeconds != 0)
    stretch.duration = std::chrono::seconds(options.checkpointSeconds);

  Acquisition acquisition({plan, environment, *kernels, budget, targets, state}, planImport);
  for (bool ended = false; !ended;) {
    try {
      ended = acquisition.read(stretch);
    } catch (const ErrorLimitReached &) {
      showAcquisitionErrors();
      throw;
    }
    if (plan.purge && ended && targets.front().work->rowCount(WorkStream::Changes) == 0) {
      showAcquisitionErrors();
      throw JobError(fmt::format("the delete task has no values: the first record of {} is missing or was rejected",
                                 state.statistics.imports.back().file));
    }
    acquisition.notePosition();
    if (direct && ended)
      break;
    checkpointAcquisition();
    observer.checkpointTaken(acquisition.number(), state.imports.back().position.records);
    killIfPlanned(Phase::Acquisition);
  }
  acquisition.close();
}

void PhasedTask::checkpointAcquisition() {
  direct = false;
  for (size_t index = 0; index < targets.size(); ++index)
    state.workBytes[index] = targets[index].work->persist();
  commit([](Transaction &) {});
}

// An ET table is written whole from its work table, so a restart never has to take rows out of it.
PhasedTask::Changes PhasedTask::writeAcquisitionErrors() {
  Changes changes(targets.size());
  for (size_t index = 0; index < targets.size(); ++index) {
    const RunningTarget &target = targets[index];
    const uint64_t rows = target.work->rowCount(WorkStream::Rejects);
    if (rows == 0 && (!task.resumed || store.read(target.plan.acquisitionErrors)->rowCount() == 0))
      continue;
    changes[index] = store.beginChange(budget.request(target.plan.acquisitionErrors, rows, true));
    applyRejects(*target.work, *changes[index], budget);
  }
  return changes;
}

void PhasedTask::publishAcquisitionErrors(Transaction &transaction, const Changes &changes) {
  for (size_t index = 0; index < targets.size(); ++index)
    if (changes[index]) {
      transaction.publish(*changes[index]);
      noteErrorOrigin(transaction, targets[index].plan.acquisitionErrors, plan, index, state);
    }
}

/// For a job that stops. The state is not stored: it may be ahead of the work tables.
void PhasedTask::showAcquisitionErrors() {
  const Changes changes = writeAcquisitionErrors();
  const auto transaction = store.begin();
  publishAcquisitionErrors(*transaction, changes);
  transaction->commit();
}

// Application.

std::optional<std::string> PhasedTask::apply() {
  if (std::optional<std::string> held =
          task.phase == Phase::Application ? heldByAmpCheck(AmpCheck::Apply) : std::nullopt)
    return held;
  enter(Phase::Application);
  Changes changes = lockTargets(false);
  budget.reclaim(memory.unusedBytes());
  if (direct && !std::ranges::all_of(changes, &Change::startsEmpty))
    checkpointAcquisition();
  if (!direct && task.phase == Phase::Acquisition)
    enterApplication({});

  uint64_t total = 0;
  uint64_t done = 0;
  for (size_t index = 0; index < targets.size(); ++index) {
    const std::map<unsigned, RowCounts> finished = changes[index]->finishedRanges();
    if (!state.rangesInPlaceOfWork.empty() && finished.size() != state.rangesInPlaceOfWork[index])
      throw JobError(fmt::format("the rows that were applied to {} are lost. It is still empty: give the job up with "
                                 "`mloadc abandon`, and submit it again",
                                 targets[index].plan.table.text()));
    for (unsigned range = 0; range < hashRangeCount; ++range)
      if (!finished.contains(range))
        total += plan.purge ? 1 : targets[index].work->rowCount(WorkStream::Changes, range);
  }
  Pacing pacing{.advance = [&](uint64_t rows) { observer.progressed(Phase::Application, done += rows, total); }};
  if (!direct)
    pacing.checkpoint = [&] { checkpointApplication(changes); };
  // A job that asks for checkpoints by records gets them here too, but not so many that they are all it does.
  constexpr uint64_t mostCheckpoints = 16;
  if (plan.options.checkpointRecords != 0 && !plan.purge)
    pacing.rowsBetweenCheckpoints = std::max(plan.options.checkpointRecords, total / mostCheckpoints);

  ByteBuffer purgeValues;
  if (plan.purge)
    applyPurge(purgeJob(purgeValues), *changes.front(), budget, pacing);
  else
    for (size_t index = 0; index < targets.size(); ++index)
      applyWork(applyJob(index, false), *changes[index], budget, pacing);
  if (direct && !store.isServer()) {
    for (const auto &change : changes)
      state.rangesInPlaceOfWork.push_back(change->finishedRanges().size());
    enterApplication(changes);
    killIfPlanned(Phase::Application);
  } else {
    checkpointApplication(changes);
  }
  if (std::optional<std::string> held = heldByAmpCheck(AmpCheck::Apply))
    return held;
  publish(std::move(changes));
  return std::nullopt;
}

/// `again` is for a FastLoad that was published, and must be applied once more, without its error rows.
PhasedTask::Changes PhasedTask::lockTargets(bool again) {
  Changes changes(targets.size());
  for (const size_t index : lockingOrder(targets)) {
    const RunningTarget &target = targets[index];
    ChangeRequest request =
        budget.request(target.plan.table, plan.purge ? 0 : target.work->rowCount(WorkStream::Changes), again);
    if (!again) {
      request.errorTable = target.plan.applicationErrors;
      request.workTable = target.plan.workTable;
      request.canApplyAgain = true;
      request.fallbackLater = writesFallbackLast(target.table) && store.amps().down.empty();
    }
    changes[index] = store.beginChange(request);
  }
  return changes;
}

/// `applied` are the changes, if they are already complete.
void PhasedTask::enterApplication(const Changes &applied) {
  const Changes errors = writeAcquisitionErrors();
  task.phase = Phase::Application;
  commit([&](Transaction &transaction) {
    publishAcquisitionErrors(transaction, errors);
    for (const auto &change : applied)
      transaction.checkpoint(*change);
  });
}

ApplyJob PhasedTask::applyJob(size_t index, bool again) const {
  const RunningTarget &target = targets[index];
  const TaskTraits &traits = traitsOf(plan.kind);
  ApplyJob job{.work = *target.work,
               .kernels = kernels ? &*kernels : nullptr,
               .policy = {.dropDuplicateRows = traits.dropsDuplicateRows,
                          .discardDuplicateKeys = !traits.fillsEmptyTable && plan.kernels.rules.discardDuplicateKeys}};
  // A FastLoad's work rows are finished rows, from whichever script acquired them.
  if (traits.takesFilesAcrossRuns)
    job.actions.emplace_back(&plainInsert, 1);
  else
    for (const ImportPlan &import : plan.imports)
      job.actions.emplace_back(import.actions);
  job.reject = [again, errorRows = ApplicationErrorRows(plan.kind, target.plan, target.table)](
                   const Rejection &rejection, const WorkTable::Run &run, ByteBuffer &out) {
    if (!again)
      errorRows.append(sourceOf(rejection, run), rejection.code, rejection.column, rejection.row, out);
    return rejection.code;
  };
  return job;
}

/// The job's values lie in `workRow`.
PurgeJob PhasedTask::purgeJob(ByteBuffer &workRow) const {
  const RunningTarget &target = targets.front();
  target.work->forEachRow(WorkStream::Changes, [&](uint32_t, RowView row) { workRow.append(row.data(), row.size()); });
  const char *values = workRow.empty() ? nullptr : WorkRow(workRow.data()).image();
  const auto reject = [errorRows = ApplicationErrorRows(plan.kind, target.plan, target.table)](
                          const Refusal &refusal, RowView stored, ByteBuffer &out) {
    const ActionPlan statement;
    errorRows.append({.action = statement, .cause = refusal.cause}, refusal.code, noColumn, stored.data(), out);
  };
  return {*plan.purge, kernels ? &*kernels : nullptr, values, reject};
}

void PhasedTask::checkpointApplication(const Changes &changes) {
  for (const auto &change : changes)
    change->flush();
  if (!store.isServer()) {
    const auto transaction = store.begin();
    for (const auto &change : changes)
      transaction->checkpoint(*change);
    transaction->commit();
  }
  killIfPlanned(Phase::Application);
}

void PhasedTask::publish(Changes changes) {
  for (size_t index = 0; index < targets.size() && !plan.purge && state.rangesInPlaceOfWork.empty(); ++index) {
    const std::map<unsigned, RowCounts> applied = changes[index]->finishedRanges();
    for (unsigned range = 0; range < hashRangeCount; ++range)
      MLOADC_INVARIANT(applied.contains(range) || targets[index].work->rowCount(WorkStream::Changes, range) == 0);
  }
  const Changes errors = task.phase == Phase::Acquisition ? writeAcquisitionErrors() : Changes(targets.size());
  task.phase = Phase::Cleanup;
  commit([&](Transaction &transaction) {
    for (size_t index = 0; index < targets.size(); ++index)
      state.statistics.targets[index].blocks = changes[index]->blockCounts();
    for (const size_t index : parentsFirst(changes))
      transaction.publish(*changes[index]);
    const std::vector<RowCounts> counts = finishPublishing(changes);
    for (size_t index = 0; index < targets.size(); ++index)
      state.statistics.targets[index].rows = counts[index];
    publishAcquisitionErrors(transaction, errors);
    for (size_t index = 0; index < targets.size(); ++index)
      if (counts[index].errorRows() != 0)
        noteErrorOrigin(transaction, targets[index].plan.applicationErrors, plan, index, state);
  });
}

/// Takes up what the store left out, and gives the counts of each target.
std::vector<RowCounts> PhasedTask::finishPublishing(const Changes &changes) {
  ByteBuffer purgeValues;
  if (plan.purge)
    return {finishPurge(purgeJob(purgeValues), *changes.front())};
  std::vector<PublishedWork> published;
  published.reserve(targets.size());
  for (size_t index = 0; index < targets.size(); ++index)
    published.push_back({applyJob(index, false), *changes[index]});
  return applyWhatWasLeftOut(published, budget);
}

// Cleanup.

void PhasedTask::cleanUp() {
  killIfPlanned(Phase::Cleanup);
  observer.applied(state.statistics);
  enter(Phase::Cleanup);
  std::vector<TableName> changed;
  for (RunningTarget &target : targets) {
    target.work.reset();
    changed.push_back(target.plan.table);
  }
  // A FastLoad keeps its work rows until its fallback copy is written.
  if (writesFallbackLast(targets.front().table))
    store.tidy(changed);
  {
    const auto transaction = store.begin();
    for (size_t index = 0; index < targets.size(); ++index) {
      const TargetPlan &target = targets[index].plan;
      const TargetStatistics &counts = state.statistics.targets[index];
      transaction->eraseNote(target.table, utilityLockNote);
      transaction->dropTable(target.workTable);
      for (const auto &[name, rows] : {std::pair(target.acquisitionErrors, counts.acquisitionErrorRows()),
                                       std::pair(target.applicationErrors, counts.rows.errorRows())}) {
        const std::optional<Table> table = transaction->findTable(name);
        if (!table || table->role != TableRole::Error)
          continue;
        if (rows == 0 && !plan.options.keepEmptyErrorTables)
          transaction->dropTable(name);
        else
          changed.push_back(name);
      }
    }
    if (environment.logFinished)
      environment.logFinished(*transaction, state.statistics, state.positions());
    transaction->commit();
  }
  tidyOrWarn(store, changed);
}

} // namespace mloadc
