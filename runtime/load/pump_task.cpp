#include "runtime/load/pump_task.h"

#include "runtime/apply/reapplication.h"
#include "runtime/apply/serial_applier.h"
#include "runtime/load/acquire/acquisition.h"
#include "runtime/load/kill_hook.h"
#include "runtime/load/state/restart_checks.h"
#include "runtime/load/state/task_claim.h"
#include "runtime/plan/identity.h"
#include "runtime/spool/temporary_file.h"
#include "runtime/store/tidy.h"
#include "runtime/support/interrupt.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace mloadc {
namespace {

ErrorCode pumpCode(ErrorCode code) {
  switch (code) {
  case ErrorCode::DuplicateRowInsert:
  case ErrorCode::DuplicateRowUpdate:
    return ErrorCode::TPumpDuplicate;
  case ErrorCode::DuplicateKeyInsert:
    return ErrorCode::SqlDuplicateKey;
  case ErrorCode::MissingUpdate:
  case ErrorCode::MissingDelete:
  case ErrorCode::MissingUpsertUpdate:
    return ErrorCode::TPumpMissing;
  default:
    return code;
  }
}

class PumpTask {
public:
  PumpTask(const TaskPlan &plan, const TaskEnvironment &environment)
      : plan(plan), environment(environment), store(environment.store), observer(environment.observer),
        logTable(environment.job.logTable.value()), errorTable(plan.targets.front().acquisitionErrors),
        budget(environment.resources, 0, true) {
    budget.reclaim(applicationBytes());
  }

  TaskOutcome run() {
    begin();
    for (const TargetPlan &target : plan.targets)
      addTarget(target);
    uint64_t inputBytes = 0;
    for (const ImportPlan &import : plan.imports)
      inputBytes += RecordReader::expectedBytes(import.input, environment.paths).value_or(0);
    kernels.emplace(plan.kernels, state.session, inputBytes);
    observer.phaseBegan(Phase::Acquisition);
    for (size_t import = 0; import < plan.imports.size(); ++import) {
      if (import < state.imports.size() && state.imports[import].done)
        checkFinishedImport(plan, import, state, environment);
      else
        pump(import);
      observer.importEnded(import, state.statistics);
    }
    finish();
    return {state.statistics};
  }

  const TaskStatistics &statistics() const { return state.statistics; }

private:
  using Clock = std::chrono::steady_clock;

  /// A batch's work rows need only a part of the memory that a first load would retain.
  uint64_t workBytes() const { return budget.retainedBytes / 8 * 3; }
  uint64_t applicationBytes() const { return budget.retainedBytes - workBytes(); }

  std::vector<uint64_t> targetIds() const {
    std::vector<uint64_t> ids;
    ids.reserve(plan.targets.size());
    for (const TargetPlan &target : plan.targets)
      ids.push_back(existingTable(store, target.table).id);
    return ids;
  }

  [[noreturn]] void refuseRestart(std::string_view reason) const {
    throw JobError(fmt::format("cannot restart: {} since the job stopped. Submit it as it was, or give it up with "
                               "`mloadc abandon {}`, which keeps the changes made so far",
                               reason, logTable.text()));
  }

  /// Why the task cannot go on from `stored`; empty if it can.
  std::string_view changeSince(const TaskState &stored) const {
    if (!sameIdentity(stored.identity, plan.source.identity))
      return "the task's layouts, statements or imports have changed";
    if (stored.rules && *stored.rules != plan.kernels.rules)
      return "the character set or the site settings have changed";
    return stored.targetIds != targetIds() ? "a target table was replaced by a different one" : "";
  }

  void begin() {
    std::optional<TaskState> stored = findTaskState(store, logTable);
    const bool startsOver =
        stored && !stored->holdsRecords() && (!changeSince(*stored).empty() || !store.findTable(errorTable));
    if (stored && !startsOver)
      resume(std::move(*stored));
    else
      beginAnew(startsOver);
  }

  void resume(TaskState stored) {
    if (const std::string_view change = changeSince(stored); !change.empty())
      refuseRestart(change);
    if (!store.findTable(errorTable) && plan.imports.front().input.connector)
      replaceErrorTable();
    else if (!store.findTable(errorTable))
      throw DatabaseError(
          ErrorCode::ErrorTableMissing,
          fmt::format(
              "Error table {} is missing, so the task cannot be restarted. Give it up with `mloadc abandon {}`, "
              "which keeps the changes made so far.",
              errorTable.text(), logTable.text()));
    state = std::move(stored);
    observer.resuming(Phase::Acquisition, state.imports.empty() ? 0 : state.imports.size() - 1,
                      state.imports.empty() ? 0 : state.imports.back().position.records);
  }

  /// A TPT job commonly drops it in its first step, so a retry under another name has done that before it is refused.
  void replaceErrorTable() {
    const auto transaction = store.begin();
    transaction->createTable(acquisitionErrorTable(plan.kind, errorTable));
    transaction->commit();
  }

  /// `startsOver` if an earlier run made the error table, and applied nothing.
  void beginAnew(bool startsOver) {
    for (const ImportPlan &import : plan.imports)
      RecordReader::checkExists(import.input, environment.paths);
    state = {.session = environment.session,
             .identity = plan.source.identity,
             .rules = plan.kernels.rules,
             .targetIds = targetIds()};
    state.statistics.imports.resize(plan.imports.size());
    state.statistics.targets.resize(plan.targets.size());
    const bool reusesErrorTable = plan.options.appendErrors || (startsOver && store.findTable(errorTable) &&
                                                                store.read(errorTable)->rowCount() == 0);
    const auto transaction = store.begin();
    const Table wanted = acquisitionErrorTable(plan.kind, errorTable);
    const std::optional<Table> existing = transaction->findTable(errorTable);
    if (!existing)
      transaction->createTable(wanted);
    else if (!reusesErrorTable || firstDifference(wanted, *existing))
      throw DatabaseError(ErrorCode::TableExists,
                          fmt::format("Table '{}' already exists. Drop it, or say APPEND if it is an error table of "
                                      "TPump's.",
                                      errorTable.text()));
    transaction->setNote(logTable, taskStateNote, encodeState(state));
    environment.logBegun(*transaction);
    transaction->commit();
  }

  void addTarget(const TargetPlan &target) {
    const Table &table =
        targets.emplace_back(store, plan.kind, target, existingTable(store, target.table), state.session.clockMicros)
            .table;
    if (table.primaryIndex.columns.empty() && needsSerialOrder(table, plan, targets.size() - 1))
      throw JobError(fmt::format("{} has no primary index; TPump's UPDATE, DELETE and unique secondary indexes are not "
                                 "supported on such a table",
                                 table.name.text()),
                     UserError);
  }

  void pump(size_t import) {
    constexpr std::chrono::milliseconds defaultLatency{500};
    constexpr uint64_t chunksInABatch = 4;
    const TaskOptions &options = plan.options;
    Stretch stretch{.chunks = chunksInABatch, .duration = defaultLatency};
    if (options.latencySeconds != 0)
      stretch.duration = std::chrono::seconds(options.latencySeconds);
    if (options.statementsPerMinute != 0)
      stretch.records = std::max<uint64_t>(options.statementsPerMinute / 60, 1);

    Acquisition acquisition({plan, environment, *kernels, budget, targets, state}, import);
    const ImportStatistics &counts = state.statistics.imports[import];
    for (bool ended = false; !ended;) {
      const Clock::time_point start = Clock::now();
      const uint64_t readBefore = counts.read;
      const uint64_t rejectedBefore = state.rejectedRecords;
      RetainedMemory memory(workBytes());
      for (RunningTarget &target : targets)
        target.work.emplace(std::make_unique<TemporaryFile>(), "of a batch", &memory);
      ended = acquisition.read(stretch);
      const Clock::time_point acquired = account(Phase::Acquisition, start);
      if (!ended && counts.read == readBefore)
        continue;
      acquisition.notePosition();
      const uint64_t statements = commitBatch(acquisition, memory);
      account(Phase::Application, acquired);
      acquisition.hostData.clear();
      observer.checkpointTaken(import, counts.read);
      killIfPlanned(Phase::Acquisition);
      killIfPlanned(Phase::Application);
      if (state.rejectedRecords != rejectedBefore &&
          reachesErrorLimit(options, state.rejectedRecords, counts.considered))
        throw JobError(
            fmt::format("{}, with {} rejected. The first {} records of {} are applied. See "
                        "why with `mloadc errors {}`, and submit the job again to go on",
                        plan.imports[import].input.connector ? "ErrorLimit is passed" : "ERRLIMIT is reached",
                        state.rejectedRecords, counts.read, counts.file, plan.targets.front().name.text()));
      if (options.statementsPerMinute != 0 && !ended)
        sleepUntil(start + std::chrono::microseconds(statements * 60'000'000 / options.statementsPerMinute));
    }
    acquisition.close();
  }

  Clock::time_point account(Phase phase, Clock::time_point start) {
    const Clock::time_point now = Clock::now();
    state.statistics.seconds[static_cast<size_t>(phase)] += std::chrono::duration<double>(now - start).count();
    return now;
  }

  static void sleepUntil(Clock::time_point end) {
    while (Clock::now() < end) {
      throwIfInterrupted();
      std::this_thread::sleep_until(std::min(end, Clock::now() + std::chrono::milliseconds(100)));
    }
  }

  /// Gives the number of statements that it ran.
  uint64_t commitBatch(const Acquisition &acquisition, RetainedMemory &memory) {
    RowChanges errors(acquisitionErrorTable(plan.kind, errorTable), budget, memory);
    uint64_t statements = 0;
    uint64_t errorRows = 0;
    const auto count = [&](size_t index, const RowCounts &counts) {
      state.statistics.targets[index].rows += counts;
      errorRows += counts.errorRows();
      state.rejectedRecords += counts.errorRows();
    };
    std::vector<std::unique_ptr<Change>> changes;
    // A server has the last word on these, so they are counted once they are published.
    std::vector<PublishedWork> undecided;
    std::vector<size_t> undecidedTargets;
    for (const size_t index : lockingOrder(targets)) {
      const WorkTable &work = *targets[index].work;
      work.forEachRow(WorkStream::Rejects,
                      [&](uint32_t, RowView row) { errors.insert(WorkRow(row.data()).plainImage()); });
      errorRows += work.rowCount(WorkStream::Rejects);
      if (work.rowCount(WorkStream::Changes) == 0)
        continue;
      statements += work.rowCount(WorkStream::Changes);
      Change &change = *changes.emplace_back(beginBatch(index));
      if (change.mayLeaveOut()) {
        undecided.push_back({batchJob(index, acquisition), change});
        undecidedTargets.push_back(index);
        applyWork(undecided.back().job, change, budget);
      } else {
        count(index, applyBatch(index, change, acquisition, errors, memory));
      }
    }
    if (errorRows != 0) {
      changes.push_back(store.beginChange(budget.request(errorTable, errorRows)));
      errors.applyTo(*changes.back(), false);
    }

    std::vector<TableName> changed;
    {
      const auto transaction = store.begin();
      for (const size_t index : parentsFirst(changes)) {
        transaction->publish(*changes[index]);
        changed.push_back(changes[index]->table().name);
      }
      const std::vector<RowCounts> decided = applyWhatWasLeftOut(undecided, budget);
      for (size_t index = 0; index < decided.size(); ++index)
        count(undecidedTargets[index], decided[index]);
      if (errorRows != 0)
        noteErrorOrigin(*transaction, errorTable, plan, 0, state);
      transaction->setNote(logTable, taskStateNote, encodeState(state));
      transaction->commit();
    }
    changes.clear();
    tidyOrWarn(store, changed);
    return statements;
  }

  std::unique_ptr<Change> beginBatch(size_t index) {
    const RunningTarget &target = targets[index];
    ChangeRequest request = budget.request(target.plan.table, target.work->rowCount(WorkStream::Changes));
    if (store.isServer() && !needsSerialOrder(target.table, plan, index)) {
      request.canApplyAgain = true;
      request.errorTable = errorTable;
    }
    std::unique_ptr<Change> change = beginUnflaggedChange(store, request);
    if (const std::optional<std::string> difference = firstDifference(target.table, change->table()))
      throw JobError(fmt::format("{} was altered while the task ran: {}", target.table.name.text(), *difference));
    return change;
  }

  ApplyJob batchJob(size_t index, const Acquisition &acquisition) const {
    const RunningTarget &target = targets[index];
    ApplyJob job{.work = *target.work, .kernels = &*kernels, .policy = {.markExtraRows = true}};
    for (const ImportPlan &import : plan.imports)
      job.actions.emplace_back(import.actions);
    job.reject = [this, &target, &acquisition](const Rejection &rejection, const WorkTable::Run &run, ByteBuffer &out) {
      const ErrorSource source = sourceOf(rejection, run);
      if (plan.options.stopsAtBadRow)
        throw JobError(fmt::format("{}: record {}: {} ({}). Mend it and submit the job again to go on",
                                   plan.imports[run.import].input.file, source.record,
                                   describe(pumpCode(rejection.code)), static_cast<int>(pumpCode(rejection.code))));
      target.errorRows.append(source, pumpCode(rejection.code), rejection.column, plan.imports[run.import].input,
                              acquisition.hostData.at(source.record), out);
      return pumpCode(rejection.code);
    };
    return job;
  }

  /// Its error rows go to `errors`, since all the targets have one error table.
  RowCounts applyBatch(size_t index, Change &change, const Acquisition &acquisition, RowChanges &errors,
                       RetainedMemory &memory) {
    ApplyJob job = batchJob(index, acquisition);
    std::mutex mutex;
    job.reject = [&, makeRow = job.reject](const Rejection &rejection, const WorkTable::Run &run, ByteBuffer &) {
      ByteBuffer row;
      const ErrorCode code = makeRow(rejection, run, row);
      const std::scoped_lock lock(mutex);
      errors.insert({row.data(), row.size()});
      return code;
    };

    RowCounts counts;
    if (needsSerialOrder(change.table(), plan, index)) {
      RowChanges difference(change.table(), budget, memory);
      counts = applySerially(job, *store.read(targets[index].plan.table), difference, applicationBytes());
      difference.applyTo(change, false);
    } else {
      applyWork(job, change, budget);
      counts = totalCounts(change);
    }
    BlockCounts &blocks = state.statistics.targets[index].blocks;
    blocks = {blocks.read + change.blockCounts().read, blocks.written + change.blockCounts().written,
              change.blockCounts().untouched};
    return counts;
  }

  void finish() {
    killIfPlanned(Phase::Cleanup);
    observer.applied(state.statistics);
    observer.phaseBegan(Phase::Cleanup);
    const bool drop = !plan.options.keepEmptyErrorTables && store.read(errorTable)->rowCount() == 0;
    const auto transaction = store.begin();
    if (drop)
      transaction->dropTable(errorTable);
    transaction->eraseNote(logTable, taskStateNote);
    environment.logFinished(*transaction, state.statistics, state.positions());
    transaction->commit();
  }

  const TaskPlan &plan;
  const TaskEnvironment &environment;
  Store &store;
  TaskObserver &observer;
  TableName logTable;
  TableName errorTable;
  MemoryBudget budget;
  TaskState state;
  Targets targets;
  std::optional<BoundKernels> kernels;
};

} // namespace

TaskOutcome runPumpTask(const TaskPlan &plan, const TaskEnvironment &environment) {
  PumpTask task(plan, environment);
  try {
    return task.run();
  } catch (...) {
    environment.observer.failing(task.statistics());
    throw;
  }
}

} // namespace mloadc
