// A claim takes the first of three ways that it can:
//
// 1. A range of a plain file, which the claiming thread reads later. It costs a few small reads, but the number
//    of lines stays unknown, so it serves only where no limit in records applies.
// 2. Records counted one by one and copied, as they lie in the input.
// 3. Records assembled one by one, under CONTINUEIF or an INMOD routine.
//
// A record that cannot be read ends its chunk, and is reported when that retires and so knows its numbers.
#include "runtime/input/record_reader.h"

#include "runtime/input/file_set.h"
#include "runtime/input/format/range_probe.h"
#include "runtime/input/likely_cause.h"
#include "runtime/input/record_assembler.h"
#include "runtime/input/record_chunk.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

// The first byte of `InputPosition::inmodState`.
constexpr char routineHasEnded = 'E';
constexpr char routinePositionFollows = 'P';

[[noreturn]] void refuseOtherLength(const InputSpec &spec, const InputPosition &prefix) {
  const std::string before =
      prefix.recordLength == 0 ? "without --lrecl" : fmt::format("as records of {} bytes", prefix.recordLength);
  throw JobError(fmt::format("cannot restart: this job has read {} record(s) of {} {}, and would now take another "
                             "length. Submit it with the --lrecl that it had, or give it up with `mloadc abandon`",
                             prefix.records, spec.file, before));
}

class InputReader final : public RecordReader {
public:
  InputReader(InputSpec inputSpec, DataRules dataRules, const PathMap &paths)
      : spec(std::move(inputSpec)), rules(std::move(dataRules)) {
    if (!spec.file.empty())
      stream.emplace(spec, rules, paths.resolve(spec.file));
    if (spec.inmod)
      routine.emplace(*spec.inmod, paths);
  }

  void startAt(const InputPosition &position);

  std::unique_ptr<Chunk> newChunk() override { return std::make_unique<RecordChunk>(); }
  Claim claim(Chunk &chunk, const ChunkLimits &limits) override;
  uint64_t retire(Chunk &chunk) override;
  std::string placeOf(const Chunk &, uint32_t place) const override {
    return fmt::format("{}: record {}", spec.file.empty() ? spec.inmod->module : spec.file, retiredRecords + 1 + place);
  }
  uint64_t retiredBytes() const override { return retired.bytes; }
  InputPosition checkpoint() override;
  void close() override {
    if (routine)
      routine->finish();
  }
  std::string likelyCause() const override { return shape && stream ? findLikelyCause(*shape, stream->head()) : ""; }
  std::string framingNote() const override;

private:
  using Contents = RecordChunk::Contents;

  /// What one claim may take, and has taken.
  struct Allowance {
    uint64_t bytes;
    uint64_t records;
    Deadline deadline;
    uint32_t taken = 0;
  };

  bool settleShape(Deadline deadline);
  bool claimFixedRange(Contents &contents, Allowance &allowance);
  bool claimLineRange(Contents &contents, const Allowance &allowance);
  void claimRange(Contents &contents, uint64_t end);
  void claimCounted(Contents &contents, Allowance &allowance);
  void claimAssembled(Contents &contents, Allowance &allowance);
  bool beforeFrom(const Allowance &allowance) const { return counted + allowance.taken + 1 < spec.firstRecord; }
  static bool hasRoom(const Contents &contents, const Allowance &allowance) {
    return allowance.taken < allowance.records && contents.held.size() + contents.digest.bytes < allowance.bytes;
  }

  InputSpec spec;
  DataRules rules;
  std::optional<RecordStream> stream;
  std::optional<Inmod> routine;
  std::optional<InputShape> shape;
  std::optional<RecordAssembler> assembler;

  uint64_t counted = 0; ///< the records claimed, less those in ranges of lines
  bool ended = false;

  uint64_t retiredRecords = 0;
  Digest retired;
};

void InputReader::startAt(const InputPosition &position) {
  counted = retiredRecords = position.records;
  retired = {position.bytes, static_cast<uint32_t>(position.digest)};
  if (stream && position.bytes != 0) {
    settleShape(std::nullopt);
    // A stored length of 0 may just be unknown, but then it did not come from --lrecl.
    const uint64_t length = shape->framing.fixedBytes;
    if (position.recordLength != length && (position.recordLength != 0 || spec.recordLength != 0))
      refuseOtherLength(spec, position);
    stream->skip(position);
  }
  ended = position.inmodState.starts_with(routineHasEnded);
  if (!routine || ended)
    return;
  if (position.records != 0 && position.inmodState.starts_with(routinePositionFollows))
    routine->restart(std::string_view(position.inmodState).substr(1));
  else if (stream)
    routine->startFilter();
}

bool InputReader::settleShape(Deadline deadline) {
  if (shape)
    return true;
  if (stream && !stream->start(deadline))
    return false;
  shape.emplace(spec, rules, stream ? stream->framing() : Framing::fromScriptAlone(spec, rules));
  if (const std::string cause = stream && !routine ? findCertainMisreading(*shape, stream->head()) : ""; !cause.empty())
    throw JobError(fmt::format("cannot read {}: {}", stream->name(), cause));
  if (stream && isFixedWidthText(spec.format))
    shape->firstLine = findFirstLine(*shape, stream->head());
  if (routine || spec.continueIf)
    assembler.emplace(*shape, stream ? &*stream : nullptr, routine ? &*routine : nullptr);
  return true;
}

Claim InputReader::claim(Chunk &chunk, const ChunkLimits &limits) {
  auto &records = static_cast<RecordChunk &>(chunk);
  ended = ended || counted >= spec.lastRecord;
  if (ended)
    return {.atEnd = true};
  constexpr uint64_t mostBytes = uint64_t{1} << 30;
  Allowance allowance{
      .bytes = std::clamp<uint64_t>(limits.bytes, 1, mostBytes),
      .records = std::min({limits.records, spec.lastRecord - counted, uint64_t{WorkHeader::maxRecordsInChunk}}),
      .deadline = limits.wait ? Deadline(std::chrono::steady_clock::now() + *limits.wait) : std::nullopt};
  if (!settleShape(allowance.deadline)) {
    records.begin(nullptr);
    return {.records = 0};
  }

  Contents &contents = records.begin(&*shape);
  contents.recordsBefore = counted;
  if (stream)
    contents.digest.add(stream->takeOpeningMark());
  allowance.bytes += contents.digest.bytes;
  const bool mayTakeRange = !assembler && stream->plainFile() && !beforeFrom(allowance);
  if (mayTakeRange && limits.records == UINT64_MAX && claimLineRange(contents, allowance))
    return {};
  try {
    if (assembler)
      claimAssembled(contents, allowance);
    else if (!mayTakeRange || !claimFixedRange(contents, allowance))
      claimCounted(contents, allowance);
  } catch (const BrokenRecord &error) {
    contents.failure = error.what();
    ended = true;
  }
  counted += allowance.taken;
  // A byte order mark alone makes a chunk too, so that a checkpoint covers it.
  const bool isEmpty = allowance.taken == 0 && contents.digest.bytes == 0 && contents.failure.empty();
  return {.atEnd = ended && isEmpty, .records = allowance.taken};
}

bool InputReader::claimLineRange(Contents &contents, const Allowance &allowance) {
  if (shape->framing.lineEnd.size() != 1 || spec.lastRecord != UINT64_MAX)
    return false;
  const std::optional<uint64_t> end =
      probeForRecordEnd(*stream->plainFile(), shape->framing, stream->offset(), allowance.bytes);
  if (end)
    claimRange(contents, *end);
  return end.has_value();
}

bool InputReader::claimFixedRange(Contents &contents, Allowance &allowance) {
  if (shape->framing.kind != Framing::Kind::Fixed)
    return false;
  const uint64_t width = shape->framing.fixedBytes;
  const uint64_t size = std::max(*stream->plainFile()->size(), stream->offset());
  allowance.taken = std::min({allowance.records, allowance.bytes / width + 1, (size - stream->offset()) / width});
  if (allowance.taken != 0)
    claimRange(contents, stream->offset() + allowance.taken * width);
  return allowance.taken != 0;
}

void InputReader::claimRange(Contents &contents, uint64_t end) {
  contents.file = stream->plainFile();
  contents.offset = stream->offset();
  contents.size = end - contents.offset;
  stream->jumpTo(end);
}

void InputReader::claimCounted(Contents &contents, Allowance &allowance) {
  while (hasRoom(contents, allowance)) {
    const bool isHeader = counted + allowance.taken == 0 && beforeFrom(allowance);
    const std::optional<Frame> frame = stream->next(allowance.deadline, isHeader);
    if (!frame) {
      ended = stream->atEnd();
      return;
    }
    uint64_t more = 0;
    if (beforeFrom(allowance)) {
      contents.digest.add(frame->bytes);
      ++contents.skipped;
    } else {
      contents.held.append(frame->bytes.data(), frame->bytes.size());
      more = allowance.records - allowance.taken - 1;
      const size_t room = allowance.bytes - std::min(allowance.bytes, contents.held.size());
      const std::string_view lines = stream->takeBufferedLines(more, room);
      contents.held.append(lines.data(), lines.size());
    }
    allowance.taken += 1 + more;
  }
}

void InputReader::claimAssembled(Contents &contents, Allowance &allowance) {
  contents.assembled = true;
  while (hasRoom(contents, allowance) && assembler->next(counted + allowance.taken + 1, allowance.deadline)) {
    contents.digest.add(assembler->bytesRead());
    contents.addAssembled(beforeFrom(allowance) ? std::nullopt : assembler->record());
    ++allowance.taken;
    if (!stream && allowance.deadline && std::chrono::steady_clock::now() >= *allowance.deadline)
      break;
  }
  ended = assembler->atEnd();
}

uint64_t InputReader::retire(Chunk &chunk) {
  // A chunk that its thread left early still has to be counted and digested.
  while (chunk.nextBatch()) {
  }
  const Contents &contents = static_cast<RecordChunk &>(chunk).contents();
  const uint64_t first = retiredRecords + 1;
  if (!contents.failure.empty()) {
    const std::string cause = likelyCause();
    throw JobError(fmt::format("cannot read record {} of {}: {}{}{}", first + chunk.summary().records,
                               stream ? stream->name() : spec.inmod->module, contents.failure,
                               cause.empty() ? "" : "; ", cause));
  }
  retiredRecords += chunk.summary().records;
  retired.add(contents.digest);
  return first;
}

std::string InputReader::framingNote() const {
  if (!stream)
    return "";
  const Framing &framing = shape->framing;
  if (framing.kind == Framing::Kind::Fixed)
    return fmt::format("{} is read as records of {} bytes, {}.", stream->name(), framing.fixedBytes,
                       spec.recordLength != 0 ? "as --lrecl says" : "the length of its layout; --lrecl gives another");
  if (framing.kind == Framing::Kind::Descriptor)
    return fmt::format("{} has record descriptor words, which give each record's length.", stream->name());
  if (spec.recordLength != 0)
    return fmt::format("{} marks the end of each record, so --lrecl does not apply to it.", stream->name());
  return "";
}

InputPosition InputReader::checkpoint() {
  InputPosition position{.records = retiredRecords, .bytes = retired.bytes, .digest = retired.checksum};
  position.recordLength = shape ? shape->framing.fixedBytes : 0;
  if (routine && ended)
    position.inmodState = routineHasEnded;
  else if (routine && retiredRecords != 0)
    position.inmodState = routinePositionFollows + routine->checkpoint();
  return position;
}

} // namespace

std::unique_ptr<RecordReader> RecordReader::open(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                                 const std::optional<InputPosition> &resume) {
  checkExists(spec, paths);
  return (namesFileSet(spec) ? openFileSet : openOne)(spec, rules, paths, resume.value_or(InputPosition()));
}

std::unique_ptr<RecordReader> RecordReader::openOne(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                                    const InputPosition &start) {
  auto reader = std::make_unique<InputReader>(spec, rules, paths);
  reader->startAt(start);
  return reader;
}

void RecordReader::checkExists(const InputSpec &spec, const PathMap &paths) {
  if (namesFileSet(spec))
    checkFileSetExists(spec, paths);
  else if (!spec.file.empty() || !spec.inmod)
    InputFile::examine(paths.resolve(spec.file));
  if (spec.inmod)
    Inmod::locate(*spec.inmod, paths);
}

bool RecordReader::checkUnchanged(const InputSpec &spec, const PathMap &paths, const InputPosition &prefix) {
  if (namesFileSet(spec))
    return checkFileSetUnchanged(spec, paths, prefix);
  const std::string path = paths.resolve(spec.file);
  if (!InputFile::isRegular(path))
    return false;
  const DataRules anyRules;
  RecordStream stream(spec, anyRules, path);
  stream.skip(prefix);
  return stream.hasMore();
}

void RecordReader::checkSameLength(const InputSpec &spec, const InputPosition &prefix) {
  if (spec.recordLength != 0 && prefix.recordLength != 0 && spec.recordLength != prefix.recordLength)
    refuseOtherLength(spec, prefix);
}

std::optional<uint64_t> RecordReader::expectedBytes(const InputSpec &spec, const PathMap &paths) {
  if (namesFileSet(spec))
    return expectedBytesOfFileSet(spec, paths);
  const std::string path = paths.resolve(spec.file);
  return InputFile::isRegular(path) ? std::optional(estimateDecompressedSize(InputFile(path))) : std::nullopt;
}

} // namespace mloadc
