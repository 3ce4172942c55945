#include "runtime/query/spool.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

namespace mloadc {
namespace {

/// Its one transaction is never committed, so nothing is written that the cache can hold.
SqliteDatabase temporaryDatabase(std::string_view table, uint64_t memoryBytes) {
  // The sorter takes as much again as the cache.
  const uint64_t cacheKibibytes = std::max<uint64_t>(memoryBytes / 2 / 1024, 256);
  SqliteDatabase database("");
  database.execute(fmt::format("PRAGMA page_size = 16384; PRAGMA cache_size = -{}; PRAGMA journal_mode = OFF; "
                               "PRAGMA secure_delete = OFF; BEGIN; CREATE TABLE {}",
                               cacheKibibytes, table));
  return database;
}

} // namespace

Spool::Spool(std::vector<Type> types, uint64_t memoryBytes)
    : layout(std::move(types)), database(temporaryDatabase("spool (key BLOB, data BLOB)", memoryBytes)),
      insert(database.prepare("INSERT INTO spool VALUES (?, ?)")) {}

void Spool::add(std::string_view key, std::span<const Value> values) {
  row.clear();
  layout.append(values, row);
  insert.with(SqliteBlob{key}, SqliteBlob{{row.data(), row.size()}}).run();
}

Spool::Reader Spool::byKey() {
  database.execute("CREATE INDEX IF NOT EXISTS by_key ON spool (key, data)");
  return {database.prepare("SELECT key, data FROM spool INDEXED BY by_key WHERE key = ?"), layout};
}

Spool::Reader Spool::inKeyOrder() { return {database.prepare("SELECT key, data FROM spool ORDER BY key"), layout}; }

Spool::Reader Spool::inAnyOrder() { return {database.prepare("SELECT key, data FROM spool"), layout}; }

void Spool::Reader::seek(std::string_view key) {
  query.reset();
  sought = key;
  query.with(SqliteBlob{sought});
}

bool Spool::Reader::next() {
  if (!query.step())
    return false;
  // Kernels need slack around their text, which SQLite's buffers lack.
  const std::string_view bytes = query.bytes(1);
  row.clear();
  row.append(bytes.data(), bytes.size());
  return true;
}

KeySet::KeySet(uint64_t memoryBytes)
    : database(temporaryDatabase("seen (key BLOB PRIMARY KEY) WITHOUT ROWID", memoryBytes)),
      insert(database.prepare("INSERT OR IGNORE INTO seen VALUES (?)")) {}

bool KeySet::add(std::string_view key) {
  insert.with(SqliteBlob{key}).run();
  return sqlite3_changes(database.handle()) != 0;
}

} // namespace mloadc
