#include "runtime/job/bteq/bteq_log.h"

#include "runtime/script/characters.h"
#include "runtime/support/clock.h"
#include "runtime/support/small_file.h"
#include "runtime/support/version.h"
#include "runtime/values/characters.h"

#include <unistd.h>

namespace mloadc {
namespace {

/// `No rows`, `One row`, `2 rows`
std::string counted(uint64_t count, std::string_view noun) {
  return count == 1 ? fmt::format("One {}", noun)
                    : fmt::format("{} {}s", count == 0 ? "No" : std::to_string(count), noun);
}

std::string_view nounOf(ObjectKind kind) {
  constexpr std::string_view nouns[] = {"Table", "View", "Macro", "Trigger", "Index", "Index"};
  return nouns[static_cast<size_t>(kind)];
}

std::string changeCompleted(StatementPlan::Kind kind, const ActivityCount &count, bool deletes) {
  const std::string rows = counted(count.rows, "row");
  if (kind == StatementPlan::Kind::Merge) {
    const uint64_t others = count.rows - count.inserted;
    return fmt::format("Merge completed. {} affected. \n     {} inserted, {} updated, {} deleted.", rows,
                       counted(count.inserted, "row"), lowerCased(counted(deletes ? 0 : others, "row")),
                       lowerCased(counted(deletes ? others : 0, "row")));
  }
  if (kind == StatementPlan::Kind::Delete)
    return fmt::format("Delete completed. {} removed.", rows);
  return kind == StatementPlan::Kind::Insert || count.inserted != 0
             ? fmt::format("Insert completed. {} added.", rows)
             : fmt::format("Update completed. {} changed.", rows);
}

std::string_view inertCompleted(const Step &step) {
  constexpr std::pair<std::string_view, std::string_view> byVerb[] = {
      {"COLLECT DROP", "Update completed. One row changed."},
      {"CALL", "Procedure has been executed."},
      {"GRANT", "Grant accepted."},
      {"REVOKE", "Revoke accepted."},
      {"COMMENT", "Comment has been set."},
      {"CREATE", "Database has been created."}};
  if (std::get<step::InertSql>(step.action).choosesDatabase)
    return "New default database accepted.";
  for (const auto &[verbs, text] : byVerb)
    if (isOneOf(wordAt(step.identity, 0), verbs))
      return text;
  return upperCased(step.identity).starts_with("SET QUERY_BAND") ? "Set QUERY_BAND accepted." : "Statement accepted.";
}

std::string completed(const Step &step, const SqlOutcome &outcome, bool ansiMode) {
  const StepAction &action = step.action;
  if (TableReader *answer = outcome.answer.get())
    return answer->rowCount() == 0
               ? "Query completed. No rows found."
               : fmt::format("Query completed. {} found. {} returned.", counted(answer->rowCount(), "row"),
                             counted(answer->table().columns.size(), "column"));
  if (const auto *plan = std::get_if<StatementPlan>(&action))
    return outcome.activity
               ? changeCompleted(plan->kind, *outcome.activity, !plan->flows.empty() && plan->flows[0].newRow.empty())
               : "ROLLBACK done.";
  if (const auto *create = std::get_if<step::Create>(&action))
    return fmt::format("{} has been created.", nounOf(create->object.kind));
  if (const auto *drop = std::get_if<step::Drop>(&action))
    return fmt::format("{} has been dropped.", nounOf(drop->kind));
  if (std::holds_alternative<step::InertSql>(action))
    return std::string(inertCompleted(step));
  if (std::holds_alternative<step::Describe>(action))
    return "Text of DDL statement returned.";
  if (std::holds_alternative<step::BeginTransaction>(action))
    return "Begin transaction accepted.";
  if (std::holds_alternative<step::EndTransaction>(action))
    return ansiMode ? "COMMIT done." : "End transaction accepted.";
  return std::holds_alternative<step::Rename>(action)  ? "Table has been renamed."
         : std::holds_alternative<step::Alter>(action) ? "Table has been modified."
                                                       : "Statement accepted.";
}

} // namespace

void BteqLog::banner() {
  write(fmt::format("BTEQ mloadc-{} {} PID: {}\n \n", productVersion(), localTimeText(nowMicros(), fastLoadTimeFormat),
                    getpid()));
  ruler();
}

void BteqLog::ruler() {
  constexpr size_t longest = 132;
  if (interactive || settings.echo == BteqSettings::Echo::None)
    return;
  std::string line(std::min(settings.report.width, longest), '-');
  for (size_t at = 0; at < line.size(); at += 10)
    line[at] = '+';
  write(line + "\n");
}

void BteqLog::echo(const Step &step) {
  if (interactive || settings.echo == BteqSettings::Echo::None)
    return;
  heldEcho += step.written;
  if (!step.joinsNext)
    writeEcho();
}

void BteqLog::write(std::string_view text) {
  writeEcho();
  log.verbatim(text);
}

void BteqLog::writeAnswer(std::string_view text) {
  write(text);
  log.addToSummary(text);
}

void BteqLog::writeEcho() {
  if (heldEcho.empty())
    return;
  std::string_view written = heldEcho;
  written.remove_suffix(written.ends_with(",;") ? 1 : 0);
  std::string text;
  for (const std::string &line : linesOf(written)) {
    std::string_view rest = line;
    do {
      const size_t bytes = firstCharacters(rest, settings.report.width - 1, Repertoire::Unicode).size();
      text.append(rest.substr(0, bytes)).append("\n");
      rest.remove_prefix(bytes);
    } while (!rest.empty());
  }
  heldEcho.clear();
  log.verbatim(text);
}

void BteqLog::complain(std::string_view text) {
  writeEcho();
  if (settings.failuresInLog)
    say(text);
  else
    writeToStandardError(fmt::format(" *** {}\n", text));
}

void BteqLog::loggedOn(const DataRules &rules, int64_t startMicros) {
  write(fmt::format("\n *** Logon successfully completed.\n *** Teradata Database Release is mloadc {0}\n"
                    " *** Teradata Database Version is mloadc {0}\n *** Transaction Semantics are {1}.\n"
                    " *** Session Character Set Name is '{2}'.\n \n{3} \n",
                    productVersion(), settings.ansiMode ? "ANSI" : "BTET", rules.charset.name, elapsed(startMicros)));
}

void BteqLog::failure(const DatabaseError &error, size_t statement) {
  complain(fmt::format("{} {} {}\n                Statement# {}, Info =0 ", settings.ansiMode ? "Error" : "Failure",
                       static_cast<int>(error.code), error.what(), statement));
}

std::string BteqLog::elapsed(int64_t startMicros) const {
  if (!settings.showsTime)
    return "";
  const int64_t seconds = std::max<int64_t>((nowMicros() - startMicros) / 1'000'000, 1), minutes = seconds / 60;
  const std::string rest = fmt::format("{} second{}", seconds % 60, seconds % 60 == 1 ? "" : "s");
  return fmt::format(" *** Total elapsed time was {}{}.\n",
                     minutes == 0 ? "" : lowerCased(counted(minutes, "minute")) + " and ", rest);
}

std::string BteqLog::completion(const Step &step, const SqlOutcome &outcome) const {
  return fmt::format("\n *** {} \n", completed(step, outcome, settings.ansiMode));
}

} // namespace mloadc
