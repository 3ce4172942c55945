// The record formats. The parser, the checker, the readers and the fuzzer learn of a format from its row here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mloadc {

/// What shows where a record ends. runtime/input/format/framing.cpp reads and writes each.
enum class FramingKind : uint8_t {
  Lines,
  Counted,    ///< a length, then the record
  Marked,     ///< the same, then an end marker
  Descriptor, ///< a 2-byte length and two zeros, then the record
  Fixed,
  ByFields, ///< as long as its fields turn out to be
};

/// Stored with a task: add at the end.
enum class RecordFormat : uint8_t { FastLoad, Binary, Text, Unformat, VarText, Formatted4, Binary4 };

struct RecordFormatTraits {
  RecordFormat format;
  std::string_view name;          ///< after FORMAT
  std::string_view fastLoadName;  ///< after SET RECORD
  std::string_view connectorName; ///< the DataConnector's Format; only it has the formats without other names
  FramingKind framing;
  bool delimited = false;  ///< a record is split into items; otherwise its fields lie at their positions
  uint8_t lengthBytes = 2; ///< before a Counted or Marked record
};

inline constexpr RecordFormatTraits recordFormats[] = {
    {RecordFormat::FastLoad, "FASTLOAD", "FORMATTED", "Formatted", FramingKind::Marked},
    {RecordFormat::Binary, "BINARY", "BINARY", "Binary", FramingKind::Counted},
    {RecordFormat::Text, "TEXT", "TEXT", "Text", FramingKind::Lines},
    {RecordFormat::Unformat, "UNFORMAT", "UNFORMATTED", "Unformatted", FramingKind::ByFields},
    {.format = RecordFormat::VarText,
     .name = "VARTEXT",
     .fastLoadName = "VARTEXT",
     .connectorName = "Delimited",
     .framing = FramingKind::Lines,
     .delimited = true},
    {.format = RecordFormat::Formatted4,
     .connectorName = "Formatted4",
     .framing = FramingKind::Marked,
     .lengthBytes = 4},
    {.format = RecordFormat::Binary4, .connectorName = "Binary4", .framing = FramingKind::Counted, .lengthBytes = 4},
};

constexpr const RecordFormatTraits &traitsOf(RecordFormat format) { return recordFormats[static_cast<size_t>(format)]; }

static_assert(
    [] {
      for (const RecordFormatTraits &row : recordFormats)
        if (&traitsOf(row.format) != &row)
          return false;
      return true;
    }(),
    "the rows must be in the order of RecordFormat");

constexpr bool isDelimited(RecordFormat format) { return traitsOf(format).delimited; }
constexpr bool isLineFormat(RecordFormat format) { return traitsOf(format).framing == FramingKind::Lines; }
/// Lines whose fields lie at their positions.
constexpr bool isFixedWidthText(RecordFormat format) { return isLineFormat(format) && !isDelimited(format); }

} // namespace mloadc
