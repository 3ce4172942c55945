#include "runtime/apply/update_queue.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/sqlite.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

struct UpdateQueue::Overflow {
  explicit Overflow(uint64_t cacheBytes) {
    database.execute(fmt::format("PRAGMA journal_mode=OFF; PRAGMA secure_delete=OFF; PRAGMA cache_size=-{}; BEGIN;"
                                 "CREATE TABLE rows(hash, id, bytes)",
                                 cacheBytes / 1024 + 1));
  }

  SqliteDatabase database{""};
};

UpdateQueue::UpdateQueue(uint64_t memoryBytes) : memoryBytes(memoryBytes) {}

UpdateQueue::~UpdateQueue() = default;

void UpdateQueue::add(uint32_t hash, GroupRowId id, RowView row) {
  entries.push_back({hash, static_cast<uint32_t>(row.size()), id, bytes.size()});
  bytes.append(row.data(), row.size());
  if (bytes.size() + entries.size() * sizeof(Entry) > memoryBytes / 2)
    spill();
}

void UpdateQueue::spill() {
  if (!overflow)
    overflow = std::make_unique<Overflow>(memoryBytes / 4);
  SqliteStatement insert = overflow->database.prepare("INSERT INTO rows VALUES (?, ?, ?)");
  for (const Entry &entry : entries)
    insert.with(int64_t{entry.hash}, static_cast<int64_t>(entry.id), SqliteBlob{view(entry)}).run();
  entries.clear();
  bytes.clear();
}

void UpdateQueue::drain(FunctionRef<void(GroupRowId, RowView)> visit) {
  if (overflow) {
    spill();
    for (SqliteStatement rows = overflow->database.prepare("SELECT id, bytes FROM rows ORDER BY hash, id"); rows.step();
         bytes.clear()) {
      throwIfInterrupted();
      const RowView row = rows.bytes(1);
      bytes.append(row.data(), row.size()); // SQLite's own buffers have no slack
      visit(rows.integer(0), {bytes.data(), bytes.size()});
    }
    overflow.reset();
    return;
  }
  std::ranges::sort(entries, {}, [](const Entry &entry) { return std::pair(entry.hash, entry.id); });
  for (const Entry &entry : entries)
    visit(entry.id, view(entry));
  entries.clear();
  bytes.clear();
}

} // namespace mloadc
