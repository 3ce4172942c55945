#include "runtime/inspect/estimate/input_sample.h"

#include "runtime/input/record_reader.h"
#include "runtime/kernel/bound_kernels.h"
#include "runtime/plan/template.h"
#include "runtime/spool/row_packer.h"
#include "runtime/spool/work_row.h"

#include <algorithm>
#include <chrono>

namespace mloadc {
namespace {

constexpr uint64_t sampledInputBytes = 4 << 20;
constexpr size_t sampledPurgeRows = 16384;

/// Counts work rows, and keeps none.
uint32_t packingSaving(std::span<const char> workRows) { return RowPacker(RowPattern::of(workRows)).saving(); }

class SamplingThread final : public KernelThread {
public:
  SamplingThread(const BoundKernels &kernels, const TaskPlan &task, const ImportPlan &import)
      : KernelThread(kernels), import(import), kernel(kernels.get<AcquireKernel>(import.acquire)),
        buffers(task.targets.size()), outputs(task.targets.size()) {
    context.outputs = outputs.data();
    for (size_t target = 0; target < task.targets.size(); ++target)
      layouts.push_back(tableOfTarget(task, target).rowLayout());
  }

  void sample(const RecordBatch &batch, std::vector<ActionSample> &actions) {
    for (size_t target = 0; target < buffers.size(); ++target) {
      buffers[target].reserve(1);
      outputs[target] = {buffers[target].data(), buffers[target].data() + buffers[target].capacity()};
    }
    scratch.reset();
    kernel(&context, &batch);
    for (size_t target = 0; target < buffers.size(); ++target) {
      const uint32_t saving = packingSaving({buffers[target].data(), outputs[target].cursor});
      for (const char *at = buffers[target].data(); at < outputs[target].cursor; at += WorkRow(at).size()) {
        const WorkRow row(at);
        ActionSample &action = actions[row.action()];
        ++action.workRows;
        action.workBytes += row.size() - saving;
        if (const ActionKind kind = import.actions[row.action()].kind;
            kind == ActionKind::Insert || kind == ActionKind::Upsert)
          action.newRows.emplace_back(row.image(), layouts[target].sizeOf(row.image()));
      }
    }
  }

private:
  void reserve(uint32_t target, uint64_t bytes) noexcept override {
    ByteBuffer &buffer = buffers[target];
    const size_t used = outputs[target].cursor - buffer.data();
    buffer.resize(used + bytes);
    outputs[target] = {buffer.data() + used, buffer.data() + buffer.capacity()};
  }
  void reject(uint32_t, uint32_t, ErrorCode, uint16_t) noexcept override {}
  ErrorCode nextIdentity(uint32_t, int64_t &result) noexcept override {
    result = ++identities;
    return ErrorCode::None;
  }

  const ImportPlan &import;
  AcquireKernel kernel;
  std::vector<RowLayout> layouts;
  std::vector<ByteBuffer> buffers;
  std::vector<WorkOutput> outputs;
  int64_t identities = 0;
};

SessionValues sampleSession() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.clockMicros = std::chrono::duration_cast<std::chrono::microseconds>(now).count()};
}

bool waitsForVariable(const Parameter &parameter) { return !placeholdersIn(parameter.text).empty(); }

} // namespace

const Table &tableOfTarget(const TaskPlan &task, size_t target) {
  return *std::ranges::find(task.kernels.assumed, task.targets[target].table, &Table::name);
}

double samplePurge(const TaskPlan &task, TableReader &table) {
  if (!task.imports.empty() || std::ranges::any_of(task.kernels.parameters, waitsForVariable))
    return 1;
  const BoundKernels kernels(task.kernels, sampleSession(), 0);
  KernelThread thread(kernels);
  const std::unique_ptr<Cursor> cursor = table.scan({.columns = task.purge->columns});
  std::vector<uint16_t> verdicts;
  for (const ColumnBatch *batch = nullptr; verdicts.size() < sampledPurgeRows && (batch = cursor->next());) {
    const size_t first = verdicts.size();
    verdicts.resize(first + batch->rows);
    kernels.get<PurgeKernel>(task.purge->kernel)(&thread.context, batch, nullptr, verdicts.data() + first);
  }
  return static_cast<double>(std::ranges::count(verdicts, RowMatches)) /
         static_cast<double>(std::max<size_t>(verdicts.size(), 1));
}

std::optional<InputSample> sampleInput(const TaskPlan &task, size_t import, const PathMap &paths) {
  const ImportPlan &plan = task.imports[import];
  if (plan.input.inmod || plan.input.file == "*" || !placeholdersIn(plan.input.file).empty())
    return std::nullopt;
  const std::optional<uint64_t> fileBytes = RecordReader::expectedBytes(plan.input, paths);
  if (fileBytes.value_or(0) == 0)
    return std::nullopt;

  InputSample sample{.bytesInFile = *fileBytes};
  std::optional<BoundKernels> kernels;
  std::optional<SamplingThread> thread;
  if (std::ranges::none_of(task.kernels.parameters, waitsForVariable)) {
    thread.emplace(kernels.emplace(task.kernels, sampleSession(), 0), task, plan);
    sample.actions.resize(plan.actions.size());
  }
  const std::unique_ptr<RecordReader> reader = RecordReader::open(plan.input, task.kernels.rules, paths, std::nullopt);
  const std::unique_ptr<Chunk> chunk = reader->newChunk();
  uint64_t numbered = 0;
  bool atEnd = false;
  while (reader->retiredBytes() < sampledInputBytes || sample.records == 0) {
    atEnd = reader->claim(*chunk, {.bytes = sampledInputBytes}).atEnd;
    if (atEnd)
      break;
    while (const RecordBatch *batch = chunk->nextBatch())
      if (thread)
        thread->sample(*batch, sample.actions);
    numbered += chunk->summary().records;
    sample.records += chunk->summary().considered;
    reader->retire(*chunk);
  }
  if (sample.records == 0)
    return std::nullopt;

  const double share = static_cast<double>(reader->retiredBytes()) / static_cast<double>(*fileBytes);
  const uint64_t last = std::min(static_cast<uint64_t>(static_cast<double>(numbered) / share), plan.input.lastRecord);
  sample.recordsInFile = sample.records + (atEnd ? 0 : std::max(last, numbered) - numbered);
  return sample;
}

} // namespace mloadc
