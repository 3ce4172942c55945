// Reads one import into its targets' work tables.
//
// Each thread claims a chunk, converts it, groups its work rows by hash range, and then waits for its *turn*:
// turns go in input order, and only in its turn does a chunk get its record numbers, count towards the
// statistics and ERRLIMIT, and take its place in the work tables. So no result depends on the threads. The
// writing itself comes after the turn.
//
//   thread A   claim 1, convert ............ turn 1, write, claim 3, ...
//   thread B   claim 2, convert ..., wait ........ turn 2, write, ...
//
// The caller reads in *stretches*. When one returns, every chunk has been written, and it may take a checkpoint.
#pragma once

#include "runtime/apply/memory_budget.h"
#include "runtime/load/acquire/host_records.h"
#include "runtime/load/acquire/record_converter.h"
#include "runtime/load/state/task_state.h"
#include "runtime/support/errors.h"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace mloadc {

/// The work tables then hold the ET rows up to the record that reached the limit, and no later ones.
class ErrorLimitReached : public JobError {
public:
  using JobError::JobError;
};

/// Whether `rejected` records among `sent` reach the task's ERRLIMIT.
bool reachesErrorLimit(const TaskOptions &options, uint64_t rejected, uint64_t sent);

/// A stretch ends at the first of these, or with the input.
struct Stretch {
  uint64_t records = UINT64_MAX;
  uint64_t chunks = UINT64_MAX;
  std::optional<std::chrono::milliseconds> duration;
};

struct AcquisitionSetup {
  const TaskPlan &plan;
  const TaskEnvironment &environment;
  const BoundKernels &kernels;
  const MemoryBudget &budget;
  Targets &targets;
  TaskState &state; ///< its statistics and progress are kept up to date
};

class Acquisition {
public:
  /// Opens import number `planImport` of the plan, at the state's checkpoint if there is one.
  Acquisition(const AcquisitionSetup &setup, size_t planImport);
  ~Acquisition();

  /// Gives whether the input has ended.
  bool read(const Stretch &stretch);
  /// Notes in the state how much has been read.
  void notePosition();
  /// The import's number in the state and the statistics.
  size_t number() const { return importNumber; }
  void close() { reader->close(); }

  /// For TPump, whose every error row has its record.
  HostRecords hostData;

private:
  struct Worker;

  void work(Worker &worker);
  bool claim(Worker &worker);
  void prepareRuns(Worker &worker);
  void awaitTurn(const Worker &worker);
  void endTurn();
  void noteFramingOnce(const Worker &worker);
  void admitRuns(Worker &worker, std::span<const BadRecord> badRecords);
  void countReject(Worker &worker, const RecordConverter::Reject &reject);
  void refuseRecord(const Worker &worker, const BadRecord &bad);
  void writeRuns(Worker &worker);
  void retire(Worker &worker);
  std::string withLikelyCause(std::string message) const;
  ImportStatistics &statistics() { return setup.state.statistics.imports[importNumber]; }

  AcquisitionSetup setup;
  const ImportPlan &import;
  size_t importNumber;
  std::optional<uint64_t> expectedBytes;
  std::unique_ptr<RecordReader> reader;
  std::vector<std::unique_ptr<Worker>> workers;

  std::mutex claimMutex;
  Stretch left;
  uint64_t recordsInAClaim = UINT64_MAX;
  std::chrono::steady_clock::time_point deadline;
  uint64_t claimedChunks = 0;
  bool ended = false;

  std::mutex turnMutex;
  std::condition_variable turnChanged;
  uint64_t retiredChunks = 0;
  std::atomic<bool> abandoned{false};

  // Only for the thread whose turn it is.
  uint64_t nextRecord = 1;
  uint64_t lastRejectedRecord = 0;
  uint64_t sentByEarlierImports = 0;
  bool framingNoted = false;
};

} // namespace mloadc
