#include "runtime/store/embedded/block/segment_file.h"

#include "runtime/store/embedded/block/block.h"
#include "runtime/store/embedded/files/segment_vfs.h"
#include "runtime/store/embedded/files/vfs_file.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace mloadc::embedded {

SegmentFileWriter::SegmentFileWriter(const std::string &path)
    : database(path, SqliteDatabase::Mode::Create, segmentWritingVfs()) {
  // With the map of pages that auto_vacuum keeps, a reader reaches a column without reading the pages before it.
  database.execute("PRAGMA page_size = 4096; PRAGMA journal_mode = OFF; PRAGMA synchronous = FULL;"
                   "PRAGMA secure_delete = OFF; PRAGMA cache_size = 32; BEGIN; PRAGMA auto_vacuum = INCREMENTAL;"
                   "CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB)");
  insert = database.prepare("INSERT INTO blocks VALUES (?, ?)");
}

void SegmentFileWriter::add(uint32_t id, std::string_view block) { insert->with(id, SqliteBlob{block}).run(); }

void SegmentFileWriter::seal() { database.execute("COMMIT"); }

SegmentFileReader::SegmentFileReader(const std::string &path)
    : database(path, SqliteDatabase::Mode::Existing, segmentReadingVfs()) {
  database.execute("PRAGMA cache_size = 24; PRAGMA cell_size_check = ON");
}

SegmentFileReader::~SegmentFileReader() { sqlite3_blob_close(blob); }

void SegmentFileReader::select(const BlockRef &block) {
  if (selected == block.id)
    return;
  selected = 0;
  const int code = blob ? sqlite3_blob_reopen(blob, block.id)
                        : sqlite3_blob_open(database.handle(), "main", "blocks", "data", block.id, 0, &blob);
  if (code == SQLITE_ERROR || (code == SQLITE_OK && sqlite3_blob_bytes(blob) != static_cast<int>(block.bytes)))
    throw Damage(fmt::format("block {} is missing", block.id));
  database.check(code);
  selected = block.id;
}

void SegmentFileReader::read(size_t offset, std::span<char> out) {
  database.check(sqlite3_blob_read(blob, out.data(), static_cast<int>(out.size()), static_cast<int>(offset)));
}

void SegmentFileReader::checkStructure() {
  SqliteStatement check = database.prepare("PRAGMA quick_check(1)");
  if (!check.step() || check.bytes(0) != "ok")
    throw Damage("SQLite finds its pages inconsistent");
}

SegmentWriter::SegmentWriter(const AmpMap &amps, unsigned amp, unsigned copies, LockSet &pins, std::string table)
    : amps(amps), amp(amp), table(std::move(table)) {
  amps.requireUp(amp, copies, this->table);
  segment.number = freshFileNumber();
  for (unsigned copy = 0; copy < copies; ++copy)
    if (amps.isUp(amp, copy))
      pins.pin(segment.files[copy] = freshFileNumber());
}

template <typename Action> void SegmentWriter::withEachCopy(Action action) {
  for (unsigned copy = 0; copy < mostCopies; ++copy) {
    if (segment.files[copy] == 0)
      continue;
    const unsigned holder = amps.holder(amp, copy);
    try {
      if (action(copy))
        continue;
    } catch (const SqliteError &) {
      if (fileExists(amps.folder(holder)))
        throw;
    }
    if (segment.files[1 - copy] == 0)
      throw JobError(
          fmt::format("AMP {} lost its folder while {} was written, and no other AMP has a copy", holder, table));
    files[copy].reset();
    segment.files[copy] = 0;
  }
}

BlockRef SegmentWriter::add(std::string_view block) {
  const std::scoped_lock lock(mutex);
  const uint32_t id = ++lastId;
  withEachCopy([&](unsigned copy) {
    if (!files[copy])
      files[copy].emplace(amps.segmentPath(amp, copy, segment.files[copy]));
    files[copy]->add(id, block);
    return true;
  });
  segment.bytes += block.size();
  return referenceTo(block, segment.number, id);
}

Segment SegmentWriter::seal() {
  withEachCopy([&](unsigned copy) {
    files[copy]->seal();
    files[copy].reset();
    return fileExists(amps.segmentPath(amp, copy, segment.files[copy]));
  });
  return segment;
}

} // namespace mloadc::embedded
