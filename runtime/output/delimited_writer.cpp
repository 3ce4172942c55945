#include "runtime/output/delimited_writer.h"

#include "runtime/support/errors.h"
#include "runtime/support/marks.h"
#include "runtime/values/characters.h"
#include "runtime/values/display.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

void appendText(std::string_view text, ByteBuffer &out) { out.append(text.data(), text.size()); }

std::string_view tailOf(const ByteBuffer &bytes, size_t start) { return {bytes.data() + start, bytes.size() - start}; }

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

[[noreturn]] void refuseCharacter(std::string_view text, const ClientCharset &charset) {
  throw JobError(fmt::format("the character set {} lacks a character of {}; begin the script with USING CHARACTER SET "
                             "UTF8",
                             charset.name, quotedForMessage(text, 60)));
}

} // namespace

DelimitedWriter::DelimitedWriter(std::vector<Column> columns, const InputSpec &given, const DataRules &rules)
    : columns(std::move(columns)), form(given), escapes(given.connector.value_or(ConnectorRules())),
      charset(rules.charset),
      lineCodec(charset.needsNoDecoding() ? charset : ClientCharset{.family = ClientCharset::Family::Utf8}),
      clientCodec(charset) {
  if (escapes.quoteEscape == form.closeQuote)
    escapes.quoteEscape.clear();
  std::string special = "\r\n" + form.delimiter + escapes.delimiterEscape;
  if (form.quote != QuoteMode::No)
    special += form.openQuote + form.closeQuote + escapes.quoteEscape;
  for (const char byte : special)
    isSpecial.set(static_cast<uint8_t>(byte));
  numbersArePlain = special.find_first_of("0123456789+-.: eE") == std::string::npos;
}

void DelimitedWriter::appendValue(const Column &column, const Value &value, ByteBuffer &out) const {
  const Type &type = column.type;
  const size_t start = out.size();
  if (!type.isCharacter()) {
    const size_t room = type.isBytes() ? 2 * value.text().size() : maxDisplayedBytes(type);
    const char *end = writeDisplayed(type, value, out.extend(room));
    return out.resize(end - out.data());
  }
  const std::string_view text = value.text();
  const char *end = lineCodec.encode(text, type.repertoire, out.extend(ClientCodec::roomFor(text.size())));
  if (!end)
    refuseCharacter(displayed(type, value), charset);
  out.resize(end - out.data());
  if (type.kind == TypeKind::Char) {
    const size_t padding = type.length - std::min<size_t>(countCharacters(text, type.repertoire), type.length);
    std::fill_n(out.extend(padding), padding, ' ');
  }
  if (form.trim != TrimMode::None)
    trim(start, out);
}

void DelimitedWriter::trim(size_t start, ByteBuffer &out) const {
  std::string_view item = tailOf(out, start);
  while (form.trim != TrimMode::Trailing && item.starts_with(form.trimmed))
    item.remove_prefix(form.trimmed.size());
  while (form.trim != TrimMode::Leading && item.ends_with(form.trimmed))
    item.remove_suffix(form.trimmed.size());
  std::memmove(out.data() + start, item.data(), item.size());
  out.resize(start + item.size());
}

/// False if the item would still be misread.
bool DelimitedWriter::protect(size_t start, ByteBuffer &out) const {
  const std::string item(tailOf(out, start));
  out.resize(start);
  const bool breaksLine = item.find_first_of("\r\n") != std::string::npos;
  // The end of an item can also complete a long delimiter too early.
  const bool holdsDelimiter = (item + form.delimiter).find(form.delimiter) < item.size();
  const bool escapesNext = !escapes.delimiterEscape.empty() && item.ends_with(escapes.delimiterEscape);
  if (form.quote == QuoteMode::No) {
    appendText(withMarkBefore(item, form.delimiter, escapes.delimiterEscape), out);
    return !breaksLine && !escapesNext &&
           (!holdsDelimiter || (holds(item, form.delimiter) && !escapes.delimiterEscape.empty()));
  }
  if (form.quote == QuoteMode::Optional && !breaksLine && !holdsDelimiter && !escapesNext &&
      !holds(item, form.openQuote)) {
    appendText(item, out);
    return true;
  }
  const std::string &escape = escapes.quoteEscape;
  appendText(form.openQuote, out);
  appendText(
      withMarkBefore(withMarkBefore(item, escape, escape), form.closeQuote, escape.empty() ? form.closeQuote : escape),
      out);
  appendText(form.closeQuote, out);
  return !breaksLine || !escapes.hasEscapes();
}

void DelimitedWriter::encodeLine(size_t start, ByteBuffer &out) const {
  const std::string line(tailOf(out, start));
  out.resize(start);
  const char *end = clientCodec.encode(line, Repertoire::Unicode, out.extend(ClientCodec::roomFor(line.size())));
  if (!end)
    refuseCharacter(line, charset);
  out.resize(end - out.data());
}

size_t DelimitedWriter::append(const ColumnBatch &batch, uint32_t row, ByteBuffer &out) const {
  const size_t lineStart = out.size();
  size_t ambiguous = 0;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (column != 0)
      appendText(form.delimiter, out);
    const Value value = batch.columns[column].at(row);
    if (value.null)
      continue;
    const size_t start = out.size();
    appendValue(columns[column], value, out);
    const Type &type = columns[column].type;
    const bool isPlain = numbersArePlain && (type.isNumeric() || type.kind == TypeKind::Date);
    if (form.quote == QuoteMode::Yes ||
        (!isPlain && std::ranges::any_of(tailOf(out, start), [&](uint8_t byte) { return isSpecial[byte]; })))
      ambiguous += protect(start, out) ? 0 : 1;
  }
  *out.extend(1) = '\n';
  if (!charset.needsNoDecoding())
    encodeLine(lineStart, out);
  return ambiguous;
}

} // namespace mloadc
