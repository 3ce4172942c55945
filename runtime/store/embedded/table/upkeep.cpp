#include "runtime/store/embedded/table/upkeep.h"

#include "runtime/store/embedded/block/part_writer.h"
#include "runtime/store/embedded/dictionary/mirror.h"
#include "runtime/store/embedded/files/vfs_file.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/parallel.h"

#include <algorithm>

namespace mloadc::embedded {
namespace {

constexpr unsigned copyingThreads = 4;

bool lacksCopy(const AmpMap &amps, unsigned amp, const Segment &segment, unsigned copy) {
  return amps.isUp(amp, copy) && !hasCopy(amps, amp, segment, copy);
}

/// Writes the live blocks of a segment to a new file, under the same ids.
uint64_t writeCopy(PartReader &part, const Run &run, const Segment &segment, unsigned copy, LockSet &pins) {
  Slice &slice = part.slice(run.amp);
  const std::vector<BlockRef> blocks = slice.blocksIn(run, segment);
  const uint64_t number = freshFileNumber();
  pins.pin(number);
  SegmentFileWriter file(part.amps.segmentPath(run.amp, copy, number));
  BlockImage image;
  for (const BlockRef &block : blocks) {
    throwIfInterrupted();
    image.reset(block);
    slice.loadAll(image);
    file.add(block.id, image.bytes());
  }
  file.seal();
  return number;
}

bool needsTidying(const Object &table, const AmpMap &amps) {
  for (const Part &part : table.contents.parts)
    for (const Run &run : part) {
      if (needsCompaction(part, run.amp))
        return true;
      for (const Segment &segment : run.segments)
        for (unsigned copy = 0; copy < amps.copiesFor(table.table.fallback); ++copy)
          if (lacksCopy(amps, run.amp, segment, copy))
            return true;
    }
  return false;
}

// With an AMP down, compacting would leave fewer copies than there are.
void compact(HeldTable &held) {
  if (std::ranges::any_of(held.amps.amps, &AmpMap::Amp::down))
    return;
  for (size_t position = 0; position < held.contents.parts.size(); ++position) {
    Part &part = held.contents.parts[position];
    PartWriter writer(held.amps, shapeOf(held.table, held.contents, position), part, *held.locks);
    for (unsigned amp = 0; amp < held.amps.count(); ++amp)
      if (needsCompaction(part, amp))
        writer.markChanged(amp);
    sealParts({&writer}, true);
    part = writer.part();
  }
}

std::vector<NumberedFile> listCollectable(const AmpMap &amps) {
  std::vector<NumberedFile> files;
  for (unsigned amp = 0; amp < amps.count(); ++amp)
    for (const std::string_view prefix : {segmentPrefix, workPrefix})
      if (!amps.amps[amp].down)
        for (NumberedFile &file : listNumbered(amps.folder(amp), prefix))
          files.push_back(std::move(file));
  return files;
}

} // namespace

Restoration restoreCopies(Object &table, const AmpMap &amps, LockSet &pins, const std::set<uint64_t> &badFiles) {
  Restoration result;
  std::mutex mutex;
  for (size_t position = 0; position < table.contents.parts.size(); ++position) {
    Part &part = table.contents.parts[position];
    PartReader reader(amps, shapeOf(table.table, table.contents, position), part);
    std::vector<std::tuple<const Run *, Segment *, unsigned>> wanted;
    for (Run &run : part)
      for (Segment &segment : run.segments)
        for (unsigned copy = 0; copy < amps.copiesFor(table.table.fallback); ++copy)
          if (lacksCopy(amps, run.amp, segment, copy) || badFiles.contains(segment.files[copy]))
            wanted.emplace_back(&run, &segment, copy);
    forEachInParallel(wanted.size(), copyingThreads, [&](size_t item, unsigned) {
      const auto [run, segment, copy] = wanted[item];
      try {
        segment->files[copy] = writeCopy(reader, *run, *segment, copy, pins);
        const std::scoped_lock lock(mutex);
        ++result.filesWritten;
      } catch (const Damage &damage) {
        const std::scoped_lock lock(mutex);
        result.failures.emplace_back(damage.what());
      }
    });
  }
  return result;
}

void commitMoves(StoreFolder &folder, const Object &table, const std::vector<Part> &before) {
  if (filesOf(table.contents.parts) == filesOf(before))
    return;
  folder.transact([&](Dictionary &dictionary) {
    std::optional<Object> current = dictionary.find(table.table.name);
    if (!current || current->table.id != table.table.id)
      return;
    for (size_t part = 0; part < before.size(); ++part)
      replaceRuns(current->contents.parts[part], before[part], table.contents.parts[part]);
    dictionary.update(*current);
  });
}

std::optional<Restoration> tidyTable(StoreFolder &folder, const TableName &name) {
  if (const auto table = folder.dictionary()->find(name); !table || !needsTidying(*table, folder.dictionary()->amps()))
    return Restoration();
  std::optional<HeldTable> held = folder.tryLock(name);
  if (!held)
    return std::nullopt;
  const std::vector<Part> before = held->contents.parts;
  Restoration result = restoreCopies(*held, held->amps, *held->locks);
  try {
    if (result.failures.empty())
      compact(*held);
  } catch (const Damage &damage) {
    result.failures.emplace_back(damage.what());
  }
  commitMoves(folder, *held, before);
  return result;
}

// A writer pins a file before it creates it, and lets go only once the dictionary names it. So a file is garbage if
// the dictionary does not name it *after* its lock was free. A reader that pins it later looks again, and moves on.
void collectGarbage(StoreFolder &folder, Mirror when) {
  if (folder.commitInDoubt)
    return;
  folder.recentCommits = 0;
  std::vector<NumberedFile> files = listCollectable(folder.dictionary()->amps());
  const auto spareThoseInUse = [&] {
    const std::vector<uint64_t> inUse = folder.dictionary()->numbersInUse();
    std::erase_if(files, [&](const NumberedFile &file) { return std::ranges::binary_search(inUse, file.number); });
  };
  spareThoseInUse();
  const auto locks = folder.newLocks();
  std::erase_if(files, [&](const NumberedFile &file) { return !locks->tryTake(pinByteOf(file.number)); });
  if (!files.empty())
    spareThoseInUse();
  try {
    if (when == Mirror::Always || std::ranges::any_of(files, isSegmentFile, &NumberedFile::number))
      mirrorDictionary(folder);
  } catch (const SqliteError &error) {
    // A full disk must not stand in the way of making room on it.
    if (!error.meansFullDisk())
      throw;
  }
  forEachInParallel(files.size(), copyingThreads, [&](size_t item, unsigned) { removeFile(files[item].path); });
}

} // namespace mloadc::embedded
