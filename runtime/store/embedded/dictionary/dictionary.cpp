#include "runtime/store/embedded/dictionary/dictionary.h"

#include "runtime/plan/codec.h"
#include "runtime/store/embedded/files/checksum.h"
#include "runtime/store/embedded/files/vfs_file.h"
#include "runtime/store/embedded/files/wire.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

namespace mloadc::embedded {
namespace {

constexpr int64_t applicationId = 0x6d6c6463; // "mldc"

constexpr std::string_view dictionarySchema = R"(
  CREATE TABLE store (commits INTEGER NOT NULL, last_id INTEGER NOT NULL, hash_map BLOB NOT NULL);
  CREATE TABLE amps (number INTEGER PRIMARY KEY, fallback INTEGER NOT NULL, down INTEGER NOT NULL);
  CREATE TABLE objects (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, definition BLOB NOT NULL,
                        contents BLOB NOT NULL);
  CREATE TABLE notes (object INTEGER, key TEXT, value BLOB NOT NULL, PRIMARY KEY (object, key)) WITHOUT ROWID;
  CREATE TABLE checkpoints (work_table INTEGER, target INTEGER, state BLOB NOT NULL,
                            PRIMARY KEY (work_table, target)) WITHOUT ROWID;
)";

/// SQLite has no checksums of its own.
std::string withChecksum(std::string_view bytes) {
  std::string sealed(sizeof(uint32_t), '\0');
  storeAs(sealed.data(), checksumOf(bytes));
  return sealed.append(bytes);
}

[[noreturn]] void failNoSuchObject(const TableName &name) {
  throw DatabaseError(ErrorCode::NoSuchObject, fmt::format("Object '{}' does not exist.", name.text()));
}

} // namespace

std::string dictionaryPath(const std::string &root) { return root + "/dictionary.db"; }

void failDamagedDictionary(const std::string &root) {
  throw Damage(
      fmt::format("{} is damaged; `mloadc verify --repair` restores it from its mirror", dictionaryPath(root)));
}

// PERSIST is as safe as TRUNCATE, and its syncs have no change of size to record. Without spilling, a writer keeps
// readers out only while it commits.
Dictionary::Dictionary(std::string folder, SqliteDatabase::Mode mode)
    : root(std::move(folder)), database(root.empty() ? ":memory:" : dictionaryPath(root), mode) {
  database.execute("PRAGMA journal_mode = PERSIST; PRAGMA journal_size_limit = 1048576; PRAGMA synchronous = FULL;"
                   "PRAGMA secure_delete = OFF; PRAGMA cache_spill = OFF; PRAGMA cache_size = -65536");
  if (UnsyncedFolder::holds(dictionaryPath(root)))
    database.execute("PRAGMA synchronous = OFF");
}

int64_t Dictionary::queryInteger(std::string_view sql) {
  SqliteStatement query = database.prepare(sql);
  return query.step() ? query.integer(0) : 0;
}

bool Dictionary::isReady() {
  if (queryInteger("SELECT count(*) FROM sqlite_schema") == 0)
    return false;
  if (queryInteger("PRAGMA application_id") != applicationId)
    throw JobError(fmt::format("{} is not the dictionary of an mloadc store", dictionaryPath(root)), UserError);
  if (const int64_t version = storedFormatVersion(); version > formatVersion)
    throw JobError(fmt::format("the store {} has format version {}, and this mloadc knows versions up to {}; "
                               "use a newer mloadc",
                               root, version, formatVersion));
  return true;
}

void Dictionary::create(unsigned count) {
  begin();
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};{}", applicationId, formatVersion,
                               dictionarySchema));
  std::string hashMap;
  for (unsigned range = 0; range < hashRangeCount; ++range)
    hashMap += static_cast<char>(range % count);
  database.prepare("INSERT INTO store VALUES (0, 0, ?)").with(SqliteBlob{withChecksum(hashMap)}).run();
  for (unsigned amp = 0; amp < count; ++amp)
    database.prepare("INSERT INTO amps VALUES (?, ?, 0)").with(amp, (amp + 1) % count).run();
  commit();
}

std::optional<std::string> Dictionary::structuralFault() {
  SqliteStatement check = database.prepare("PRAGMA integrity_check(1)");
  if (check.step() && check.bytes(0) != "ok")
    return std::string(check.bytes(0));
  for (SqliteStatement values = database.prepare("SELECT value FROM notes"); values.step();)
    verified(values.bytes(0));
  return std::nullopt;
}

DictionaryImage Dictionary::image() {
  // While this query is open, nobody can commit.
  SqliteStatement commits = database.prepare("SELECT commits FROM store");
  commits.step();
  // Serializing puts zeros in the place of a page that cannot be read. The check reads them all into the cache first.
  const bool intact = !structuralFault();
  sqlite3_int64 size = 0;
  const std::shared_ptr<void> pages(sqlite3_serialize(database.handle(), "main", &size, 0), sqlite3_free);
  if (!intact || !pages)
    throw Damage(fmt::format("cannot read {}", dictionaryPath(root)));
  return {static_cast<uint64_t>(commits.integer(0)), pages, std::string_view(static_cast<char *>(pages.get()), size)};
}

void Dictionary::begin() {
  database.execute("BEGIN IMMEDIATE");
  changesAtBegin = sqlite3_total_changes64(database.handle());
  const int64_t version = queryInteger("PRAGMA data_version");
  const bool followsOwnCommit = ownCommitEnded && version == versionAtBegin;
  versionAtBegin = version;
  ownCommitEnded = false;
  if (!followsOwnCommit)
    settleJournal();
}

// A commit takes effect when its journal's header is cleared. If its writer failed or died before it synced that, the
// disk still has the old header, and after a power loss that would replay whichever old pages we had not overwritten.
// This also syncs the folder, for a new journal or store: SQLite does so too, but ignores a failure.
void Dictionary::settleJournal() const {
  if (root.empty() || UnsyncedFolder::holds(dictionaryPath(root)))
    return;
  VfsFile journal(dictionaryPath(root) + "-journal", VfsFile::Access::Write);
  journal.write(0, std::string(1, '\0'));
  journal.sync();
}

bool Dictionary::commit() {
  const bool changed = sqlite3_total_changes64(database.handle()) != changesAtBegin;
  if (!inTransaction())
    throw JobError(fmt::format("{}: an earlier failure undid this transaction", dictionaryPath(root)));
  database.execute(changed ? "UPDATE store SET commits = commits + 1; COMMIT" : "COMMIT");
  ownCommitEnded = true;
  return changed;
}

bool Dictionary::inTransaction() const { return sqlite3_get_autocommit(database.handle()) == 0; }

std::string_view Dictionary::verified(std::string_view sealed) const {
  if (sealed.size() < sizeof(uint32_t) ||
      loadAs<uint32_t>(sealed.data()) != checksumOf(sealed.substr(sizeof(uint32_t))))
    failDamagedDictionary(root);
  return sealed.substr(sizeof(uint32_t));
}

AmpMap Dictionary::amps() {
  if (knownFormatVersion == 0)
    knownFormatVersion = storedFormatVersion();
  AmpMap map{.root = root, .formatVersion = knownFormatVersion};
  SqliteStatement query = database.prepare("SELECT fallback, down, hash_map FROM amps, store ORDER BY number");
  while (query.step()) {
    if (map.amps.empty())
      std::memcpy(map.ampOfRange.data(), WireReader(verified(query.bytes(2))).take(hashRangeCount).data(),
                  hashRangeCount);
    const bool gone = !root.empty() && !fileExists(map.folder(map.count()));
    map.amps.push_back({static_cast<unsigned>(query.integer(0)), query.integer(1) != 0 || gone});
  }
  return map;
}

void Dictionary::setDown(unsigned amp, bool down) {
  database.prepare("UPDATE amps SET down = ? WHERE number = ?").with(down, amp).run();
}

std::optional<uint64_t> Dictionary::idOf(const TableName &name) {
  const std::string key = name.key();
  SqliteStatement query = database.prepare("SELECT id FROM objects WHERE key = ?");
  return query.with(key).step() ? std::optional(query.integer(0)) : std::nullopt;
}

uint64_t Dictionary::requireId(const TableName &name) {
  if (const auto id = idOf(name))
    return *id;
  failNoSuchObject(name);
}

Object Dictionary::require(const TableName &name) {
  if (auto object = find(name))
    return std::move(*object);
  failNoSuchObject(name);
}

Object Dictionary::objectFrom(const SqliteStatement &row) const {
  Object object{decodeTable(verified(row.bytes(1))), decodeContents(verified(row.bytes(2)))};
  object.table.id = row.integer(0);
  return object;
}

std::optional<Object> Dictionary::find(const TableName &name) {
  const std::string key = name.key();
  SqliteStatement query = database.prepare("SELECT id, definition, contents FROM objects WHERE key = ?");
  return query.with(key).step() ? std::optional(objectFrom(query)) : std::nullopt;
}

std::vector<std::optional<Object>> Dictionary::findTogether(std::span<const TableName> names) {
  // While this query is open, nobody can commit.
  SqliteStatement commits = database.prepare("SELECT commits FROM store");
  commits.step();
  std::vector<std::optional<Object>> objects;
  for (const TableName &name : names)
    objects.push_back(find(name));
  return objects;
}

std::vector<Object> Dictionary::all() {
  std::vector<Object> objects;
  SqliteStatement query = database.prepare("SELECT id, definition, contents FROM objects ORDER BY key");
  while (query.step())
    objects.push_back(objectFrom(query));
  return objects;
}

void Dictionary::insert(Object &object) {
  database.execute("UPDATE store SET last_id = last_id + 1");
  object.table.id = queryInteger("SELECT last_id FROM store");
  update(object);
}

void Dictionary::update(const Object &object) {
  database.prepare("REPLACE INTO objects VALUES (?, ?, ?, ?)")
      .with(object.table.id, object.table.name.key(), SqliteBlob{withChecksum(encodeTable(object.table))},
            SqliteBlob{withChecksum(encodeContents(object.contents))})
      .run();
}

void Dictionary::remove(uint64_t id) {
  for (const char *sql : {"DELETE FROM objects WHERE id = ?", "DELETE FROM notes WHERE object = ?",
                          "DELETE FROM checkpoints WHERE ? IN (work_table, target)"})
    database.prepare(sql).with(id).run();
}

std::optional<std::string> Dictionary::note(const TableName &table, std::string_view key) {
  const std::string tableKey = table.key();
  SqliteStatement query =
      database.prepare("SELECT value FROM objects JOIN notes ON object = id WHERE objects.key = ? AND notes.key = ?");
  return query.with(tableKey, key).step() ? std::optional<std::string>(verified(query.bytes(0))) : std::nullopt;
}

std::map<std::string, std::string> Dictionary::notes(const TableName &table) {
  const std::string tableKey = table.key();
  std::map<std::string, std::string> found;
  SqliteStatement query =
      database.prepare("SELECT notes.key, value FROM objects JOIN notes ON object = id WHERE objects.key = ?");
  for (query.with(tableKey); query.step();)
    found.emplace(query.bytes(0), verified(query.bytes(1)));
  return found;
}

void Dictionary::setNote(uint64_t id, std::string_view key, std::string_view value) {
  database.prepare("REPLACE INTO notes VALUES (?, ?, ?)").with(id, key, SqliteBlob{withChecksum(value)}).run();
}

void Dictionary::eraseNote(uint64_t id, std::string_view key) {
  database.prepare("DELETE FROM notes WHERE object = ? AND key = ?").with(id, key).run();
}

std::optional<Checkpoint> Dictionary::checkpoint(uint64_t workTable, uint64_t target) {
  SqliteStatement query = database.prepare("SELECT state FROM checkpoints WHERE work_table = ? AND target = ?");
  return query.with(workTable, target).step() ? std::optional(decodeCheckpoint(verified(query.bytes(0))))
                                              : std::nullopt;
}

void Dictionary::setCheckpoint(uint64_t workTable, uint64_t target, const Checkpoint &state) {
  database.prepare("REPLACE INTO checkpoints VALUES (?, ?, ?)")
      .with(workTable, target, SqliteBlob{withChecksum(encodeCheckpoint(state))})
      .run();
}

void Dictionary::eraseCheckpointsOfWorkTable(uint64_t workTable) {
  database.prepare("DELETE FROM checkpoints WHERE work_table = ?").with(workTable).run();
}

void Dictionary::eraseCheckpointsOfTarget(uint64_t target) {
  database.prepare("DELETE FROM checkpoints WHERE target = ?").with(target).run();
}

// One statement, so that a file that moves from a checkpoint to its table is not missed in between.
std::vector<uint64_t> Dictionary::numbersInUse() {
  std::vector<uint64_t> numbers;
  SqliteStatement query =
      database.prepare("SELECT id, contents FROM objects UNION ALL SELECT NULL, state FROM checkpoints");
  while (query.step()) {
    const std::string_view bytes = verified(query.bytes(1));
    const auto files = filesOf(query.isNull(0) ? partsOf(decodeCheckpoint(bytes)) : decodeContents(bytes).parts);
    numbers.insert(numbers.end(), files.begin(), files.end());
    numbers.push_back(query.integer(0));
  }
  std::ranges::sort(numbers);
  return numbers;
}

} // namespace mloadc::embedded
