#include "runtime/job/driver.h"

#include "runtime/job/shell.h"
#include "runtime/script/logon_file.h"
#include "runtime/script/script_expression.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"

namespace mloadc {

Driver::Driver(StepSource &source, const JobOptions &options, JobLog &log, JobReport &report, int64_t startMicros)
    : taskSetting{options.paths, options.resources}, source(source), options(options), log(log), report(report),
      jobWarnings(log, options), variables(options.variables, startMicros),
      lookup([this](std::string_view name) { return variables.find(name); }), jobSession(&addSession()),
      files(options.paths), accepts(options.paths) {}

void Driver::run() {
  for (bool first = true; !ended; first = false) {
    throwIfInterrupted();
    currentPlace.clear();
    variables.beginStep();
    std::optional<Step> step = source.next(lookup);
    if (!step && first)
      throw JobError("the script is empty", UserError);
    if (!step)
      logOff();
    else if (std::holds_alternative<step::Export>(step->action))
      executeExport(*std::exchange(step, std::nullopt));
    else if (step->joinsNext)
      step = executeRequest(std::move(*step));
    if (step)
      execute(*step);
  }
}

void Driver::execute(const Step &step) {
  announce(step);
  std::visit([&](const auto &action) { perform(step, action); }, step.action);
  conclude(step);
}

void Driver::announce(const Step &step) {
  currentPlace = step.place;
  jobSession->noteHiddenVariables(step);
  log.echo(step);
  for (const JobWarning &warning : step.warnings)
    jobWarnings.add(warning);
}

void Driver::conclude(const Step &step) {
  jobSession->forgetAssumedTables();
  jobWarnings.collect(step.place);
  if (const RestartLog *restart = jobSession->restartLog()) {
    report.logTable = restart->name().text();
    report.restarted = restart->restarted();
  }
}

void Driver::saveProgress() {
  if (RestartLog *restart = jobSession->restartLog(); restart && displayDeferred) {
    if (jobSession->isInTransaction)
      restart->forgetTransaction();
    restart->flush();
  }
}

void Driver::collectLastWarnings() {
  if (!report.tasks.empty() && report.tasks.back().state == "failed")
    jobWarnings.addThoseOfImports(report.tasks.back().statistics);
  jobWarnings.collect(currentPlace);
}

std::optional<StepRecord> Driver::replay(const Step &step) {
  RestartLog *restart = jobSession->restartLog();
  std::optional<StepRecord> record = restart ? restart->replay(step) : std::nullopt;
  if (record)
    restore(step, *record);
  else if (heldFailure)
    throw ScriptFailure{*heldFailure};
  return record;
}

void Driver::restore(const Step &step, const StepRecord &record) {
  variables.setSqlCode(record.code);
  log.say(message::alreadyRun, record.code);
  jobSession->sql().restore(record.temporaryTables);
  if (!record.task)
    return;
  const TaskStatistics statistics = decodeStatistics(record.task->statistics);
  variables.setCounts(statistics);
  TaskReport &task = report.tasks.emplace_back(record.task->kind, record.task->targets, step.place);
  task.state = "skipped";
  task.phase = Phase::Cleanup;
  task.statistics = statistics;
  task.statistics.seconds = {};
  const TaskPlan plan{.kind = record.task->kind, .targets = record.task->targets};
  makeTaskLog(plan)->summarize(statistics);
  jobWarnings.addThoseOfImports(statistics);
}

void Driver::defer(StepRecord record) {
  record.code = variables.sqlCode();
  if (RestartLog *restart = jobSession->restartLog())
    restart->defer(std::move(record));
}

void Driver::performRewriting(const Step &step, const std::function<void()> &run) {
  RestartLog *restart = jobSession->restartLog();
  if (!restart)
    return run();
  // Its record must wait for the transaction's commit, like those before it.
  if (jobSession->isInTransaction) {
    run();
    return defer(recordOf(step));
  }
  jobSession->persevere([&] { restart->beginRewriting(); });
  run();
  StepRecord record = recordOf(step);
  record.code = variables.sqlCode();
  jobSession->persevere([&] { restart->endRewriting(record); });
}

void Driver::logOff() {
  if (heldFailure)
    throw ScriptFailure{*heldFailure};
  jobSession->endTransaction(pendingDdl.has_value());
  jobSession->logOff();
  ended = true;
}

void Driver::endSession() {
  jobSession->endTransaction(std::exchange(pendingDdl, std::nullopt).has_value());
  jobSession->disconnect();
}

void Driver::perform(const Step &, const step::LogTable &logTable) { jobSession->setLogTable(logTable.table); }

void Driver::perform(const Step &, const step::Logon &logon) { jobSession->logOn(logon); }

void Driver::perform(const Step &, const step::LogonFile &logonFile) {
  const std::string path = options.paths.resolve(logonFile.file);
  const std::vector<Step> steps = parseLogonFile(path, readCards(path, logonFile.ignored), lookup);
  if (steps.empty() && !variables.find(logonUserVariable))
    throw JobError(fmt::format("{} has no LOGON", path), UserError);
  for (const Step &step : steps)
    execute(step);
}

void Driver::perform(const Step &, const step::Logoff &logoff) {
  const DataRules &rules = source.rules();
  const int code = logoff.code ? returnCodeOf(evaluateScriptExpression(*logoff.code, rules), rules) : Success;
  logOff();
  raiseCode(code);
}

void Driver::perform(const Step &, const step::Set &set) {
  variables.set(set.variable, substitutionText(evaluateScriptExpression(set.value, source.rules())));
}

void Driver::perform(const Step &, const step::If &branch) {
  if (!isTrue(evaluateScriptExpression(branch.condition, source.rules()), source.rules()))
    source.skipBranch();
}

void Driver::perform(const Step &, const step::Else &) { source.skipBranch(); }

void Driver::perform(const Step &step, const step::Accept &accept) {
  std::optional<StepRecord> record = replay(step);
  if (record) {
    if (const auto now = accepts.skip(accept); now && *now != record->accepted)
      warn(WarningKind::AcceptChanged,
           fmt::format("{}: {} has other values than when the job began. This restart finishes the job with the first "
                       "run's.",
                       step.place, accept.source));
  } else {
    record = recordOf(step);
    record->accepted = accepts.take(accept);
    defer(*record);
  }
  const std::vector<std::string> &values = record->accepted;
  for (size_t index = 0; index < accept.variables.size(); ++index)
    variables.set(accept.variables[index], index < values.size() ? std::optional(values[index]) : std::nullopt);
  if (values.size() < accept.variables.size())
    warn(WarningKind::AcceptValues,
         fmt::format("the record has only {} value(s), so &{} is not defined by the ACCEPT at {}", values.size(),
                     accept.variables[values.size()], step.place));
  if (values.size() > accept.variables.size()) {
    warn(WarningKind::AcceptValues, fmt::format("the record has {} values for {} variable(s) of the ACCEPT at {}",
                                                values.size(), accept.variables.size(), step.place));
    raiseCode(Warning);
  }
}

void Driver::perform(const Step &step, const step::Display &display) {
  if (replay(step))
    return files.keep(display.file);
  const auto write = [&] { files.open(display.file).write(display.text + "\n"); };
  if (const RestartLog *restart = jobSession->restartLog(); restart && restart->isFinishedInput(display.file))
    return performRewriting(step, write);
  write();
  defer(recordOf(step));
  displayDeferred = true;
}

void Driver::perform(const Step &, const step::Print &print) { log.notice(print.text); }

void Driver::perform(const Step &step, const step::System &system) {
  if (replay(step))
    return;
  performRewriting(step, [&] {
    variables.setSqlCode(runShellCommand(system.command));
    if (!system.mustSucceed || variables.sqlCode() == 0)
      return;
    if (RestartLog *restart = jobSession->restartLog())
      restart->cancelRewriting();
    throw JobError(fmt::format("the command ended with status {}", variables.sqlCode()));
  });
  log.say(message::systemStatus, variables.sqlCode());
}

void Driver::perform(const Step &, const step::RouteMessages &route) { log.route(route, files); }

void Driver::perform(const Step &step, const step::Declaration &) {
  RestartLog *restart = jobSession->restartLog();
  if (!restart)
    return;
  restart->noteDeclaration(step);
  if (!heldFailure || recordOf(step).verb != "END")
    return;
  const std::optional<StepRecord> record = restart->replayBySpelling();
  if (!record)
    throw ScriptFailure{*heldFailure};
  heldFailure.reset();
  restore(step, *record);
}

void Driver::perform(const Step &step, const step::Failure &failure) {
  const RestartLog *restart = jobSession->restartLog();
  const bool aboutTables = failure.returnCode == FatalError || heldFailure;
  if (!aboutTables || !restart || !restart->hasFinishedTaskAhead())
    throw ScriptFailure{failure};
  heldFailure = heldFailure.value_or(failure);
  perform(step, step::Declaration{});
}

} // namespace mloadc
