#include "runtime/input/format/item_splitter.h"

#include "runtime/input/format/framing.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

/// As `starts_with`, which calls a library function even for one byte.
bool opensWith(std::string_view text, std::string_view start) {
  return !text.empty() && text.front() == start.front() && (start.size() == 1 || text.starts_with(start));
}

bool mends(Mending mending, SplitRecord &out) {
  out.logged |= mending == Mending::Yes;
  return mending != Mending::No;
}

} // namespace

uint32_t itemLimit(const FieldSpec &field) { return field.type.length == 0 ? longestItemLimit : field.type.length; }

ItemSplitter::ItemSplitter(const InputSpec &spec, const ClientText &text)
    : spec(spec), connector(spec.connector.value_or(ConnectorRules{.excessItems = Mending::WithoutLog})), text(text),
      unit(text.unit()), delimiter(text.fromScript(spec.delimiter)), openQuote(text.fromScript(spec.openQuote)),
      closeQuote(text.fromScript(spec.closeQuote)), padding(text.fromScript(spec.trimmed)), blank(text.fromScript(" ")),
      delimiterEscape(text.fromScript(connector.delimiterEscape)), quoteEscape(text.fromScript(connector.quoteEscape)),
      trimsLeading(spec.trim == TrimMode::Leading || spec.trim == TrimMode::Both),
      trimsTrailing(spec.trim == TrimMode::Trailing || spec.trim == TrimMode::Both) {
  if (delimiter.empty() || (spec.trim != TrimMode::None && padding.empty()) ||
      (spec.quote != QuoteMode::No && (openQuote.empty() || closeQuote.empty())))
    throw JobError("the delimiter, quotes and TRIM character of VARTEXT cannot be empty", UserError);
  // That is only another way to say that quotes are doubled.
  if (quoteEscape == closeQuote)
    quoteEscape.clear();
}

bool ItemSplitter::split(std::string_view record, SplitRecord &out) const {
  out.clear();
  if (spec.quote != QuoteMode::No || !delimiterEscape.empty())
    out.undoubled.reserve(record.size());
  for (const FieldSpec &field : spec.fields) {
    if (!out.items.empty()) {
      if (record.empty() && mends(connector.missingItems, out)) {
        out.added = spec.fields.size() - out.items.size();
        out.items.resize(spec.fields.size());
        break;
      }
      if (record.empty()) {
        out.problem = fmt::format("it has {} of the layout's {} items, and none for field {}", out.items.size(),
                                  spec.fields.size(), field.name);
        return false;
      }
      record.remove_prefix(delimiter.size());
    }
    if (const Fault fault = takeItem(record, out); fault != Fault::None) {
      out.problem =
          fmt::format("item {}, for field {}, {}", &field - spec.fields.data() + 1, field.name, describe(fault, field));
      return false;
    }
    if (out.items.back().size() > itemLimit(field) && mends(connector.longItems, out)) {
      out.items.back() = cutToFit(out.items.back(), field);
      out.cut = true;
    }
    if (out.items.back().size() > itemLimit(field)) {
      out.problem = fmt::format("item {} has {} bytes, but field {} holds {}", out.items.size(),
                                out.items.back().size(), field.name, itemLimit(field));
      return false;
    }
  }
  record.remove_prefix(std::min(record.size(), delimiter.size()));
  if (spec.trim != TrimMode::None)
    skipPadding(record);
  out.surplus = !record.empty();
  if (!out.surplus || mends(connector.excessItems, out))
    return true;
  out.problem = fmt::format("it has more than the layout's {} items", spec.fields.size());
  return false;
}

std::string_view ItemSplitter::cutToFit(std::string_view item, const FieldSpec &field) const {
  size_t size = itemLimit(field) / unit * unit;
  while (size > 0 && !field.type.isBytes() && text.continuesCharacter(item.substr(size)))
    size -= unit;
  return item.substr(0, size);
}

std::string ItemSplitter::describe(Fault fault, const FieldSpec &field) const {
  if (fault == Fault::NotQuoted)
    return fmt::format("is not in quotes, as {} requires", spec.connector ? "QuotedData = 'Yes'" : "QUOTE YES");
  if (fault == Fault::TextAfterQuote)
    return "goes on after its closing quote";
  return fmt::format("has no closing quote on its line (a value of several lines must close within its field's {} "
                     "bytes and leave a sound record; --strict allows none)",
                     itemLimit(field));
}

void ItemSplitter::skipPadding(std::string_view &rest) const {
  while (opensWith(rest, padding) && !opensWith(rest, delimiter))
    rest.remove_prefix(padding.size());
}

ItemSplitter::Fault ItemSplitter::takeItem(std::string_view &rest, SplitRecord &out) const {
  if (trimsLeading)
    skipPadding(rest);
  if (spec.quote != QuoteMode::No && opensWith(rest, openQuote))
    return takeQuoted(rest, out);
  std::string_view item = rest.substr(0, findAligned(rest, delimiter, unit));
  if (!delimiterEscape.empty() && item.ends_with(delimiterEscape))
    item = takeEscaped(rest, out);
  else
    rest.remove_prefix(item.size());
  while (trimsTrailing && !item.empty() && item.back() == padding.back() && item.ends_with(padding))
    item.remove_suffix(padding.size());
  out.items.push_back(item);
  return spec.quote == QuoteMode::Yes && !item.empty() ? Fault::NotQuoted : Fault::None;
}

std::string_view ItemSplitter::takeEscaped(std::string_view &rest, SplitRecord &out) const {
  const size_t start = out.undoubled.size();
  for (;;) {
    const std::string_view part = rest.substr(0, findAligned(rest, delimiter, unit));
    rest.remove_prefix(part.size());
    if (rest.empty() || !part.ends_with(delimiterEscape))
      return std::string_view(out.undoubled.append(part)).substr(start);
    out.undoubled.append(part.substr(0, part.size() - delimiterEscape.size())).append(delimiter);
    rest.remove_prefix(delimiter.size());
  }
}

ItemSplitter::Fault ItemSplitter::takeQuoted(std::string_view &rest, SplitRecord &out) const {
  rest.remove_prefix(openQuote.size());
  const size_t start = out.undoubled.size();
  const auto keep = [&](size_t bytes) {
    out.undoubled += rest.substr(0, bytes);
    rest.remove_prefix(bytes);
  };
  for (;;) {
    size_t close = findAligned(rest, closeQuote, unit);
    while (!quoteEscape.empty() && close != std::string_view::npos) {
      const size_t escape = findAligned(rest.substr(0, close), quoteEscape, unit);
      if (escape == std::string_view::npos)
        break;
      const size_t before = rest.size();
      keep(escape);
      const std::string_view after = rest.substr(quoteEscape.size());
      const std::string *escaped = opensWith(after, closeQuote)    ? &closeQuote
                                   : opensWith(after, openQuote)   ? &openQuote
                                   : opensWith(after, quoteEscape) ? &quoteEscape
                                                                   : nullptr;
      rest.remove_prefix(escaped ? quoteEscape.size() : 0);
      keep(escaped ? escaped->size() : quoteEscape.size());
      const size_t taken = before - rest.size();
      close = taken <= close ? close - taken : findAligned(rest, closeQuote, unit);
    }
    if (close == std::string_view::npos)
      return Fault::NotClosed;
    keep(close);
    rest.remove_prefix(closeQuote.size());
    if (!opensWith(rest, closeQuote))
      break;
    keep(closeQuote.size());
  }
  out.items.push_back(std::string_view(out.undoubled).substr(start));
  if (trimsTrailing)
    skipPadding(rest);
  return rest.empty() || opensWith(rest, delimiter) ? Fault::None : Fault::TextAfterQuote;
}

bool ItemSplitter::isBlank(std::string_view record) const {
  while (opensWith(record, blank) && !opensWith(record, delimiter))
    record.remove_prefix(blank.size());
  return record.empty();
}

std::string ItemSplitter::join(const std::vector<std::string_view> &items) const {
  std::string record;
  for (const std::string_view &item : items) {
    if (&item != items.data())
      record += delimiter;
    if (spec.quote == QuoteMode::No || item.empty())
      record += withMarkBefore(item, delimiter, delimiterEscape, unit);
    else
      record.append(openQuote)
          .append(withMarkBefore(withMarkBefore(item, quoteEscape, quoteEscape, unit), closeQuote, closeQuote, unit))
          .append(closeQuote);
  }
  return record;
}

} // namespace mloadc
