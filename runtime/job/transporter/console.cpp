#include "runtime/job/transporter/console.h"

#include "runtime/input/file_set.h"
#include "runtime/job/shell.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/clock.h"
#include "runtime/support/small_file.h"
#include "runtime/support/version.h"
#include "runtime/support/warning_kinds.h"

#include <unistd.h>

#include <array>
#include <filesystem>

namespace mloadc {
namespace {

using transporter::OperatorKind;

constexpr const char *consoleTimeFormat = "%a %b %e %H:%M:%S %Y";

std::string hostName() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 && name[0] != 0 ? name.data() : "localhost";
}

class OperatorLog final : public TaskLog {
public:
  OperatorLog(Console &console, JobLog &log, MessageFiles &files, const TaskPlan &plan, const transporter::Apply &apply)
      : TaskLog(log, files, plan), console(console), apply(apply), name(apply.consumer),
        fileCounts(apply.producers.size()), files(files) {}

  void sessionsConnected(unsigned, const AmpStatus &) override { console.say(name, "connecting sessions"); }
  void noticed(const std::string &text) override { console.say(name, "{}", text); }

  void resuming(Phase phase, size_t import, uint64_t record) override {
    console.say(name, "restarting in the {} phase, after record {}", phaseName(phase), record);
    if (import != 0 || record != 0)
      TaskLog::resuming(phase, import, record);
  }

  void phaseBegan(Phase phase) override {
    if (phase == Phase::Acquisition || phase == Phase::Application)
      console.say(name, "entering {} Phase", phase == Phase::Acquisition ? "Acquisition" : "Application");
  }

  void importBegan(size_t, const InputSpec &input) override {
    for (size_t index = 0; index < apply.producers.size(); ++index)
      if (const transporter::Producer &producer = apply.producers[index];
          !producer.isQuery && producer.input.file == input.file && fileCounts[index] == 0) {
        fileCounts[index] = console.beginReading(producer);
        break;
      }
    // An earlier job's records must not pass for this one's.
    if (apply.number == 0 && !input.errorFile.empty())
      files.emptyIfThere(input.errorFile);
  }

  void recordRejected(const InputSpec &input, uint64_t record, const BadRecord &bad) override {
    // Each APPLY reads the records anew.
    if (apply.number == 0)
      TaskLog::recordRejected(input, record, bad);
  }

  void applied(const TaskStatistics &statistics) override { summarize(statistics); }

  void summarize(const TaskStatistics &statistics) override {
    // A load that was paused has earlier runs' imports too.
    const size_t first = statistics.imports.size() - std::min(statistics.imports.size(), apply.producers.size());
    for (size_t index = first; index < statistics.imports.size(); ++index)
      if (const transporter::Producer &producer = apply.producers[index - first]; producer.isQuery)
        console.endExport(producer, statistics.imports[index].considered);
    for (size_t index = 0; index < plan.targets.size(); ++index)
      showTarget(index, statistics);
    for (size_t index = first; index < statistics.imports.size(); ++index)
      if (const transporter::Producer &producer = apply.producers[index - first]; !producer.isQuery)
        console.endReading(producer, fileCounts[index - first], errorRowsOf(statistics.imports[index]));
  }

private:
  unsigned firstGroupOf(size_t target) const {
    for (const ImportPlan &import : plan.imports)
      for (const ActionPlan &action : import.actions)
        if (action.target == target)
          return action.label;
    return 1;
  }

  void showTarget(size_t index, const TaskStatistics &statistics) {
    const TargetStatistics &counts = statistics.targets.at(index);
    const RowCounts &rows = counts.rows;
    const std::string table = plan.targets[index].name.text();
    const ImportStatistics total = totalOf(statistics.imports);
    if (apply.kind == OperatorKind::Stream) {
      console.say(name, "Load Statistics for DML Group {} :", firstGroupOf(index));
      console.say(name, "Target Table:  '{}'", table);
    } else {
      console.say(name, "Statistics for Target Table:  '{}'", table);
    }
    if (apply.kind == OperatorKind::Load || apply.kind == OperatorKind::Inserter) {
      console.say(name, "Total Rows Sent To RDBMS:      {}", total.considered - total.rejected - total.notApplied);
      console.say(name, "Total Rows Applied:            {}", rows.inserts);
    } else {
      console.say(name, "Rows Inserted: {}", rows.inserts);
      console.say(name, "Rows Updated:  {}", rows.updates);
      console.say(name, "Rows Deleted:  {}", rows.deletes);
    }
    const uint64_t errorRows = counts.acquisitionErrorRows() + rows.errorRows();
    if (apply.kind == OperatorKind::Stream) {
      console.say(name, "Total Rows in Error Table:     {}", errorRows);
    } else if (apply.kind != OperatorKind::Inserter) {
      console.say(name, "Total Rows in Error Table 1:   {}", counts.acquisitionErrorRows());
      console.say(name, "Total Rows in Error Table 2:   {}", rows.errorRows());
    }
    if (apply.kind == OperatorKind::Load)
      console.say(name, "Total Duplicate Rows:          {}", rows.duplicates);
    if (errorRows != 0)
      console.say(name, "{} row(s) were not applied; `mloadc errors {}` says why", errorRows, shellWord(table));
    const auto definition = std::ranges::find(plan.kernels.assumed, plan.targets[index].table, &Table::name);
    if (apply.kind == OperatorKind::Load && rows.duplicates != 0 && definition != plan.kernels.assumed.end() &&
        definition->multiset)
      warn(WarningKind::DuplicatesDropped,
           fmt::format("The Load operator dropped {} duplicate row(s), though {} is MULTISET. The Update operator "
                       "keeps them.",
                       rows.duplicates, table));
  }

  Console &console;
  const transporter::Apply &apply;
  const std::string &name;
  std::vector<size_t> fileCounts;
  MessageFiles &files;
};

class SilentLog final : public TaskLog {
public:
  using TaskLog::TaskLog;
  void summarize(const TaskStatistics &) override {}
};

} // namespace

std::unique_ptr<TaskLog> makeSilentLog(JobLog &log, MessageFiles &files, const TaskPlan &plan) {
  return std::make_unique<SilentLog>(log, files, plan);
}

uint64_t errorRowsOf(const ImportStatistics &import) {
  return import.rejected + import.warnings.of(WarningKind::MendedRecords).count;
}

std::unique_ptr<TaskLog> makeOperatorLog(Console &console, JobLog &log, MessageFiles &files, const TaskPlan &plan,
                                         const transporter::Apply &apply) {
  return std::make_unique<OperatorLog>(console, log, files, plan, apply);
}

void Console::line(std::string_view text) {
  const std::string whole = fmt::format("{}\n", text);
  log.verbatim(whole);
  if (file)
    file->write(whole);
}

void Console::beginJob(const std::string &jobName) {
  startMicros = nowMicros();
  const std::string id = jobIdOf(jobName);
  std::string path = "/dev/null";
  if (!options.transporter.logFolder.empty()) {
    std::string name = id + ".out";
    std::ranges::replace(name, '/', '_');
    path = std::filesystem::path(options.paths.resolve(options.transporter.logFolder)) / name;
    file = MessageFile::open(path, true);
  }
  line(fmt::format("Teradata Parallel Transporter Version mloadc {} 64-Bit", productVersion()));
  line("Job log: " + path);
  line(fmt::format("Job id is {}, running on {}", id, hostName()));
}

void Console::endStep(const std::string &name, int status) {
  line(status == Success ? fmt::format("Job step {} completed successfully", name)
                         : fmt::format("Job step {} terminated (status {})", name, status));
}

void Console::endJob(const std::string &jobName, int status, bool compiled) {
  if (!compiled)
    line("Job script compilation failed.");
  line(status > Warning ? fmt::format("Job {} terminated (status {})", jobName, status)
                        : fmt::format("Job {} completed successfully{}", jobName,
                                      status == Warning ? ", but with warning(s)." : ""));
  line("Job start: " + localTimeText(startMicros, consoleTimeFormat));
  line("Job end:   " + localTimeText(nowMicros(), consoleTimeFormat));
}

void Console::showRequest(const std::string &speaker, std::span<const Step> request, const RequestResult &result) {
  if (result.failure) {
    say(speaker, "TPT10508: RDBMS error {}: {}", static_cast<int>(result.failure->code), result.failure->what());
    return say(speaker, "TPT18046: Error is ignored as requested in ErrorList");
  }
  for (size_t index = 0; index < result.outcomes.size(); ++index) {
    const auto *statement = std::get_if<StatementPlan>(&request[index].action);
    const std::optional<ActivityCount> &activity = result.outcomes[index].activity;
    if (!statement || !activity)
      continue;
    using enum StatementPlan::Kind;
    const uint64_t inserted = statement->kind == Insert ? activity->rows : activity->inserted;
    if (statement->kind == Insert || inserted != 0)
      say(speaker, "Rows Inserted: {}", inserted);
    if (statement->kind != Insert)
      say(speaker, "Rows {}:  {}", statement->kind == Delete ? "Deleted" : "Updated", activity->rows - inserted);
  }
}

int Console::showFailure(const std::string &speaker) {
  try {
    throw;
  } catch (const ScriptFailure &script) {
    for (std::string &text : linesOf(script.failure.diagnostics))
      if (const size_t at = text.find(": error: "); at != std::string::npos && !text.starts_with(' ')) {
        const bool isSyntax = text.compare(at, 18, ": error: expected ") == 0;
        say("TPT_INFRA", "{}: Error: {}{}", isSyntax ? "TPT02954" : "TPT03000", isSyntax ? "Syntax error at " : "",
            text.replace(at, 9, ": "));
      }
    return script.failure.returnCode;
  } catch (const DatabaseError &error) {
    say(speaker, "TPT10508: RDBMS error {}: {}", static_cast<int>(error.code), error.what());
  } catch (const JobError &error) {
    if (error.returnCode != NoMessageDestination)
      say(speaker, "Error: {}", error.what());
    return error.returnCode;
  } catch (const std::exception &error) {
    say(speaker, "Error: {}", error.what());
  }
  return FatalError;
}

size_t Console::beginReading(const transporter::Producer &reader) {
  const std::vector<std::string> paths = filesOf(reader.input, options.paths);
  for (const std::string &path : paths)
    say(reader.name + "[1]", "Operator instance 1 processing file '{}'.", path);
  return paths.size();
}

void Console::endReading(const transporter::Producer &reader, size_t files, uint64_t errorRows) {
  if (errorRows != 0)
    say(reader.name + "[1]", "TPT19229 {} error rows sent to error file {}", errorRows,
        options.paths.resolve(reader.input.errorFile));
  say(reader.name + "[1]", "Total files processed: {}.", files);
}

void Console::endExport(const transporter::Producer &query, uint64_t rows) {
  exportedRows += rows;
  if (query.hasNextQuery)
    return;
  say(query.name, "Total Rows Exported:  {}", std::exchange(exportedRows, 0));
  say(query.name, "Total Rows Discarded: 0");
}

} // namespace mloadc
