#include "runtime/spool/work_table.h"

#include "runtime/support/digest.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/invariant.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace mloadc {

/// Part of the store's format: see docs/internals/store-format.md.
struct RunHeader {
  struct Entry {
    uint32_t end; ///< of the slice, from the start of the run
    uint32_t rows;
    uint32_t checksum;
  };

  uint64_t checksum; ///< of the rest of the header
  uint64_t offset;   ///< in the file, so that a misplaced run is noticed
  uint64_t firstRecord;
  uint32_t import;
  uint32_t stream;
  std::array<Entry, hashRangeCount> slices;
  RowPattern pattern;

  uint32_t begin(unsigned range) const { return range == 0 ? sizeof(RunHeader) : slices[range - 1].end; }
  uint32_t size() const { return slices.back().end; }
  bool isIntactAt(uint64_t place) const { return checksum == computeChecksum() && offset == place; }
  uint64_t computeChecksum() const {
    return digestOf({reinterpret_cast<const char *>(this) + sizeof checksum, sizeof(RunHeader) - sizeof checksum});
  }
};

namespace {

uint32_t sliceChecksum(const char *rows, size_t bytes) { return static_cast<uint32_t>(digestOf({rows, bytes})); }

void checksumSlices(RunHeader &header, const char *run) {
  for (unsigned range = 0; range < hashRangeCount; ++range)
    header.slices[range].checksum =
        sliceChecksum(run + header.begin(range), header.slices[range].end - header.begin(range));
}

/// All of a run goes to one range, a few hundred rows to a hash.
void assignHashes(std::span<char> rows, uint64_t runNumber) {
  constexpr unsigned rowsToAHash = 256;
  const uint32_t first = finishHash(mixHash(hashSeed, runNumber)) & 0xfff00000;
  uint32_t count = 0;
  for (size_t at = 0; at < rows.size(); at += WorkRow(&rows[at]).size())
    storeAs<uint32_t>(&rows[at], first + count++ / rowsToAHash);
}

} // namespace

WorkTable::WorkTable(std::unique_ptr<WorkFile> file, std::string name, RetainedMemory *memory)
    : file(std::move(file)), name(std::move(name)), memory(memory),
      // Successive jobs should not all add their keyless rows to the same range.
      keylessRuns(std::chrono::system_clock::now().time_since_epoch().count()) {}

void WorkTable::recover(uint64_t bytes) {
  while (fileBytes < bytes) {
    throwIfInterrupted();
    RunHeader header;
    if (!file->read(fileBytes, {reinterpret_cast<char *>(&header), sizeof header},
                    [&] { return header.isIntactAt(fileBytes); }))
      failDamaged();
    addRun(header, nullptr);
  }
  MLOADC_INVARIANT(fileBytes == bytes);
  file->truncate(bytes);
  durableBytes = bytes;
}

void WorkTable::prepare(std::span<char> rows, WorkStream stream, bool keyed, PreparedRun &run) {
  run.size = 0;
  if (rows.empty())
    return;
  if (!keyed)
    assignHashes(rows, keylessRuns++);
  RunHeader header{};
  header.stream = static_cast<uint32_t>(stream);
  header.pattern = RowPattern::of(rows, [&](const WorkRow &row) {
    RunHeader::Entry &slice = header.slices[hashRangeOf(row.hash())];
    slice.end += row.size();
    ++slice.rows;
  });
  const RowPacker packer(header.pattern);
  for (unsigned range = 0; range < hashRangeCount; ++range)
    header.slices[range].end += header.begin(range) - header.slices[range].rows * packer.saving();

  run.size = header.size();
  run.start = memory ? memory->take(run.size, excessOfFullestRange) : nullptr;
  run.retained = run.start != nullptr;
  if (!run.retained) {
    run.buffer.resize(run.size);
    run.start = run.buffer.data();
  }
  std::array<char *, hashRangeCount + 1> starts{run.start + sizeof header};
  for (unsigned range = 0; range < hashRangeCount; ++range)
    starts[range + 1] = run.start + header.slices[range].end;
  auto cursors = starts;
  packer.scatter(rows, cursors.data(), &starts[1]);
  MLOADC_INVARIANT(std::equal(starts.begin() + 1, starts.end(), cursors.begin()));
  if (!run.retained)
    checksumSlices(header, run.start);
  storeAs(run.start, header);
}

void WorkTable::append(PreparedRun &run, uint32_t import, uint64_t firstRecord) {
  if (run.size == 0)
    return;
  auto header = loadAs<RunHeader>(run.start);
  header.offset = run.offset = fileBytes;
  header.firstRecord = firstRecord;
  header.import = import;
  header.checksum = header.computeChecksum();
  storeAs(run.start, header);
  addRun(header, run.retained ? run.start : nullptr);
  if (!memory)
    return;
  const auto &changes = ranges[static_cast<size_t>(WorkStream::Changes)];
  if (const auto fullest = static_cast<double>(std::ranges::max_element(changes, {}, &Range::rows)->rows); fullest > 0)
    excessOfFullestRange =
        std::max(fullest / static_cast<double>(rowCount(WorkStream::Changes)) - 1.0 / hashRangeCount, 0.0);
}

void WorkTable::addRun(const RunHeader &header, char *retained) {
  MLOADC_INVARIANT(header.offset == fileBytes);
  const auto index = static_cast<uint32_t>(runs.size());
  runs.push_back(
      {header.firstRecord, header.import, header.offset, retained, retained == nullptr, RowPacker(header.pattern)});
  for (unsigned number = 0; number < hashRangeCount; ++number) {
    const RunHeader::Entry &entry = header.slices[number];
    if (entry.rows == 0)
      continue;
    Range &range = ranges.at(header.stream)[number];
    const uint32_t bytes = entry.end - header.begin(number) + entry.rows * runs.back().packer.saving();
    range.slices.push_back({index, header.begin(number), bytes, entry.rows, entry.checksum});
    range.rows += entry.rows;
  }
  fileBytes += header.size();
}

void WorkTable::write(PreparedRun &run) {
  if (run.size != 0 && !run.retained)
    file->write(run.offset, {run.start, run.size}, memory == nullptr || durableBytes != 0);
  run.size = 0;
}

uint64_t WorkTable::persist() {
  if (durableBytes == fileBytes)
    return fileBytes;
  for (auto run = runs.rbegin(); run != runs.rend() && run->offset >= durableBytes; ++run) {
    if (run->written)
      continue;
    throwIfInterrupted();
    auto header = loadAs<RunHeader>(run->retained);
    checksumSlices(header, run->retained);
    header.checksum = header.computeChecksum();
    storeAs(run->retained, header);
    file->write(run->offset, {run->retained, header.size()}, true);
    run->written = true;
  }
  file->sync();
  return durableBytes = fileBytes;
}

WorkTable::Range WorkTable::range(WorkStream stream, unsigned index) const {
  Range result = stream == WorkStream::Changes ? range(WorkStream::EarlyChanges, index) : Range();
  const Range &own = ranges[static_cast<size_t>(stream)][index];
  result.slices.insert(result.slices.end(), own.slices.begin(), own.slices.end());
  result.rows += own.rows;
  return result;
}

uint64_t WorkTable::rowCount(WorkStream stream, unsigned range) const {
  return ranges[static_cast<size_t>(stream)][range].rows +
         (stream == WorkStream::Changes ? rowCount(WorkStream::EarlyChanges, range) : 0);
}

uint64_t WorkTable::rowCount(WorkStream stream) const {
  uint64_t rows = 0;
  for (unsigned range = 0; range < hashRangeCount; ++range)
    rows += rowCount(stream, range);
  return rows;
}

const char *WorkTable::packedRows(const Slice &slice, char *room) const {
  const Run &source = runs[slice.run];
  if (source.retained)
    return source.retained + slice.offset;
  const size_t bytes = bytesToRead(slice);
  if (!file->read(source.offset + slice.offset, {room, bytes},
                  [&] { return sliceChecksum(room, bytes) == slice.checksum; }))
    failDamaged();
  return room;
}

void WorkTable::load(const Slice &slice, char *out, ByteBuffer &scratch) const {
  scratch.resize(bytesToRead(slice));
  runs[slice.run].packer.unpack(packedRows(slice, scratch.data()), slice.rows, out);
}

void WorkTable::forEachRow(WorkStream stream, FunctionRef<void(uint32_t, RowView)> visit) const {
  ByteBuffer room;
  ByteBuffer scratch;
  for (unsigned index = 0; index < hashRangeCount; ++index)
    for (const Slice &slice : range(stream, index).slices) {
      room.resize(slice.bytes);
      load(slice, room.data(), scratch);
      const char *at = room.data();
      for (const char *end = at + slice.bytes; at < end; at += WorkRow(at).size())
        visit(slice.run, {at, WorkRow(at).size()});
    }
}

bool holdsIntactRuns(uint64_t bytes, FunctionRef<bool(uint64_t, std::span<char>)> read) {
  ByteBuffer run;
  RunHeader header;
  for (uint64_t offset = 0; offset < bytes; offset += header.size()) {
    throwIfInterrupted();
    if (!read(offset, {reinterpret_cast<char *>(&header), sizeof header}) || !header.isIntactAt(offset))
      return false;
    run.resize(header.size());
    if (!read(offset, {run.data(), run.size()}))
      return false;
    checksumSlices(header, run.data());
    if (!header.isIntactAt(offset))
      return false;
  }
  return true;
}

void WorkTable::failDamaged() const {
  throw JobError(fmt::format("work table {} is damaged, so its task cannot go on. Give the job up with "
                             "`mloadc abandon`, which says what each target then holds",
                             name));
}

} // namespace mloadc
