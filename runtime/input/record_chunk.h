// Turns a claimed run of input into batches.
//
// A chunk is megabytes long, and the kernel should find its records still in the processor's cache. So the chunk is
// read and split one *piece* at a time, and each piece makes one batch. A record that the piece cuts opens the next.
//
// A batch gives offsets into one buffer. Most items stay where they were read. Those that must be rewritten, to lose
// their quotes or to be decoded, are copied to the room behind the piece:
//
//   1,bolt\n2,"5"" nail"\n3,nu|2 5" nail
//   `------ the piece -------'`- rewritten       `3,nu` is kept for the next piece
#pragma once

#include "runtime/input/format/input_shape.h"
#include "runtime/input/format/item_scanner.h"
#include "runtime/input/record_reader.h"
#include "runtime/input/record_watch.h"
#include "runtime/input/source/byte_source.h"

namespace mloadc {

class RecordChunk final : public Chunk {
public:
  /// Whole records, in one of three forms.
  struct Contents {
    const InputFile *file = nullptr; ///< they are the `size` bytes at `offset` of this file, and not yet read
    uint64_t offset = 0;
    uint64_t size = 0;
    ByteBuffer held{0};     ///< or they are here, as they lie in the input
    bool assembled = false; ///< or here, as `addAssembled` puts them

    uint64_t recordsBefore = 0; ///< in the input; too few if it is one of lines, since their ranges are not counted
    uint32_t skipped = 0;       ///< records before these that take a number, and nothing more
    Digest digest;              ///< of what the claim has read and left out of `held`; in the end, of the whole chunk
    std::string failure;        ///< why the input cannot be read beyond the chunk's last record

    /// A record that was joined or went through a routine; nothing for one that only takes a number.
    void addAssembled(std::optional<std::string_view> record);
  };

  /// Empties it for a claim. `shape` may be null as long as it stays empty.
  Contents &begin(const InputShape *shape);
  const Contents &contents() const { return claimed; }

  const RecordBatch *nextBatch() override;
  void appendHostData(uint32_t index, ByteBuffer &out) const override;
  const ChunkSummary &summary() const override { return found; }

private:
  bool isFull() const;
  size_t addedItems() const;
  void readPiece();
  void startBatch();
  void splitPiece();
  void addFixedRecords();
  void addScannedRecords();
  bool addFramedRecord();
  void addAssembledRecords();
  void add(const Frame &frame);
  void addBad(std::string_view record, std::string reason);
  void addWhole(std::string_view record);
  void addItems(std::string_view record);
  void finishBatch();

  const InputShape *shape = nullptr;
  Contents claimed;
  uint64_t readBytes = 0;
  bool broken = false;
  ChunkSummary found;

  ByteBuffer text{0};
  size_t pieceSize = 0;
  size_t splitBytes = 0;  ///< of the piece; the rest opens the next one
  size_t mendedItems = 0; ///< added to the records of the batch
  ByteBuffer bounds;
  ByteBuffer numbers;
  BatchBuilder builder;
  RecordBatch batch;
  std::vector<std::string_view> undecoded; ///< the batch's records, if their items were decoded
  std::optional<LineScanner> scanner;
  std::optional<ItemScanner> itemScanner; ///< where there is no LineScanner
  std::optional<RecordWatch> watch;
  SplitRecord split;
};

} // namespace mloadc
