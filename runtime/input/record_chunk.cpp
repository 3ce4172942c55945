#include "runtime/input/record_chunk.h"

#include "runtime/support/warning_kinds.h"

#include <algorithm>
#include <cstring>

namespace mloadc {
namespace {

constexpr size_t pieceBytes = size_t{56} << 10;
constexpr size_t mostMendedItems = size_t{64} << 10;
constexpr uint32_t numberOnly = UINT32_MAX;

} // namespace

void RecordChunk::Contents::addAssembled(std::optional<std::string_view> record) {
  storeAs<uint32_t>(held.extend(sizeof(uint32_t)), record ? record->size() : numberOnly);
  if (record)
    held.append(record->data(), record->size());
}

RecordChunk::Contents &RecordChunk::begin(const InputShape *newShape) {
  if (newShape && newShape != shape) {
    watch.emplace(*newShape, found.warnings);
    if (newShape->scan)
      scanner.emplace(*newShape->scan);
    itemScanner = newShape->scan ? std::nullopt : ItemScanner::forShape(*newShape);
  }
  shape = newShape;
  claimed.held.clear();
  claimed = {.held = std::move(claimed.held)};
  readBytes = pieceSize = splitBytes = mendedItems = 0;
  broken = false;
  found = {};
  builder = {};
  return claimed;
}

const RecordBatch *RecordChunk::nextBatch() {
  if (readBytes == 0)
    found.records = builder.place = claimed.skipped;
  if (!claimed.file)
    claimed.size = claimed.held.size();
  while ((readBytes < claimed.size || isFull()) && !broken) {
    builder.count = 0;
    try {
      readPiece();
      startBatch();
      splitPiece();
    } catch (const BrokenRecord &error) {
      claimed.failure = error.what();
      broken = true;
    }
    finishBatch();
    if (batch.count != 0)
      return &batch;
  }
  return nullptr;
}

/// A short line can be mended to thousands of items, so a batch may have to end before its piece does.
bool RecordChunk::isFull() const { return mendedItems > mostMendedItems; }

/// The most empty items that mending can add to the records of a piece.
size_t RecordChunk::addedItems() const {
  const InputSpec &spec = shape->spec;
  return spec.connector && spec.connector->missingItems != Mending::No ? mostMendedItems + spec.fields.size() : 0;
}

void RecordChunk::readPiece() {
  const size_t kept = pieceSize - splitBytes;
  std::memmove(text.data(), text.data() + splitBytes, kept);
  // Doubling keeps the work on a very long record linear.
  const size_t wanted = isFull() ? 0 : std::max(pieceBytes, kept);
  const size_t fresh = std::min<uint64_t>(wanted, claimed.size - readBytes);
  mendedItems = 0;
  pieceSize = kept + fresh;
  splitBytes = 0;
  text.reserve(pieceSize + ClientCodec::roomFor(pieceSize + 1) + addedItems());

  char *into = text.data() + kept;
  if (!claimed.file)
    std::memcpy(into, claimed.held.data() + readBytes, fresh);
  else if (claimed.file->readAt(claimed.offset + readBytes, {into, fresh}) != fresh)
    throw BrokenRecord("the file was cut short while it was being read");
  readBytes += fresh;
  const bool highBytes = watch->beginPiece({text.data(), pieceSize});
  if (claimed.assembled)
    return;
  claimed.digest.add({into, fresh});
  found.highBytes = found.highBytes || (shape->watchesHighBytes && highBytes);
}

void RecordChunk::startBatch() {
  // A record has at least as many bytes as parts, and one more bound than that.
  bounds.reserve((2 * (pieceSize + 1) + addedItems() + shape->spec.fields.size() + 1) * sizeof(uint32_t));
  numbers.reserve(pieceSize * sizeof(uint32_t));
  builder.text = text.data();
  builder.textEnd = pieceSize;
  builder.bounds = reinterpret_cast<uint32_t *>(bounds.data());
  builder.numbers = reinterpret_cast<uint32_t *>(numbers.data());
  batch = {.text = builder.text, .bounds = builder.bounds, .numbers = builder.numbers};
  undecoded.clear();
}

void RecordChunk::finishBatch() {
  batch.count = builder.count;
  if (builder.place > WorkHeader::maxRecordsInChunk && batch.count != 0) {
    // Only a chunk that was claimed without counting can get here: see range_probe.h.
    batch.count = 0;
    builder.place = found.records;
    claimed.failure = "too many empty or very short lines lie among long ones to be numbered on several threads; "
                      "give CHECKPOINT a number of records";
    broken = true;
  }
  watch->examineBatch(batch, undecoded, claimed.recordsBefore);
  found.records = builder.place;
  found.considered += batch.count;
  found.surplusRecords = builder.surplusRecords;
  found.firstSurplusPlace = builder.firstSurplusPlace;
}

void RecordChunk::splitPiece() {
  if (claimed.assembled)
    return addAssembledRecords();
  if (shape->framing.kind == Framing::Kind::Fixed && !shape->items && !shape->text.swapsBytes())
    return addFixedRecords();
  if (shape->scan && pieceSize <= LineScanner::maxPieceBytes)
    addScannedRecords();
  do {
    if (itemScanner && !isFull())
      splitBytes = itemScanner->takeRegularLines(splitBytes, pieceSize, builder, undecoded);
  } while (addFramedRecord());
}

void RecordChunk::addScannedRecords() {
  scanner->index({text.data(), pieceSize});
  while (const std::optional<size_t> irregularLine = scanner->takeRegularLines(builder)) {
    splitBytes = *irregularLine;
    if (!addFramedRecord())
      return;
    scanner->skipTo(splitBytes);
  }
  splitBytes = std::max(splitBytes, scanner->indexedBytes());
}

void RecordChunk::addFixedRecords() {
  const size_t width = shape->framing.fixedBytes;
  BatchBuilder local = builder;
  size_t at = 0;
  for (; at + width <= pieceSize; at += width) {
    local.bounds[0] = at;
    local.bounds[1] = at + width + 1;
    local.accept(1);
  }
  builder = local;
  splitBytes = at;
}

/// False if the piece holds no further whole record.
bool RecordChunk::addFramedRecord() {
  if (isFull())
    return false;
  const bool lastPiece = readBytes == claimed.size;
  const std::optional<Frame> frame = shape->framing.next({text.data() + splitBytes, pieceSize - splitBytes}, lastPiece);
  if (!frame)
    return false;
  add(*frame);
  splitBytes += frame->bytes.size();
  return true;
}

void RecordChunk::addAssembledRecords() {
  while (pieceSize - splitBytes >= sizeof(uint32_t)) {
    const auto length = loadAs<uint32_t>(text.data() + splitBytes);
    const size_t start = splitBytes + sizeof length;
    const std::string_view record(text.data() + start, length == numberOnly ? 0 : length);
    if (start + record.size() > pieceSize)
      break;
    found.highBytes = found.highBytes || (shape->watchesHighBytes && hasHighBytes(record));
    add({.record = record, .filler = length == numberOnly});
    splitBytes = start + record.size();
  }
}

void RecordChunk::add(const Frame &frame) {
  if (frame.filler || shape->skips(frame.record))
    ++builder.place;
  else if (shape->items)
    addItems(frame.record);
  else
    addWhole(frame.record);
}

void RecordChunk::addBad(std::string_view record, std::string reason) {
  found.badRecords.push_back({.place = builder.place++, .reason = std::move(reason), .bytes = std::string(record)});
  ++found.considered;
}

void RecordChunk::addWhole(std::string_view record) {
  if (std::string problem = shape->checksLengths ? shape->lengthProblem(record) : ""; !problem.empty())
    return addBad(record, std::move(problem));
  const size_t start = record.data() - builder.text;
  watch->examineLine(record, builder.place);
  shape->text.swapIfNeeded(builder.text + start, record.size());
  builder.bounds[0] = start;
  builder.bounds[1] = start + record.size() + 1;
  builder.accept(1);
}

void RecordChunk::addItems(std::string_view record) {
  if (!shape->items->split(record, split))
    return addBad(record, split.problem);
  mendedItems += split.added;
  if (split.cut)
    found.warnings.add(WarningKind::CutText, builder.place);
  if (split.logged && !shape->spec.errorFile.empty()) {
    found.badRecords.push_back({.place = builder.place, .bytes = std::string(record), .mended = true});
    found.warnings.add(WarningKind::MendedRecords, builder.place);
  }
  const bool decodes = shape->text.needsDecoding();
  char *out = builder.text + builder.textEnd;
  for (size_t field = 0; field < split.items.size(); ++field) {
    const std::string_view item = split.items[field];
    builder.bounds[field] = out - builder.text;
    const bool decoded = decodes && !shape->spec.fields[field].type.isBytes();
    out = (decoded ? shape->text.decode(item, out) : std::copy(item.begin(), item.end(), out)) + 1;
  }
  builder.bounds[split.items.size()] = builder.textEnd = out - builder.text;
  watch->examineIrregularItems(builder.text, builder.bounds, builder.place);
  if (decodes)
    undecoded.push_back(record);
  if (split.surplus)
    builder.noteSurplus();
  builder.accept(split.items.size());
}

void RecordChunk::appendHostData(uint32_t index, ByteBuffer &out) const {
  const size_t parts = shape->items ? shape->spec.fields.size() : 1;
  const uint32_t *run = batch.bounds + index * (parts + 1);
  const auto part = [&](size_t at) { return std::string_view(batch.text + run[at], run[at + 1] - 1 - run[at]); };
  if (!shape->items)
    return out.append(part(0).data(), part(0).size());
  if (!undecoded.empty()) {
    const std::string hostData = *shape->hostDataOf(undecoded[index]);
    return out.append(hostData.data(), hostData.size());
  }
  for (size_t field = 0; field < parts; ++field)
    shape->appendHostItem(part(field), out);
}

} // namespace mloadc
