#include "runtime/store/postgres/server/cluster.h"

#include "runtime/store/postgres/table/binary_form.h"
#include "runtime/values/characters.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

namespace mloadc::postgres {
namespace {

constexpr int64_t formatVersion = 2;

std::string utf8Of(char16_t character) {
  char out[4];
  return {out, utf16ToUtf8({reinterpret_cast<const char *>(&character), sizeof character}, false, out)};
}

/// `mloadc.fold` is the embedded store's case folding, so it depends on no locale. It names only letters
/// that the database's encoding is known to have.
std::string foldFunction(const std::string &encoding) {
  const bool western = encoding == "LATIN1" || encoding == "LATIN9" || encoding == "WIN1252";
  const char32_t last = encoding == "UTF8" ? 0xffff : western ? 0xff : 0;
  std::string from = "abcdefghijklmnopqrstuvwxyz";
  std::string to = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (char32_t character = 0x80; character <= last; ++character)
    if (foldOf(character) != character && foldOf(character) <= last) {
      from += utf8Of(character);
      to += utf8Of(foldOf(character));
    }
  return fmt::format(R"(CREATE FUNCTION mloadc.fold(text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN
                          CASE WHEN {} THEN upper(rtrim($1) COLLATE "C") COLLATE "default"
                               ELSE translate(rtrim($1), {}, {}) END;)",
                     western ? "false" : "octet_length($1) = length($1)", literal(from), literal(to));
}

// docs/reference/postgresql.md describes these.
constexpr const char *ownTables = R"(
  CREATE TABLE mloadc.objects (database text, name text, relation regclass UNIQUE, definition bytea NOT NULL,
                               PRIMARY KEY (database, name));
  CREATE TABLE mloadc.notes (relation regclass, key text, value bytea NOT NULL, PRIMARY KEY (relation, key));
  CREATE TABLE mloadc.applied (change text, server text, part bigint, outcome bytea NOT NULL,
                               PRIMARY KEY (change, server, part));
  CREATE TABLE mloadc.pending (change text, server text, part bigint, command bytea NOT NULL,
                               PRIMARY KEY (change, server, part));
  CREATE TABLE mloadc.format (version bigint NOT NULL);)";

bool hasSchema(Connection &connection) {
  return connection.query("SELECT FROM pg_tables WHERE schemaname = 'mloadc' AND tablename = 'format'").rows() != 0;
}

} // namespace

std::optional<int64_t> Cluster::prepareSchema(Connection &connection, bool create) {
  if (!hasSchema(connection)) {
    if (!create)
      return std::nullopt;
    connection.execute("BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('mloadc schema', 0))");
    if (!hasSchema(connection)) {
      // An administrator may have made the schema for a user who may not.
      if (connection.query("SELECT FROM pg_namespace WHERE nspname = 'mloadc'").rows() == 0)
        connection.execute("CREATE SCHEMA mloadc; GRANT USAGE ON SCHEMA mloadc TO PUBLIC");
      const std::string encoding = connection.query("SHOW server_encoding").text(0, 0);
      connection.execute(
          fmt::format("{}{} INSERT INTO mloadc.format VALUES ({})", foldFunction(encoding), ownTables, formatVersion));
    }
    connection.execute("COMMIT");
  }
  if (!connection.query("SELECT has_table_privilege('mloadc.format', 'SELECT')").integer(0, 0))
    throw JobError("permission denied for the tables of the schema mloadc. Their owner can GRANT ALL ON ALL TABLES IN "
                   "SCHEMA mloadc to this user");
  const int64_t version = connection.query("SELECT max(version) FROM mloadc.format").integer(0, 0);
  if (version > formatVersion)
    throw JobError(fmt::format("the schema mloadc has format version {}, and this mloadc knows only up to {}: use a "
                               "newer one",
                               version, formatVersion));
  return version;
}

Server &Cluster::server(const std::string &name) {
  if (name.empty())
    return coordinator;
  const std::scoped_lock lock(mutex);
  if (const auto known = shards.find(name); known != shards.end())
    return known->second;
  const Result options = coordinator.connect()->query(R"(
    SELECT option_name, option_value FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw,
      pg_options_to_table(array['user=' || current_user] || s.srvoptions ||
        (SELECT umoptions FROM pg_user_mappings m WHERE m.srvid = s.oid AND (m.umuser = 0 OR m.usename = current_user)
         ORDER BY m.umuser DESC LIMIT 1))
    WHERE s.srvname = $1::text AND w.fdwname = 'postgres_fdw')",
                                                      {name});
  if (options.rows() == 0)
    throw JobError(fmt::format("{} is not a foreign server of postgres_fdw", name));
  ConnectionSettings settings;
  for (size_t row = 0; row < options.rows(); ++row)
    if (isConnectionKeyword(options.text(row, 0)))
      settings.emplace_back(options.text(row, 0), options.text(row, 1));
  return shards.try_emplace(name, name, std::move(settings)).first->second;
}

void Cluster::disconnect() {
  coordinator.disconnect();
  const std::scoped_lock lock(mutex);
  for (auto &[name, shard] : shards)
    shard.disconnect();
}

void Cluster::inTurn(Turn turn, const std::function<void()> &work) {
  const Server::Lease holder = coordinator.connect();
  holder->execute(fmt::format("BEGIN; SELECT pg_advisory_xact_lock{}(hashtextextended('mloadc turn', 0))",
                              turn == Turn::Snapshots ? "_shared" : ""));
  work();
  holder->execute("COMMIT");
}

Connection &OpenTransactions::on(Server &server) {
  if (!has(server)) {
    Server::Lease connection = server.connect();
    connection->execute(begin);
    open.emplace(&server, std::move(connection));
  }
  return *open.at(&server);
}

std::vector<Server *> OpenTransactions::shards() const {
  std::vector<Server *> servers;
  for (const auto &[server, connection] : open)
    if (server->isShard())
      servers.push_back(server);
  return servers;
}

void OpenTransactions::commit(Server &server) {
  on(server).execute("COMMIT");
  open.erase(&server);
}

void OpenTransactions::rollBack() {
  for (const auto &[server, connection] : open)
    connection->execute("ROLLBACK");
  open.clear();
}

Command markApplied(const std::string &change, const Server &server, unsigned part, std::string outcome) {
  return {"INSERT INTO mloadc.applied VALUES ($1, $2, $3, $4)",
          {change, server.name, int8Parameter(part), std::move(outcome)}};
}

std::map<unsigned, std::string> appliedParts(Server &server, const std::string &change) {
  // The lock waits for the last transaction of a client that died as it was committing.
  const Server::Lease connection = server.connect();
  connection->execute("BEGIN; LOCK mloadc.applied IN SHARE MODE; COMMIT");
  const Result result = connection->query("SELECT part, outcome FROM mloadc.applied WHERE change = $1 AND server = $2",
                                          {change, server.name});
  std::map<unsigned, std::string> parts;
  for (size_t row = 0; row < result.rows(); ++row)
    parts[result.integer(row, 0)] = result.text(row, 1);
  return parts;
}

void forgetApplied(Server &server, const std::string &change) {
  server.connect()->query("DELETE FROM mloadc.applied WHERE change = $1 AND server = $2", {change, server.name});
}

std::string newChangeId(Connection &connection) {
  return connection.query("SELECT gen_random_uuid()::text").text(0, 0);
}

} // namespace mloadc::postgres
