// The spool is the one way in which rows outgrow memory: scattered by hash range (this file), or as sorted runs
// (sorted_runs.h).
//
// A work table is a file of *runs*. A run is the work rows of one chunk of input, grouped by hash range and
// otherwise in input order, behind a header that lists its *slices*, one for each range:
//
//   | header | range 0 | range 1 | ... | range 255 | header | range 0 | ...
//
// Runs are appended in input order, so a range's slices, read from first to last, are in the order in which its
// changes must apply, and a checkpoint is just a length of the file. A restart cuts the file to that length and
// reads the headers back.
//
// The rows are packed by a pattern in the header: see row_packer.h.
//
// A run may be retained in memory instead of being written. Its place in the file stays a hole until `persist`.
#pragma once

#include "runtime/spool/retained_memory.h"
#include "runtime/spool/row_packer.h"
#include "runtime/spool/work_file.h"
#include "runtime/spool/work_row.h"
#include "runtime/support/function_ref.h"
#include "runtime/values/hash.h"

#include <array>
#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace mloadc {

enum class WorkStream : uint8_t {
  Changes,
  Rejects,      ///< finished rows of the target's ET table, so that one checkpoint covers both
  EarlyChanges, ///< read as part of Changes, before the others: the rows that a SQL statement removes
};

struct RunHeader;

/// One thread's run, between `prepare` and `write`.
class PreparedRun {
  friend class WorkTable;
  ByteBuffer buffer;
  char *start = nullptr;
  uint64_t size = 0;
  uint64_t offset = 0;
  bool retained = false;
};

class WorkTable {
public:
  struct Run {
    uint64_t firstRecord; ///< the number of the record whose place in the chunk is 0
    uint32_t import;
    uint64_t offset;
    char *retained; ///< null if it is only in the file
    bool written;
    RowPacker packer;
  };

  struct Slice {
    uint32_t run;
    uint32_t offset; ///< in the run
    uint32_t bytes;  ///< unpacked
    uint32_t rows;
    uint32_t checksum;
  };

  struct Range {
    std::vector<Slice> slices;
    uint64_t rows = 0;
  };

  /// `name` is for messages. Without `memory`, every run is written at once and is expected to be synced.
  WorkTable(std::unique_ptr<WorkFile> file, std::string name, RetainedMemory *memory);

  /// Takes up the runs in the first `bytes` of the file, and drops what follows.
  void recover(uint64_t bytes);

  /// Any thread. Rows that are not `keyed` get a hash here, which keeps them together and in order.
  void prepare(std::span<char> rows, WorkStream stream, bool keyed, PreparedRun &run);
  /// One thread at a time, in input order.
  void append(PreparedRun &run, uint32_t import, uint64_t firstRecord);
  /// Any thread, after `append`.
  void write(PreparedRun &run);
  /// With every run written: makes them all durable, and gives the length to `recover`.
  uint64_t persist();

  const Run &run(uint32_t index) const { return runs[index]; }
  Range range(WorkStream stream, unsigned index) const;
  uint64_t rowCount(WorkStream stream, unsigned range) const;
  uint64_t rowCount(WorkStream stream) const;
  uint64_t size() const { return fileBytes; }
  /// The room that `packedRows` needs.
  size_t bytesToRead(const Slice &slice) const {
    return runs[slice.run].retained ? 0 : slice.bytes - slice.rows * runs[slice.run].packer.saving();
  }
  /// Where a slice's packed rows are, after reading them into `room` if need be.
  const char *packedRows(const Slice &slice, char *room) const;
  /// Unpacks a slice's rows into `out`, which needs `bufferSlack`.
  void load(const Slice &slice, char *out, ByteBuffer &scratch) const;
  /// Visits every row of a stream, in no particular order. A row lasts for its call.
  void forEachRow(WorkStream stream, FunctionRef<void(uint32_t run, RowView workRow)> visit) const;

private:
  void addRun(const RunHeader &header, char *retained);
  [[noreturn]] void failDamaged() const;

  std::unique_ptr<WorkFile> file;
  std::string name;
  RetainedMemory *memory;
  std::vector<Run> runs;
  std::array<std::array<Range, hashRangeCount>, 3> ranges;
  uint64_t fileBytes = 0;
  uint64_t durableBytes = 0;
  std::atomic<uint64_t> keylessRuns;
  std::atomic<double> excessOfFullestRange = 0;
};

/// Whether the first `bytes` of one copy of a work table are runs that match their checksums. `read` is false if the
/// file ends too soon.
bool holdsIntactRuns(uint64_t bytes, FunctionRef<bool(uint64_t offset, std::span<char> out)> read);

} // namespace mloadc
