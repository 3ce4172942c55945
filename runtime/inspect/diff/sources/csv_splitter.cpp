#include "runtime/inspect/diff/sources/csv_splitter.h"

#include "runtime/input/format/framing.h"

#include <emmintrin.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace mloadc::diff {
namespace {

/// Removes a field in quotes from the start of `rest`.
std::string_view takeQuotedField(std::string_view &rest, size_t number, Scratch &scratch) {
  bool hasDoubledQuotes = false;
  size_t close = rest.find('"', 1);
  while (close != std::string_view::npos && rest.substr(close + 1).starts_with('"')) {
    hasDoubledQuotes = true;
    close = rest.find('"', close + 2);
  }
  if (close == std::string_view::npos)
    throw BrokenRecord(fmt::format("value {} has no closing quote, or its record is cut short; if quotes are only data "
                                   "in this file, use --format vartext",
                                   number));
  const std::string_view inside = rest.substr(1, close - 1);
  rest.remove_prefix(close + 1);
  if (!hasDoubledQuotes)
    return inside;
  char *const start = scratch.allocate(inside.size());
  char *end = start;
  for (size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1)
    *end++ = inside[at];
  return {start, end};
}

/// Most records have no quote. Their delimiters are found sixteen bytes at a time.
void splitUnquoted(std::string_view record, char delimiter, std::vector<CsvField> &fields) {
  constexpr size_t step = sizeof(__m128i);
  size_t start = 0;
  const auto endField = [&](size_t end) {
    fields.emplace_back().text = {record.data() + start, end - start};
    start = end + 1;
  };
  for (size_t at = 0; at < record.size(); at += step) {
    uint32_t found = _mm_movemask_epi8(_mm_cmpeq_epi8(loadAs<__m128i>(record.data() + at), _mm_set1_epi8(delimiter)));
    found &= (1U << std::min(record.size() - at, step)) - 1;
    for (; found != 0; found &= found - 1)
      endField(at + std::countr_zero(found));
  }
  endField(record.size());
}

} // namespace

void splitCsv(std::string_view record, char delimiter, bool hasQuotes, std::vector<CsvField> &fields,
              Scratch &scratch) {
  fields.clear();
  if (!hasQuotes || record.find('"') == std::string_view::npos)
    return splitUnquoted(record, delimiter, fields);
  for (;;) {
    if (record.starts_with('"')) {
      fields.push_back({takeQuotedField(record, fields.size() + 1, scratch), true});
    } else {
      const size_t length = std::min(record.find(delimiter), record.size());
      fields.push_back({record.substr(0, length), false});
      record.remove_prefix(length);
    }
    if (record.empty())
      return;
    if (record.front() != delimiter)
      throw BrokenRecord(fmt::format("value {} goes on after its closing quote; a quote inside a value must be written "
                                     "twice, unless the format is vartext",
                                     fields.size()));
    record.remove_prefix(1);
  }
}

} // namespace mloadc::diff
