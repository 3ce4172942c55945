#include "runtime/input/record_watch.h"

#include "runtime/support/warning_kinds.h"
#include "runtime/values/characters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace mloadc {
namespace {

/// Binary fields have any bytes, so no quick question clears a piece of such records. Only the first are looked at.
constexpr uint64_t watchedBinaryRecords = 1000;

bool isHighControl(char byte) { return (byte & 0xE0) == 0x80; }

/// Whether two bytes start a character of UTF-8, or with `controlsCount`, one is from 128 to 159. It reads one byte
/// past the end.
bool hasOddBytes(std::string_view bytes, bool controlsCount) {
  // As signed numbers, the bytes from 128 to 255 are -128 to -1.
  constexpr int8_t firstAfterControls = -96;
  constexpr int8_t firstLeadByte = -64;
  const int8_t controlsEnd = controlsCount ? firstAfterControls : INT8_MIN;
  const auto *signedBytes = reinterpret_cast<const int8_t *>(bytes.data());
  uint8_t found = 0;
  // Without a branch or an early exit, the compiler makes vector code of it.
  for (size_t at = 0; at < bytes.size(); ++at) {
    const uint8_t leads = (signedBytes[at] >= firstLeadByte) & (signedBytes[at] < 0);
    found |= (leads & (signedBytes[at + 1] < firstLeadByte)) | (signedBytes[at] < controlsEnd);
  }
  return found != 0;
}

std::string_view partOf(const char *text, const uint32_t *bounds, size_t part) {
  return {text + bounds[part], bounds[part + 1] - 1 - bounds[part]};
}

} // namespace

bool hasHighBytes(std::string_view bytes) {
  using Words = uint64_t __attribute__((ext_vector_type(8)));
  Words seen = 0;
  size_t at = 0;
  for (Words words; at + sizeof words <= bytes.size(); at += sizeof words) {
    std::memcpy(&words, bytes.data() + at, sizeof words);
    seen |= words;
  }
  uint64_t all = __builtin_reduce_or(seen);
  for (; at < bytes.size(); ++at)
    all |= static_cast<uint8_t>(bytes[at]);
  return (all & highBitOfEachByte) != 0;
}

RecordWatch::RecordWatch(const InputShape &shape, WarningTally &warnings)
    : shape(shape), warnings(warnings), blank(shape.text.fromScript(" ")), quote(shape.text.fromScript("\"")) {
  using Family = ClientCharset::Family;
  const InputSpec &spec = shape.spec;
  std::erase(quote, '\0');
  if (isFixedWidthText(spec.format) && shape.framing.kind == Framing::Kind::Lines && !spec.inmod && !spec.continueIf)
    layoutBytes = shape.framing.fields.fixedLength().value_or(SIZE_MAX);

  const ClientCharset &charset = shape.rules.charset;
  watchesEncoding = charset.family == Family::Latin || charset.family == Family::CodePage;
  hasHighControls = charset.family == Family::Latin || (watchesEncoding && codeTableOf(charset)[0x80] == 0x80);
  isAllText = isPureText(spec);
}

bool RecordWatch::beginPiece(std::string_view piece) {
  const bool highBytesMatter = (watchesEncoding && isAllText) || layoutBytes != SIZE_MAX;
  pieceHasHighBytes = highBytesMatter && hasHighBytes(piece);
  pieceHasOddBytes = pieceHasHighBytes && watchesEncoding && hasOddBytes(piece, hasHighControls);
  pieceHasQuotes = shape.items && piece.find(quote[0]) != std::string_view::npos;
  return pieceHasHighBytes;
}

bool RecordWatch::isFirstOf(WarningKind kind) const {
  return std::ranges::find(warnings.entries(), kind, &WarningTally::Entry::kind) == warnings.entries().end();
}

void RecordWatch::examineLongLine(std::string_view line, uint32_t place) {
  if (pieceHasHighBytes && isPaddedByCharacters(line))
    return warnings.add(WarningKind::PaddedByCharacters, place);
  std::string_view rest = line.substr(layoutBytes);
  while (!rest.empty() && (rest.front() == blank.front() && (blank.size() == 1 || rest.starts_with(blank))))
    rest.remove_prefix(blank.size());
  if (rest.empty())
    return;
  if (rest.front() == '\t' || rest.front() == '\r' || shape.text.needsDecoding())
    if (shape.text.readable(rest).find_first_not_of(" \t\r") == std::string::npos)
      return;
  const WarningKind kind = WarningKind::OverlongLines;
  warnings.add(kind, place, 1,
               isFirstOf(kind) ? fmt::format("has {} bytes, and the layout takes {}", line.size(), layoutBytes) : "");
}

/// Such a line has the right length in characters: the layout's or, since a layout need not cover a line, that of
/// the input's first line.
bool RecordWatch::isPaddedByCharacters(std::string_view line) const {
  const std::string &first = shape.firstLine;
  if (shape.text.unit() != 1 || shape.rules.charset.mainframe() || (line.size() == first.size() && isAscii(first)))
    return false;
  const size_t characters = countCharacters(line, Repertoire::Unicode);
  if (characters == line.size() || !isUtf8(line))
    return false;
  return characters == layoutBytes ||
         (line.size() != first.size() && characters == countCharacters(first, Repertoire::Unicode));
}

/// The quote may close in a later item, if the value had the delimiter in it.
bool RecordWatch::hasItemInQuotes(const char *text, const uint32_t *bounds) const {
  const std::vector<FieldSpec> &fields = shape.spec.fields;
  const bool quotesAreData = shape.spec.quote == QuoteMode::No;
  for (size_t opening = 0; opening < fields.size(); ++opening) {
    // Under QUOTE, only a blank before the quote keeps it from counting.
    const char firstByte = text[bounds[opening]];
    if (firstByte != ' ' && (firstByte != '"' || !quotesAreData))
      continue;
    const std::string_view item = withoutOuterBlanks(partOf(text, bounds, opening));
    if (!item.starts_with('"') || fields[opening].type.isBytes())
      continue;
    if (item.size() > 1 && item.ends_with('"')) {
      if (!fields[opening].filler)
        return true;
    } else if (std::ranges::count(item, '"') % 2 != 0) {
      for (size_t closing = opening + 1; closing < fields.size(); ++closing)
        if (withoutTrailing(partOf(text, bounds, closing)).ends_with('"'))
          return true;
      return false;
    }
  }
  return false;
}

void RecordWatch::examineIrregularItems(const char *text, const uint32_t *bounds, uint32_t place) {
  if (pieceHasQuotes && shape.spec.quote != QuoteMode::No && hasItemInQuotes(text, bounds))
    warnings.add(WarningKind::QuotesKept, place, 1,
                 fmt::format("a blank comes before them, which {} removes",
                             shape.spec.connector ? "TrimColumns = 'Both'" : "TRIM BOTH"));
}

/// `wholeText` is the record, if it is all text and a character may span two fields.
void RecordWatch::examineEncoding(std::span<const std::string_view> fields, std::string_view wholeText,
                                  uint32_t place) {
  const bool recordIsUtf8 = !wholeText.empty() && isUtf8(wholeText);
  bool hasUtf8 = false;
  bool hasOtherBytes = false;
  bool hasControls = false;
  for (size_t index = 0; index < fields.size(); ++index) {
    const FieldSpec &field = shape.spec.fields[index];
    if (field.filler || !field.type.isCharacter() || field.type.graphic || isAscii(fields[index]))
      continue;
    if (recordIsUtf8 || isUtf8(fields[index])) {
      hasUtf8 = true;
    } else {
      hasOtherBytes = true;
      hasControls = hasControls || std::ranges::any_of(fields[index], isHighControl);
    }
  }
  if (hasUtf8 && !hasOtherBytes)
    warnings.add(WarningKind::Utf8Input, place);
  if (hasControls && hasHighControls)
    warnings.add(WarningKind::ControlCharacters, place);
}

void RecordWatch::examineBatch(const RecordBatch &batch, std::span<const std::string_view> undecoded,
                               uint64_t recordsBefore) {
  const size_t parts = shape.items ? shape.spec.fields.size() : 1;
  const auto boundsOf = [&](uint32_t index) { return batch.bounds + index * (parts + 1); };
  if (pieceHasQuotes && shape.spec.quote == QuoteMode::No)
    for (uint32_t index = 0; index < batch.count; ++index)
      if (hasItemInQuotes(batch.text, boundsOf(index)))
        warnings.add(WarningKind::QuotesKept, batch.numbers[index], 1,
                     shape.spec.connector ? "QuotedData = 'Optional' removes them" : "QUOTE OPTIONAL removes them");

  if (!watchesEncoding || (isAllText && !pieceHasOddBytes))
    return;
  SplitRecord split;
  for (uint32_t index = 0; index < batch.count; ++index) {
    const uint32_t place = batch.numbers[index];
    if (!isAllText && recordsBefore + place >= watchedBinaryRecords)
      return;
    const uint32_t *bounds = boundsOf(index);
    const std::string_view record(batch.text + bounds[0], bounds[parts] - 1 - bounds[0]);
    if (isAscii(record))
      continue;
    if (!shape.items) {
      examineEncoding(shape.fieldsOf(record), isAllText ? record : "", place);
      continue;
    }
    split.clear();
    if (!undecoded.empty())
      shape.items->split(undecoded[index], split);
    else
      for (size_t part = 0; part < parts; ++part)
        split.items.push_back(partOf(batch.text, bounds, part));
    examineEncoding(split.items, "", place);
  }
}

} // namespace mloadc
