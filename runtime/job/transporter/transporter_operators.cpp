// One APPLY: its requests, its load or its files.
#include "runtime/input/file_set.h"
#include "runtime/job/record_feed.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/job/transporter/file_writer.h"
#include "runtime/job/transporter/transporter_run.h"
#include "runtime/load/state/restart_checks.h"
#include "runtime/script/system_variables.h"
#include "runtime/session/temporary_store.h"
#include "runtime/support/clock.h"
#include "runtime/support/interrupt.h"

namespace mloadc {

void TransporterRun::beginApply(transporter::Apply next) {
  apply = std::move(next);
  for (const transporter::Producer &producer : apply.producers) {
    if (producer.isQuery || apply.count == 1 || apply.number != 0)
      continue;
    for (const std::string &path : filesOf(producer.input, options.paths))
      if (isReadOnlyOnce({.file = path}, {}))
        throw JobError(fmt::format("{} is a pipe, but each APPLY of a step reads the producer anew; copy it to a "
                                   "file first",
                                   path),
                       UserError);
  }
  if (apply.kind == transporter::OperatorKind::Ddl)
    console.say(apply.consumer, "connecting sessions");
}

void TransporterRun::submitRequest(Step first) {
  std::vector<Step> request;
  request.push_back(std::move(first));
  while (request.back().joinsNext)
    request.push_back(nextStep());
  driver.announce({.place = request.front().place});
  if (const std::optional<RequestResult> result = driver.submit(request, apply.ignoredErrors))
    console.showRequest(apply.consumer, request, *result);
  driver.conclude(request.front());
}

void TransporterRun::withRowPipes(const Resources &resources, const std::function<void(const PathMap &)> &work) {
  PathMap paths = options.paths;
  std::deque<RowPipe> pipes;
  auto query = queries.begin();
  for (const transporter::Producer &producer : apply.producers) {
    if (producer.isQuery && !producer.isRaw)
      paths.prefixes.emplace(paths.prefixes.begin(), producer.input.file,
                             pipes.emplace_back(*query, producer, resources).path());
    query += producer.isQuery ? 1 : 0;
  }
  try {
    work(paths);
  } catch (const JobError &) {
    // A reader sees a failed query only as a broken record.
    for (RowPipe &pipe : pipes)
      pipe.finish();
    throw;
  }
}

void TransporterRun::load(Step step) {
  auto &plan = std::get<TaskPlan>(step.action);
  // A query's rows come in another order each time, so a restart must read them from the start.
  plan.options.checkpointSeconds = queries.empty() ? options.transporter.checkpointSeconds : 0;

  // The queries run beside the load, so they share its memory.
  Resources ofLoad = options.resources, ofQuery = options.resources;
  if (!queries.empty()) {
    ofLoad.memoryBytes -= ofLoad.memoryBytes / 3;
    ofQuery.memoryBytes /= 3 * queries.size();
    // A restart finds its place in the rows only if they come in the same order.
    ofQuery.threads = plan.traits().commitsInBatches ? 1 : ofQuery.threads;
  }

  Session &session = driver.session();
  takeOverTargets(session.store(), plan, session.restartLog()->name());
  withRowPipes(ofQuery, [&](const PathMap &paths) {
    driver.taskSetting = {paths, ofLoad, [&](const TaskPlan &task) {
                            return makeOperatorLog(console, log, driver.messageFiles(), task, apply);
                          }};
    step.warnings.clear();
    driver.execute(step);
  });
  queries.clear();
  for (const ImportStatistics &import : report.tasks.back().statistics.imports)
    raiseStatus(errorRowsOf(import) != 0 ? Warning : Success);
}

void TransporterRun::copyRecords(const transporter::Producer &producer, const StatementPlan &selection,
                                 FileWriter &writer, const PathMap &paths) {
  const InputSpec &input = producer.input;
  RecordFeed feed(input, producer.rules, paths, options.resources.memoryBytes);
  const size_t files = producer.isQuery ? 0 : console.beginReading(producer);
  const bool keepsErrors = apply.number == 0 && !input.errorFile.empty();
  if (keepsErrors)
    driver.messageFiles().emptyIfThere(input.errorFile);

  // The SELECT reads no table, but the engine wants a store.
  TemporaryStore noTables;
  StatementSite site{noTables.store(), nullptr, {jobClockMicros(), loginName()}, options.resources};
  site.resources.threads = 1;
  uint64_t rows = 0, errorRows = 0;
  std::optional<MessageFile> errorFile;
  while (feed.hasMore()) {
    throwIfInterrupted();
    if (const size_t count = feed.soundAhead(); count != 0) {
      site.records = &feed.table(count);
      streamQuery(selection, site, [&](unsigned, const ColumnBatch &batch) { return writer.add(0, batch), true; });
      feed.advance(count);
      rows += count;
      continue;
    }
    const std::optional<BadRecord> bad = feed.badRecord();
    const DatabaseError fault = feed.takeFault();
    if (!bad || input.errorFile.empty())
      throw JobError(fault.what());
    if (keepsErrors && !errorFile)
      errorFile = driver.messageFiles().open(input.errorFile);
    if (errorFile)
      errorFile->write(bad->bytes + "\n");
    ++errorRows;
  }
  producer.isQuery ? console.endExport(producer, rows) : console.endReading(producer, files, errorRows);
  raiseStatus(errorRows != 0 ? Warning : Success);
}

void TransporterRun::write(const transporter::Write &command) {
  actedOutside = true;
  FileWriter writer(command, options.paths, options.resources.threads, options.transporter.dealsRowsRound);
  for (size_t index = 0; index < writer.fileNames().size(); ++index)
    console.say(fmt::format("{}[{}]", apply.consumer, index + 1), "Operator instance {} processing file '{}'.",
                index + 1, writer.fileNames()[index]);

  withRowPipes(options.resources, [&](const PathMap &paths) {
    auto query = queries.begin();
    auto selection = selections.begin();
    for (const transporter::Producer &producer : apply.producers) {
      writer.beginRows((producer.isRaw ? query->select : *selection).answerColumns());
      if (producer.isRaw) {
        const uint64_t before = writer.rows();
        query->stream(options.resources,
                      [&](unsigned thread, const ColumnBatch &batch) { return writer.add(thread, batch), true; });
        console.endExport(producer, writer.rows() - before);
      } else {
        copyRecords(producer, *selection++, writer, paths);
      }
      query += producer.isQuery ? 1 : 0;
    }
  });
  writer.commit();
  queries.clear();
  selections.clear();
  report.statements.push_back({driver.place(), "EXPORT", 0, writer.rows()});
  console.say(apply.consumer + "[1]", "Total files processed: {}.", writer.fileNames().size());
}

} // namespace mloadc
