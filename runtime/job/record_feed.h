// The records of BTEQ's IMPORT, or of an export's, as the values of their fields. It holds a chunk of them at a time.
#pragma once

#include "runtime/input/record_reader.h"
#include "runtime/query/memory_table.h"
#include "runtime/support/errors.h"

#include <deque>

namespace mloadc {

class RecordFeed {
public:
  RecordFeed(InputSpec input, const DataRules &rules, const PathMap &paths, uint64_t memoryBytes);

  /// Whether there is a further record. It may read, which ends the life of the values that were given.
  bool hasMore();
  /// How many records from the next one on are sound, and in hand.
  size_t soundAhead() const { return (faults.empty() ? numbers.size() : faults.front().beforeRow) - row; }
  /// If none is: passes over the next record, and says what is wrong with it.
  DatabaseError takeFault();
  /// Before that: the record, if the reader itself refused or mended it.
  const std::optional<BadRecord> &badRecord() const { return faults.front().record; }

  /// The fields of the next record; and the next `count` records as a table.
  std::span<const Value> fields();
  TableReader &table(size_t count);
  void advance(size_t count);

  /// In the file, from 1.
  uint64_t nextNumber() const { return std::max(passed + 1, input.firstRecord); }

  /// How much of the input has been read.
  InputPosition position() { return reader->checkpoint(); }

  const InputSpec input;

private:
  struct Fault {
    size_t beforeRow;
    uint64_t number;
    ErrorCode code;
    std::string reason;
    std::optional<BadRecord> record = {};
  };

  void readChunk();
  ErrorCode takeItems(const RecordBatch &batch, uint32_t index);
  ErrorCode takeFields(std::string_view record);

  DataRules rules;
  size_t chunkBytes;
  std::vector<std::unique_ptr<const Routine>> decoders;
  std::unique_ptr<RecordReader> reader;
  std::unique_ptr<Chunk> chunk;
  bool atEnd = false;
  std::optional<MemoryTable> rows;
  std::vector<uint64_t> numbers;
  std::deque<Fault> faults;
  size_t row = 0;
  uint64_t passed = 0;
  std::vector<Value> values;
  Scratch scratch;
};

} // namespace mloadc
