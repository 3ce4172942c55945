// Rows are appended to a table, which is cheap. An index that grew with them would take a random write for each,
// so their keys wait in memory, and join the index in order when there are too many. A row has a key for its
// fingerprint, and one for each picker's digest, once a search has needed those. Erasing or replacing a row leaves its
// old keys behind; the search that next meets one takes it out.
#include "runtime/apply/row_group.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/sqlite.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace mloadc {
namespace {

SqliteDatabase openGroupDatabase(uint64_t cacheBytes) {
  SqliteDatabase database("");
  database.execute(fmt::format("PRAGMA page_size=8192; PRAGMA journal_mode=OFF; PRAGMA secure_delete=OFF;"
                               "PRAGMA cache_size=-{}; BEGIN;"
                               "CREATE TABLE rows(id INTEGER PRIMARY KEY, fate, handle, bytes);"
                               "CREATE TABLE alike(key, id, PRIMARY KEY (key, id)) WITHOUT ROWID",
                               cacheBytes / 1024 + 1));
  return database;
}

class SpilledGroup final : public RowGroup {
public:
  SpilledGroup(const RowLayout &layout, uint64_t memoryBytes)
      : layout(layout), database(openGroupDatabase(memoryBytes / 4)),
        mostRecent(std::clamp<uint64_t>(memoryBytes / 48, 1, UINT32_MAX / 2)),
        chains(std::bit_floor(mostRecent), noRecent), indexedBits(std::bit_floor(memoryBytes / 8 + 1) * 8) {}

  void add(const NewRow &row, RowFate fate, RowHandle handle) override {
    if (fate == RowFate::Erased)
      return insertErased.with(++lastId, number(fate), static_cast<int64_t>(handle)).run();
    insertLive.with(++lastId, number(fate), static_cast<int64_t>(handle), SqliteBlob{row.bytes}).run();
    remember(row, lastId);
  }

  void forEach(FunctionRef<void(GroupRowId, RowView)> visit) override {
    ByteBuffer row;
    for (int64_t id = 0; nextLive.with(id).step();) {
      throwIfInterrupted();
      id = nextLive.integer(0);
      const RowView view = copyOut(nextLive.bytes(1), row);
      nextLive.reset();
      visit(id, view);
    }
  }

  void forEachPicked(RowPicker &picker, Pick pick, FunctionRef<void(GroupRowId, RowView)> visit) override {
    if (searches < searchesWithoutIndex) {
      ++searches;
      return forEach(visit);
    }
    visitPicked(placeOf(&picker), pick, visit);
  }

  bool isSmall() const override { return false; }

  bool holdsEqual(const NewRow &row, GroupRowId except) override {
    return noGroupRow != find(row, [&](GroupRowId id, RowView other) {
             return id != except && layout.equal(row.bytes.data(), other.data());
           });
  }

  void replace(GroupRowId id, const NewRow &row) override {
    updateRow.with(number(RowFate::Kept), number(RowFate::Replaced), SqliteBlob{row.bytes}, static_cast<int64_t>(id))
        .run();
    remember(row, id);
  }

  void erase(GroupRowId id) override {
    dropInserted.with(static_cast<int64_t>(id), number(RowFate::Inserted)).run();
    markErased.with(number(RowFate::Erased), static_cast<int64_t>(id)).run();
  }

  bool eraseIdentical(RowView row) override {
    const GroupRowId id = find(row, [&](GroupRowId, RowView other) { return other == row; });
    if (id != noGroupRow)
      erase(id);
    return id != noGroupRow;
  }

  void drain(FunctionRef<void(RowFate, RowHandle, RowView)> take) override {
    SqliteStatement all = database.prepare("SELECT fate, handle, bytes FROM rows ORDER BY id");
    while (all.step())
      take(static_cast<RowFate>(all.integer(0)), all.integer(1), copyOut(all.bytes(2), candidate));
    database.execute("DELETE FROM rows");
  }

private:
  static constexpr int64_t noId = INT64_MAX;
  static constexpr uint32_t noRecent = UINT32_MAX;
  /// The place of its picker in `pickers`, above the digest.
  using Key = int64_t;
  struct Recent {
    int64_t id; ///< 0 once it is taken out
    Key key;
    uint32_t next; ///< in its chain
  };

  static int64_t number(RowFate fate) { return static_cast<int64_t>(fate); }
  static Key keyOf(size_t place, uint32_t digest) { return static_cast<Key>(place << 32 | digest); }
  uint32_t &chainOf(Key key) { return chains[key & (chains.size() - 1)]; }
  auto mayBeIndexed(Key key) { return indexedBits[key & (indexedBits.size() - 1)]; }

  /// SQLite's own buffers have no slack.
  static RowView copyOut(RowView row, ByteBuffer &room) {
    room.clear();
    room.append(row.data(), row.size());
    return {room.data(), room.size()};
  }

  std::optional<Key> keyOfRow(size_t place, const NewRow &row) {
    const std::optional<uint32_t> digest =
        pickers[place] ? pickers[place]->digestOf(row.bytes.data()) : row.fingerprint(layout);
    return digest ? std::optional(keyOf(place, *digest)) : std::nullopt;
  }

  void remember(const NewRow &row, int64_t id) {
    for (size_t place = 0; place < pickers.size(); ++place)
      remember(keyOfRow(place, row), id);
  }

  void remember(std::optional<Key> key, int64_t id) {
    if (!key)
      return;
    if (recent.size() == mostRecent) {
      std::ranges::sort(recent, {}, [](const Recent &entry) { return std::pair(entry.key, entry.id); });
      for (const Recent &entry : recent)
        if (entry.id != 0) {
          insertAlike.with(entry.key, entry.id).run();
          mayBeIndexed(entry.key) = true;
        }
      recent.clear();
      std::ranges::fill(chains, noRecent);
    }
    recent.push_back({id, *key, std::exchange(chainOf(*key), recent.size())});
  }

  /// Gives all rows a key for the picker, if they have none.
  size_t placeOf(RowPicker *picker) {
    const size_t place = std::ranges::find(pickers, picker) - pickers.begin();
    if (place == pickers.size()) {
      pickers.push_back(picker);
      forEach([&](GroupRowId id, RowView row) { remember(keyOfRow(place, row), static_cast<int64_t>(id)); });
    }
    return place;
  }

  /// Nothing if the row is erased, or has another key by now.
  std::optional<RowView> rowWith(int64_t id, Key key, ByteBuffer &room) {
    const RowView row = liveRow.with(id).step() ? copyOut(liveRow.bytes(0), room) : RowView();
    liveRow.reset();
    return !row.empty() && keyOfRow(key >> 32, row) == key ? std::optional(row) : std::nullopt;
  }

  /// Shows `stop` the rows of the recent entries with a key, until it says so. Entries for which it says nothing go.
  void walkRecent(Key key, FunctionRef<std::optional<bool>(int64_t id)> stop) {
    for (uint32_t *link = &chainOf(key); *link != noRecent;) {
      Recent &entry = recent[*link];
      const std::optional<bool> answer = entry.key == key ? stop(entry.id) : false;
      if (answer == true)
        return;
      if (answer) {
        link = &entry.next;
      } else {
        entry.id = 0;
        *link = entry.next;
      }
    }
  }

  /// The first row after `id` that the index has for a key, or `noId`.
  int64_t nextIndexed(Key key, int64_t id) {
    const int64_t next = mayBeIndexed(key) && nextAlike.with(key, id).step() ? nextAlike.integer(0) : noId;
    nextAlike.reset();
    return next;
  }

  void visitPicked(size_t place, Pick pick, FunctionRef<void(GroupRowId, RowView)> visit) {
    const std::set<Key> keys{keyOf(place, pick.equal), keyOf(place, pick.failing)};
    ByteBuffer room;
    std::map<int64_t, Key> waiting;
    for (const Key key : keys)
      walkRecent(key, [&](int64_t id) {
        return rowWith(id, key, room) && waiting.emplace(id, key).second ? std::optional(false) : std::nullopt;
      });
    for (int64_t id = 0;;) {
      throwIfInterrupted();
      waiting.erase(id);
      std::pair<int64_t, Key> next =
          waiting.empty() ? std::pair(noId, Key{}) : std::pair<int64_t, Key>(*waiting.begin());
      for (const Key key : keys)
        if (const int64_t indexed = nextIndexed(key, id); indexed < next.first)
          next = {indexed, key};
      if (next.first == noId)
        return;
      if (const std::optional<RowView> row = rowWith(next.first, next.second, room))
        visit(id = next.first, *row);
      else
        dropAlike.with(next.second, next.first).run();
    }
  }

  GroupRowId find(const NewRow &row, FunctionRef<bool(GroupRowId, RowView)> accept) {
    const Key key = keyOf(placeOf(nullptr), row.fingerprint(layout));
    GroupRowId found = noGroupRow;
    const auto tryRow = [&](int64_t id) -> std::optional<bool> {
      const std::optional<RowView> other = rowWith(id, key, candidate);
      if (other && accept(id, *other))
        found = id;
      return other ? std::optional(found != noGroupRow) : std::nullopt;
    };
    walkRecent(key, tryRow);
    for (int64_t id = 0; found == noGroupRow && (id = nextIndexed(key, id)) != noId;)
      if (!tryRow(id).has_value())
        dropAlike.with(key, id).run();
    return found;
  }

  const RowLayout &layout;
  SqliteDatabase database;
  int64_t lastId = 0;
  unsigned searches = 0;
  std::vector<RowPicker *> pickers; ///< null stands for fingerprints
  size_t mostRecent;
  std::vector<Recent> recent;
  std::vector<uint32_t> chains;
  std::vector<bool> indexedBits; ///< clear for a key that the index cannot have
  ByteBuffer candidate;
  SqliteStatement insertLive = database.prepare("INSERT INTO rows VALUES (?, ?, ?, ?)");
  SqliteStatement insertErased = database.prepare("INSERT INTO rows VALUES (?, ?, ?, NULL)");
  SqliteStatement liveRow = database.prepare("SELECT bytes FROM rows WHERE id = ? AND bytes IS NOT NULL");
  SqliteStatement nextLive =
      database.prepare("SELECT id, bytes FROM rows WHERE id > ? AND bytes IS NOT NULL ORDER BY id LIMIT 1");
  SqliteStatement updateRow = database.prepare("UPDATE rows SET fate = iif(fate = ?, ?, fate), bytes = ? WHERE id = ?");
  SqliteStatement dropInserted = database.prepare("DELETE FROM rows WHERE id = ? AND fate = ?");
  SqliteStatement markErased = database.prepare("UPDATE rows SET fate = ?, bytes = NULL WHERE id = ?");
  SqliteStatement insertAlike = database.prepare("INSERT OR IGNORE INTO alike VALUES (?, ?)");
  SqliteStatement nextAlike = database.prepare("SELECT id FROM alike WHERE key = ? AND id > ? ORDER BY id LIMIT 1");
  SqliteStatement dropAlike = database.prepare("DELETE FROM alike WHERE key = ? AND id = ?");
};

} // namespace

std::unique_ptr<RowGroup> makeSpilledGroup(const RowLayout &layout, uint64_t memoryBytes) {
  return std::make_unique<SpilledGroup>(layout, memoryBytes);
}

} // namespace mloadc
