#include "runtime/output/record_writer.h"

#include "runtime/support/errors.h"
#include "runtime/values/calendar.h"
#include "runtime/values/display.h"

#include <fmt/core.h>

#include <cstring>

namespace mloadc {

RecordWriter::RecordWriter(std::vector<Column> given, const DataRules &rules, RecordFormat format, bool indicators,
                           LatinWidth latinWidth)
    : columns(std::move(given)), indicatorBytes(indicators ? (columns.size() + 7) / 8 : 0),
      bigEndian(rules.charset.mainframe()) {
  const FramingKind framing = traitsOf(format).framing;
  if (framing == FramingKind::Marked || framing == FramingKind::Counted)
    countBytes = traitsOf(format).lengthBytes;
  if (framing == FramingKind::Marked)
    lineEnd = "\n";
  else if (framing == FramingKind::Lines)
    lineEnd = *ClientCodec(rules.charset).encode("\n", Repertoire::Latin);

  for (const Column &column : columns) {
    const Type &type = column.type;
    Field &field = fields.emplace_back(Field{{type, rules, latinWidth}});
    field.width = field.encoder.fixedWidth().value_or(0);
    if (rules.charset.mainframe())
      continue;
    if (type.isInteger() || type.kind == TypeKind::Float ||
        (type.kind == TypeKind::Decimal && storageOf(type) != Storage::Int128))
      field.shortcut = Shortcut::Word;
    else if (type.kind == TypeKind::Date && !rules.ansiDate)
      field.shortcut = Shortcut::Date;
    else if (type.isCharacter() && type.repertoire == Repertoire::Latin &&
             rules.charset.family == ClientCharset::Family::Latin)
      field.shortcut = type.kind == TypeKind::Char ? Shortcut::PaddedText : Shortcut::CountedText;
  }
}

void RecordWriter::setWidth(size_t column, uint32_t bytes) {
  Field &field = fields[column];
  if (bytes < field.width)
    field.shortcut = Shortcut::None;
  field.encoder.setWidth(field.width = bytes);
}

void RecordWriter::appendByEncoder(size_t column, const Value &value, ByteBuffer &out) const {
  thread_local std::string bytes;
  bytes.clear();
  if (const ErrorCode code = fields[column].encoder.append(value, bytes); code != ErrorCode::None)
    throw JobError(fmt::format("column {} holds {}, which no field can carry: {}", columns[column].name,
                               quotedForMessage(displayed(columns[column].type, value), 40),
                               code == ErrorCode::Untranslatable
                                   ? "the session's character set lacks a character; choose UTF8"
                                   : describe(code)));
  out.append(bytes.data(), bytes.size());
}

size_t RecordWriter::append(const ColumnBatch &batch, uint32_t row, ByteBuffer &out) const {
  const size_t start = out.size();
  std::memset(out.extend(lengthBytes() + indicatorBytes), 0, lengthBytes() + indicatorBytes);
  for (size_t column = 0; column < fields.size(); ++column) {
    const Field &field = fields[column];
    const Value value = batch.columns[column].at(row);
    if (value.null && indicatorBytes != 0)
      out.data()[start + lengthBytes() + column / 8] |= static_cast<char>(0x80 >> column % 8);
    // A buffer has slack, so a whole word can be stored for a narrower field.
    switch (value.null ? Shortcut::None : field.shortcut) {
    case Shortcut::Word:
      storeAs(out.extend(field.width), value.low);
      break;
    case Shortcut::Date:
      storeAs<int32_t>(out.extend(field.width), integerDate(value.low));
      break;
    case Shortcut::PaddedText: {
      char *place = out.extend(field.width);
      std::fill(copyText(value.text(), place), place + field.width, ' ');
      break;
    }
    case Shortcut::CountedText: {
      char *place = out.extend(sizeof(uint16_t) + value.high);
      storeAs<uint16_t>(place, value.high);
      copyText(value.text(), place + sizeof(uint16_t));
      break;
    }
    case Shortcut::None:
      appendByEncoder(column, value, out);
    }
  }
  return closeFrame(start, out);
}

void RecordWriter::appendFramed(std::string_view record, ByteBuffer &out) const {
  const size_t start = out.size();
  std::ranges::copy(record, out.extend(lengthBytes() + record.size()) + lengthBytes());
  closeFrame(start, out);
}

size_t RecordWriter::closeFrame(size_t start, ByteBuffer &out) const {
  const size_t size = out.size() - start - lengthBytes();
  if (countBytes == sizeof(uint16_t) && size > UINT16_MAX)
    throw JobError(
        fmt::format("a row takes {} bytes, but a FASTLOAD or BINARY record holds at most {}; write a text format", size,
                    UINT16_MAX));
  if (countBytes == sizeof(uint16_t))
    storeAs<uint16_t>(out.data() + start, size);
  else if (countBytes != 0)
    storeAs<uint32_t>(out.data() + start, size);
  if (bigEndian)
    std::reverse(out.data() + start, out.data() + start + countBytes);
  std::ranges::copy(lineEnd, out.extend(lineEnd.size()));
  return size;
}

} // namespace mloadc
