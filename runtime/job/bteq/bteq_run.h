// Runs a BTEQ script on the job's driver.
//
// BTEQ has no restart, a failed request does not stop it, and it echoes even what its IF and GOTO leave out. So this
// class, and not the source, decides which steps run. The driver still runs the SQL and the commands that all share.
#pragma once

#include "runtime/job/bteq/bteq_output.h"
#include "runtime/job/driver.h"
#include "runtime/job/record_feed.h"

namespace mloadc {

inline bool isBteqComment(const Step &step) {
  return step.identity.empty() && std::holds_alternative<step::Declaration>(step.action);
}

/// Any other step is a part of a request.
inline bool isBteqCommand(const Step &step) {
  return isOneKindOf<step::Bteq, step::Logon, step::LogonFile, step::System, step::Declaration>(step.action);
}

class BteqRun {
public:
  BteqRun(Driver &driver, StepSource &source, const JobOptions &options, JobLog &jobLog, JobReport &report)
      : driver(driver), source(source), options(options), report(report), log(jobLog, settings, options.interactive),
        output(log, settings, options.paths) {}

  void run();
  /// However `run` has ended.
  void close();

private:
  /// A block IF that is open.
  struct Block {
    bool runs = false;
    bool hasRun = false;
  };

  /// Statements that take effect together, and the USING that they may have.
  struct Request {
    std::optional<step::Using> records;
    std::vector<Step> statements;
  };

  // bteq_run.cpp
  bool isSkipping() const { return !wantedLabel.empty() || (!blocks.empty() && !blocks.back().runs); }
  std::optional<Step> nextStep();
  void take(Step step);
  void execute(Step step);
  void skip(const Step &step);
  void notePassed(const Step &step);
  void passAction(const Step &test);
  void follow(const bteq::Branch &branch, const Step &step);
  bool holds(const bteq::Condition &condition) const;
  int64_t valueOf(const std::string &status) const;
  void logOn(const Step &step);
  void logOff();
  void raiseSeverity(uint32_t severity);
  void showWarnings();

  void perform(const bteq::Branch &branch, const Step &step) { follow(branch, step); }
  void perform(const bteq::Goto &jump, const Step &) { wantedLabel = jump.label; }
  void perform(const bteq::Label &, const Step &) {}
  void perform(const bteq::Quit &quit, const Step &);
  void perform(const bteq::Logoff &, const Step &) { logOff(); }
  void perform(const bteq::Remark &remark, const Step &);
  void perform(const bteq::Set &set, const Step &);
  void perform(const bteq::SetSeverities &set, const Step &) { settings.apply(set); }
  void perform(const bteq::Export &command, const Step &) { output.redirect(command); }
  void perform(const bteq::Import &command, const Step &);
  void perform(const bteq::Repeat &command, const Step &);

  // bteq_requests.cpp
  void takeRequest(Step first);
  void submit(const Request &request);
  void repeatForRecords(const Request &request, const bteq::Repeat &repeat);
  RecordFeed &feedFor(const step::Using &records);
  /// Both take some records from the feed, and give false if they failed.
  bool runPack(const Request &request, size_t count);
  bool insertAtOnce(const Request &request, size_t count, size_t pack);
  void countRejected(const Request &request, uint64_t records);
  RequestResult attempt(std::span<const StepAction *const> actions, RequestOptions how);
  bool runOnce(const Request &request, std::span<const Value> fields);
  void reportSuccess(const Request &request, const RequestResult &result);
  void reportFailure(const Request &request, DatabaseError error, size_t statement);

  Driver &driver;
  StepSource &source;
  const JobOptions &options;
  JobReport &report;
  BteqSettings settings;
  BteqLog log;
  BteqOutput output;

  std::optional<Step> stepInHand; ///< read to see whether a request went on
  std::vector<Block> blocks;
  std::string wantedLabel;
  std::string passedChoice; ///< the place of one that a built program's later code depends on
  bool ended = false;

  std::optional<InputSpec> import;
  std::optional<RecordFeed> feed;
  std::optional<bteq::Repeat> nextRepeat;
  std::optional<Request> previousRequest;
  int64_t requestStartMicros = 0;

  ErrorCode errorCode = ErrorCode::None;
  uint32_t errorLevel = 0;
  ActivityCount activity;
  bool mergeDeletes = false;
  size_t shownWarnings = 0;
};

} // namespace mloadc
