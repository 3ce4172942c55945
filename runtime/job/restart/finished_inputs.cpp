#include "runtime/job/restart/finished_inputs.h"

#include "runtime/input/file_set.h"
#include "runtime/load/state/restart_checks.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace mloadc {
namespace {

std::optional<uint64_t> digestOfFile(const std::string &path) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown))
    return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> piece(size_t{1} << 20);
  uint64_t digest = 0;
  while (file.read(piece.data(), static_cast<std::streamsize>(piece.size())).gcount() != 0) {
    digest = XXH3_64bits_withSeed(piece.data(), static_cast<size_t>(file.gcount()), digest);
    throwIfInterrupted();
  }
  return digest;
}

void warnNotCompared(const StepRecord &finished, std::string_view input, std::string_view reason) {
  warn(WarningKind::InputNotCompared,
       fmt::format("The task at {} is skipped, since an earlier run finished it. {} was not compared with what that "
                   "run read, because {}. If it has other records now, they are not loaded.",
                   finished.place, input, reason));
}

} // namespace

InputRecord inputRecordOf(const InputSpec &input, const InputPosition &read) {
  InputRecord record{.file = input.inmod ? input.inmod->module : input.file,
                     .fromRoutine = input.inmod.has_value(),
                     .bytes = read.bytes,
                     .digest = read.digest,
                     .toItsEnd = read.records < input.lastRecord};
  if (namesFileSet(input)) {
    record.connector = input.connector;
    record.files = read.inmodState;
  }
  return record;
}

std::vector<InputRecord> inputRecordsOf(const TaskPlan &task, const std::vector<InputPosition> &read) {
  std::vector<InputRecord> records;
  for (size_t index = 0; index < task.imports.size(); ++index) {
    records.push_back(inputRecordOf(task.imports[index].input, index < read.size() ? read[index] : InputPosition()));
    records.back().toItsEnd &= !task.purge;
  }
  return records;
}

std::optional<std::string> FinishedInputs::findReplaced(const StepRecord &finished,
                                                        std::span<const StepRecord> later) const {
  if (!finished.task->inputs) {
    for (const ImportStatistics &import : decodeStatistics(finished.task->statistics).imports)
      warnNotCompared(finished, import.file, "that run stored no checksum");
    return std::nullopt;
  }
  for (const InputRecord &input : *finished.task->inputs) {
    if (input.fromRoutine || isReadOnlyOnce({.file = input.file}, paths))
      warnNotCompared(finished, input.file, "it can be read only once");
    else if (!isAsRead(input) && !wasRewrittenByJob(input.file, later))
      return paths.resolve(input.file);
  }
  return std::nullopt;
}

/// A file that is gone passes.
bool FinishedInputs::isAsRead(const InputRecord &input) const {
  try {
    const bool moreFollows =
        RecordReader::checkUnchanged({.file = input.file, .connector = input.connector}, paths,
                                     {.bytes = input.bytes, .digest = input.digest, .inmodState = input.files});
    return !(moreFollows && input.toItsEnd);
  } catch (const JobError &) {
    throwIfInterrupted();
    return false;
  }
}

bool FinishedInputs::wasRewrittenByJob(const std::string &file, std::span<const StepRecord> later) const {
  const std::string path = paths.resolve(file);
  const auto readsIt = [&](const InputRecord &input) {
    return !input.fromRoutine && paths.resolve(input.file) == path;
  };
  const RewrittenFile *latest = nullptr;
  for (const StepRecord &step : later) {
    if (const auto rewritten = std::ranges::find(step.rewritten, file, &RewrittenFile::file);
        rewritten != step.rewritten.end())
      latest = &*rewritten;
    // From then on the file is that task's input, and that task compares it.
    if (latest && step.task && step.task->inputs && std::ranges::any_of(*step.task->inputs, readsIt))
      return true;
  }
  return latest && latest->digest == digestOfFile(path);
}

void FinishedInputs::watch(const TaskRecord &finished) {
  for (const InputRecord &input : finished.inputs.value_or(std::vector<InputRecord>()))
    if (!input.fromRoutine)
      watched.try_emplace(input.file);
}

bool FinishedInputs::watches(std::string_view file) const {
  const std::string path = paths.resolve(file);
  return std::ranges::any_of(watched, [&](const auto &entry) {
    std::error_code unknown;
    return std::filesystem::equivalent(paths.resolve(entry.first), path, unknown);
  });
}

FinishedInputs::Stamp FinishedInputs::stampOf(const std::string &file) const {
  struct stat status = {};
  if (stat(paths.resolve(file).c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return {};
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void FinishedInputs::mark() {
  for (auto &[file, stamp] : watched)
    stamp = stampOf(file);
}

std::vector<RewrittenFile> FinishedInputs::changedSinceMark() const {
  std::vector<RewrittenFile> changed;
  for (const auto &[file, stamp] : watched)
    if (stamp != stampOf(file))
      changed.push_back({file, digestOfFile(paths.resolve(file))});
  return changed;
}

} // namespace mloadc
