#include "tools/plain_sql.h"

#include "runtime/script/splitter.h"
#include "runtime/support/text.h"

namespace mloadc {
namespace {

/// The first word of each statement, or of what its LOCKING is for, or an empty one before a parenthesis.
std::vector<std::string> verbsOf(std::string_view sql) {
  std::vector<std::string> verbs;
  for (size_t at = 0; const auto statement = splitStatement(sql, at, traitsOf(Utility::Query).splitting);
       at = statement->whole.end) {
    if (statement->body.begin == statement->body.end)
      continue;
    std::string verb = statement->head.first;
    for (size_t word = statement->body.begin; isOneOf(verb, "LOCKING LOCK") && word < statement->body.end; ++word)
      if (isBlank(sql[word]) &&
          isOneOf(wordAt(sql, word + 1), "SELECT SEL WITH INSERT INS UPDATE UPD DELETE DEL MERGE"))
        verb = wordAt(sql, word + 1);
    verbs.push_back(verb);
  }
  return verbs;
}

bool startsQuery(const std::string &verb) { return verb.empty() || isOneOf(verb, "SELECT SEL WITH"); }

} // namespace

void addPlainSqlOptions(Command &command, PlainSqlSettings &settings) {
  command.option("--database", "NAME", "The default database (default: your user name)", settings.database);
  addClockOption(command, settings.job.now);
  addWarningOption(command, settings.job.silencedWarnings);
  addCompileOptions(command, settings.compile);
}

bool isOneQuery(std::string_view sql) {
  const std::vector<std::string> verbs = verbsOf(sql);
  return verbs.size() == 1 && startsQuery(verbs.front()) && (!verbs.front().empty() || sql.find('(') < sql.find('"')) &&
         sql.find_first_of(" \t\n") != std::string_view::npos;
}

int runPlainSql(const std::string &sql, const PlainSqlSettings &settings, AnswerSink &answers) {
  ScriptOptions script =
      scriptOptionsOf(sql == "-" ? readScriptFile(sql) : ScriptFile{"<query>", sql}, settings.compile, {});
  script.utility = Utility::Query;
  script.user = settings.database;
  // Its answers are in UTF-8, and so is what people type.
  if (!script.rules.charset.named)
    script.rules.charset = charsetNamed("UTF8");

  const std::vector<std::string> verbs = verbsOf(script.script.bytes);
  if (verbs.empty())
    throw JobError("there is no SQL to run", UserError);
  const auto onlyReads = [](const std::string &verb) {
    return startsQuery(verb) || isOneOf(verb, "EXPLAIN SHOW HELP DATABASE");
  };
  JobOptions job = settings.job;
  job.answers = &answers;
  job.store.create = !script.schemas.empty() || !std::ranges::all_of(verbs, onlyReads);
  return runScript(script, job, {});
}

} // namespace mloadc
