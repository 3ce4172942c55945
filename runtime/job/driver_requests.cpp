// The driver's side of SQL: requests, their transactions, and what the log says of them.
//
// The steps of a transaction are recorded like any that change nothing, with the next commit. That is the one of its
// ET. So the restart log has all of a transaction or none of it, as the tables have.
#include "runtime/job/driver.h"

namespace mloadc {
namespace {

bool canJoinRequest(const Step &step) { return isOneKindOf<StatementPlan, step::FailingSql>(step.action); }

bool isPlainRollback(const Step &step) {
  const auto *statement = std::get_if<StatementPlan>(&step.action);
  return statement && statement->kind == StatementPlan::Kind::Abort && statement->abortMessage.empty() &&
         statement->relations.size() == 1;
}

} // namespace

std::optional<Step> Driver::executeRequest(Step first) {
  std::vector<Step> request;
  std::optional<Step> next = std::move(first);
  while (next && canJoinRequest(*next)) {
    const bool goesOn = request.emplace_back(std::move(*next)).joinsNext;
    next = goesOn ? source.next(lookup) : std::nullopt;
  }
  // None of a request runs if mloadc cannot take the rest of it.
  if (request.empty() || (next && std::holds_alternative<step::Failure>(next->action)))
    return next;
  for (const Step &step : request)
    announce(step);
  submit(request, {});
  conclude(request.front());
  return next;
}

std::optional<RequestResult> Driver::submit(std::span<const Step> steps, std::span<const uint16_t> ignoredErrors) {
  std::optional<RequestResult> result;
  jobSession->persevere([&] { result = attemptRequest(steps, ignoredErrors); });
  return result;
}

std::optional<RequestResult> Driver::attemptRequest(std::span<const Step> steps,
                                                    std::span<const uint16_t> ignoredErrors) {
  SqlSession &sql = jobSession->sql();
  const Step &step = steps.front();
  if (const std::optional<StepRecord> earlier = replay(step)) {
    if (earlier->code != 0 && std::ranges::count(ignoredErrors, earlier->code) == 0)
      report.sql.addFailure(step.place, earlier->code, "in an earlier run");
    return std::nullopt;
  }
  const UtilityTraits &utility = traitsOf(source.utility());
  if (!utility.hasLogTable && !utility.takesQueries)
    freshFastLoad.beforeSql(sql.store, step);
  RestartLog *restart = jobSession->restartLog();
  if (restart)
    restart->noteTransaction(jobSession->isInTransaction);

  const StepRecord record = recordOf(step);
  StepCommit commit(restart, record);
  SqlRunner runner{sql, commit, pendingDdl, jobSession->values(), options};
  std::vector<const StepAction *> actions;
  actions.reserve(steps.size());
  for (const Step &one : steps)
    actions.push_back(&one.action);
  RequestResult result = runRequest(actions, runner, false);
  const std::optional<DatabaseError> &failure = result.failure;
  if (failure)
    currentPlace = steps[std::min(result.outcomes.size(), steps.size() - 1)].place;
  const bool isExcused =
      failure && (std::ranges::count(ignoredErrors, static_cast<uint16_t>(failure->code)) != 0 ||
                  (utility.mayDropMissingTable && record.verb == "DROP" && failure->code == ErrorCode::NoSuchObject) ||
                  (utility.takesQueries && isPlainRollback(steps.back()) && failure->code == ErrorCode::Aborted));
  if (failure && utility.stopsAtFailedSql && !isExcused)
    throw DatabaseError(*failure);
  if (failure && !isExcused)
    report.sql.addFailure(currentPlace, static_cast<int>(failure->code), failure->what());
  commit.finish(failure ? failure->code : ErrorCode::None);
  reportSql(step, record.verb, result);
  return result;
}

RequestResult Driver::tryRequest(std::span<const StepAction *const> actions, const RequestOptions &request) {
  RequestResult result;
  jobSession->persevere([&] {
    StepCommit commit(nullptr, {});
    SessionValues values = jobSession->values();
    values.fields = request.fields;
    SqlRunner runner{jobSession->sql(), commit, pendingDdl, std::move(values), options};
    runner.records = request.records;
    result = runRequest(actions, runner, request.keepsTransaction);
  });
  return result;
}

RequestResult Driver::runRequest(std::span<const StepAction *const> actions, SqlRunner &runner, bool keepsTransaction) {
  SqlSession &sql = runner.sql;
  const bool wasInTransaction = sql.inTransaction(), needsTransaction = actions.size() > 1 && !wasInTransaction;
  const uint64_t changesBefore = sql.keptChanges;
  const auto undo = [&] {
    sql.rollBack();
    pendingDdl.reset();
    report.sql.rollBack();
  };
  if (!wasInTransaction)
    report.sql.rollBack();
  RequestResult result;
  try {
    if (needsTransaction)
      runner.run(step::BeginTransaction{});
    for (const StepAction *action : actions) {
      result.outcomes.push_back(runner.run(*action));
      report.sql.add(*action, result.outcomes.back().activity);
    }
    if (needsTransaction)
      runner.run(step::EndTransaction{});
  } catch (const DatabaseError &error) {
    if (!keepsTransaction || !wasInTransaction || !sql.inTransaction() || sql.keptChanges != changesBefore ||
        error.code == ErrorCode::Deadlock)
      undo();
    result.failure = error;
  } catch (const JobError &error) {
    undo();
    if (!error.deadlock || !jobSession->isInTransaction)
      throw;
    result.failure = DatabaseError(ErrorCode::Deadlock, "Transaction ABORTed due to deadlock.");
  }
  jobSession->isInTransaction = sql.inTransaction();
  if (!sql.inTransaction())
    report.sql.commit();
  return result;
}

void Driver::reportSql(const Step &step, const std::string &verb, const RequestResult &result) {
  const int code = result.failure ? static_cast<int>(result.failure->code) : 0;
  std::optional<uint64_t> rows;
  for (const SqlOutcome &outcome : result.failure ? std::span<const SqlOutcome>() : result.outcomes) {
    rows = outcome.activity ? outcome.activity->rows : rows;
    if (outcome.answer)
      options.answers->showRows(*outcome.answer);
    else if (!outcome.text.empty())
      options.answers->showText(outcome.text);
  }
  variables.setSqlCode(code);
  report.statements.push_back({step.place, verb, code, rows});
  if (result.failure)
    log.complain(log.worded(message::sqlFailed, message::fastLoadSqlFailed), code, result.failure->what());
  else if (traitsOf(source.utility()).wording == LogWording::FastLoad)
    log.say(message::fastLoadSqlSucceeded);
  else
    log.say(rows ? message::sqlChangedRows : message::sqlSucceeded, verb, rows.value_or(0));
}

} // namespace mloadc
