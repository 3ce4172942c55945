// A job's connection to its store: the logon, and the restart log once both LOGON and LOGTABLE have come.
#pragma once

#include "runtime/job/log/job_log.h"
#include "runtime/job/restart/restart_log.h"
#include "runtime/session/sql_session.h"

#include <set>

namespace mloadc {

/// The store that stands for the logon's system.
StoreOptions storeOfLogon(const JobOptions &options, const step::Logon &logon);

/// As a Catalog it is the store's, for the compiler, but outlasts a lost connection.
class Session final : private Catalog {
public:
  Session(StepSource &source, const JobOptions &options, Variables &variables, JobLog &log)
      : source(source), options(options), variables(variables), log(log) {}

  /// Before each step runs. A variable that a step used, but whose value its echo hides, is a secret.
  void noteHiddenVariables(const Step &step);
  void logOn(const step::Logon &logon);
  void setLogTable(const TableName &name);

  // For Parallel Transporter, whose operators take turns at one session.
  void hideVariables(std::span<const std::string> names) { hiddenVariables.insert(names.begin(), names.end()); }
  /// Unlike `store`, it needs no log table, and so can help to choose one.
  Store &storeBeforeLog() { return *connection; }
  void changeUser(const std::string &name);
  /// Gives up what the restart log holds, as `mloadc abandon` does, and begins a new one.
  void startOver();
  /// Undoes an open transaction, and warns if it had changed anything.
  void endTransaction(bool hasDdl);
  /// Ends the session. Another may follow.
  void disconnect();
  /// Drops the log table.
  void logOff();

  /// Runs `work`, and again after each failure of the store that may pass. In between it connects anew, takes the job's
  /// lock, and reads the restart log, which tells whether a commit that was in doubt took effect.
  void persevere(const std::function<void()> &work);
  /// See Store::assume.
  void forgetAssumedTables();

  bool loggedOn() const { return connection != nullptr; }
  /// For SQL and tasks. A JobError if the logon or the log table is still to come.
  Store &store();
  SqlSession &sql();
  /// From a BT to its ET. A lost connection then ends the job, since no one step can be tried again.
  bool isInTransaction = false;
  /// Null until it is open, after it is dropped, and under FastLoad.
  RestartLog *restartLog() { return restart.get(); }
  bool droppedLogTable() const { return dropped; }
  JobIdentity identity() const;
  const std::string &systemName() const { return system; }
  /// With the present time.
  SessionValues values() const;

private:
  std::optional<Table> findTable(const TableName &name) override;
  std::vector<Table> allTables() override;
  bool hasVolatileTable(const TableName &name) override { return sqlSession->hasVolatileTable(name); }
  void createMissingTables();
  void createIfMissing(std::vector<Table> missing);
  void openRestartLog();
  void connect(const StoreOptions &chosen);

  StepSource &source;
  const JobOptions &options;
  Variables &variables;
  JobLog &log;
  std::set<std::string> hiddenVariables;
  std::string system, user;
  std::vector<Table> schema; ///< what `--schema` defines, until the restart log can say which of it to create
  std::optional<TableName> logTable;
  std::unique_ptr<Store> connection;
  std::unique_ptr<RestartLog> restart;
  std::unique_ptr<SqlSession> sqlSession;
  std::optional<unsigned> tenacityHours; ///< if the job states one
  bool persevering = false;
  bool dropped = false;
};

} // namespace mloadc
