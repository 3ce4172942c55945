// The shapes and words of BTEQ's log. Wrappers cut and grep it, so even its trailing blanks count.
#pragma once

#include "runtime/job/bteq/bteq_settings.h"
#include "runtime/job/log/job_log.h"
#include "runtime/job/sql_steps.h"

namespace mloadc {

class BteqLog {
public:
  BteqLog(JobLog &log, const BteqSettings &settings, bool interactive)
      : log(log), settings(settings), interactive(interactive) {}

  void banner();
  void ruler();
  /// Statements that share a line are held back until the last of them has come.
  void echo(const Step &step);
  /// ` *** text`
  void say(std::string_view text) { write(fmt::format(" *** {}\n", text)); }
  /// The same, to where ERROROUT says.
  void complain(std::string_view text);
  void loggedOn(const DataRules &rules, int64_t startMicros);
  void failure(const DatabaseError &error, size_t statement);
  /// The line for the time since then, unless TIMEMSG has turned it off.
  std::string elapsed(int64_t startMicros) const;
  void write(std::string_view text);
  /// What a SELECT or SHOW gives, which `--brief` prints too.
  void writeAnswer(std::string_view text);

  /// The lines that tell of a statement that worked.
  std::string completion(const Step &step, const SqlOutcome &outcome) const;

private:
  void writeEcho();

  JobLog &log;
  const BteqSettings &settings;
  bool interactive;
  std::string heldEcho;
};

} // namespace mloadc
