// An APPLY that writes files.
#include "runtime/job/record_feed.h"
#include "runtime/job/transporter/file_writer.h"
#include "runtime/job/transporter/transporter_run.h"
#include "runtime/script/system_variables.h"
#include "runtime/session/temporary_store.h"
#include "runtime/support/clock.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"

#include <filesystem>

namespace mloadc {

static std::vector<std::string> sizesOf(const transporter::Write &command, const PathMap &paths) {
  std::vector<std::string> sizes;
  for (const std::string &path : fileNamesOf(command, paths)) {
    std::error_code absent;
    sizes.push_back(std::to_string(std::filesystem::file_size(path, absent)));
  }
  return sizes;
}

InputPosition TransporterRun::copyRecords(const transporter::Producer &producer, const StatementPlan &selection,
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
  return feed.position();
}

void TransporterRun::warnOfMissingFiles(const StepRecord &written) const {
  for (const std::string &path : written.accepted)
    if (std::error_code unknown; !std::filesystem::exists(path, unknown))
      warn(WarningKind::ExportMissing, fmt::format("An earlier run of this job wrote {}, which is gone. A restart does "
                                                   "not write it again; the next run will.",
                                                   path));
}

void TransporterRun::write(const Step &step, const transporter::Write &command) {
  actedOutside = true;
  if (home) {
    writeOnce(step, command);
  } else {
    writeFiles(command);
    appendedWithoutCheckpoint = command.appends ? command.form.file : appendedWithoutCheckpoint;
  }
  queries.clear();
  selections.clear();
}

void TransporterRun::writeOnce(const Step &step, const transporter::Write &command) {
  RestartLog &restart = *home->restartLog();
  // A file and the checkpoint cannot be committed together, so the checkpoint first gets the file's size.
  const std::vector<std::string> sizes = sizesOf(command, options.paths);
  const bool mayHaveAppended = command.appends && rememberForRestart(*home, "APPEND", sizes) != sizes;
  if (const std::optional<StepRecord> earlier = restart.replay(step)) {
    console.say(apply.consumer, "An earlier run wrote '{}'.", command.form.file);
    warnOfMissingFiles(*earlier);
    raiseStatus(earlier->code);
    skippedApply = true;
    return;
  }
  if (mayHaveAppended)
    warn(WarningKind::AppendedAgain,
         fmt::format("{} has changed since an earlier run began to append to it. If that run was killed just as it "
                     "finished, the file now gets the same rows twice.",
                     command.form.file));

  StepRecord record = recordOf(step);
  record.accepted = fileNamesOf(command, options.paths);
  // The file may be one that a finished step has read.
  home->persevere([&] { restart.beginRewriting(); });
  try {
    record.task = {.finished = true, .inputs = writeFiles(command)};
  } catch (const JobError &) {
    restart.cancelRewriting();
    throw;
  }
  record.code = stepStatus;
  home->persevere([&] { restart.endRewriting(record); });
}

std::vector<InputRecord> TransporterRun::writeFiles(const transporter::Write &command) {
  std::vector<InputRecord> filesRead;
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
        const InputPosition read = copyRecords(producer, *selection++, writer, paths);
        std::error_code absent;
        if (!producer.isQuery &&
            !std::filesystem::equivalent(paths.resolve(producer.input.file), writer.fileNames().front(), absent))
          filesRead.push_back(inputRecordOf(producer.input, read));
      }
      query += producer.isQuery ? 1 : 0;
    }
  });
  writer.commit();
  report.statements.push_back({driver.place(), "EXPORT", 0, writer.rows()});
  console.say(apply.consumer + "[1]", "Total files processed: {}.", writer.fileNames().size());
  return filesRead;
}

} // namespace mloadc
