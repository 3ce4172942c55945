#include "frontend/sema/load/declaration.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <climits>

namespace mloadc {
namespace {

/// A MultiLoad CHECKPOINT below this counts minutes.
constexpr uint64_t leastCheckpointRecords = 60;

void setWithin(unsigned &option, const std::optional<ast::Count> &count, unsigned least, unsigned most,
               std::string_view name, const SemaContext &context) {
  if (!count)
    return;
  if (count->value >= least && count->value <= most)
    option = static_cast<unsigned>(count->value);
  else
    context.diagnostics.error(count->range, fmt::format("{} must be from {} to {}", name, least, most));
}

void setCheckpoint(TaskOptions &options, const ast::Count &rate, TaskKind kind, const SemaContext &context) {
  options.checkpointMinutes = 0;
  options.checkpointRecords = 0;
  if (kind == TaskKind::FastLoad || (kind != TaskKind::TPump && rate.value >= leastCheckpointRecords))
    options.checkpointRecords = rate.value;
  else
    setWithin(options.checkpointMinutes, rate, 0, INT_MAX, "CHECKPOINT", context);
}

void setSessions(TaskOptions &options, const ast::LoadSettings &settings, TaskKind kind, const SemaContext &context) {
  for (const std::optional<ast::Count> &count : {settings.maxSessions, settings.minSessions})
    if (kind == TaskKind::FastLoad && count && count->value == 0) {
      context.diagnostics.warning(count->range, "FDL4867 SESSIONS must be above 0, so this command is ignored");
      return;
    }
  options.maxSessions = 0;
  options.minSessions = 1;
  setWithin(options.maxSessions, settings.maxSessions, 1, INT_MAX, "SESSIONS", context);
  setWithin(options.minSessions, settings.minSessions, 1, options.maxSessions != 0 ? options.maxSessions : INT_MAX,
            "the least number of SESSIONS", context);
}

} // namespace

TaskOptions defaultOptions(TaskKind kind) {
  if (kind == TaskKind::FastLoad)
    return {.errorLimit = 1'000'000, .tenacityHours = 0};
  return {.checkpointMinutes = 15};
}

void applySettings(TaskOptions &options, const ast::LoadSettings &settings, TaskKind kind, const SemaContext &context) {
  if (settings.errorLimit)
    options.errorLimit = settings.errorLimit->value;
  setWithin(options.errorPercent, settings.errorPercent, 1, 100, "ERRLIMIT's percentage", context);
  if (settings.checkpoint)
    setCheckpoint(options, *settings.checkpoint, kind, context);
  if (settings.sessionsGiven || settings.maxSessions)
    setSessions(options, settings, kind, context);
  setWithin(options.tenacityHours, settings.tenacity, 0, INT_MAX, "TENACITY", context);
  setWithin(options.sleepMinutes, settings.sleep, 1, INT_MAX, "SLEEP", context);
  setWithin(options.tableWaitHours, settings.tableWait, 0, INT_MAX, "TABLEWAIT", context);
  setWithin(options.latencySeconds, settings.latency, 0, INT_MAX, "LATENCY", context);
  if (settings.rate)
    options.statementsPerMinute = settings.rate->value;
  options.ampCheck = settings.ampCheck.value_or(options.ampCheck);
  options.notify = settings.notify.value_or(options.notify);
  options.keepEmptyErrorTables = options.keepEmptyErrorTables || settings.noDrop;
  options.appendErrors = options.appendErrors || settings.append;
}

void checkAccessModule(const ast::AccessModule &module, const SemaContext &context) {
  const std::string path = lowerCased(module.module.text);
  const std::string file = path.substr(path.find_last_of("/\\") + 1);
  if (file.starts_with("np_axsmod") || context.refusesVariable(path, module.module.range, "an access module"))
    return;
  context.diagnostics
      .error(module.module.range, fmt::format("the access module `{}` is not supported", module.module.text))
      .hint("have a program write the records to a named pipe, and name that as the input file");
}

} // namespace mloadc
