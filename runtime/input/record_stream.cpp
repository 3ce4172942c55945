#include "runtime/input/record_stream.h"

#include "runtime/input/format/quoted_lines.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace mloadc {

RecordStream::RecordStream(const InputSpec &spec, const DataRules &rules, const std::string &path)
    : spec(spec), rules(rules), file(path), decompressed(openDecompressed(file)) {}

bool RecordStream::start(Deadline deadline) {
  while (!chosen) {
    if (!readMore(deadline))
      return false;
    chosen = Framing::choose(spec, rules, unread(), sourceEnded);
    firstBytes = unread().substr(0, headBytes);
  }
  return true;
}

bool RecordStream::readMore(Deadline deadline) {
  constexpr size_t readBytes = size_t{128} << 10;
  const size_t kept = buffer.size() - taken;
  std::memmove(buffer.data(), buffer.data() + taken, kept);
  taken = 0;
  buffer.resize(kept);
  buffer.reserve(kept + readBytes);
  ByteSource &source = decompressed ? *decompressed : file;
  const std::optional<size_t> got = source.read({buffer.data() + kept, readBytes}, deadline);
  buffer.resize(kept + got.value_or(0));
  sourceEnded = got == 0;
  return got.has_value();
}

std::string_view RecordStream::take(size_t bytes) {
  const std::string_view result = unread().substr(0, bytes);
  taken += result.size();
  takenInAll += result.size();
  return result;
}

std::optional<Frame> RecordStream::next(Deadline deadline, bool isHeader) {
  for (;;) {
    if (const std::optional<Frame> frame = chosen->next(unread(), sourceEnded, isHeader)) {
      take(frame->bytes.size());
      return frame;
    }
    if (sourceEnded || !readMore(deadline))
      return std::nullopt;
  }
}

std::string_view RecordStream::takeBufferedLines(uint64_t &count, size_t aboutBytes) {
  const std::string_view text = chosen->lineEnd.size() == 1 ? unread() : std::string_view();
  uint64_t lines = 0;
  size_t size = 0;
  while (lines < count && size < std::min(aboutBytes, text.size())) {
    const size_t end = text.find(chosen->lineEnd[0], size);
    if (end == std::string_view::npos)
      break;
    if (chosen->quotedLines && chosen->quotedLines->mayGoOn(text.substr(size, end - size)))
      break;
    size = end + 1;
    ++lines;
  }
  count = lines;
  return take(size);
}

std::string_view RecordStream::takeOpeningMark() { return take(takenInAll == 0 ? chosen->openingMark : 0); }

void RecordStream::skip(const InputPosition &prefix) {
  Digest digest;
  while (digest.bytes < prefix.bytes && !atEnd()) {
    if (unread().empty())
      readMore(std::nullopt);
    digest.add(take(prefix.bytes - digest.bytes));
  }
  if (digest.bytes != prefix.bytes || digest.checksum != prefix.digest)
    throw JobError(fmt::format("{} has changed since this job read its first {} records ({} bytes); put those "
                               "records back as they were, or give the job up with `mloadc abandon`",
                               name(), prefix.records, prefix.bytes));
}

bool RecordStream::hasMore() {
  while (unread().empty() && !sourceEnded)
    readMore(std::nullopt);
  return !atEnd();
}

void RecordStream::jumpTo(uint64_t offset) {
  buffer.clear();
  taken = 0;
  takenInAll = offset;
  sourceEnded = false;
  file.seek(offset);
}

} // namespace mloadc
