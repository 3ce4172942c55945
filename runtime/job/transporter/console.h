// What `tbuild` prints. Wrappers match these lines, so their spacing is Teradata's, and only a failure says `Error:`.
#pragma once

#include "runtime/job/driver.h"

#include <fmt/core.h>

namespace mloadc {

class Console {
public:
  Console(JobLog &log, const JobOptions &options) : log(log), options(options) {}

  /// Opens the job's log file, if it has one.
  void beginJob(const std::string &jobName);
  void endJob(const std::string &jobName, int status, bool compiled);
  void endStep(const std::string &name, int status);

  void line(std::string_view text);
  template <typename... Arguments>
  void say(std::string_view speaker, fmt::format_string<Arguments...> text, Arguments &&...arguments) {
    line(fmt::format("{}: {}", speaker, fmt::format(text, std::forward<Arguments>(arguments)...)));
  }

  void showRequest(const std::string &speaker, std::span<const Step> request, const RequestResult &result);
  /// Of the exception that is being handled. Gives its status.
  int showFailure(const std::string &speaker);

  /// Names each file of a reader, and gives how many there are.
  size_t beginReading(const transporter::Producer &reader);
  void endReading(const transporter::Producer &reader, size_t files, uint64_t errorRows);
  void endExport(const transporter::Producer &query, uint64_t rows);

private:
  JobLog &log;
  const JobOptions &options;
  std::optional<MessageFile> file;
  int64_t startMicros = 0;
  uint64_t exportedRows = 0; ///< by the earlier SELECTs of one operator
};

/// The records that the readers of a load sent to their error files.
uint64_t errorRowsOf(const ImportStatistics &import);

/// For a load that an earlier run finished, whose operators are not known.
std::unique_ptr<TaskLog> makeSilentLog(JobLog &log, MessageFiles &files, const TaskPlan &plan);

/// The lines of a load's operators. It borrows all that it is given.
std::unique_ptr<TaskLog> makeOperatorLog(Console &console, JobLog &log, MessageFiles &files, const TaskPlan &plan,
                                         const transporter::Apply &apply);

} // namespace mloadc
