// One connection to the dictionary: the SQLite file that says what the store holds. A commit to it is the only way
// in which anything becomes visible.
#pragma once

#include "runtime/store/embedded/dictionary/contents.h"
#include "runtime/store/embedded/files/amp_map.h"
#include "runtime/support/sqlite.h"

#include <optional>
#include <set>

namespace mloadc::embedded {

/// docs/internals/store-format.md describes it.
inline constexpr int64_t formatVersion = 3;

struct Object {
  Table table;
  Contents contents;
};

struct DictionaryImage {
  uint64_t commits = 0;
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

std::string dictionaryPath(const std::string &root);
/// Throws Damage.
[[noreturn]] void failDamagedDictionary(const std::string &root);

class Dictionary {
public:
  /// With an empty `root`, one in memory.
  Dictionary(std::string root, SqliteDatabase::Mode mode);

  /// False if it was never completely created. Throws if it is another program's, or of a later format.
  bool isReady();
  void create(unsigned amps);
  int64_t storedFormatVersion() { return queryInteger("PRAGMA user_version"); }
  /// What SQLite finds wrong with the file.
  std::optional<std::string> structuralFault();
  DictionaryImage image();

  void begin();
  /// Returns whether anything changed.
  bool commit();
  bool inTransaction() const;

  AmpMap amps();
  void setDown(unsigned amp, bool down);

  std::optional<uint64_t> idOf(const TableName &name);
  /// These two throw ErrorCode::NoSuchObject.
  uint64_t requireId(const TableName &name);
  Object require(const TableName &name);
  std::optional<Object> find(const TableName &name);
  /// With no commit between one and the next.
  std::vector<std::optional<Object>> findTogether(std::span<const TableName> names);
  std::vector<Object> all();
  /// Gives it an id.
  void insert(Object &object);
  void update(const Object &object);
  /// With its notes, and the checkpoints that belong to it or change it.
  void remove(uint64_t id);

  std::optional<std::string> note(const TableName &table, std::string_view key);
  std::map<std::string, std::string> notes(const TableName &table);
  void setNote(uint64_t id, std::string_view key, std::string_view value);
  void eraseNote(uint64_t id, std::string_view key);

  std::optional<Checkpoint> checkpoint(uint64_t workTable, uint64_t target);
  void setCheckpoint(uint64_t workTable, uint64_t target, const Checkpoint &checkpoint);
  void eraseCheckpointsOfWorkTable(uint64_t workTable);
  void eraseCheckpointsOfTarget(uint64_t target);

  /// The numbers of the segment files that tables and checkpoints name, and the ids of all tables, ascending.
  std::vector<uint64_t> numbersInUse();

private:
  int64_t queryInteger(std::string_view sql);
  void settleJournal() const;
  Object objectFrom(const SqliteStatement &row) const;
  std::string_view verified(std::string_view sealed) const;

  std::string root;
  SqliteDatabase database;
  int64_t knownFormatVersion = 0; ///< a store keeps its version
  int64_t changesAtBegin = 0;
  int64_t versionAtBegin = 0; ///< it changes when another connection commits
  bool ownCommitEnded = false;
};

} // namespace mloadc::embedded
