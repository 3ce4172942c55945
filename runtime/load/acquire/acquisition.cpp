#include "runtime/load/acquire/acquisition.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/invariant.h"
#include "runtime/support/parallel.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace mloadc {
namespace {

/// Unwinds a thread that waits for a turn which will not come.
struct TurnAbandoned {};

std::string sourceName(const InputSpec &input) { return input.file.empty() ? input.inmod->module : input.file; }

} // namespace

bool reachesErrorLimit(const TaskOptions &options, uint64_t rejected, uint64_t sent) {
  if (options.errorPercent != 0)
    return sent >= options.errorLimit && rejected * 100 > sent * options.errorPercent;
  return options.errorLimit != 0 && rejected >= options.errorLimit;
}

struct Acquisition::Worker {
  std::unique_ptr<Chunk> chunk;
  RecordConverter converter;
  std::vector<PreparedRun> runs; ///< by target
  PreparedRun rejectRun;
  HostRecords hostData; ///< by place in the chunk
  uint64_t turn = 0;
};

Acquisition::Acquisition(const AcquisitionSetup &setup, size_t planImport)
    : setup(setup), import(setup.plan.imports[planImport]), importNumber(setup.state.firstImport + planImport) {
  const TaskEnvironment &environment = setup.environment;
  TaskState &state = setup.state;
  InputSpec input = import.input;
  if (setup.plan.kind == TaskKind::Delete)
    input.lastRecord = input.firstRecord;

  std::optional<InputPosition> resume;
  if (importNumber < state.imports.size())
    resume = state.imports[importNumber].position;
  expectedBytes = RecordReader::expectedBytes(input, environment.paths);
  if ((input.inmod || !expectedBytes) && environment.spentInputs &&
      !environment.spentInputs->insert(importNumber).second)
    throw JobError(fmt::format("the task was cut off by the store, and cannot read {} a second time. Submit the job "
                               "again, with the same input from its start",
                               sourceName(input)));
  reader = RecordReader::open(input, setup.plan.kernels.rules, environment.paths, resume);
  nextRecord = resume ? resume->records + 1 : 1;

  state.imports.resize(importNumber + 1);
  if (!input.file.empty() && input.file != "*")
    state.imports[importNumber].path = std::filesystem::absolute(environment.paths.resolve(input.file));
  state.statistics.imports.resize(std::max(state.statistics.imports.size(), importNumber + 1));
  statistics().file = sourceName(input);
  for (size_t earlier = 0; earlier < importNumber; ++earlier)
    sentByEarlierImports += state.statistics.imports[earlier].considered;

  const uint64_t usefulThreads = expectedBytes ? *expectedBytes / setup.budget.chunkBytes + 1 : UINT64_MAX;
  while (workers.size() < std::min<uint64_t>(setup.budget.threads, usefulThreads))
    workers.emplace_back(new Worker{reader->newChunk(),
                                    {setup.kernels, import, static_cast<uint32_t>(importNumber), setup.targets},
                                    std::vector<PreparedRun>(setup.targets.size())});
  environment.observer.importBegan(importNumber, import.input);
}

Acquisition::~Acquisition() = default;

bool Acquisition::read(const Stretch &stretch) {
  constexpr uint64_t fewestRecordsForAThread = 2000;
  const auto threads =
      static_cast<unsigned>(std::clamp<uint64_t>(stretch.records / fewestRecordsForAThread, 1, workers.size()));
  left = stretch;
  recordsInAClaim = stretch.records == UINT64_MAX ? UINT64_MAX : (stretch.records + threads - 1) / threads;
  deadline = stretch.duration ? std::chrono::steady_clock::now() + *stretch.duration
                              : std::chrono::steady_clock::time_point::max();
  runOnThreads(threads, [this](unsigned thread) {
    try {
      work(*workers[thread]);
    } catch (const TurnAbandoned &) {
      return;
    } catch (...) {
      {
        const std::scoped_lock lock(turnMutex);
        abandoned = true;
      }
      turnChanged.notify_all();
      throw;
    }
  });
  return ended;
}

void Acquisition::notePosition() {
  ImportProgress &progress = setup.state.imports[importNumber];
  InputPosition position = reader->checkpoint();
  MLOADC_INVARIANT(position.records >= progress.position.records);
  progress.position = std::move(position);
  progress.done = ended;
}

void Acquisition::work(Worker &worker) {
  while (claim(worker)) {
    try {
      while (const RecordBatch *batch = worker.chunk->nextBatch()) {
        worker.converter.convert(*worker.chunk, *batch);
        if (setup.plan.traits().commitsInBatches)
          for (uint32_t index = 0; index < batch->count; ++index)
            worker.chunk->appendHostData(index, worker.hostData.add(batch->numbers[index]));
        // Short records can make long rows. Then the chunk takes its turn early, and keeps it to the end.
        if (worker.converter.outputBytes() > 2 * setup.budget.chunkBytes) {
          prepareRuns(worker);
          awaitTurn(worker);
          admitRuns(worker, {});
          writeRuns(worker);
        }
      }
    } catch (const JobError &) {
      // An earlier chunk may have a failure of its own, which comes first.
      awaitTurn(worker);
      throw;
    }
    prepareRuns(worker);
    awaitTurn(worker);
    admitRuns(worker, worker.chunk->summary().badRecords);
    retire(worker);
    endTurn();
    writeRuns(worker);
  }
}

bool Acquisition::claim(Worker &worker) {
  using namespace std::chrono;
  const std::scoped_lock lock(claimMutex);
  throwIfInterrupted();
  const auto now = steady_clock::now();
  if (ended || abandoned || left.records == 0 || left.chunks == 0 || now >= deadline)
    return false;
  // A quiet pipe must not keep the others from a checkpoint, or from reporting a failure.
  const auto wait = ceil<milliseconds>(std::min<steady_clock::duration>(deadline - now, seconds(1)));
  const Claim claimed =
      reader->claim(*worker.chunk, {setup.budget.chunkBytes, std::min(left.records, recordsInAClaim), wait});
  ended = claimed.atEnd;
  if (ended)
    return false;
  if (left.records != UINT64_MAX)
    left.records -= claimed.records.value_or(0);
  left.chunks -= claimed.isSlight ? 0 : 1;
  worker.turn = claimedChunks++;
  return true;
}

void Acquisition::prepareRuns(Worker &worker) {
  for (size_t index = 0; index < setup.targets.size(); ++index) {
    RunningTarget &target = setup.targets[index];
    target.work->prepare(worker.converter.workRows(index), WorkStream::Changes,
                         !target.table.primaryIndex.columns.empty(), worker.runs[index]);
  }
}

void Acquisition::awaitTurn(const Worker &worker) {
  std::unique_lock lock(turnMutex);
  turnChanged.wait(lock, [&] { return abandoned || retiredChunks == worker.turn; });
  if (abandoned)
    throw TurnAbandoned();
}

void Acquisition::endTurn() {
  {
    const std::scoped_lock lock(turnMutex);
    ++retiredChunks;
  }
  turnChanged.notify_all();
}

void Acquisition::noteFramingOnce(const Worker &worker) {
  if (framingNoted || worker.chunk->summary().records == 0)
    return;
  framingNoted = true;
  if (const std::string note = reader->framingNote(); !note.empty())
    setup.environment.observer.noticed(note);
}

void Acquisition::admitRuns(Worker &worker, std::span<const BadRecord> badRecords) {
  noteFramingOnce(worker);
  RecordConverter &converter = worker.converter;
  const bool limited = !setup.plan.traits().commitsInBatches;
  std::optional<uint64_t> limitRecord;
  for (const RecordConverter::Reject &reject : converter.rejects) {
    const uint64_t record = nextRecord + reject.place;
    if (limitRecord && record > *limitRecord) {
      ByteBuffer &rows = converter.rejectRows[reject.target];
      rows.resize(std::min(rows.size(), reject.offset));
      continue;
    }
    for (; !badRecords.empty() && badRecords.front().place < reject.place; badRecords = badRecords.subspan(1))
      refuseRecord(worker, badRecords.front());
    countReject(worker, reject);
    const uint64_t sent = sentByEarlierImports + record - import.input.firstRecord + 1;
    if (limited && reachesErrorLimit(setup.plan.options, setup.state.rejectedRecords, sent))
      limitRecord = record;
  }

  for (size_t index = 0; index < setup.targets.size(); ++index) {
    WorkTable &table = *setup.targets[index].work;
    ByteBuffer &rows = converter.rejectRows[index];
    table.append(worker.runs[index], importNumber, nextRecord);
    table.prepare({rows.data(), rows.size()}, WorkStream::Rejects, false, worker.rejectRun);
    table.append(worker.rejectRun, importNumber, nextRecord);
    table.write(worker.rejectRun);
  }
  if (limitRecord)
    throw ErrorLimitReached(withLikelyCause(fmt::format(
        "{0} at record {1} of {2}, with {3} rejected. No target has changed; see why with `mloadc errors {4}`. Then "
        "mend the input beyond the last checkpoint or raise {5}, and submit the job again",
        import.input.connector ? "ErrorLimit is passed" : "ERRLIMIT is reached", *limitRecord, statistics().file,
        setup.state.rejectedRecords, setup.targets[converter.rejects.front().target].plan.name.text(),
        import.input.connector ? "ErrorLimit" : "ERRLIMIT")));
  for (const BadRecord &bad : badRecords)
    refuseRecord(worker, bad);
}

void Acquisition::countReject(Worker &worker, const RecordConverter::Reject &reject) {
  const uint64_t record = nextRecord + reject.place;
  if (setup.plan.options.stopsAtBadRow)
    throw JobError(withLikelyCause(fmt::format("{}: {} ({}). Mend it and submit the job again to go on",
                                               reader->placeOf(*worker.chunk, reject.place), describe(reject.code),
                                               static_cast<int>(reject.code))));
  char *workRow = worker.converter.rejectRows[reject.target].data() + reject.offset;
  setup.targets[reject.target].errorRows.setRecord(workRow + sizeof(WorkHeader), record);
  ++setup.state.statistics.targets[reject.target].acquisitionErrors[static_cast<uint16_t>(reject.code)];
  if (std::exchange(lastRejectedRecord, record) != record)
    ++setup.state.rejectedRecords;
}

void Acquisition::refuseRecord(const Worker &worker, const BadRecord &bad) {
  statistics().rejected += bad.mended ? 0 : 1;
  setup.environment.observer.recordRejected(import.input, nextRecord + bad.place, bad);
  if (!import.input.noStop && !bad.mended)
    throw JobError(withLikelyCause(fmt::format(
        "{}: {}. Mend it and submit the job again; to pass over such records, {}",
        reader->placeOf(*worker.chunk, bad.place), bad.reason,
        import.input.connector ? "set RecordErrorFileName" : "give the job up with `mloadc abandon` and add NOSTOP")));
}

void Acquisition::writeRuns(Worker &worker) {
  for (size_t index = 0; index < setup.targets.size(); ++index)
    setup.targets[index].work->write(worker.runs[index]);
  worker.converter.clearOutput();
}

void Acquisition::retire(Worker &worker) {
  RecordConverter &converter = worker.converter;
  const ChunkSummary &summary = worker.chunk->summary();
  const uint64_t first = reader->retire(*worker.chunk);
  ImportStatistics &counts = statistics();

  const bool opensTheInput = counts.considered == 0 && summary.considered != 0;
  if (opensTheInput && (lastRejectedRecord != 0 || counts.rejected != 0 || converter.context.satisfied == 0))
    if (const std::string cause = reader->likelyCause(); !cause.empty())
      counts.warnings.add(WarningKind::LikelyCause, first, 1, cause);

  counts.read += summary.records;
  counts.considered += summary.considered;
  counts.satisfied += std::exchange(converter.context.satisfied, 0);
  counts.notApplied += std::exchange(converter.context.notApplied, 0);
  if (summary.highBytes && counts.warnings.of(WarningKind::HighBytes).count == 0)
    counts.warnings.add(WarningKind::HighBytes, 0);
  counts.warnings.add(WarningKind::SurplusItems, first + summary.firstSurplusPlace, summary.surplusRecords);
  counts.warnings.add(summary.warnings, first);
  counts.warnings.add(converter.scratch.warnings, first);
  converter.scratch.warnings.clear();
  hostData.take(worker.hostData, first);
  nextRecord = first + summary.records;
  setup.environment.observer.progressed(Phase::Acquisition, reader->retiredBytes(), expectedBytes.value_or(0));
}

std::string Acquisition::withLikelyCause(std::string message) const {
  if (const std::string cause = reader->likelyCause(); !cause.empty())
    message += ". Likely cause: " + cause;
  return message;
}

} // namespace mloadc
