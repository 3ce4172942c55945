#include "runtime/inspect/diff/sources/extract_file.h"

#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/parallel.h"
#include "runtime/values/characters.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace mloadc::diff {

/// Small enough to be still in the cache when it is split.
constexpr size_t extractBlockBytes = 256 << 10;

ExtractFile::ExtractFile(const std::string &path) : file(path), decompressed(openDecompressed(file)) { readMore(); }

void ExtractFile::readMore() {
  ByteSource &source = decompressed ? *decompressed : file;
  size_t size = buffer.size() - taken;
  std::memmove(buffer.data(), buffer.data() + std::exchange(taken, 0), size);
  buffer.resize(size + extractBlockBytes);
  while (size < buffer.size() && !ended) {
    const size_t got = source.read({buffer.data() + size, buffer.size() - size}, std::nullopt).value_or(0);
    ended = got == 0;
    size += got;
  }
  buffer.resize(size);
}

std::optional<Frame> ExtractFile::frameNext(const Framing &framing, bool mayRead) {
  for (;;) {
    const std::optional<Frame> frame = framing.next(head(), ended);
    if (frame && frame->filler)
      return std::nullopt;
    if (frame || ended || !mayRead)
      return frame;
    readMore();
  }
}

std::optional<Frame> ExtractFile::peek(const Framing &framing) {
  try {
    return frameNext(framing, true);
  } catch (const BrokenRecord &broken) {
    failAt(nextNumber(), broken.what());
  }
}

void ExtractFile::take(const Frame &frame) {
  taken += frame.bytes.size();
  ++recordsTaken;
}

void ExtractFile::claim(const Framing &framing, Block &block) {
  block.records.clear();
  block.firstNumber = nextNumber();
  try {
    while (const std::optional<Frame> frame = frameNext(framing, block.records.empty())) {
      block.records.push_back(frame->record);
      take(*frame);
    }
  } catch (const BrokenRecord &broken) {
    block.problem = broken.what();
  }
  // The block keeps the bytes that its records lie in, and what is left of them opens the next.
  const std::string_view rest = head();
  block.bytes.swap(buffer);
  buffer.resize(0);
  buffer.append(rest.data(), rest.size());
  taken = 0;
}

void ExtractFile::readRows(const Framing &framing, std::span<const WantedColumn> wanted, unsigned threads,
                           FunctionRef<void(std::string_view, BatchBuilder &)> addRow, ThreadConsumer consume) {
  std::vector<BatchBuilder> builders = makeBuilders(wanted, threads);
  std::mutex mutex;
  std::map<uint64_t, std::string> problems;
  bool stopped = false;
  // Blocks are claimed in order and each is read up to its first fault, so the file's first fault is among those found.
  const auto readBlock = [&](unsigned thread, Block &block) {
    BatchBuilder &builder = builders[thread];
    size_t index = 0;
    try {
      for (; index < block.records.size(); ++index) {
        addRow(block.records[index], builder);
        if (builder.size() == builder.capacity())
          builder.flush(thread, consume);
      }
      // The rows' text lies in the block.
      builder.flush(thread, consume);
    } catch (const BrokenRecord &broken) {
      block.problem = broken.what();
    }
    const std::scoped_lock lock(mutex);
    if (!block.problem.empty())
      problems[block.firstNumber + index] = block.problem;
  };
  const auto claimNext = [&](Block &block) {
    const std::scoped_lock lock(mutex);
    if (stopped || !problems.empty())
      return false;
    claim(framing, block);
    return !block.records.empty() || !block.problem.empty();
  };
  runOnThreads(threads, [&](unsigned thread) {
    try {
      for (Block block; claimNext(block); throwIfInterrupted())
        readBlock(thread, block);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      stopped = true;
      throw;
    }
  });
  if (!problems.empty())
    failAt(problems.begin()->first, problems.begin()->second);
}

void ExtractFile::failAt(uint64_t record, std::string_view problem) const {
  throw JobError(fmt::format("cannot read record {} of {}: {}", record, name(), problem), UserError);
}

ExtractText::ExtractText(const ClientCharset &charset, bool bigEndian) : charset(charset), client(charset, bigEndian) {}

std::string_view ExtractText::utf8Of(std::string_view bytes, Scratch &scratch) const {
  if (client.needsDecoding()) {
    char *start = scratch.allocate(ClientCodec::roomFor(bytes.size()));
    bytes = {start, client.decode(bytes, start)};
  }
  if (isAscii(bytes))
    return bytes;
  if (charset.repertoire() == Repertoire::Unicode) {
    if (!isUtf8(bytes))
      throw BrokenRecord(fmt::format("it is not in {}; name its character set, as with --charset LATIN or "
                                     "--charset windows-1252",
                                     charset.name));
    return bytes;
  }
  if (!charset.named && isUtf8(bytes))
    throw BrokenRecord("its text reads both as ASCII, FastExport's default, and as UTF8, with other values; "
                       "name the session's character set, with --charset ASCII or --charset UTF8");
  char *start = scratch.allocate(3 * bytes.size());
  return {start, latinToUtf8(bytes, start)};
}

} // namespace mloadc::diff
