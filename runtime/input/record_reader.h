// Reads an import's records for many threads at once.
//
// A thread claims a chunk, splits it into batches, and retires it. Claiming and retiring are serial and keep the
// input's order; splitting is not, and for a plain text file it includes the reading. So a chunk learns its
// record numbers only when it retires, and until then a record is known by its place in the chunk.
#pragma once

#include "runtime/kernel/abi.h"
#include "runtime/plan/input_spec.h"
#include "runtime/support/paths.h"
#include "runtime/support/warning.h"
#include "runtime/values/rules.h"

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mloadc {

/// A record that the client itself rejects. It reaches no batch and no error table.
struct BadRecord {
  uint32_t place = 0; ///< in its chunk
  std::string reason;
  std::string bytes;   ///< as it was read
  bool mended = false; ///< then it is in a batch after all, and only the error file is to know
};

/// What splitting a whole chunk found.
struct ChunkSummary {
  uint32_t records = 0;    ///< all that take a number, skipped ones too
  uint32_t considered = 0; ///< less those before FROM, and empty lines
  std::vector<BadRecord> badRecords;
  uint32_t surplusRecords = 0; ///< with items beyond the layout
  uint32_t firstSurplusPlace = 0;
  bool highBytes = false; ///< bytes above 127, where no character set was named
  WarningTally warnings;  ///< by place in the chunk
};

/// One thread's buffers, reused from chunk to chunk.
class Chunk {
public:
  virtual ~Chunk() = default;
  /// Null when the chunk is used up. A batch lasts until the next call.
  virtual const RecordBatch *nextBatch() = 0;
  /// Appends a record of the current batch as Teradata's HostData has it: the fields in their binary form.
  virtual void appendHostData(uint32_t index, ByteBuffer &out) const = 0;
  /// Once the chunk is used up.
  virtual const ChunkSummary &summary() const = 0;
};

struct ChunkLimits {
  size_t bytes = 0;              ///< roughly; never more than WorkHeader::maxRecordsInChunk records either
  uint64_t records = UINT64_MAX; ///< exactly, in `ChunkSummary::records`
  /// For a pipe: give what has come, perhaps nothing, rather than wait longer than this.
  std::optional<std::chrono::milliseconds> wait;
};

struct Claim {
  bool atEnd = false;              ///< there is no chunk, and no further record
  std::optional<uint32_t> records; ///< known at once whenever `ChunkLimits::records` is set
  bool isSlight = false;           ///< a small file of many, which should not count as a whole chunk
};

/// A prefix of an input, for a checkpoint.
struct InputPosition {
  uint64_t records = 0;
  uint64_t bytes = 0;
  uint64_t digest = 0;       ///< of those bytes, however they were chunked
  std::string inmodState;    ///< what the routine gave at the checkpoint, or how far each of several files was read
  uint64_t recordLength = 0; ///< if the records have a fixed one; the first release did not store it
};

/// Unreadable input and broken framing are a JobError that names the file, the record and the likely cause.
class RecordReader {
public:
  /// With `resume`, reads past that prefix, from a pipe too, and throws if it has changed.
  static std::unique_ptr<RecordReader> open(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                            const std::optional<InputPosition> &resume);
  /// The same for a name that is only one file's, whatever characters it has.
  static std::unique_ptr<RecordReader> openOne(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                               const InputPosition &start);

  /// Throws what `open` would for a missing file, without opening a pipe or starting a routine.
  static void checkExists(const InputSpec &spec, const PathMap &paths);
  /// Throws if a regular file no longer starts with `prefix`. One that is gone, or a pipe, passes.
  /// Gives whether more follows.
  static bool checkUnchanged(const InputSpec &spec, const PathMap &paths, const InputPosition &prefix);
  /// Throws if `--lrecl` now gives another length than the prefix was read with.
  static void checkSameLength(const InputSpec &spec, const InputPosition &prefix);
  /// The size of the input once decompressed, roughly; nothing for a pipe or a routine.
  static std::optional<uint64_t> expectedBytes(const InputSpec &spec, const PathMap &paths);

  virtual ~RecordReader() = default;

  virtual std::unique_ptr<Chunk> newChunk() = 0;
  /// One thread at a time, though another may be in `retire`.
  virtual Claim claim(Chunk &chunk, const ChunkLimits &limits) = 0;
  /// In the order of claiming. Gives the number of the chunk's first record, from 1.
  virtual uint64_t retire(Chunk &chunk) = 0;
  /// For a message: the file and the number of a record of the chunk that is to retire next.
  virtual std::string placeOf(const Chunk &chunk, uint32_t place) const = 0;
  /// The bytes retired so far, to compare with `expectedBytes`. From the thread that retires.
  virtual uint64_t retiredBytes() const = 0;
  /// With every claimed chunk retired. An INMOD routine is asked for its position unless the input has ended.
  virtual InputPosition checkpoint() = 0;
  /// After the last record, when the import has succeeded.
  virtual void close() = 0;

  /// Why the first records might fail, judged by their bytes: another delimiter, a header row, UTF-16, the wrong
  /// FORMAT, a length that is off by the line end. Empty if nothing stands out.
  virtual std::string likelyCause() const = 0;
  /// For the log, once a record has been claimed: how the records' length was settled, if the script did not say.
  virtual std::string framingNote() const = 0;
};

} // namespace mloadc
