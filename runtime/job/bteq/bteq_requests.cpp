// BTEQ's requests, with USING, REPEAT and PACK: see bteq_run.h.
//
// Each round of a REPEAT is a request of its own. An INSERT of values need not be run so: if many records go in at
// once, each would have gone in alone. So it tries a whole chunk, and halves the number until it has found the round
// that fails.
#include "runtime/job/bteq/bteq_run.h"

#include "runtime/support/clock.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"

#include <algorithm>

namespace mloadc {
namespace {

const StepAction beginTransaction = step::BeginTransaction{}, endTransaction = step::EndTransaction{};

bool endsTransaction(const StepAction *action) {
  const auto *plan = std::get_if<StatementPlan>(action);
  return std::holds_alternative<step::EndTransaction>(*action) || (plan && plan->kind == StatementPlan::Kind::Abort);
}

/// The name that the step would fail for with 3807, with its database only if the script gives that.
std::optional<std::string> missingName(const Step &step) {
  const auto *failing = std::get_if<step::FailingSql>(&step.action);
  const auto *drop = std::get_if<step::Drop>(&step.action);
  if (!drop && (!failing || failing->absent.empty()))
    return std::nullopt;
  const TableName &name = drop ? drop->name : failing->absent.front();
  std::string written = upperCased(step.written);
  std::erase(written, '"');
  return written.find(upperCased(name.text())) == std::string::npos ? name.name : name.text();
}

} // namespace

void BteqRun::takeRequest(Step first) {
  Request request;
  for (std::optional<Step> step = std::move(first); step;) {
    const bool isComment = isBteqComment(*step);
    if (isBteqCommand(*step) && !isComment) {
      stepInHand = std::move(step);
      break;
    }
    // None of a request runs if mloadc cannot take the rest of it.
    if (std::holds_alternative<step::Failure>(step->action))
      take(*step);
    if (settings.echo == BteqSettings::Echo::All)
      log.echo(*step);
    const bool goesOn = step->joinsNext || isComment;
    if (!isComment)
      driver.announce(*step);
    if (auto *records = std::get_if<step::Using>(&step->action))
      request.records = std::move(*records);
    else if (!isComment)
      request.statements.push_back(std::move(*step));
    step = goesOn ? driver.nextStep() : std::nullopt;
  }
  submit(previousRequest.emplace(std::move(request)));
}

void BteqRun::submit(const Request &request) {
  constexpr int notLoggedOn = 2;
  const Step &first = request.statements.front();
  const bteq::Repeat repeat = std::exchange(nextRepeat, std::nullopt).value_or(bteq::Repeat{.rounds = 1, .pack = 1});
  if (!driver.session().loggedOn()) {
    log.complain("Warning: You must log on before sending SQL requests.");
    report.sql.addFailure(first.place, 0, "the job is not logged on");
    return driver.raiseCode(notLoggedOn);
  }
  if (const auto *inert = std::get_if<step::InertSql>(&first.action); inert && inert->choosesDatabase)
    passedChoice.clear();
  if (!passedChoice.empty())
    throw JobError(
        fmt::format(
            "this request was compiled for what {} chooses, which the run has skipped; run the script with `bteq`",
            passedChoice),
        UserError);

  requestStartMicros = nowMicros();
  const bool isRefused = std::holds_alternative<step::FailingSql>(first.action);
  if (request.records && !import)
    reportFailure(request, {ErrorCode::NoDataForUsing, "No DATA parcel sent and request uses a USING clause."}, 1);
  else if (request.records)
    repeatForRecords(request, repeat);
  else if (repeat.rounds == UINT64_MAX && !isRefused)
    throw JobError("this REPEAT goes on to the end of a file, so its request needs USING", UserError);
  for (uint64_t round = 0; !request.records && round < repeat.rounds && !ended; ++round)
    if (!runOnce(request, {}) && (settings.stopsRepeat || isRefused))
      break;
  report.statements.push_back({first.place, recordOf(first).verb, static_cast<int>(errorCode),
                               errorCode == ErrorCode::None ? std::optional(activity.rows) : std::nullopt});
  driver.conclude(first);
}

RecordFeed &BteqRun::feedFor(const step::Using &records) {
  if (feed && std::ranges::equal(feed->input.fields, records.fields, {}, &FieldSpec::type, &FieldSpec::type))
    return *feed;
  InputSpec input = *import;
  input.fields = records.fields;
  if (feed && !RecordReader::expectedBytes(input, options.paths))
    throw JobError(fmt::format("{} cannot be read again, so each USING must give it the same fields", input.file),
                   UserError);
  input.firstRecord = feed ? feed->nextNumber() : input.firstRecord;
  return feed.emplace(std::move(input), records.rules, options.paths, options.resources.memoryBytes);
}

void BteqRun::repeatForRecords(const Request &request, const bteq::Repeat &repeat) {
  RecordFeed &records = feedFor(*request.records);
  const uint64_t pack = std::clamp<uint64_t>(repeat.pack.value_or(settings.pack), 1, INT32_MAX);
  const uint64_t wanted =
      std::min(repeat.records, repeat.rounds > UINT64_MAX / pack ? UINT64_MAX : repeat.rounds * pack);
  const bool insertsValues = request.records->forMany && request.statements.size() == 1;
  const bool isSingle = repeat.rounds == 1 && repeat.records == UINT64_MAX;
  if (!isSingle)
    log.say("Starting Row 0");
  uint64_t taken = 0;
  for (uint64_t window = INT32_MAX; taken < wanted && !ended && records.hasMore();) {
    throwIfInterrupted();
    const uint64_t count = std::min(
        {wanted - taken, records.soundAhead(), insertsValues ? std::max(window / pack, uint64_t{1}) * pack : pack});
    bool worked = false;
    if (count == 0) {
      reportFailure(request, records.takeFault(), 1);
      countRejected(request, 1);
      ++taken;
    } else {
      const uint64_t before = records.nextNumber();
      worked = insertsValues ? insertAtOnce(request, count, pack) : runPack(request, count);
      window = worked ? std::max(window, 2 * count) : count / 2;
      if (records.nextNumber() == before)
        continue;
      taken += count;
    }
    if (!worked && settings.stopsRepeat)
      break;
  }
  if (!isSingle) {
    log.say(fmt::format("Finished at input row {}", taken));
    log.write(log.elapsed(requestStartMicros) + "\n");
  }
  if (taken == 0 && !ended) {
    activity = {};
    errorCode = ErrorCode::None;
  }
  if (taken == 0 && isSingle)
    warn(WarningKind::OutOfData, fmt::format("{} has no further record, so the request at {} was not run.",
                                             import->file, request.statements.front().place));
}

// If several rounds fail together, it leaves their records to be tried again, unless their transaction is lost.
bool BteqRun::insertAtOnce(const Request &request, size_t count, size_t pack) {
  const StepAction many = *request.records->forMany;
  const StepAction *const action = &many;
  const bool isTrial = count > pack, wasInTransaction = driver.session().isInTransaction;
  const RequestResult result = attempt({&action, 1}, {.records = &feed->table(count), .keepsTransaction = isTrial});
  if (result.failure && isTrial && (!wasInTransaction || driver.session().isInTransaction))
    return false;
  feed->advance(count);
  if (result.failure) {
    reportFailure(request, *result.failure, 1);
    countRejected(request, count);
    return false;
  }
  errorCode = ErrorCode::None;
  const auto textFor = [&](uint64_t rows) {
    activity = {rows, rows};
    return log.completion(request.statements.front(), {activity}) + log.elapsed(nowMicros()) + "\n\n";
  };
  const std::string ofPack = textFor(pack), ofRest = count % pack == 0 ? "" : textFor(count % pack);
  std::string text;
  for (size_t round = 0; round < count / pack && !settings.quiet; ++round)
    text += ofPack;
  log.write(settings.quiet ? "" : text + ofRest);
  return true;
}

bool BteqRun::runPack(const Request &request, size_t count) {
  const StepAction *const begin = &beginTransaction, *const end = &endTransaction;
  const bool needsTransaction = count > 1 && !settings.ansiMode;
  if (needsTransaction)
    attempt({&begin, 1}, {});
  size_t failures = 0;
  for (size_t record = 0; record < count; ++record, feed->advance(1))
    if ((failures == 0 || settings.ansiMode) && !runOnce(request, feed->fields()))
      ++failures;
  if (const auto failure = failures == 0 && needsTransaction ? attempt({&end, 1}, {}).failure : std::nullopt) {
    reportFailure(request, *failure, 1);
    ++failures;
  }
  if (failures != 0)
    countRejected(request, needsTransaction ? count : failures);
  return failures == 0;
}

// They count for the first table that the request changes, or else for their file.
void BteqRun::countRejected(const Request &request, uint64_t records) {
  for (const Step &statement : request.statements)
    if (const auto *plan = std::get_if<StatementPlan>(&statement.action); plan && !plan->table.name.empty())
      return report.sql.addRejected(plan->table, records);
  report.sql.addRejected({"", import->file}, records);
}

RequestResult BteqRun::attempt(std::span<const StepAction *const> actions, RequestOptions how) {
  if (!settings.ansiMode)
    return driver.tryRequest(actions, how);
  const StepAction *const begin = &beginTransaction;
  const bool hadWork = driver.session().isInTransaction;
  if (!hadWork)
    driver.tryRequest({&begin, 1}, {});
  how.keepsTransaction = std::ranges::none_of(actions, endsTransaction);
  RequestResult result = driver.tryRequest(actions, how);
  if (!result.failure)
    return result;
  if (result.failure->code == ErrorCode::StatementAfterDdl)
    result.failure = {ErrorCode::StatementAfterAnsiDdl,
                      "Only a COMMIT WORK or null statement is legal after a DDL Statement."};
  if (hadWork && how.keepsTransaction && !driver.session().isInTransaction &&
      result.failure->code != ErrorCode::Deadlock)
    throw JobError(fmt::format(
        "{} ({}). mloadc cannot undo this request alone, as ANSI mode would, so it has undone the whole transaction",
        result.failure->what(), static_cast<int>(result.failure->code)));
  if (result.failure->code == ErrorCode::Aborted && !how.keepsTransaction) {
    result.failure.reset();
    result.outcomes.emplace_back();
  }
  return result;
}

bool BteqRun::runOnce(const Request &request, std::span<const Value> fields) {
  std::vector<const StepAction *> actions;
  actions.reserve(request.statements.size());
  for (const Step &statement : request.statements)
    actions.push_back(&statement.action);
  const RequestResult result = attempt(actions, {.fields = fields});
  if (result.failure)
    reportFailure(request, *result.failure, std::min(result.outcomes.size() + 1, actions.size()));
  else
    reportSuccess(request, result);
  requestStartMicros = request.records ? requestStartMicros : nowMicros();
  return !result.failure;
}

void BteqRun::reportSuccess(const Request &request, const RequestResult &result) {
  errorCode = ErrorCode::None;
  const bool saysNothing = settings.quiet && request.records;
  for (size_t at = 0; at < result.outcomes.size(); ++at) {
    const Step &step = request.statements[at];
    const SqlOutcome &outcome = result.outcomes[at];
    const auto *plan = std::get_if<StatementPlan>(&step.action);
    activity = outcome.answer ? ActivityCount{outcome.answer->rowCount()} : outcome.activity.value_or(ActivityCount());
    mergeDeletes = plan && (plan->flows.empty() || plan->flows.front().newRow.empty());
    if (!saysNothing)
      log.write(log.completion(step, outcome) + (at == 0 ? log.elapsed(requestStartMicros) : "") + "\n");
    const DataRules &rules = plan ? plan->kernels.rules : source.rules();
    if (outcome.answer)
      output.showRows(*outcome.answer, plan, rules);
    else if (!outcome.text.empty())
      output.showText(outcome.text, rules);
  }
  if (!saysNothing)
    log.write("\n");
}

void BteqRun::reportFailure(const Request &request, DatabaseError error, size_t statement) {
  if (settings.echo == BteqSettings::Echo::FailedSql)
    for (const Step &step : request.statements)
      log.echo(step);
  if (const auto missing = missingName(request.statements[statement - 1]);
      missing && error.code == ErrorCode::NoSuchObject)
    error = {error.code, fmt::format("Object '{}' does not exist.", *missing)};

  errorCode = error.code;
  activity = {};
  log.failure(error, statement);
  if (settings.severityOf(error.code) != 0)
    report.sql.addFailure(request.statements[statement - 1].place, static_cast<int>(error.code), error.what());
  log.write(log.elapsed(requestStartMicros) + "\n\n");
  raiseSeverity(settings.severityOf(error.code));
}

} // namespace mloadc
