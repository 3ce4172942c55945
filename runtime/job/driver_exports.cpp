// The driver's side of FastExport. A task changes no table, so a restart simply runs an unfinished one again.
#include "runtime/job/driver.h"

#include "runtime/job/export/export_output.h"
#include "runtime/job/export/reload_job.h"
#include "runtime/job/record_feed.h"
#include "runtime/support/warning_kinds.h"

#include <filesystem>

namespace mloadc {

void Driver::executeExport(const Step &step) {
  const auto &task = std::get<step::Export>(step.action);
  std::vector<Step> selects;
  do
    selects.push_back(source.next(lookup).value());
  while (selects.back().joinsNext);
  announce(step);
  Store &store = jobSession->store();
  if (replay(step)) {
    if (!task.file.path.empty() && !std::filesystem::exists(options.paths.resolve(task.file.path)))
      warn(WarningKind::ExportMissing, fmt::format("An earlier run of this job wrote {}, which is gone. A restart does "
                                                   "not write it again; the next run will.",
                                                   task.file.path));
    return conclude(step);
  }

  const unsigned amps = store.amps().count, sessions = std::min(task.maxSessions == 0 ? amps : task.maxSessions, amps);
  log.say(message::exportOptions, sessions, task.file.indicators ? "INDICATOR" : "RECORD", task.file.blockBytes,
          task.file.limit == UINT64_MAX ? "No limit in effect." : fmt::format("{} records.", task.file.limit));
  log.say(message::exportSessions, sessions);
  std::optional<RecordFeed> feed;
  if (task.input)
    feed.emplace(*task.input, task.rules, options.paths, options.resources.memoryBytes);
  ExportOutput output(task, selects, options.paths, std::max(options.resources.threads, 1U));
  log.say(message::exportSubmitted);

  const auto runSelects = [&](std::span<const Value> fields) {
    StepCommit unrecorded(nullptr, {});
    SessionValues values = jobSession->values();
    values.fields = fields;
    SqlRunner runner{jobSession->sql(), unrecorded, pendingDdl, std::move(values), options};
    for (size_t select = 0; select < selects.size() && !output.isFull(); ++select) {
      runner.stream(std::get<StatementPlan>(selects[select].action),
                    [&](unsigned thread, const ColumnBatch &batch) { return output.add(select, thread, batch); });
      output.endSelect();
    }
  };
  if (!feed)
    runSelects({});
  for (; feed && !output.isFull() && feed->hasMore(); feed->advance(1)) {
    if (feed->soundAhead() == 0)
      throw feed->takeFault();
    runSelects(feed->fields());
  }
  output.commit();
  log.say(message::exportSelected,
          (output.bytes() + task.file.blockBytes - 1) / std::max<uint64_t>(task.file.blockBytes, 1));

  if (!task.file.reloadScript.empty()) {
    OutputFile script(options.paths.resolve(task.file.reloadScript));
    script.write(reloadJob(task, std::get<StatementPlan>(selects.back().action).columnTypes,
                           {jobSession->systemName(), jobSession->values().user}, output.records()));
    script.commit();
  }
  variables.setSqlCode(0);
  defer(recordOf(step));
  jobSession->persevere([&] { jobSession->restartLog()->flush(); });
  report.statements.push_back({step.place, "EXPORT", 0, output.records()});
  log.say(message::exportComplete);
  log.say(message::exportTotal, output.records());
  conclude(step);
}

} // namespace mloadc
