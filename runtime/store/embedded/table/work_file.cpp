// A work table's bytes are one plain file on one AMP, and with fallback a second on another. The file is created by
// the first write. Its reader has the checksums, so a copy that is short is merely one that fails them. But a copy
// that missed a restart may hold intact runs which that restart replaced, so a note names it until it is written anew.
#include "runtime/store/embedded/table/work_file.h"

#include "runtime/spool/work_table.h"
#include "runtime/store/embedded/files/vfs_file.h"
#include "runtime/support/bytes.h"
#include "runtime/support/interrupt.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::embedded {
namespace {

constexpr std::string_view staleCopyNote = "stale-copy";
constexpr size_t workCopyBytes = size_t{1} << 20;
constexpr size_t leastWritebackBytes = size_t{64} << 10;

unsigned homeAmpOf(const HeldTable &workTable) { return workTable.table.id % workTable.amps.count(); }

void copyFile(const std::string &from, const std::string &to) {
  VfsFile source(from, VfsFile::Access::Read);
  VfsFile target(to, VfsFile::Access::Write);
  ByteBuffer buffer;
  const uint64_t size = source.size();
  for (uint64_t offset = 0; offset < size; offset += buffer.size()) {
    throwIfInterrupted();
    buffer.resize(std::min<uint64_t>(workCopyBytes, size - offset));
    source.read(offset, {buffer.data(), buffer.size()});
    target.write(offset, {buffer.data(), buffer.size()});
  }
  target.truncate(size);
  target.sync();
}

/// With both AMPs up, replaces a copy that is stale or absent by the other. Gives the copy that is still stale.
std::optional<unsigned> reconcileCopies(StoreFolder &folder, const HeldTable &workTable) {
  const AmpMap &amps = workTable.amps;
  const unsigned amp = homeAmpOf(workTable);
  if (amps.copiesFor(workTable.table.fallback) < mostCopies)
    return std::nullopt;
  const std::optional<std::string> note = folder.dictionary()->note(workTable.table.name, staleCopyNote);
  const std::optional<unsigned> stale = note ? std::optional<unsigned>(std::stoi(*note)) : std::nullopt;
  if (!amps.isUp(amp, 0) || !amps.isUp(amp, 1))
    return stale;
  const auto pathOf = [&](unsigned copy) { return amps.workPath(amp, copy, workTable.table.id); };
  const unsigned source = stale ? 1 - *stale : fileExists(pathOf(0)) ? 0 : 1;
  if (fileExists(pathOf(source)) && (stale || !fileExists(pathOf(1 - source))))
    copyFile(pathOf(source), pathOf(1 - source));
  else if (stale)
    removeFile(pathOf(*stale));
  if (stale)
    folder.transact([&](Dictionary &dictionary) { dictionary.eraseNote(workTable.table.id, staleCopyNote); });
  return std::nullopt;
}

bool isIntactCopy(const std::string &path, uint64_t bytes) try {
  VfsFile file(path, VfsFile::Access::Read);
  return holdsIntactRuns(bytes, [&](uint64_t offset, std::span<char> out) { return file.read(offset, out); });
} catch (const SqliteError &) {
  return false;
}

/// Reads each piece from whichever of two damaged copies has it intact, as a restart would.
class DamagedCopies final : public WorkFile {
public:
  /// With `mends`, a piece that only the second copy has is written to the first.
  DamagedCopies(const std::string &firstPath, const std::string &secondPath, bool mends)
      : first(firstPath, mends ? VfsFile::Access::Write : VfsFile::Access::Read),
        second(secondPath, VfsFile::Access::Read), mends(mends) {}

  bool read(uint64_t offset, std::span<char> out, const std::function<bool()> &intact) override {
    if (first.read(offset, out) && intact())
      return true;
    if (!second.read(offset, out) || !intact())
      return false;
    if (mends)
      first.write(offset, {out.data(), out.size()});
    return true;
  }
  void write(uint64_t, std::string_view, bool) override { MLOADC_INVARIANT(false); }
  void truncate(uint64_t) override {} // a running job may have written more
  void sync() override { first.sync(); }

private:
  VfsFile first, second;
  bool mends;
};

/// Whether two damaged copies hold all the runs between them. With `mends`, the first then does so alone.
bool areWholeTogether(const std::string &firstPath, const std::string &secondPath, uint64_t bytes, bool mends) try {
  auto copies = std::make_unique<DamagedCopies>(firstPath, secondPath, mends);
  WorkFile &file = *copies;
  WorkTable runs(std::move(copies), firstPath, nullptr);
  runs.recover(bytes);
  for (const WorkStream stream : {WorkStream::Changes, WorkStream::Rejects})
    runs.forEachRow(stream, [](uint32_t, RowView) { throwIfInterrupted(); });
  if (mends)
    file.sync();
  return true;
} catch (const JobError &) {
  throwIfInterrupted(); // which is a JobError too
  return false;
}

/// Each thread that is at work on the file has a handle of its own.
class WorkCopy {
public:
  WorkCopy(std::string path, std::string folder) : path(std::move(path)), folder(std::move(folder)) {}

  template <typename Action> void use(Action action) {
    std::unique_ptr<VfsFile> file;
    if (const std::scoped_lock lock(mutex); !idle.empty()) {
      file = std::move(idle.back());
      idle.pop_back();
    }
    if (!file)
      file = std::make_unique<VfsFile>(path, VfsFile::Access::Write);
    action(*file);
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(file));
  }

  /// A failure in the background is known only to the handle that started it.
  void awaitWritebacks() {
    const std::scoped_lock lock(mutex);
    for (const std::unique_ptr<VfsFile> &file : idle)
      file->awaitWriteback();
  }

  bool exists() {
    const std::scoped_lock lock(mutex);
    return !idle.empty() || fileExists(path);
  }

  const std::string path;
  const std::string folder;
  std::atomic<bool> lost = false;

private:
  std::mutex mutex;
  std::vector<std::unique_ptr<VfsFile>> idle;
};

class AmpWorkFile : public WorkFile {
public:
  AmpWorkFile(std::shared_ptr<StoreFolder> folder, const TableName &name)
      : store(std::move(folder)), held(store->pin(name)), amp(homeAmpOf(held)) {
    const unsigned count = held.amps.copiesFor(held.table.fallback);
    held.amps.requireUp(amp, count, name.text());
    held.locks->pin(pinByteOf(held.table.id));
    if (const std::optional<unsigned> stale = reconcileCopies(*store, held); stale && held.amps.isUp(amp, *stale))
      throw JobError(fmt::format("AMP {0} is down, and has the only whole copy of {1}; bring it back with `mloadc amp "
                                 "up {0}`",
                                 held.amps.holder(amp, 1 - *stale), name.text()));
    for (unsigned copy = 0; copy < count; ++copy)
      if (held.amps.isUp(amp, copy))
        copies.push_back(std::make_unique<WorkCopy>(held.amps.workPath(amp, copy, held.table.id),
                                                    held.amps.folder(held.amps.holder(amp, copy))));
      else
        unnotedDownCopy = copy;
  }

  void write(uint64_t offset, std::string_view bytes, bool durable) override {
    noteDownCopyAsStale();
    changeEach(true, [&](VfsFile &file) {
      file.write(offset, bytes);
      if (durable && bytes.size() >= leastWritebackBytes)
        file.startWriteback(offset, bytes.size());
    });
  }

  bool read(uint64_t offset, std::span<char> out, const std::function<bool()> &intact) override {
    for (const auto &copy : copies) {
      bool whole = false;
      try {
        if (copy->exists())
          copy->use([&](VfsFile &file) { whole = file.read(offset, out); });
      } catch (const SqliteError &) {
        if (copy == copies.back())
          throw;
      }
      if ((whole || out.empty()) && intact())
        return true;
    }
    return false;
  }

  void truncate(uint64_t size) override {
    changeEach(false, [&](VfsFile &file) { file.truncate(std::min(size, file.size())); });
  }

  void sync() override {
    changeEach(false, [](VfsFile &file) { file.sync(); });
    for (const auto &copy : copies)
      if (!copy->lost)
        copy->awaitWritebacks();
  }

private:
  void noteDownCopyAsStale() {
    const std::scoped_lock lock(noteMutex);
    if (!unnotedDownCopy)
      return;
    store->transact([&](Dictionary &dictionary) {
      dictionary.setNote(held.table.id, staleCopyNote, std::to_string(*unnotedDownCopy));
    });
    unnotedDownCopy.reset();
  }

  /// Gives up a copy whose AMP has lost its folder, as long as another is left.
  template <typename Action> void changeEach(bool create, Action action) {
    for (const auto &copy : copies)
      try {
        if (!copy->lost && (create || copy->exists()))
          copy->use(action);
      } catch (const SqliteError &) {
        if (fileExists(copy->folder))
          throw;
        copy->lost = true;
      }
    if (std::ranges::all_of(copies, [](const auto &copy) { return copy->lost.load(); }))
      throw JobError(fmt::format("AMP {} lost its folder while {} was written, and no other AMP has a copy", amp,
                                 held.table.name.text()));
  }

  std::shared_ptr<StoreFolder> store;
  HeldTable held;
  unsigned amp;
  std::mutex noteMutex;
  std::optional<unsigned> unnotedDownCopy;
  std::vector<std::unique_ptr<WorkCopy>> copies;
};

} // namespace

std::unique_ptr<WorkFile> makeWorkFile(std::shared_ptr<StoreFolder> folder, const TableName &workTable) {
  return std::make_unique<AmpWorkFile>(std::move(folder), workTable);
}

void refreshWorkFile(StoreFolder &folder, const TableName &workTable) {
  if (const HeldTable held = folder.pin(workTable); held.locks->tryTake(pinByteOf(held.table.id)))
    reconcileCopies(folder, held);
}

void verifyWorkFile(StoreFolder &folder, const TableName &workTable,
                    const std::function<uint64_t(const TableName &)> &durableBytes, bool repair,
                    MaintenanceReport &report) {
  const HeldTable held = folder.pin(workTable);
  const AmpMap &amps = held.amps;
  const unsigned amp = homeAmpOf(held);
  const bool mayRepair = repair && held.locks->tryTake(pinByteOf(held.table.id));
  const uint64_t bytes = durableBytes(workTable);
  const auto pathOf = [&](unsigned copy) { return amps.workPath(amp, copy, held.table.id); };
  std::vector<unsigned> intact, damaged;
  for (unsigned copy = 0; bytes != 0 && copy < amps.copiesFor(held.table.fallback); ++copy)
    if (amps.isUp(amp, copy) && folder.dictionary()->note(workTable, staleCopyNote) != std::to_string(copy))
      (isIntactCopy(pathOf(copy), bytes) ? intact : damaged).push_back(copy);
  if (folder.dictionary()->idOf(workTable) != held.table.id)
    return; // its task has just ended
  const bool mayResume = damaged.size() == mostCopies && areWholeTogether(pathOf(0), pathOf(1), bytes, false);
  if (mayResume && mayRepair && areWholeTogether(pathOf(0), pathOf(1), bytes, true) && isIntactCopy(pathOf(0), bytes))
    intact.push_back(0);
  for (const unsigned copy : damaged) {
    const std::string problem =
        fmt::format("{}: the {} copy of the work table on AMP {} is damaged: {}", workTable.text(),
                    copy == 0 ? "primary" : "fallback", amps.holder(amp, copy), pathOf(copy));
    if (mayRepair && !intact.empty()) {
      if (copy != intact.front())
        copyFile(pathOf(intact.front()), pathOf(copy));
      report.notes.push_back("Repaired: " + problem);
    } else {
      report.problems.push_back(problem +
                                (mayResume ? "; the other copy has what it lacks, so the job can resume" : ""));
    }
  }
}

} // namespace mloadc::embedded
