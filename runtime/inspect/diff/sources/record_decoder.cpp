#include "runtime/inspect/diff/sources/record_decoder.h"

#include "runtime/values/characters.h"
#include "runtime/values/display.h"
#include "runtime/values/exact.h"
#include "runtime/values/fields/binary_forms.h"
#include "runtime/values/fields/field_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::diff {
namespace {

/// A NUMBER field may have more digits after the point than a NUMBER column keeps, so it is not decoded as one.
std::optional<std::string> spelledNumber(std::string_view bytes, bool bigEndian) {
  constexpr size_t scaleBytes = 2;
  if (bytes.empty())
    return "0";
  if (bytes.size() <= scaleBytes || bytes.size() > scaleBytes + sizeof(Int128))
    return std::nullopt;
  const auto scale = static_cast<int>(readInteger(bytes.substr(0, scaleBytes), bigEndian));
  const Value units = Value::ofWide(readInteger(bytes.substr(scaleBytes), bigEndian));
  if (scale >= 0 && std::cmp_less_equal(scale, maxDigits))
    return displayed(Type::decimal(maxDigits, scale), units);
  return fmt::format("{}E{}", displayed(Type::decimal(maxDigits, 0), units), -scale);
}

/// ExtractText refuses UTF-8 in a character set that is not `named`.
ClientCharset charsetOfText(const RecordLayout &layout) {
  ClientCharset charset = layout.rules.charset;
  charset.named = !layout.mayBeUtf8;
  return charset;
}

} // namespace

RecordDecoder::RecordDecoder(const RecordLayout &layout, std::span<const WantedColumn> wanted)
    : layout(layout), text(charsetOfText(layout), false), hadPossibleNull(layout.table.columns.size()) {
  const DataRules &rules = layout.rules;
  for (const WantedColumn &column : wanted) {
    Type plain = column.type;
    plain.format.clear();
    Field &field = fields.emplace_back(column.position, ValueReader(plain, {rules}));
    const Type &held = layout.spec.fields[column.position].type;
    if (storageOf(held) != Storage::Text && held.kind != TypeKind::Number && !travelsAsText(held, rules)) {
      const Type bytes = Type::text(TypeKind::VarByte, fieldWidth(held, rules).value_or(UINT16_MAX));
      field.binary = Routine::prepare(resolveConversion(Opcode::DecodeField, bytes, held, rules), rules);
    }
  }
}

void RecordDecoder::decode(std::string_view record, BatchBuilder &builder) const {
  thread_local std::vector<std::string_view> bytes;
  bytes.clear();
  const std::optional<size_t> length = layout.framing.fields.walk(record, &bytes);
  if (!length)
    throw BrokenRecord(
        fmt::format("its {} bytes end before column {} does", record.size(), layout.table.columns[bytes.size()].name));
  if (*length != record.size())
    throw BrokenRecord(fmt::format("it has {} bytes, but its columns take {}", record.size(), *length));
  for (size_t column = 0; column < fields.size(); ++column) {
    const size_t position = fields[column].position;
    if (layout.isNull(record, position))
      builder.set(column, Value::ofNull());
    else
      decodeField(column, bytes[position], builder);
    if (!layout.spec.indicators)
      notePossibleNull(position, bytes[position]);
  }
  builder.endRow();
}

void RecordDecoder::notePossibleNull(size_t position, std::string_view bytes) const {
  const Column &column = layout.table.columns[position];
  const Type &type = column.type;
  // The fill of a date, a time or an interval is no value of that type, and is read as NULL.
  if (column.notNull || hadPossibleNull[position] || !(type.isNumeric() || type.isCharacter() || type.isBytes()))
    return;
  const bool mainframe = layout.rules.charset.mainframe();
  if (type.kind == TypeKind::Decimal && mainframe && bytes.ends_with('\x0C'))
    bytes.remove_suffix(1);
  const char blank = layout.rules.charset.family == ClientCharset::Family::Ebcdic && !type.graphic ? '\x40' : ' ';
  const bool isPadded = type.kind == TypeKind::Char;
  if (std::ranges::all_of(bytes, [&](char byte) { return byte == '\0' || (isPadded && byte == blank); }))
    hadPossibleNull[position] = true;
}

std::optional<size_t> RecordDecoder::columnWithPossibleNull() const {
  for (size_t position = 0; position < hadPossibleNull.size(); ++position)
    if (hadPossibleNull[position])
      return position;
  return std::nullopt;
}

std::string_view RecordDecoder::textOf(const Field &field, std::string_view bytes, Scratch &scratch) const {
  const Type &held = layout.spec.fields[field.position].type;
  const bool bigEndian = layout.rules.charset.mainframe();
  if (held.kind == TypeKind::Number) {
    const std::optional<std::string> number = spelledNumber(bytes, bigEndian);
    if (!number)
      failField(field);
    return scratch.keep(*number);
  }
  if (!held.graphic)
    return text.utf8Of(bytes, scratch);
  char *start = scratch.allocate(2 * bytes.size());
  const std::string_view decoded(start, utf16ToUtf8(bytes, bigEndian, start));
  if (!isUtf8(decoded))
    failField(field);
  return decoded;
}

void RecordDecoder::decodeField(size_t column, std::string_view bytes, BatchBuilder &builder) const {
  const Field &field = fields[column];
  const Type &type = field.reader.type;
  const Type &held = layout.spec.fields[field.position].type;
  Value value;
  std::string_view spelled;
  if (field.binary) {
    const Value argument = Value::ofText(bytes);
    if (field.binary->run(&argument, value, builder.scratch) != ErrorCode::None) {
      // Without indicators, a NULL period is zeros.
      if (layout.spec.indicators || !withoutTrailing(bytes, '\0').empty())
        failField(field);
      value = Value::ofNull();
    }
    if (value.null || !type.isServerType())
      return builder.set(column, value);
    spelled = builder.scratch.keep(displayed(held, value));
  } else if (type.isBytes()) {
    if (field.reader.readRawBytes(bytes, value, builder.scratch) == Reading::Exact)
      return builder.set(column, value);
    return builder.setMisfit(column, displayed(type, Value::ofText(bytes)));
  } else {
    spelled = textOf(field, bytes, builder.scratch);
    // Without indicators, a NULL time is blanks.
    if (!type.isCharacter() && withoutTrailing(spelled).empty())
      return builder.set(column, Value::ofNull());
  }
  const Reading reading = field.reader.read(spelled, isAscii(spelled), value, builder.scratch);
  if (reading == Reading::Exact)
    builder.set(column, value);
  else if (reading == Reading::Misfit)
    builder.setMisfit(column, spelled);
  else
    failField(field);
}

void RecordDecoder::failField(const Field &field) const {
  throw BrokenRecord(fmt::format("the bytes for column {} are no {}", layout.table.columns[field.position].name,
                                 toSql(field.reader.type)));
}

} // namespace mloadc::diff
