#include "runtime/job/session.h"

#include "runtime/job/patience.h"
#include "runtime/job/restart/unfinished_jobs.h"
#include "runtime/job/shell.h"
#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"

#include <algorithm>
#include <utility>

namespace mloadc {

StoreOptions storeOfLogon(const JobOptions &options, const step::Logon &logon) {
  StoreOptions chosen = options.store;
  if (const auto mapped = options.systemStores.find(upperCased(logon.system)); mapped != options.systemStores.end()) {
    chosen.location = mapped->second;
    chosen.user = logon.user;
    chosen.password = logon.password;
  }
  return chosen;
}

void Session::noteHiddenVariables(const Step &step) {
  const auto *logon = std::get_if<step::Logon>(&step.action);
  for (const auto &[name, value] : options.variables) {
    const bool unseen = variables.readNames().contains(name) && step.substituted.find(value) == std::string::npos;
    const bool inPassword =
        logon && !logon->password.empty() &&
        (value.find(logon->password) != std::string::npos || logon->password.find(value) != std::string::npos);
    if (unseen || inPassword)
      hiddenVariables.insert(name);
  }
}

void Session::logOn(const step::Logon &logon) {
  if (connection)
    throw JobError("a job may have only one LOGON", UserError);
  tenacityHours = options.flagged.tenacityHours ? options.flagged.tenacityHours
                  : logon.tenacityHours         ? logon.tenacityHours
                                                : options.configured.tenacityHours;
  connect(storeOfLogon(options, logon));
  sqlSession = std::make_unique<SqlSession>(*connection);
  // A single sign-on names no user.
  user = logon.user.empty() ? *variables.find("SYSUSER") : logon.user;
  system = logon.system;
  variables.setLogonUser(user);
  log.say(message::charset, source.rules().charset.name);
  log.say(log.worded(message::connected, message::fastLoadLogon));
  schema = source.loggedOn(*this, user);
  connection->declare(schema);
  if (logTable)
    openRestartLog();
  else if (!traitsOf(source.utility()).hasLogTable)
    createMissingTables();
}

void Session::changeUser(const std::string &name) {
  user = name.empty() ? *variables.find("SYSUSER") : name;
  source.loggedOn(*this, user);
}

void Session::startOver() {
  restart.reset();
  abandonJob(*connection, logTable.value().text());
  openRestartLog();
}

void Session::connect(const StoreOptions &chosen) {
  Patience patience = Patience::atLogon(tenacityHours);
  for (bool first = true; !connection; first = false) {
    try {
      connection = openStore(chosen);
    } catch (const JobError &error) {
      if (!error.mayPass || !patience.waitForNextTry())
        throw;
      if (first)
        log.notice(fmt::format("Waiting under TENACITY: {}", error.what()));
    }
  }
}

std::optional<Table> Session::findTable(const TableName &name) {
  std::optional<Table> table;
  persevere([&] { table = sqlSession->findTable(name); });
  return table;
}

std::vector<Table> Session::allTables() {
  std::vector<Table> tables;
  persevere([&] { tables = connection->allTables(); });
  return tables;
}

void Session::persevere(const std::function<void()> &work) {
  // Within a step, locks are held, so the whole step must be tried again.
  if (persevering || !connection)
    return work();
  persevering = true;
  const std::unique_ptr<bool, void (*)(bool *)> reset(&persevering, [](bool *flag) { *flag = false; });
  Patience patience = Patience::afterFailure(tenacityHours);
  uint64_t commits = connection->commitCount();
  for (std::optional<std::string> cause;;) {
    try {
      if (cause) {
        if (restart)
          restart->unlock();
        connection->reconnect();
        if (restart)
          restart->reread();
        commits = connection->commitCount();
        warn(WarningKind::Reconnected, fmt::format("The job connected again and went on, after this: {}", *cause));
        cause.reset();
      }
      return work();
    } catch (const JobError &error) {
      if (!error.mayPass)
        throw;
      if (std::exchange(commits, connection->commitCount()) != connection->commitCount())
        patience.renew();
      // Only a restart log can settle a doubt.
      if ((error.commitInDoubt && !logTable) || isInTransaction || !patience.waitForNextTry())
        throw JobError(fmt::format("{}. Submit the job again to go on", error.what()));
      cause = cause.value_or(error.what());
    }
  }
}

void Session::forgetAssumedTables() {
  if (connection)
    connection->assume({});
}

void Session::createMissingTables() {
  persevere([&] { createIfMissing(schema); });
  schema.clear();
}

void Session::createIfMissing(std::vector<Table> missing) {
  std::erase_if(missing, [&](const Table &table) {
    return connection->findTable(table.name) || (restart && restart->mayHaveRemoved(table.name));
  });
  if (missing.empty())
    return;
  std::vector<TableName> created;
  {
    const std::unique_ptr<Transaction> transaction = connection->begin();
    for (const Table &table : missing) {
      if (transaction->findTable(table.name))
        continue;
      transaction->createTable(table);
      created.push_back(table.name);
    }
    transaction->commit();
  }
  for (const TableName &name : created)
    log.say(message::schemaCreated, name.text());
}

void Session::setLogTable(const TableName &name) {
  if (logTable)
    throw JobError("a job may have only one LOGTABLE", UserError);
  logTable = name;
  if (connection)
    openRestartLog();
}

void Session::openRestartLog() {
  if (logTable->database.empty())
    logTable->database = user;
  // A log table must not take the name of one of the schema's tables.
  if (const auto namesake = std::ranges::find(schema, *logTable, &Table::name); namesake != schema.end())
    persevere([&] { createIfMissing({*namesake}); });
  const JobRecord fresh{variables.clock(), variables.computedFromClock(), resumeCommand(options, hiddenVariables)};
  persevere([&] {
    restart = std::make_unique<RestartLog>(*connection, *logTable, fresh, options.paths, options.overrideLog);
  });
  variables.restoreClock(restart->job().clockMicros, restart->job().computedFromClock);
  log.say(restart->restarted() ? message::restarting : message::logCreated, logTable->text());
  createMissingTables();
  log.section("Processing Control Statements");
}

void Session::endTransaction(bool hasDdl) {
  if (!std::exchange(isInTransaction, false))
    return;
  if (hasDdl || sqlSession->hasUncommitted(*connection))
    warn(WarningKind::RolledBack, "The job ended within a transaction, so all that it had changed in that was undone.");
  sqlSession->rollBack();
}

void Session::disconnect() {
  sqlSession.reset();
  connection.reset();
}

void Session::logOff() {
  createMissingTables();
  if (!restart)
    return;
  persevere([&] { restart->drop(); });
  restart.reset();
  dropped = true;
}

Store &Session::store() {
  if (!connection)
    throw JobError("this statement needs a LOGON before it", UserError);
  if (!restart && traitsOf(source.utility()).hasLogTable)
    throw JobError("this statement needs a LOGTABLE before it, such as `.LOGTABLE job_log;`", UserError);
  return *connection;
}

SqlSession &Session::sql() {
  store();
  return *sqlSession;
}

JobIdentity Session::identity() const {
  return restart ? restart->identity() : JobIdentity{.resumeCommand = resumeCommand(options, hiddenVariables)};
}

SessionValues Session::values() const { return {jobClockMicros(), user}; }

} // namespace mloadc
