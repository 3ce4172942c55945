#include "runtime/plan/task_numbers.h"

#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <charconv>
#include <climits>
#include <utility>

namespace mloadc {
namespace {

using Option = WrittenNumber::Option;

/// A MultiLoad CHECKPOINT below this counts minutes.
constexpr uint64_t leastCheckpointRecords = 60;

template <typename Number> Number numberWithin(const WrittenNumber &number, Number least, Number most) {
  constexpr std::string_view names[] = {"ERRLIMIT",
                                        "ERRLIMIT's percentage",
                                        "CHECKPOINT",
                                        "SESSIONS",
                                        "the least number of SESSIONS",
                                        "TENACITY",
                                        "SLEEP",
                                        "TABLEWAIT",
                                        "RATE",
                                        "LATENCY",
                                        "PACK",
                                        "the first record",
                                        "FOR",
                                        "THRU"};
  const std::string &text = number.text;
  const char *begin = text.data() + std::min(text.find_first_not_of(' '), text.size());
  const char *end = std::max(begin, text.data() + (text.find_last_not_of(' ') + 1));
  Number value = 0;
  const auto [stop, error] = std::from_chars(begin, end, value);
  if (error != std::errc() || stop != end || value < least || value > most)
    throw JobError(
        fmt::format("{} must be from {} to {}, not `{}`", names[static_cast<size_t>(number.option)], least, most, text),
        UserError);
  return value;
}

unsigned smallNumber(const WrittenNumber &number, unsigned least, unsigned most = INT_MAX) {
  return numberWithin(number, least, most);
}

uint64_t recordCount(const WrittenNumber &number, uint64_t least) {
  return numberWithin<uint64_t>(number, least, INT64_MAX);
}

void setCheckpoint(TaskOptions &options, TaskKind kind, const WrittenNumber &number) {
  const uint64_t rate = recordCount(number, 0);
  const bool inRecords = kind == TaskKind::FastLoad || (kind != TaskKind::TPump && rate >= leastCheckpointRecords);
  options.checkpointRecords = inRecords ? rate : 0;
  options.checkpointMinutes = inRecords ? 0 : smallNumber(number, 0);
}

void setSessions(TaskOptions &options, TaskKind kind, const WrittenNumber &number) {
  const bool all = number.text == "*";
  if (kind == TaskKind::FastLoad && !all && smallNumber(number, 0) == 0)
    return;
  options.minSessions = 1;
  if (number.option == Option::MaxSessions)
    options.maxSessions = all ? 0 : smallNumber(number, 1);
  else if (!all)
    options.minSessions = smallNumber(number, 1, options.maxSessions != 0 ? options.maxSessions : INT_MAX);
}

} // namespace

void setOption(TaskOptions &options, TaskKind kind, const WrittenNumber &number) {
  switch (number.option) {
  case Option::ErrorLimit:
    options.errorLimit = recordCount(number, 0);
    break;
  case Option::ErrorPercent:
    options.errorPercent = smallNumber(number, 1, 100);
    break;
  case Option::Checkpoint:
    setCheckpoint(options, kind, number);
    break;
  case Option::MaxSessions:
  case Option::MinSessions:
    setSessions(options, kind, number);
    break;
  case Option::Tenacity:
    options.tenacityHours = smallNumber(number, 0);
    break;
  case Option::Sleep:
    options.sleepMinutes = smallNumber(number, 1);
    break;
  case Option::TableWait:
    options.tableWaitHours = smallNumber(number, 0);
    break;
  case Option::Rate:
    options.statementsPerMinute = smallNumber(number, 0);
    break;
  case Option::Latency:
    options.latencySeconds = smallNumber(number, 0);
    break;
  default: // PACK has no effect
    smallNumber(number, 0);
  }
}

void setRecordBound(InputSpec &input, const WrittenNumber &number) {
  if (number.option == Option::From)
    input.firstRecord = recordCount(number, 1);
  else if (number.option == Option::For)
    input.lastRecord = recordCount(number, 1) + input.firstRecord - 1;
  else
    input.lastRecord = recordCount(number, input.firstRecord);
}

void settleLateNumbers(TaskPlan &task) {
  for (const WrittenNumber &number : std::exchange(task.options.lateNumbers, {}))
    setOption(task.options, task.kind, number);
  for (ImportPlan &import : task.imports) {
    for (const WrittenNumber &number : std::exchange(import.input.lateNumbers, {}))
      setRecordBound(import.input, number);
    if (task.kind == TaskKind::Delete)
      import.input.lastRecord = import.input.firstRecord;
  }
}

} // namespace mloadc
