// The inputs of a job's finished tasks.
//
// A restart skips a finished task. If the job failed on Monday and is submitted on Tuesday with a new file of the same
// name, skipping would lose that file under code 0. So the log keeps a checksum of what each task read, and a restart
// compares it. But a job may change its own files:
//
//   .SYSTEM 'cp east.txt in.txt';   a task reads in.txt
//   .SYSTEM 'cp west.txt in.txt';   another task reads in.txt
//
// So the record of a step that changed such a file says how it left it, and that content passes too.
#pragma once

#include "runtime/job/restart/log_table.h"
#include "runtime/support/paths.h"

#include <array>
#include <map>
#include <span>

namespace mloadc {

InputRecord inputRecordOf(const InputSpec &input, const InputPosition &read);
/// `read` is empty for a task that is only beginning.
std::vector<InputRecord> inputRecordsOf(const TaskPlan &task, const std::vector<InputPosition> &read);

class FinishedInputs {
public:
  explicit FinishedInputs(const PathMap &paths) : paths(paths) {}

  /// The first input of the finished task that is now another file, though no `later` step of its job changed it.
  /// Warns of those that cannot be compared.
  std::optional<std::string> findReplaced(const StepRecord &finished, std::span<const StepRecord> later) const;

  void watch(const TaskRecord &finished);
  bool watchesAny() const { return !watched.empty(); }
  bool watches(std::string_view file) const;
  /// Notes how the files are now, before a step that may change them.
  void mark();
  /// Those that differ from the mark, or were never marked.
  std::vector<RewrittenFile> changedSinceMark() const;

private:
  /// What changes whenever a file's content does. All zero for one that is not a regular file.
  using Stamp = std::array<int64_t, 5>;
  Stamp stampOf(const std::string &file) const;
  bool isAsRead(const InputRecord &input) const;
  bool wasRewrittenByJob(const std::string &file, std::span<const StepRecord> later) const;

  const PathMap &paths;
  std::map<std::string, std::optional<Stamp>> watched;
};

} // namespace mloadc
