#include "runtime/store/postgres/postgres_store.h"

#include "runtime/store/postgres/server/advisory_locks.h"
#include "runtime/store/postgres/statement/whole_statement.h"
#include "runtime/store/postgres/table/relation_reader.h"
#include "runtime/store/postgres/table/row_width.h"
#include "runtime/store/postgres/table/server_catalog.h"
#include "runtime/store/postgres/table/table_ddl.h"
#include "runtime/store/postgres/write/relation_change.h"
#include "runtime/store/postgres/write/server_work_file.h"
#include "runtime/values/latin.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::postgres {
namespace {

/// Begins the key of a note on a job's log table. The rest is an UNLOGGED table that the job has written to, after a
/// semicolon, and before that the server that it is on. The value is `crashEpoch` as it then was.
constexpr std::string_view unloggedNote = "postgres-unlogged;";

/// A server forgets its statistics whenever it empties its UNLOGGED tables: after a crash, and on a standby.
std::string crashEpoch(Connection &connection) {
  return connection.query("SELECT extract(epoch FROM stats_reset)::text FROM pg_stat_archiver").text(0, 0);
}

std::map<std::string, std::string> readNotes(Connection &connection, const TableName &table,
                                             std::optional<std::string_view> key = {}) {
  std::vector<std::string> parameters = nameParameters(table);
  if (key)
    parameters.emplace_back(*key);
  const Result result = connection.query(fmt::format("SELECT key, value FROM mloadc.notes WHERE relation = ({}){}",
                                                     relationByName, key ? " AND key = $3" : ""),
                                         parameters);
  std::map<std::string, std::string> notes;
  for (size_t row = 0; row < result.rows(); ++row)
    notes[result.text(row, 0)] = result.text(row, 1);
  return notes;
}

std::optional<std::string> readNote(Connection &connection, const TableName &table, std::string_view key) {
  const std::map<std::string, std::string> notes = readNotes(connection, table, key);
  return notes.empty() ? std::nullopt : std::optional(notes.begin()->second);
}

std::optional<Table> definitionOf(std::optional<Relation> relation) {
  return relation ? std::optional(std::move(relation->table)) : std::nullopt;
}

/// What the server refuses for a reason that Teradata has too only sets &SYSRC.
template <typename Action> void withTeradataCodes(Action action) {
  static const std::map<std::string, ErrorCode> codes{{"23502", ErrorCode::SqlNullForNotNull},
                                                      {"23505", ErrorCode::SecondaryIndexViolation},
                                                      {"23514", ErrorCode::CheckViolation},
                                                      {"42P07", ErrorCode::TableExists}};
  try {
    action();
  } catch (const ServerError &error) {
    if (codes.contains(error.state))
      throw DatabaseError(codes.at(error.state), error.what());
    throw;
  }
}

class PostgresTransaction final : public Transaction {
public:
  PostgresTransaction(const RelationSource &source, AdvisoryLocks &locks, uint64_t &commits,
                      std::shared_ptr<SharedCommit> shared, std::optional<TableName> jobTable)
      : source(source), cluster(source.cluster), locks(locks), commits(commits), shared(std::move(shared)),
        jobTable(std::move(jobTable)) {}
  ~PostgresTransaction() override { shared->work.discard(); }

  std::optional<Table> findTable(const TableName &name) override {
    return definitionOf(findRelation(source, work().coordinator(), name));
  }
  std::vector<Table> allTables() override { return allDefinitions(source, work().coordinator()).tables; }
  std::optional<std::string> note(const TableName &table, std::string_view key) override {
    return readNote(work().coordinator(), table, key);
  }
  std::map<std::string, std::string> notes(const TableName &table) override {
    return readNotes(work().coordinator(), table);
  }

  void createTable(Table table) override {
    requireAbsent(table.name);
    withTeradataCodes([&] { createObject(cluster, work(), table); });
  }
  void dropTable(const TableName &name) override {
    discardChange(name);
    dropObject(work(), existing(name));
  }
  void renameTable(const TableName &from, const TableName &to) override {
    const Relation relation = existing(from);
    requireAbsent(to);
    withTeradataCodes([&] { renameObject(work(), relation, to); });
  }
  void alterTable(Table table, const std::vector<Constant> &added) override {
    withTeradataCodes([&] { alterRelation(cluster, work(), existing(table.name), table, added); });
  }

  void setNote(const TableName &table, std::string_view key, std::string_view value) override {
    std::vector<std::string> parameters = nameParameters(table);
    parameters.emplace_back(key);
    parameters.emplace_back(value);
    work().coordinator().query(fmt::format("INSERT INTO mloadc.notes VALUES (({}), $3, $4) "
                                           "ON CONFLICT (relation, key) DO UPDATE SET value = excluded.value",
                                           relationByName),
                               parameters);
  }
  void eraseNote(const TableName &table, std::string_view key) override {
    std::vector<std::string> parameters = nameParameters(table);
    parameters.emplace_back(key);
    work().coordinator().query(
        fmt::format("DELETE FROM mloadc.notes WHERE relation = ({}) AND key = $3", relationByName), parameters);
  }

  void checkpoint(Change & /*change*/) override {}
  void publish(Change &change) override { publish(static_cast<RelationChange &>(change), false); }

  void publish(RelationChange &change, bool withinTransaction) {
    withTeradataCodes([&] { change.publish(withinTransaction); });
    if (change.table().native)
      keepId(shared->work.coordinator(), change.relation().sql);
    for (Server *server : change.unloggedOn())
      unlogged.emplace_back(server, change.table().name);
  }

  void discardChange(const TableName &workTable) override {
    if (const std::optional<std::string> change = note(workTable, appliedRangesNote)) {
      for (const std::string &shard : forgetAppliedRanges(work().coordinator(), *change))
        staleMarks.emplace_back(shard, *change);
      eraseNote(workTable, appliedRangesNote);
    }
  }

  void commit() override {
    for (const auto &[server, table] : unlogged)
      if (jobTable && findTable(*jobTable))
        setNote(*jobTable, fmt::format("{}{};{}", unloggedNote, server->name, table.text()),
                crashEpoch(work().unrecorded(*server)));
    locks.checkHeld();
    withTeradataCodes([&] { shared->work.commit(); });
    ++commits;
    for (const auto &[shard, change] : staleMarks) {
      try {
        forgetApplied(cluster.server(shard), change);
      } catch (const JobError &) {
        continue; // a mark that stays is a few bytes that nothing reads
      }
    }
  }

private:
  /// Rows are published before this is first needed, so that a long task keeps no other job from the dictionary.
  ClusterCommit &work() {
    shared->work.lockDictionary();
    return shared->work;
  }
  Relation existing(const TableName &name) { return existingRelation(source, work().coordinator(), name); }
  void requireAbsent(const TableName &name) {
    if (findTable(name))
      throw DatabaseError(ErrorCode::TableExists, fmt::format("Table '{}' already exists.", name.text()));
  }

  RelationSource source;
  Cluster &cluster;
  AdvisoryLocks &locks;
  uint64_t &commits;
  std::shared_ptr<SharedCommit> shared;
  std::optional<TableName> jobTable;
  std::vector<std::pair<Server *, TableName>> unlogged;
  std::vector<std::pair<std::string, std::string>> staleMarks; ///< a shard, and a change
};

/// A transaction of SQL is one of the servers' own, in which its changes are published one after another.
class ServerWork final : public UnitOfWork {
public:
  /// `open` points to it for as long as it counts.
  ServerWork(std::shared_ptr<SharedCommit> shared, std::unique_ptr<PostgresTransaction> transaction, ServerWork *&open)
      : shared(std::move(shared)), transaction(std::move(transaction)), open(open) {
    open = this;
  }
  ServerWork(const ServerWork &) = delete;
  ServerWork &operator=(const ServerWork &) = delete;
  ~ServerWork() override { open = nullptr; }

  bool hasChanged(const TableName &name) const { return writeLocks.contains(name.key()); }

  void keep(Change &change) override {
    auto &own = static_cast<RelationChange &>(change);
    writeLocks.emplace(own.table().name.key(), own.takeWriteLock());
    shared->holdsStatements = true;
    transaction->publish(own, true);
  }

  std::unique_ptr<Transaction> close() override {
    open = nullptr;
    return std::move(transaction);
  }

  const std::shared_ptr<SharedCommit> shared;

private:
  std::map<std::string, std::unique_ptr<Lock>> writeLocks; ///< by `TableName::key`
  std::unique_ptr<PostgresTransaction> transaction;
  ServerWork *&open;
};

class PostgresStore final : public Store {
public:
  explicit PostgresStore(const StoreOptions &options)
      : cluster({{"dbname", options.location}, {"user", options.user}, {"password", options.password}}),
        locks(cluster.coordinator) {
    if (const std::optional<int64_t> version = Cluster::prepareSchema(*connect(), options.create)) {
      ownSchema = true;
      latin.emplace(*version);
    }
    if (ownSchema && options.create)
      ClusterCommit::recover(cluster);
  }

  std::optional<Table> findTable(const TableName &name) override {
    return definitionOf(findRelation(source(), *connect(), name));
  }
  std::vector<Table> allTables() override { return allDefinitions(source(), *connect()).tables; }
  std::vector<RefusedTable> refusedTables() override { return allDefinitions(source(), *connect()).refused; }
  std::optional<std::string> note(const TableName &table, std::string_view key) override {
    return ownSchema ? readNote(*connect(), table, key) : std::nullopt;
  }
  std::map<std::string, std::string> notes(const TableName &table) override {
    return ownSchema ? readNotes(*connect(), table) : std::map<std::string, std::string>();
  }

  std::unique_ptr<Transaction> begin() override {
    return std::make_unique<PostgresTransaction>(source(), locks, commits, sharedCommit(), jobTable);
  }

  std::unique_ptr<UnitOfWork> beginWork() override {
    auto shared = std::make_shared<SharedCommit>(cluster);
    auto transaction = std::make_unique<PostgresTransaction>(source(), locks, commits, shared, jobTable);
    return std::make_unique<ServerWork>(std::move(shared), std::move(transaction), work);
  }

  std::unique_ptr<Change> beginChange(const ChangeRequest &request) override {
    std::unique_ptr<Lock> writeLock = lockTable(request.table);
    return std::make_unique<RelationChange>(
        cluster, work ? work->shared : sharedCommit(), existing(request.table),
        request.errorTable ? std::optional(existing(*request.errorTable)) : std::nullopt,
        request.workTable ? note(*request.workTable, appliedRangesNote) : std::nullopt, request, std::move(writeLock));
  }
  std::unique_ptr<Lock> lockTable(const TableName &name) override {
    if (work && work->hasChanged(name))
      return std::make_unique<Lock>();
    std::unique_ptr<Lock> lock = locks.lock("write;" + name.key());
    // Its last holder may have died between the coordinator's commit and a shard's.
    if (ownSchema)
      ClusterCommit::recover(cluster);
    return lock;
  }
  std::unique_ptr<Lock> tryLock(std::string_view name) override { return locks.tryLock("named;" + std::string(name)); }

  std::unique_ptr<TableReader> read(const TableName &name) override { return readerOf(existing(name), nullptr); }
  std::vector<std::unique_ptr<TableReader>> readTogether(std::span<const TableName> names) override {
    std::vector<std::optional<Relation>> relations;
    std::vector<Leaf> leaves;
    for (const TableName &name : names) {
      relations.push_back(findRelation(source(), *connect(), name));
      if (relations.back())
        std::ranges::copy(relations.back()->leaves, std::back_inserter(leaves));
    }
    const auto snapshot = std::make_shared<ServerSnapshot>(cluster, leaves);
    std::vector<std::unique_ptr<TableReader>> readers;
    readers.reserve(relations.size());
    for (std::optional<Relation> &relation : relations)
      readers.push_back(relation ? readerOf(std::move(*relation), snapshot) : nullptr);
    return readers;
  }
  std::unique_ptr<WorkFile> openWorkFile(const TableName &workTable) override {
    return openServerWorkFile(cluster.coordinator, existing(workTable));
  }

  AmpStatus amps() override { return {}; }
  bool isServer() const override { return true; }
  std::optional<ActivityCount> runWhole(const StatementPlan &plan, std::span<const Constant> values,
                                        Change &change) override {
    return runOnServer(plan, values, source(), static_cast<RelationChange &>(change));
  }

  bool isPartlyApplied(const TableName &workTable) override {
    const std::optional<std::string> id = note(workTable, appliedRangesNote);
    return id && hasAppliedRanges(*connect(), *id);
  }

  void followJob(const TableName &logTable) override {
    jobTable = logTable;
    ClusterCommit::awaitCommitsUnderWay(cluster);
    for (const auto &[key, epoch] : notes(logTable)) {
      if (!key.starts_with(unloggedNote))
        continue;
      const size_t end = key.find(';', unloggedNote.size());
      Server &server = cluster.server(key.substr(unloggedNote.size(), end - unloggedNote.size()));
      if (crashEpoch(*server.connect()) != epoch)
        throw JobError(fmt::format("cannot restart: {} is UNLOGGED, and its server has crashed or failed over since "
                                   "this job wrote to it, which empties such a table. Give the job up with `mloadc "
                                   "abandon`, and fill the table again. What the job did to other tables stays, so "
                                   "leave those steps out",
                                   key.substr(end + 1)));
    }
  }

  void declare(std::span<const Table> schema) override { natives.declare(schema); }
  void assume(std::span<const Table> tables) override { natives.assume(tables); }
  void restore(std::span<const Table> tables) override { natives.restore(tables); }
  void checkRowsFit(const Table &table, std::span<const uint16_t> filled) override { checkRowsFitPage(table, filled); }

  void reconnect() override {
    locks.disconnect();
    cluster.disconnect();
    ClusterCommit::awaitCommitsUnderWay(cluster);
    ClusterCommit::recover(cluster);
  }
  uint64_t commitCount() const override { return commits; }

  // What other tools' DROPs have left behind.
  void tidy(std::span<const TableName> /*tables*/) override {
    connect()->execute("DELETE FROM mloadc.objects WHERE relation IS NOT NULL AND NOT EXISTS "
                       "(SELECT FROM pg_class WHERE oid = relation);"
                       "DELETE FROM mloadc.notes WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation)");
  }

private:
  RelationSource source() { return {cluster, natives, ownSchema}; }
  Server::Lease connect() { return cluster.coordinator.connect(); }
  Relation existing(const TableName &name) { return existingRelation(source(), *connect(), name); }

  /// A transaction may have changed another tool's table through a trigger or a view's table, so it reads those too.
  std::unique_ptr<TableReader> readerOf(Relation relation, std::shared_ptr<ServerSnapshot> snapshot) {
    if (work && work->shared->holdsStatements && (relation.table.native || work->hasChanged(relation.table.name)))
      return readRelationIn(std::move(relation), work->shared);
    return readRelation(std::move(relation), std::move(snapshot));
  }

  std::shared_ptr<SharedCommit> sharedCommit() {
    std::shared_ptr<SharedCommit> commit = openCommit.lock();
    if (!commit)
      openCommit = commit = std::make_shared<SharedCommit>(cluster);
    return commit;
  }

  Cluster cluster;
  AdvisoryLocks locks;
  NativeTables natives;
  uint64_t commits = 0;
  bool ownSchema = false;
  std::optional<LatinOfStore> latin;
  std::weak_ptr<SharedCommit> openCommit;
  std::optional<TableName> jobTable;
  ServerWork *work = nullptr;
};

} // namespace

std::unique_ptr<Store> openPostgresStore(const StoreOptions &options) {
  if (options.amps)
    throw JobError("--amps is for the embedded store; PostgreSQL's shards are set by mloadc.shards", UserError);
  // libpq would take the rest of the password for a host's name, look it up, and quote it.
  if (const std::string_view url = options.location; url.starts_with("postgres")) {
    const std::string_view address = url.substr(0, url.find('?'));
    const size_t last = address.rfind('@');
    if (last != std::string_view::npos && address.find_first_of("@/", address.find("://") + 3) < last)
      throw JobError("in the store's URL, write @ as %40 and / as %2F within a name or password", UserError);
  }
  return std::make_unique<PostgresStore>(options);
}

} // namespace mloadc::postgres
