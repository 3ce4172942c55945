#include "runtime/input/format/quoted_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace mloadc {

bool QuotedLines::areAllowed(const InputSpec &spec, const DataRules &rules) {
  // After an escape, a quote or a delimiter no longer tells where an item may start or end.
  if (spec.connector && spec.connector->hasEscapes())
    return false;
  // CONTINUEIF and an INMOD routine have their own ways to make records of lines.
  return spec.quote != QuoteMode::No && !rules.strict && !spec.continueIf && !spec.inmod;
}

QuotedLines::QuotedLines(const InputSpec &spec, const ClientText &text, const Framing &framing)
    : spec(spec), items(spec, text) {
  // Each byte of an item may be a quote, written twice.
  for (size_t index = 0; index <= spec.fields.size(); ++index)
    longestItem = std::max(longestItem, 2 * size_t{limitOfItem(index)});
  longestItem += items.openQuote.size() + items.closeQuote.size();

  const std::string padding = spec.trim == TrimMode::None ? "" : items.padding;
  for (const std::string &before : {items.delimiter, framing.lineEnd, framing.byteOrderMark, padding})
    if (!before.empty())
      precedesAnItem.set(static_cast<uint8_t>(before.back()));
  hasOneByteQuote = items.openQuote.size() == 1 && items.closeQuote == items.openQuote &&
                    !precedesAnItem[static_cast<uint8_t>(items.openQuote[0])];
}

uint32_t QuotedLines::limitOfItem(size_t index) const {
  return index < spec.fields.size() ? itemLimit(spec.fields[index]) : longestItemLimit;
}

QuotedLines::Ending QuotedLines::endingOf(std::string_view text) const {
  if (!hasOneByteQuote) {
    const size_t opener = text.rfind(items.openQuote);
    return opener == std::string_view::npos ? Ending{Ending::AsItBegan} : Ending{Ending::MayBeOpen, opener};
  }
  const char quote = items.openQuote[0];
  while (const void *lastQuote = text.empty() ? nullptr : memrchr(text.data(), quote, text.size())) {
    const size_t runEnd = static_cast<const char *>(lastQuote) - text.data() + 1;
    const size_t before = text.substr(0, runEnd).find_last_not_of(quote);
    if (before == std::string_view::npos)
      return {Ending::MayBeOpen, 0};
    const size_t runStart = before + 1;
    if ((runEnd - runStart) % 2 != 0)
      return precedesAnItem[static_cast<uint8_t>(text[before])] ? Ending{Ending::MayBeOpen, runStart}
                                                                : Ending{Ending::Closed};
    text = text.substr(0, runStart);
  }
  return {Ending::AsItBegan};
}

/// The place of the first closing quote from `from` on that is not doubled, if it ends by `until`.
size_t QuotedLines::findClosingQuote(std::string_view bytes, size_t from, size_t until) const {
  const std::string &quote = items.closeQuote;
  const std::string_view searched = bytes.substr(0, until);
  while (from < searched.size()) {
    const size_t found = findAligned(searched.substr(from), quote, items.unit);
    if (found == std::string_view::npos)
      break;
    const size_t after = from + found + quote.size();
    if (!bytes.substr(after).starts_with(quote))
      return from + found;
    from = after + quote.size();
  }
  return std::string_view::npos;
}

std::optional<Frame> QuotedLines::join(const Framing &framing, const Frame &line, std::string_view bytes, bool atEnd,
                                       bool isHeader) const {
  using Fault = ItemSplitter::Fault;
  constexpr uint32_t longestTitle = 1000;
  Frame joined = line;
  std::string_view rest = line.record;
  SplitRecord split;
  for (size_t index = 0;; ++index) {
    // An item beyond the layout may hold line breaks too, but a fault in it does not spoil the record.
    const bool surplus = index >= spec.fields.size();
    const uint32_t limit = std::max(limitOfItem(index), isHeader ? longestTitle : 0);
    const Frame ifItemFails = surplus ? joined : line;
    const char *const itemStart = rest.data();
    split.clear();
    Fault fault = items.takeItem(rest, split);

    if (fault == Fault::NotClosed) {
      const size_t from = joined.record.end() - bytes.begin();
      const size_t until = from + 2 * size_t{limit} + items.closeQuote.size();
      const size_t closer = findClosingQuote(bytes, from, until);
      if (closer == std::string_view::npos)
        return atEnd || bytes.size() >= until ? std::optional(ifItemFails) : std::nullopt;
      const std::optional<Frame> lastLine = framing.nextLine(bytes.substr(closer), atEnd);
      if (!lastLine)
        return std::nullopt;
      joined = {.bytes = {bytes.begin(), lastLine->bytes.end()},
                .record = {line.record.begin(), lastLine->record.end()}};
      rest = {itemStart, joined.record.end()};
      split.clear();
      fault = items.takeItem(rest, split);
    }

    const bool wellFormed = fault == Fault::None || (surplus && fault == Fault::NotQuoted);
    if (!wellFormed || split.items.back().size() > limit)
      return ifItemFails;
    if (joined.bytes.size() > maxRecordBytes)
      throw BrokenRecord(
          fmt::format("its quoted line breaks take it past the limit of {} MiB for a record", maxRecordBytes >> 20));
    if (rest.empty())
      return index + 1 >= spec.fields.size() ? joined : line;
    rest.remove_prefix(items.delimiter.size());
  }
}

} // namespace mloadc
