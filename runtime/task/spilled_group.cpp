#include "runtime/task/row_group.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/sqlite.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

SqliteDatabase openGroupDatabase(uint64_t cacheBytes) {
  SqliteDatabase database("");
  // An erased row has no fingerprint, so searches never meet it.
  database.execute(fmt::format("PRAGMA journal_mode=OFF; PRAGMA secure_delete=OFF; PRAGMA cache_size=-{}; BEGIN;"
                               "CREATE TABLE rows(id INTEGER PRIMARY KEY, fate, handle, fingerprint, bytes);"
                               "CREATE INDEX alike ON rows(fingerprint) WHERE fingerprint IS NOT NULL",
                               cacheBytes / 1024 + 1));
  return database;
}

class SpilledGroup final : public RowGroup {
public:
  SpilledGroup(const RowLayout &layout, uint64_t cacheBytes)
      : layout(layout), database(openGroupDatabase(cacheBytes)) {}

  void add(RowView row, RowFate fate, RowHandle handle) override {
    if (fate == RowFate::Erased)
      insertErased.with(number(fate), static_cast<int64_t>(handle)).run();
    else
      insertLive.with(number(fate), static_cast<int64_t>(handle), fingerprintOf(row), SqliteBlob{row}).run();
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

  bool holdsEqual(RowView row, GroupRowId except) override {
    return noGroupRow != find(row, [&](GroupRowId id, RowView other) {
             return id != except && layout.equal(row.data(), other.data());
           });
  }

  void replace(GroupRowId id, RowView row) override {
    updateRow
        .with(number(RowFate::Kept), number(RowFate::Replaced), fingerprintOf(row), SqliteBlob{row},
              static_cast<int64_t>(id))
        .run();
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
  static int64_t number(RowFate fate) { return static_cast<int64_t>(fate); }
  int64_t fingerprintOf(RowView row) const { return static_cast<int64_t>(layout.fingerprint(row.data())); }

  /// SQLite's own buffers have no slack.
  static RowView copyOut(RowView row, ByteBuffer &room) {
    room.clear();
    room.append(row.data(), row.size());
    return {room.data(), room.size()};
  }

  GroupRowId find(RowView row, FunctionRef<bool(GroupRowId, RowView)> accept) {
    GroupRowId found = noGroupRow;
    for (alike.with(fingerprintOf(row)); found == noGroupRow && alike.step();)
      if (accept(alike.integer(0), copyOut(alike.bytes(1), candidate)))
        found = alike.integer(0);
    alike.reset();
    return found;
  }

  const RowLayout &layout;
  SqliteDatabase database;
  ByteBuffer candidate;
  SqliteStatement insertLive = database.prepare("INSERT INTO rows VALUES (NULL, ?, ?, ?, ?)");
  SqliteStatement insertErased = database.prepare("INSERT INTO rows VALUES (NULL, ?, ?, NULL, NULL)");
  SqliteStatement nextLive =
      database.prepare("SELECT id, bytes FROM rows WHERE id > ? AND bytes IS NOT NULL ORDER BY id LIMIT 1");
  SqliteStatement alike = database.prepare("SELECT id, bytes FROM rows WHERE fingerprint = ?");
  SqliteStatement updateRow =
      database.prepare("UPDATE rows SET fate = iif(fate = ?, ?, fate), fingerprint = ?, bytes = ? WHERE id = ?");
  SqliteStatement dropInserted = database.prepare("DELETE FROM rows WHERE id = ? AND fate = ?");
  SqliteStatement markErased =
      database.prepare("UPDATE rows SET fate = ?, fingerprint = NULL, bytes = NULL WHERE id = ?");
};

} // namespace

std::unique_ptr<RowGroup> makeSpilledGroup(const RowLayout &layout, uint64_t cacheBytes) {
  return std::make_unique<SpilledGroup>(layout, cacheBytes);
}

} // namespace mloadc
