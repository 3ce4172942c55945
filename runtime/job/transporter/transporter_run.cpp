// The job: its checkpoint, its steps and its sessions.
#include "runtime/job/transporter/transporter_run.h"

#include "runtime/job/shell.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/clock.h"
#include "runtime/support/digest.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/ranges.h>

namespace mloadc {
namespace {

using transporter::commandOf;

/// In place of a status, in the record of a job step that `-s` passed over.
constexpr int notWanted = -1;

} // namespace

TransporterRun::TransporterRun(Driver &driver, StepSource &source, const JobOptions &options, JobLog &log,
                               JobReport &report)
    : driver(driver), source(source), options(options), log(log), report(report), console(log, options),
      jobName(jobNameOf(options.transporter)) {}

Step TransporterRun::nextStep() {
  throwIfInterrupted();
  Step step = driver.nextStep().value();
  driver.announce(step);
  if (const auto *failure = std::get_if<step::Failure>(&step.action))
    throw ScriptFailure{*failure};
  return step;
}

void TransporterRun::run() {
  console.beginJob(jobName);
  size_t first = 0;
  try {
    Step begin = nextStep();
    beginJob(*commandOf<transporter::BeginJob>(begin), digestOf(begin.identity));
    first = firstStepToRun();
  } catch (...) {
    console.showFailure("TPT_INFRA");
    leaveCheckpoint();
    throw;
  }

  std::exception_ptr firstFailure;
  for (size_t number = 0; number < job->steps.size() && !driver.paused(); ++number) {
    try {
      runJobStep(number, number >= first);
    } catch (...) {
      const int status = console.showFailure(apply.consumer.empty() ? "TPT_INFRA" : apply.consumer);
      driver.raiseCode(status);
      console.endStep(stepName, status);
      if (!mayGoOnAfter(number)) {
        leaveCheckpoint();
        throw;
      }
      throwIfInterrupted();
      firstFailure = firstFailure ? firstFailure : std::current_exception();
      giveUpStep(status);
    }
  }
  if (home && !driver.paused())
    home->logOff();
  if (firstFailure)
    std::rethrow_exception(firstFailure);
}

bool TransporterRun::mayGoOnAfter(size_t number) const {
  const bool failedAtItsEnd = stepEnds.size() > number;
  const bool restartWasRefused = home && home->restartLog()->hasRecordsAhead() && !saidRestart;
  return options.transporter.goesOnAfterFailure && !failedAtItsEnd && !restartWasRefused;
}

void TransporterRun::close() { console.endJob(jobName, report.returnCode, job.has_value()); }

// The job's start.

void TransporterRun::checkFixedVariables() const {
  for (const auto &[name, fixed] : job->fixedVariables)
    if (const auto given = options.variables.find(name); given != options.variables.end() && given->second != fixed)
      throw JobError(fmt::format("this program was built with {} job variable {}, so it cannot be changed; build it "
                                 "again with the value that you want",
                                 fixed ? "another value of the" : "no value for the", name),
                     UserError);
}

void TransporterRun::beginJob(const transporter::BeginJob &begin, uint64_t digest) {
  job = begin;
  checkFixedVariables();
  if (!begin.home)
    return;
  const TableName checkpoint{begin.checkpointDatabase, checkpointNameOf(options.transporter, digest)};
  Session &session = openSession(*begin.home, checkpoint);
  home = &session;
  homeLocation = storeOfLogon(options, logonOf(*begin.home)).location;
  driver.conclude({});
  if (!options.transporter.jobName.empty() || home->restartLog()->restarted())
    return;
  for (const TableName &other : checkpointsOf(home->store(), jobName))
    if (other != home->restartLog()->name() && tryLockLogTable(home->store(), other))
      warn(WarningKind::OtherCheckpoint,
           fmt::format("The unfinished job {} had another script or other variables, so this job begins at its first "
                       "step. Only a job with a name can be mended and resumed; `mloadc status` shows the other.",
                       other.text()));
}

size_t TransporterRun::firstStepToRun() {
  const std::string &wanted = options.transporter.firstStep;
  if (wanted.empty())
    return 0;
  for (size_t number = 0; number < job->steps.size(); ++number) {
    if (!sameName(job->steps[number], wanted) && std::to_string(number + 1) != wanted)
      continue;
    if (number == 0) {
      console.say("TPT_INFRA", "Warning: -s names the first step, where the job starts anyway.");
      driver.raiseCode(Warning);
    }
    return number;
  }
  throw JobError(fmt::format("the job has no step `{}`; its steps are {}", wanted, fmt::join(job->steps, ", ")),
                 UserError);
}

// Sessions.

step::Logon TransporterRun::logonOf(const transporter::Logon &logon) const {
  const auto given = options.variables.find(logon.passwordVariable);
  const bool isLate = logon.password.empty() && given != options.variables.end();
  const bool hasOwnStore = options.systemStores.contains(upperCased(logon.system));
  const std::string withoutPort = logon.system.substr(0, logon.system.find(':'));
  return {hasOwnStore ? logon.system : withoutPort, logon.user, isLate ? given->second : logon.password, false,
          logon.tenacityHours};
}

Session &TransporterRun::openSession(const transporter::Logon &logon, const TableName &checkpoint) {
  Session &session = driver.addSession();
  driver.useSession(session);
  session.hideVariables(job->secretVariables);
  session.logOn(logonOf(logon));
  TableName place;
  session.persevere([&] { place = placeOfCheckpoint(session.storeBeforeLog(), checkpoint); });
  session.setLogTable(place);
  return session;
}

void TransporterRun::useHome() {
  if (home)
    driver.useSession(*home);
}

void TransporterRun::connect(const transporter::Connect &command) {
  const step::Logon logon = logonOf(command.logon);
  StoreOptions place = storeOfLogon(options, logon);
  if (!command.changesTables) {
    place.create = false;
    const std::string user = logon.user.empty() ? loginName() : logon.user;
    const QuerySource &query =
        queries.emplace_back(openStore(place), place.location, SessionValues{jobClockMicros(), user});
    source.loggedOn(*query.store, user);
    awaitsQuery = true;
    return;
  }
  consumerLocation = place.location;
  Session *session = place.location == homeLocation ? home : otherSessions[place.location];
  if (!session) {
    otherSessions.erase(place.location);
    const JobIdentity checkpoint = home->identity();
    actedOutside = true;
    session = &openSession(command.logon, {"", fmt::format("{}#{}.{}", checkpoint.logTable->name.substr(0, 36),
                                                           checkpoint.logTableId, stepEnds.size() + 1)});
    otherSessions[place.location] = session;
  }
  driver.useSession(*session);
  session->changeUser(logon.user);
}

// Job steps.

void TransporterRun::runJobStep(size_t number, bool isWanted) {
  stepName = job->steps[number];
  stepStatus = Success;
  actedOutside = false;
  skippedApply = false;
  stepPaths = options.paths;
  apply = {};
  const Step begin = nextStep();
  if (!passOver(isWanted))
    return takeSteps();
  for (const std::string &file : commandOf<transporter::BeginStep>(begin)->errorFiles)
    if (home && home->restartLog()->restarted())
      driver.messageFiles().keep(file);
}

Step TransporterRun::passToEnd() {
  for (;;)
    if (Step step = source.passNext().value(); commandOf<transporter::EndStep>(step))
      return step;
}

bool TransporterRun::passOver(bool isWanted) {
  RestartLog *restart = home ? home->restartLog() : nullptr;
  if (restart && restart->hasFinishedJobStepAhead()) {
    const Step &end = stepEnds.emplace_back(passToEnd());
    const std::vector<StepRecord> records = restart->replayJobStep(end);
    driver.taskSetting.makeLog = [&](const TaskPlan &plan) { return makeSilentLog(log, driver.messageFiles(), plan); };
    for (const StepRecord &record : records)
      if (isOfWriter(record))
        warnOfMissingFiles(record);
      else if (record.task)
        driver.restore({.place = record.place}, record);
    const int status = records.back().code;
    console.line(status == notWanted ? fmt::format("Job step {} is skipped.", stepName)
                                     : fmt::format("Job step {} is skipped: an earlier run ended it with status {}.",
                                                   stepName, status));
    if (status == notWanted && isWanted)
      warn(WarningKind::StepNotRun,
           fmt::format("The step {} has never run: this is a restart of a job that began after it, under -s.",
                       stepName));
    driver.raiseCode(status);
    return true;
  }
  if (!isWanted && restart && restart->hasRecordsAhead())
    throw JobError(fmt::format("-s would skip the step {}, which an earlier run left unfinished. Submit the job "
                               "without -s, or give that run up with `mloadc abandon {}`",
                               stepName, shellWord(restart->name().text())));
  if (!isWanted) {
    recordEnd(stepEnds.emplace_back(passToEnd()), notWanted);
    console.line(fmt::format("Job step {} is skipped.", stepName));
    return true;
  }
  if (restart && restart->restarted() && !std::exchange(saidRestart, true))
    console.line(fmt::format("This is a restart job; it restarts at step {}.", stepName));
  return false;
}

void TransporterRun::takeSteps() {
  while (!driver.paused()) {
    Step step = nextStep();
    auto *select = std::get_if<StatementPlan>(&step.action);
    if (commandOf<transporter::EndStep>(step))
      return endJobStep(step);
    if (const auto *connection = commandOf<transporter::Connect>(step)) {
      connect(*connection);
    } else if (const auto *next = commandOf<transporter::Apply>(step)) {
      beginApply(*next);
    } else if (const auto *files = commandOf<transporter::Write>(step)) {
      write(step, *files);
    } else if (std::holds_alternative<TaskPlan>(step.action)) {
      load(std::move(step));
    } else if (std::holds_alternative<step::System>(step.action)) {
      useHome();
      driver.execute(step);
    } else if (select && std::exchange(awaitsQuery, false)) {
      queries.back().select = std::move(*select);
    } else if (select && apply.kind == transporter::OperatorKind::Writer) {
      selections.push_back(std::move(*select));
    } else if (!std::holds_alternative<step::Declaration>(step.action)) {
      submitRequest(std::move(step));
    }
  }
  console.say(apply.consumer, "The load is paused after its acquisition. {}",
              apply.kind == transporter::OperatorKind::Load
                  ? "Each further run adds its file. End it with PauseAcq = 'No' and the last file, or with an APPLY "
                    "that has no SQL and no SELECT."
                  : "Submit the job with PauseAcq = 'No' to go on.");
  console.endStep(stepName, Warning);
}

void TransporterRun::recordEnd(const Step &end, int status) {
  StepRecord record = recordOf(end);
  record.code = status;
  if (home)
    home->restartLog()->defer(std::move(record));
}

void TransporterRun::endJobStep(const Step &end) {
  stepEnds.push_back(end);
  if (driver.session().isInTransaction)
    throw JobError("the step ends within a transaction, so that was undone; give its BT an ET", UserError);
  useHome();
  if (home)
    home->restartLog()->requireNothingAhead(end);
  // The other stores' logs end with the step, but a restart must still know what was loaded.
  for (const auto &[location, session] : otherSessions)
    for (StepRecord &record : readLogTable(session->store(), session->restartLog()->name()).steps)
      if (record.task && record.task->finished)
        home->restartLog()->adopt(std::move(record));
  recordEnd(end, stepStatus);
  // Otherwise the step's own records tell a restart that it is done, and this one can wait for the next commit.
  if (home && actedOutside)
    home->persevere([&] { home->restartLog()->flush(); });
  for (const auto &[location, session] : std::exchange(otherSessions, {})) {
    session->logOff();
    session->disconnect();
  }
  driver.conclude(end);
  driver.raiseCode(stepStatus);
  console.endStep(stepName, stepStatus);
}

/// Under `-n`. What the step has begun is undone as far as that can be, and the checkpoint goes on without it.
void TransporterRun::giveUpStep(int status) {
  queries.clear();
  selections.clear();
  awaitsQuery = false;
  driver.session().endTransaction(false);
  useHome();
  for (const auto &[location, session] : std::exchange(otherSessions, {})) {
    session->startOver();
    session->logOff();
    session->disconnect();
  }
  stepEnds.push_back(passToEnd());
  if (!home)
    return;
  home->startOver();
  for (const Step &end : stepEnds)
    recordEnd(end, &end == &stepEnds.back() ? status : Success);
  home->restartLog()->flush();
}

/// After a failure. A checkpoint that tells of nothing is not worth keeping.
void TransporterRun::leaveCheckpoint() {
  if (!appendedWithoutCheckpoint.empty())
    warn(WarningKind::AppendedAgain,
         fmt::format("The job has appended to {}. It changes no table and so has no checkpoint: a new run appends the "
                     "same rows again, unless -s starts it at a later step.",
                     appendedWithoutCheckpoint));
  if (!home || !home->restartLog())
    return;
  RestartLog &restart = *home->restartLog();
  try {
    if (home->isInTransaction)
      restart.forgetTransaction();
    home->endTransaction(false);
    if (!restart.hasRecordsAhead())
      restart.flush();
    if (otherSessions.empty() && !restart.restarted() && readLogTable(home->store(), restart.name()).steps.empty())
      home->logOff();
  } catch (const JobError &) {
    return; // the first failure is the one to report, and a restart repeats no work without these records
  }
}

} // namespace mloadc
