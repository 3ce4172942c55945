// The start and the end of a job. However it ends, it says why, closes its log and writes its report.
#include "runtime/job/job.h"

#include "runtime/job/bteq/bteq_run.h"
#include "runtime/job/driver.h"
#include "runtime/job/log/summary.h"
#include "runtime/job/transporter/transporter_run.h"
#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/remedy.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "runtime/values/time_zone.h"

#include <new>
#include <system_error>

namespace mloadc {
namespace {

constexpr std::string_view lessMemoryAdvice = "submit the job again with a lower --memory or fewer --threads";

/// The first error of printed diagnostics, as `place: message`.
std::string firstErrorOf(std::string_view diagnostics) {
  constexpr std::string_view marker = "error: ";
  for (std::string &line : linesOf(diagnostics))
    if (const size_t at = line.find(marker); at != std::string::npos)
      return line.erase(at, marker.size());
  return std::string(withoutOuterSpace(diagnostics));
}

void fixClock(const FixedClock &clock, const DataRules &rules) {
  constexpr int64_t microsInMinute = 60'000'000;
  const SessionZone zone(rules);
  const int64_t instant = clock.namesZone ? clock.micros : clock.micros - zone.atClock(clock.micros) * microsInMinute;
  fixJobClock(instant, zone.atInstant(instant));
}

class Job {
public:
  Job(StepSource &source, const JobOptions &options)
      : options(options), utility(traitsOf(source.utility())), log(utility, options),
        driver(source, options, log, report, jobClockMicros()) {
    if (utility.wording == LogWording::Bteq)
      bteq.emplace(driver, source, options, log, report);
    else if (utility.wording == LogWording::Transporter)
      transporter.emplace(driver, source, options, log, report);
  }

  int run() {
    attempt([&] {
      // A report that cannot be written is found out before any table changes.
      if (!options.reportFile.empty())
        reportFile = MessageFile::open(options.reportFile, true);
      log.addToSummary(fmt::format("{}: a {} job\n", options.scriptName, utility.name));
      log.banner(startMicros);
      log.section("Logon/Connection");
      bteq ? bteq->run() : transporter ? transporter->run() : driver.run();
    });
    report.state = report.error ? "failed" : driver.paused() ? "paused" : "finished";
    closing = true;
    if (report.error)
      attempt([&] { driver.saveProgress(); });
    attempt([&] { driver.collectLastWarnings(); });
    report.warnings = driver.warnings().all();
    const std::vector<std::string> failOnReasons = reasonsToFail(report, options.failOn);
    // A script may end with any code, but its caller sees only the low byte.
    if (!failOnReasons.empty() && (report.returnCode < 0 || static_cast<uint8_t>(report.returnCode) < Warning))
      report.returnCode = Warning;
    if (Notifier *notifier = driver.notifier())
      attempt([&] { notifier->jobEnded(report.returnCode); });
    if (bteq)
      attempt([&] { bteq->close(); });
    else if (transporter)
      attempt([&] { transporter->close(); });
    else
      attempt([&] { utility.wording == LogWording::FastLoad ? closeFastLoadLog() : closeMultiLoadLog(); });
    driver.warnings().repeatOnStandardError();
    for (const std::string &reason : failOnReasons)
      writeToStandardError(fmt::format("mloadc: {}\n", reason));
    report.seconds = static_cast<double>(nowMicros() - startMicros) / 1e6;
    if (options.summaryOnly)
      attempt([&] { log.addToSummary(summaryOf(report)); });
    if (reportFile)
      attempt([&] { writeReport(); });
    return report.returnCode;
  }

private:
  void attempt(const std::function<void()> &work) {
    try {
      work();
    } catch (const ScriptFailure &script) {
      writeToStandardError(script.failure.diagnostics);
      failed(script.failure.returnCode, firstErrorOf(script.failure.diagnostics));
    } catch (const DatabaseError &error) {
      refused(error);
    } catch (const JobError &error) {
      stopped(error.returnCode, error.what());
    } catch (const std::bad_alloc &) {
      stopped(FatalError, fmt::format("there is not enough memory; {}", lessMemoryAdvice));
    } catch (const std::system_error &error) {
      const bool noThread = error.code() == std::errc::resource_unavailable_try_again;
      stopped(FatalError, noThread ? fmt::format("a thread cannot be started; {}", lessMemoryAdvice) : error.what());
    } catch (const std::exception &error) {
      stopped(FatalError, error.what());
    }
  }

  void diagnose(std::string_view text, ErrorCode code = ErrorCode::None) {
    const std::string &place = driver.place();
    const bool done = closing && report.state == "finished";
    writeToStandardError(fmt::format("{}: error: {}{}\n", closing || place.empty() ? "mloadc" : place,
                                     withRemedyApart(text, code),
                                     done ? "\nhint: the job itself has finished, so do not submit it again" : ""));
  }

  void stopped(int returnCode, const std::string &text) {
    diagnose(text);
    failed(returnCode, text);
  }

  void refused(const DatabaseError &error) {
    const int code = static_cast<int>(error.code);
    const std::string text = fmt::format("{} ({})", error.what(), code);
    diagnose(error.what(), error.code);
    recordFailure(FatalError, text);
    attempt([&] { log.complain(log.worded(message::taskFailed, message::fastLoadSqlFailed), code, error.what()); });
    if (Notifier *notifier = driver.notifier())
      attempt([&] { notifier->databaseFailed(error.code); });
  }

  // Only the first failure goes in the log, since a later one may be the log's own.
  void failed(int returnCode, const std::string &text) {
    if (recordFailure(returnCode, text))
      attempt([&] { log.complain(message::jobFailed, text); });
  }

  bool recordFailure(int returnCode, const std::string &text) {
    driver.raiseCode(returnCode);
    if (report.error)
      return false;
    report.error = text;
    return true;
  }

  void closeMultiLoadLog() {
    Session &session = driver.session();
    log.section("Logoff/Disconnect");
    if (session.droppedLogTable() || session.restartLog())
      log.say(session.droppedLogTable() ? message::logDropped : message::logKept);
    if (session.loggedOn())
      log.say(message::disconnected);
    log.say(message::summary, processorSeconds(), upperCased(localTimeText(startMicros, multiLoadTimeFormat)),
            upperCased(localTimeText(nowMicros(), multiLoadTimeFormat)), report.returnCode);
  }

  void closeFastLoadLog() {
    const bool loading = !report.tasks.empty() && report.tasks.back().state != "finished" &&
                         (driver.paused() || report.tasks.back().phase >= Phase::Acquisition);
    log.section("Logoff/Disconnect");
    log.say(message::fastLoadLogoff);
    log.say(message::summary, processorSeconds(), localTimeText(startMicros, fastLoadTimeFormat),
            localTimeText(nowMicros(), fastLoadTimeFormat), report.returnCode);
    log.say(loading ? message::fastLoadPaused : message::fastLoadTerminated);
  }

  void writeReport() {
    report.script = options.scriptName;
    report.utility = utility.name;
    report.started = localTimeText(startMicros, "%Y-%m-%dT%H:%M:%S%z");
    report.started.insert(report.started.size() - 2, ":");
    report.processorSeconds = processorSeconds();
    reportFile->write(reportAsJson(report));
  }

  const JobOptions &options;
  const int64_t startMicros = nowMicros();
  const UtilityTraits &utility;
  JobLog log;
  JobReport report;
  Driver driver;
  std::optional<BteqRun> bteq;
  std::optional<TransporterRun> transporter;
  std::optional<MessageFile> reportFile;
  bool closing = false;
};

} // namespace

int runJob(StepSource &source, const JobOptions &options) {
  guardStandardStreams();
  catchInterrupts();
  if (options.now)
    fixClock(*options.now, source.rules());
  return Job(source, options).run();
}

} // namespace mloadc
