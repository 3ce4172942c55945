// An input's records as they lie in it, one after another, for one thread.
//
// It hides whether the bytes come from a file, a pipe or a decompressor. It keeps a buffer of them, asks the Framing
// for the record at its front, and reads more when the Framing cannot tell yet. A pipe may stay quiet for hours, so
// a call that can wait takes a deadline, and one that gives up has consumed nothing: the next call starts again at
// the same record.
#pragma once

#include "runtime/input/format/framing.h"
#include "runtime/input/record_reader.h"
#include "runtime/input/source/byte_source.h"

namespace mloadc {

class RecordStream {
public:
  /// It borrows `spec` and `rules`.
  RecordStream(const InputSpec &spec, const DataRules &rules, const std::string &path);

  const std::string &name() const { return file.name(); }

  /// Reads until the framing is settled; false if the deadline comes first. What follows needs it to be.
  bool start(Deadline deadline);
  const Framing &framing() const { return *chosen; }
  std::string_view head() const { return firstBytes; }

  /// The next record, which lasts until the next call. Nothing at the end or the deadline. Throws BrokenRecord.
  std::optional<Frame> next(Deadline deadline, bool isHeader = false);
  /// Quicker than `next`: records of one line that have already been read, up to `count`, which becomes their number.
  std::string_view takeBufferedLines(uint64_t &count, size_t aboutBytes);
  bool atEnd() const { return sourceEnded && taken == buffer.size(); }
  /// At the very start, takes the byte order mark and gives it.
  std::string_view takeOpeningMark();
  /// At the very start, reads past a prefix. Throws if the input has another.
  void skip(const InputPosition &prefix);
  /// Reads until it knows.
  bool hasMore();

  /// The file, if any thread may read any part of it.
  const InputFile *plainFile() const { return file.size() && !decompressed ? &file : nullptr; }
  uint64_t offset() const { return takenInAll; }
  /// Only in a plain file.
  void jumpTo(uint64_t offset);

private:
  std::string_view unread() const { return {buffer.data() + taken, buffer.size() - taken}; }
  std::string_view take(size_t bytes);
  bool readMore(Deadline deadline);

  const InputSpec &spec;
  const DataRules &rules;
  InputFile file;
  std::unique_ptr<ByteSource> decompressed;
  std::optional<Framing> chosen;
  std::string firstBytes;
  ByteBuffer buffer{0};
  size_t taken = 0;
  uint64_t takenInAll = 0;
  bool sourceEnded = false;
};

} // namespace mloadc
