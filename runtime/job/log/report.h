// `--report`: what a job did, as JSON. docs/reference/commands.md lists the fields, which are never renamed.
#pragma once

#include "runtime/job/log/observers.h"
#include "runtime/job/log/sql_tally.h"

#include <deque>
#include <optional>
#include <string>

namespace mloadc {

/// Follows a task, so that there is something to report if it fails.
class TaskReport final : public QuietObserver {
public:
  TaskReport(TaskKind kind, std::vector<TargetPlan> targets, std::string place)
      : kind(kind), targets(std::move(targets)), place(std::move(place)) {}

  void resuming(Phase, size_t, uint64_t) override { resumed = true; }
  void phaseBegan(Phase began) override { phase = began; }
  void failing(const TaskStatistics &soFar) noexcept override { statistics = soFar; }
  void taskEnded(const TaskOutcome &outcome) override {
    statistics = outcome.statistics;
    state = outcome.paused ? "paused" : "finished";
  }

  TaskKind kind;
  std::vector<TargetPlan> targets;
  std::string place;
  std::string state = "failed";
  Phase phase = Phase::Preliminary;
  bool resumed = false;
  TaskStatistics statistics;
};

struct StatementReport {
  std::string place;
  std::string verb;
  int code = 0;
  std::optional<uint64_t> rows;
};

struct JobReport {
  std::string script;
  std::string utility;
  std::string state; ///< finished, paused or failed
  int returnCode = 0;
  std::optional<std::string> error;
  std::optional<std::string> logTable;
  bool restarted = false;
  std::string started;
  double seconds = 0;
  double processorSeconds = 0;
  std::vector<JobWarning> warnings;
  std::vector<StatementReport> statements;
  std::deque<TaskReport> tasks;
  SqlTally sql; ///< not in the JSON
};

std::string reportAsJson(const JobReport &report);

} // namespace mloadc
