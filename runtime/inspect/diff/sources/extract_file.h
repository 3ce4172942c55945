// The bytes of an extract: a file or a pipe, perhaps compressed. Its start can be studied before its framing is chosen.
#pragma once

#include "runtime/input/format/client_text.h"
#include "runtime/input/format/framing.h"
#include "runtime/input/source/byte_source.h"
#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/support/function_ref.h"
#include "runtime/values/value.h"

namespace mloadc::diff {

class ExtractFile {
public:
  explicit ExtractFile(const std::string &path);

  const std::string &name() const { return file.name(); }
  /// Bytes that have been read and not taken. At first they are some hundred kilobytes, or the whole file.
  std::string_view head() const { return {buffer.data() + taken, buffer.size() - taken}; }
  bool headIsAll() const { return ended; }

  /// The next record, which lasts until another is asked for.
  std::optional<Frame> peek(const Framing &framing);
  void take(const Frame &frame);
  void skipBytes(size_t count) { taken += count; }
  /// Of the next record, from 1.
  uint64_t nextNumber() const { return recordsTaken + 1; }

  /// Has `addRow` make rows of the remaining records, a block of them on each thread, and gives `consume` the batches.
  /// A BrokenRecord from `addRow` or the framing becomes a JobError that names the first such record.
  void readRows(const Framing &framing, std::span<const WantedColumn> wanted, unsigned threads,
                FunctionRef<void(std::string_view record, BatchBuilder &builder)> addRow, ThreadConsumer consume);

  [[noreturn]] void failAt(uint64_t record, std::string_view problem) const;

private:
  struct Block {
    ByteBuffer bytes;
    std::vector<std::string_view> records;
    uint64_t firstNumber = 0;
    std::string problem; ///< of the record after the last
  };

  void readMore();
  std::optional<Frame> frameNext(const Framing &framing, bool mayRead);
  void claim(const Framing &framing, Block &block);

  InputFile file;
  std::unique_ptr<ByteSource> decompressed;
  ByteBuffer buffer{0};
  size_t taken = 0;
  bool ended = false;
  uint64_t recordsTaken = 0;
};

/// From an extract's character set to UTF-8. Threads may share it.
class ExtractText {
public:
  ExtractText(const ClientCharset &charset, bool bigEndian);

  /// The result lies in `bytes` or in `scratch`. Throws BrokenRecord if the bytes are malformed.
  std::string_view utf8Of(std::string_view bytes, Scratch &scratch) const;

private:
  ClientCharset charset;
  ClientText client;
};

} // namespace mloadc::diff
