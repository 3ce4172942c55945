#include "runtime/input/format/framing.h"

#include "runtime/input/format/quoted_lines.h"
#include "runtime/values/operation.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

constexpr size_t descriptorBytes = 4;

void refuseIfTooLong(size_t bytes, std::string_view detail) {
  if (bytes > maxRecordBytes)
    throw BrokenRecord(fmt::format("{} the limit of {} MiB for a record", detail, maxRecordBytes >> 20));
}

bool dropSuffix(std::string_view &text, std::string_view suffix) {
  if (suffix.empty() || !text.ends_with(suffix))
    return false;
  text.remove_suffix(suffix.size());
  return true;
}

} // namespace

bool isPureText(const InputSpec &spec) {
  return isLineFormat(spec.format) ||
         (traitsOf(spec.format).framing == FramingKind::ByFields && !spec.indicators &&
          std::ranges::all_of(spec.fields, [](const FieldSpec &field) { return field.type.kind == TypeKind::Char; }));
}

uint16_t loadLength(const char *at, bool bigEndian) {
  const auto length = loadAs<uint16_t>(at);
  return bigEndian ? __builtin_bswap16(length) : length;
}

std::string lengthBytes(size_t length, bool bigEndian) {
  const auto low = static_cast<char>(length);
  const auto high = static_cast<char>(length >> 8);
  return bigEndian ? std::string{high, low} : std::string{low, high};
}

FieldWalker::FieldWalker(const InputSpec &spec, const DataRules &rules) : bigEndian(rules.charset.mainframe()) {
  const bool delimited = isDelimited(spec.format);
  indicatorBytes = spec.indicators && !delimited ? (spec.fields.size() + 7) / 8 : 0;
  for (const FieldSpec &field : spec.fields) {
    const std::optional<uint32_t> width = fieldWidth(field.type, rules);
    const bool bounded = field.type.length != 0 && !field.type.graphic && !delimited;
    steps.push_back({.name = field.name,
                     .position = delimited ? 0 : field.position,
                     .prefix = width ? 0 : fieldPrefixWidth(field.type),
                     .width = width.value_or(bounded ? field.type.length : UINT16_MAX)});
  }
}

std::optional<size_t> FieldWalker::fixedLength() const {
  size_t at = indicatorBytes;
  size_t length = at;
  for (const Step &step : steps) {
    if (step.prefix != 0)
      return std::nullopt;
    at = (step.position != 0 ? indicatorBytes + step.position - 1 : at) + step.width;
    length = std::max(length, at);
  }
  return length;
}

std::optional<size_t> FieldWalker::walk(std::string_view bytes, std::vector<std::string_view> *fields) const {
  size_t at = indicatorBytes;
  size_t length = at;
  for (const Step &step : steps) {
    if (step.position != 0)
      at = indicatorBytes + step.position - 1;
    size_t width = step.width;
    if (step.prefix != 0) {
      if (at + step.prefix > bytes.size())
        return std::nullopt;
      width = step.prefix == 1 ? static_cast<uint8_t>(bytes[at]) : loadLength(&bytes[at], bigEndian);
      if (width > step.width)
        throw BrokenRecord(fmt::format("field {} claims {} bytes, but holds at most {}", step.name, width, step.width));
      at += step.prefix;
    }
    refuseIfTooLong(at + width, "its fields pass");
    if (at + width > bytes.size())
      return std::nullopt;
    if (fields)
      fields->push_back(bytes.substr(at, width));
    at += width;
    length = std::max(length, at);
  }
  return length;
}

std::optional<Frame> Framing::next(std::string_view bytes, bool atEnd, bool isHeader) const {
  if (bytes.empty())
    return std::nullopt;
  std::optional<Frame> frame;
  switch (kind) {
  case Kind::Lines:
    return nextOfLines(bytes, atEnd, isHeader);
  case Kind::Counted:
  case Kind::Marked:
  case Kind::Descriptor:
    frame = nextCounted(bytes);
    break;
  case Kind::Fixed:
  case Kind::ByFields:
    frame = nextByLayout(bytes);
    break;
  }
  if (frame || !atEnd)
    return frame;
  throw BrokenRecord(kind == Kind::Fixed
                         ? fmt::format("the input ends after {} of the record's {} bytes", bytes.size(), fixedBytes)
                         : fmt::format("the input ends inside the record, after {} of its bytes", bytes.size()));
}

std::optional<Frame> Framing::nextByLayout(std::string_view bytes) const {
  const std::optional<size_t> size = kind == Kind::Fixed ? fixedBytes : fields.walk(bytes);
  if (!size || *size > bytes.size())
    return std::nullopt;
  return Frame{bytes.substr(0, *size), bytes.substr(0, *size)};
}

std::optional<Frame> Framing::nextOfLines(std::string_view bytes, bool atEnd, bool isHeader) const {
  const std::optional<Frame> line = nextLine(bytes, atEnd);
  if (line && quotedLines && quotedLines->mayGoOn(line->record))
    return quotedLines->join(*this, *line, bytes, atEnd, isHeader);
  return line;
}

std::optional<Frame> Framing::nextLine(std::string_view bytes, bool atEnd) const {
  const size_t unit = lineEnd.size();
  const size_t end = findAligned(bytes, lineEnd, unit);
  const bool ended = end != std::string_view::npos;
  Frame frame{.bytes = ended ? bytes.substr(0, end + unit) : bytes, .record = bytes.substr(0, end)};
  refuseIfTooLong(frame.bytes.size(), "no line end comes within");
  if (!ended) {
    if (!atEnd)
      return std::nullopt;
    if (needsLastLineEnd)
      throw BrokenRecord("the last line has no line end, which --strict requires");
    if (bytes.size() % unit != 0)
      throw BrokenRecord("the input ends in the middle of a UTF-16 character");
    frame.filler = dropSuffix(frame.record, endOfFile) && frame.record.empty();
  }
  while (dropSuffix(frame.record, carriageReturn)) {
  }
  // Files that were joined with `cat` each bring their own mark.
  if (!byteOrderMark.empty() && frame.record.starts_with(byteOrderMark))
    frame.record.remove_prefix(byteOrderMark.size());
  return frame;
}

std::optional<Frame> Framing::nextCounted(std::string_view bytes) const {
  const size_t header = kind == Kind::Descriptor ? descriptorBytes : countBytes;
  if (bytes.size() < header)
    return std::nullopt;
  size_t length = loadLength(bytes.data(), bigEndian);
  if (kind == Kind::Descriptor) {
    if (bytes[2] != 0 || bytes[3] != 0 || (countsItself && length < header))
      throw BrokenRecord("it does not start with a record descriptor word (spanned records are not supported)");
    length -= countsItself ? header : 0;
  } else if (countBytes == 4) {
    const size_t second = loadLength(bytes.data() + 2, bigEndian);
    length = bigEndian ? length << 16 | second : second << 16 | length;
    refuseIfTooLong(length, "its length passes");
  }
  const size_t size = header + length + (kind == Kind::Marked ? 1 : 0);
  if (bytes.size() < size)
    return std::nullopt;
  if (const char marker = bytes[size - 1]; kind == Kind::Marked && marker != '\n' && marker != '\r')
    throw BrokenRecord(fmt::format("its {} bytes are followed by {:02X}, where FORMAT FASTLOAD has 0A or 0D", length,
                                   static_cast<uint8_t>(marker)));
  return Frame{bytes.substr(0, size), bytes.substr(header, length)};
}

std::string Framing::frame(std::string_view record) const {
  std::string body(record);
  const std::string low = lengthBytes(body.size(), bigEndian);
  const std::string high = countBytes == 4 ? lengthBytes(body.size() >> 16, bigEndian) : "";
  const std::string count = bigEndian ? high + low : low + high;
  switch (kind) {
  case Kind::Lines:
    return body + lineEnd;
  case Kind::Counted:
    return count + body;
  case Kind::Marked:
    return count + body + '\n';
  case Kind::Descriptor:
    return lengthBytes(body.size() + (countsItself ? descriptorBytes : 0), bigEndian) + std::string(2, '\0') + body;
  case Kind::Fixed:
  case Kind::ByFields:
    break;
  }
  return body;
}

} // namespace mloadc
