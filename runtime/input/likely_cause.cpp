// A file that does not fit its script fails with an error that is true and of no help: "record 1 has 1 of the
// layout's 5 items". The usual causes are few, and the first bytes betray them. Each `by...` function here tests for
// one, and gives the advice or nothing. They run from the surest to the vaguest, and the first answer is taken:
//
//   1;Ann;Rome   under VARTEXT ','   gives "its delimiter seems to be ';', not ','"
//
// A guess never changes how a file is read. Most only add to a failure's message; the surest refuse the file.
#include "runtime/input/likely_cause.h"

#include "runtime/support/text.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace mloadc {
namespace {

using namespace std::string_view_literals;
using Lines = std::vector<std::string>;

constexpr size_t sampledLines = 24;
constexpr std::array usualDelimiters{","sv, "|"sv, ";"sv, "\t"sv, "\x01"sv, "~"sv, "^"sv, "\x1F"sv, "\xA6"sv};

bool isWide(const InputShape &shape) { return shape.text.unit() == 2; }

/// As the script's language would choose the format.
std::string formatPhrase(const InputShape &shape, RecordFormat format) {
  return shape.spec.connector ? fmt::format("Format = '{}'", traitsOf(format).connectorName)
                              : fmt::format("FORMAT {}", traitsOf(format).name);
}

/// Whether nine in ten of the bytes pass the test.
template <typename Test> bool mostly(std::string_view bytes, Test test) {
  const size_t passing = std::ranges::count_if(bytes, [&](char byte) { return test(static_cast<uint8_t>(byte)); });
  return !bytes.empty() && passing * 10 >= bytes.size() * 9;
}

bool looksLikeAscii(std::string_view head) {
  return head.find('\0') == std::string_view::npos &&
         mostly(head, [](uint8_t byte) { return std::isprint(byte) || std::isspace(byte); });
}

bool looksLikeEbcdic(std::string_view head) {
  const auto digitOrBlank = [](uint8_t byte) { return byte == 0x40 || (byte >= 0xF0 && byte <= 0xF9); };
  return head.find_first_of("0123456789 ") == std::string_view::npos &&
         static_cast<size_t>(std::ranges::count_if(head, digitOrBlank)) * 5 > head.size();
}

/// Whether the bytes at even, or odd, offsets are mostly zero and the others are not.
bool hasAlternateZeros(std::string_view head, size_t parity) {
  std::array<size_t, 2> zeros{};
  for (size_t at = 0; at < head.size(); ++at)
    zeros[at % 2] += head[at] == 0;
  return zeros[parity] * 3 > head.size() && zeros[1 - parity] * 20 < head.size();
}

/// How a file of some other kind starts.
struct Signature {
  enum Kind : uint8_t { Packed, Utf8, Utf16 };
  std::string_view bytes;
  Kind kind;
  std::string_view advice;
};

constexpr std::string_view spreadsheetAdvice = "it is a spreadsheet or a zip archive; save or unpack it as text";
constexpr std::string_view utf16Advice =
    "it starts with the byte order mark of UTF-16; run the job with --charset UTF16";
constexpr Signature signatures[] = {
    {"\x1F\x8B\x08", Signature::Packed, "it is a gzip file; give it a name that ends in .gz"},
    {"\x28\xB5\x2F\xFD", Signature::Packed, "it is a zstd file; give it a name that ends in .zst"},
    {"PK\x03\x04", Signature::Packed, spreadsheetAdvice},
    {"\xD0\xCF\x11\xE0", Signature::Packed, spreadsheetAdvice},
    {"\xFF\xFE", Signature::Utf16, utf16Advice},
    {"\xFE\xFF", Signature::Utf16, utf16Advice},
    {"\xEF\xBB\xBF", Signature::Utf8, "it starts with the byte order mark of UTF-8; run the job with --charset UTF8"},
};

std::string bySignature(const InputShape &shape, std::string_view head) {
  for (const Signature &signature : signatures) {
    const bool otherMark = signature.kind == Signature::Utf16 ? !isWide(shape) : shape.framing.openingMark == 0;
    if (head.starts_with(signature.bytes) &&
        (signature.kind == Signature::Packed || (isPureText(shape.spec) && otherMark)))
      return std::string(signature.advice);
  }
  return "";
}

std::string byAlternateZeros(const InputShape &shape, std::string_view head) {
  const bool big = findAligned(head, "\0\n"sv, 2) != std::string_view::npos && hasAlternateZeros(head, 0);
  const bool little = findAligned(head, "\n\0"sv, 2) != std::string_view::npos && hasAlternateZeros(head, 1);
  if (!isWide(shape) && (big || little))
    return "it looks like UTF-16; run the job with --charset UTF16";
  if (big && !shape.framing.bigEndian)
    return "it looks like big-endian UTF-16, which needs a byte order mark";
  return "";
}

std::string byCharacterSet(const InputShape &shape, std::string_view head) {
  const bool mainframe = shape.rules.charset.mainframe();
  if ((isWide(shape) || mainframe) && looksLikeAscii(head) && head.find('\n') != std::string_view::npos)
    return fmt::format("it looks like ASCII or UTF-8, not {}; check --charset", shape.rules.charset.name);
  if (!mainframe && looksLikeEbcdic(head))
    return "it looks like EBCDIC; run the job with --charset EBCDIC037_0E";
  return "";
}

/// The first records, from FROM on, in the client's bytes.
Lines firstRecords(const Framing &framing, std::string_view head, uint64_t from) {
  const bool whole = head.size() < headBytes;
  Lines lines;
  try {
    for (uint64_t number = 1; lines.size() < sampledLines; ++number) {
      const std::optional<Frame> frame = framing.next(head, whole);
      if (!frame)
        break;
      head.remove_prefix(frame->bytes.size());
      if (number >= from)
        lines.emplace_back(frame->record);
    }
  } catch (const BrokenRecord &) {
    return lines;
  }
  return lines;
}

/// Whether more than half of the lines that are not empty pass the test.
template <typename Test> bool mostLines(const Lines &lines, Test test) {
  const auto passing =
      std::ranges::count_if(lines, [&](const std::string &line) { return !line.empty() && test(line); });
  return passing * 2 > std::ssize(lines) - std::ranges::count(lines, "");
}

size_t countItems(std::string_view line, std::string_view delimiter, size_t unit) {
  size_t items = 1;
  for (size_t at; (at = findAligned(line, delimiter, unit)) != std::string_view::npos; ++items)
    line.remove_prefix(at + delimiter.size());
  return items;
}

std::string spelledDelimiter(std::string_view delimiter) {
  if (delimiter == "\t")
    return "a tab";
  const auto byte = static_cast<uint8_t>(delimiter[0]);
  return delimiter.size() > 1 || std::isprint(byte) ? fmt::format("'{}'", delimiter) : fmt::format("byte {:02X}", byte);
}

/// A delimiter that gives most lines an item for each field.
std::string fittingDelimiter(const InputShape &shape, const Lines &lines) {
  for (const std::string_view delimiter : usualDelimiters) {
    const std::string bytes = shape.text.fromScript(delimiter);
    if (mostLines(lines, [&](const std::string &line) {
          return countItems(line, bytes, shape.text.unit()) >= std::max<size_t>(shape.spec.fields.size(), 2);
        }))
      return spelledDelimiter(delimiter);
  }
  return "";
}

/// Fixed records of characters, in a file whose lines all have another length.
std::string byLinePitch(const InputShape &shape, std::string_view head) {
  const size_t width = shape.framing.fixedBytes;
  const size_t pitch = head.find('\n') + 1;
  if (shape.framing.kind != Framing::Kind::Fixed || !looksLikeAscii(head) || pitch == 0 || width % pitch == 0 ||
      pitch > width + 2 || pitch + 2 < width)
    return "";
  for (size_t end = pitch; end <= head.size(); end += pitch)
    if (head[end - 1] != '\n')
      return "";
  return fmt::format("its lines have {} bytes with their line end ({}), but the layout takes {}; make a {} of "
                     "the line end, or leave it out and use {}",
                     pitch, pitch > 1 && head[pitch - 2] == '\r' ? "CR LF" : "LF", width,
                     shape.spec.connector ? "column" : "FILLER", formatPhrase(shape, RecordFormat::Text));
}

std::string byFormat(const InputShape &shape, std::string_view head) {
  const Framing::Kind kind = shape.framing.kind;
  const bool whole = head.size() < headBytes;
  if (kind != Framing::Kind::Lines && kind != Framing::Kind::Fixed && looksLikeAscii(head)) {
    const Lines lines = firstRecords({.lineEnd = "\n", .carriageReturn = "\r"}, head, 1);
    const std::string delimiter = fittingDelimiter(shape, lines);
    return fmt::format(
        "it looks like text, but {}; use {}",
        shape.spec.formatGiven ? "the format is a binary one" : "the default format, FASTLOAD, is binary",
        delimiter.empty()
            ? formatPhrase(shape, RecordFormat::Text) + (shape.spec.connector ? " or 'Delimited'" : " or VARTEXT")
            : formatPhrase(shape, RecordFormat::VarText) + " with " + delimiter);
  }
  if (startsWithRecords(shape.framing, head, whole) == true && (kind == Framing::Kind::Marked || looksLikeAscii(head)))
    return "";
  const bool bigEndian = shape.rules.charset.mainframe();
  if (kind != Framing::Kind::Marked &&
      startsWithRecords({.kind = Framing::Kind::Marked, .bigEndian = bigEndian}, head, whole) == true)
    return "its records have a length and an end marker; use " + formatPhrase(shape, RecordFormat::FastLoad);
  if (kind != Framing::Kind::Counted &&
      startsWithRecords({.kind = Framing::Kind::Counted, .bigEndian = bigEndian}, head, whole) == true)
    return "its records have a length and no end marker; use " + formatPhrase(shape, RecordFormat::Binary);
  return "";
}

bool hasDigit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

bool namesMostFields(const InputShape &shape, const std::string &line) {
  const std::string text = upperCased(shape.text.readable(line));
  const size_t named = std::ranges::count_if(shape.spec.fields, [&](const FieldSpec &field) {
    return field.name.size() > 1 && text.find(upperCased(field.name)) != std::string::npos;
  });
  return named * 2 > shape.spec.fields.size();
}

/// A header has the fields' names, or else is the first line that `fits` and, unlike the next, has no digit.
/// What comes before it, or before that first line, is a title.
template <typename Fits> std::string byOpeningLines(const InputShape &shape, const Lines &lines, Fits fits) {
  constexpr size_t longestTitle = 8;
  const auto named = std::ranges::find_if(lines, [&](const std::string &line) { return namesMostFields(shape, line); });
  const size_t title = (named != lines.end() ? named : std::ranges::find_if(lines, fits)) - lines.begin();
  if (title == lines.size() || title > longestTitle)
    return "";
  const bool header =
      named != lines.end() || (!hasDigit(shape.text.readable(lines[title])) && title + 1 < lines.size() &&
                               hasDigit(shape.text.readable(lines[title + 1])));
  const bool titled = std::any_of(lines.begin(), lines.begin() + title, [](const auto &line) { return !line.empty(); });
  if (!titled && !header)
    return "";
  const uint64_t first = shape.spec.firstRecord + title + header;
  return fmt::format("it seems to open with {}; skip that with {}",
                     !titled  ? "a header row"
                     : header ? "a title and a header row"
                              : "a title",
                     shape.spec.connector ? fmt::format("SkipRows = {}", first - 1)
                                          : fmt::format("FROM {0} (in FastLoad, RECORD {0})", first));
}

std::string byQuotes(const InputShape &shape, const Lines &lines) {
  const std::string quote = shape.text.fromScript("\"");
  const std::string opening = shape.text.fromScript(shape.spec.delimiter) + quote;
  const bool quoted = std::ranges::any_of(lines, [&](const std::string &line) {
    return (line.starts_with(quote) || line.find(opening) != std::string::npos) &&
           countItems(line, quote, shape.text.unit()) > 2;
  });
  if (!quoted || shape.spec.quote != QuoteMode::No)
    return "";
  return fmt::format("its values are in quotes, which are data unless {}",
                     shape.spec.connector ? "QuotedData is 'Optional'" : "VARTEXT has QUOTE OPTIONAL");
}

std::string byItems(const InputShape &shape, const Lines &lines) {
  const std::string delimiter = shape.text.fromScript(shape.spec.delimiter);
  const auto hasAllItems = [&](const std::string &line) {
    return !line.empty() && countItems(line, delimiter, shape.text.unit()) >= shape.spec.fields.size();
  };
  if (const std::string other = mostLines(lines, hasAllItems) ? "" : fittingDelimiter(shape, lines); !other.empty())
    return fmt::format("its delimiter seems to be {}, not {}", other, spelledDelimiter(shape.spec.delimiter));
  const std::string opening = byOpeningLines(shape, lines, hasAllItems);
  const std::string quotes = byQuotes(shape, lines);
  return opening.empty() || quotes.empty() ? opening + quotes : opening + "; and " + quotes;
}

std::string byLineLengths(const InputShape &shape, const Lines &lines) {
  const std::optional<size_t> width = shape.framing.fields.fixedLength();
  const std::string text = formatPhrase(shape, RecordFormat::Text),
                    delimited = formatPhrase(shape, RecordFormat::VarText);
  const auto isLongEnough = [&](const std::string &line) { return width && line.size() >= *width; };
  if (mostLines(lines, isLongEnough))
    return byOpeningLines(shape, lines, isLongEnough);
  if (const std::string delimiter = fittingDelimiter(shape, lines); !delimiter.empty())
    return fmt::format("its lines seem to be delimited by {}; use {}", delimiter, delimited);
  if (!width)
    return fmt::format("under {} a VARCHAR field starts with a binary length; use CHAR fields, or {}", text, delimited);
  for (const size_t missing : {shape.text.unit(), 2 * shape.text.unit()})
    if (mostLines(lines, [&](const std::string &line) { return line.size() + missing == *width; }))
      return fmt::format("its lines have {} bytes and the layout takes {}; {} takes the line end off, so "
                         "it needs no field",
                         *width - missing, *width, text);
  return mostLines(lines, [&](const std::string &line) { return !isLongEnough(line); })
             ? fmt::format("its lines are shorter than the layout's {} bytes, as if their last blanks were cut", *width)
             : "";
}

} // namespace

bool startsWithSignature(std::string_view bytes) {
  return std::ranges::any_of(signatures,
                             [&](const Signature &signature) { return bytes.starts_with(signature.bytes); });
}

std::string findCertainMisreading(const InputShape &shape, std::string_view head) {
  if (shape.rules.strict || !isPureText(shape.spec) || shape.framing.kind == Framing::Kind::Descriptor)
    return "";
  std::string cause = bySignature(shape, head);
  if (cause.empty())
    cause = byAlternateZeros(shape, head);
  return cause.empty() ? byLinePitch(shape, head.substr(shape.framing.openingMark)) : cause;
}

std::string findFirstLine(const InputShape &shape, std::string_view head) {
  for (std::string &line : firstRecords(shape.framing, head.substr(shape.framing.openingMark), shape.spec.firstRecord))
    if (!shape.skips(line))
      return std::move(line);
  return "";
}

std::string findLikelyCause(const InputShape &shape, std::string_view head) {
  if (shape.spec.inmod || shape.spec.continueIf)
    return "";
  for (const auto explain : {bySignature, byAlternateZeros, byCharacterSet, byLinePitch, byFormat})
    if (std::string cause = explain(shape, head); !cause.empty())
      return cause;
  if (shape.framing.kind == Framing::Kind::Fixed && shape.rules.charset.mainframe() && shape.spec.recordLength == 0)
    return fmt::format(
        "if the data set's records are longer than the layout's {} bytes, give their length with --lrecl",
        shape.framing.fixedBytes);
  if (!isLineFormat(shape.spec.format))
    return "";
  const Lines lines = firstRecords(shape.framing, head.substr(shape.framing.openingMark), shape.spec.firstRecord);
  return shape.items ? byItems(shape, lines) : byLineLengths(shape, lines);
}

} // namespace mloadc
