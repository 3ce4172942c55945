#include "runtime/values/field_encoding.h"

#include "runtime/values/characters.h"
#include "runtime/values/exact.h"
#include "runtime/values/fields/binary_forms.h"
#include "runtime/values/fields/field_types.h"
#include "runtime/values/formatting/text_form.h"
#include "runtime/values/operation.h"
#include "runtime/values/operations/operands.h"

#include <algorithm>

namespace mloadc {
namespace {

/// The shortest form: no trailing zeros in the units, and no byte that only repeats the sign.
void appendNumberField(Int128 units, int scale, bool bigEndian, std::string &out) {
  if (units == 0)
    return;
  for (; scale > 0 && units % 10 == 0; --scale)
    units /= 10;
  size_t width = 1;
  while (width < sizeof units && units >> (8 * width - 1) != units >> 127)
    ++width;
  appendInteger(scale, 2, bigEndian, out);
  appendInteger(units, width, bigEndian, out);
}

} // namespace

Type fieldTypeFor(const Type &column, const DataRules &rules, LatinWidth latinWidth) {
  Type field = plainType(column);
  if (column.kind != TypeKind::Date && travelsAsText(column, rules))
    return Type::text(TypeKind::Char, *fieldWidth(column, rules), rules.charset.repertoire());
  if (column.isCharacter() && !column.graphic) {
    const uint32_t utf8Bytes = column.repertoire == Repertoire::Latin ? static_cast<uint32_t>(latinWidth) : 3;
    field.length *= rules.charset.family == ClientCharset::Family::Utf8 ? utf8Bytes : codeUnitBytes(rules);
    field.repertoire = rules.charset.repertoire();
  }
  return field;
}

FieldEncoder::FieldEncoder(const Type &column, const DataRules &rules, LatinWidth latinWidth)
    : column(column), rules(rules), codec(rules.charset),
      width(fieldWidth(fieldTypeFor(column, rules, latinWidth), rules)) {
  if (travelsAsText(column, rules))
    form = TextForm::of(plainType(column), rules);
}

ErrorCode FieldEncoder::appendText(std::string_view text, Repertoire repertoire, std::string &bytes) const {
  const auto encode = [&](std::string_view part, char *out) {
    return column.graphic ? utf8ToUtf16(part, rules.charset.mainframe(), out) : codec.encode(part, repertoire, out);
  };
  const size_t start = bytes.size();
  bytes.resize(start + ClientCodec::roomFor(text.size()) + width.value_or(0));
  char *end = encode(text, bytes.data() + start);
  if (!end)
    return ErrorCode::Untranslatable;
  if (width && end > bytes.data() + start + *width)
    return ErrorCode::Truncation;
  while (width && end < bytes.data() + start + *width)
    end = encode(" ", end);
  bytes.resize(end - bytes.data());
  return ErrorCode::None;
}

ErrorCode FieldEncoder::appendContent(const Value &value, std::string &bytes) const {
  const bool mainframe = rules.charset.mainframe();
  if (column.isCharacter())
    return appendText(value.null ? "" : width ? withoutTrailing(value.text()) : value.text(), column.repertoire, bytes);
  if (form) {
    char text[40];
    return appendText({text, value.null ? text : form->write(value, text)}, Repertoire::Latin, bytes);
  }
  if (column.kind == TypeKind::Decimal && mainframe) {
    appendPacked(value.null ? 0 : unitsOf(column, value), *width, bytes);
  } else if (value.null) {
    bytes.append(width.value_or(0), '\0');
  } else if (column.isBytes()) {
    bytes += value.text();
  } else if (column.kind == TypeKind::Number) {
    appendNumberField(unitsOf(column, value), column.scale, mainframe, bytes);
  } else if (column.kind == TypeKind::Period) {
    const Type element = periodElement(column);
    for (const int64_t bound : {value.low, value.high})
      appendBound(element, MomentType(element, rules).momentOf({.low = bound}), rules, bytes);
  } else if (column.kind == TypeKind::Float && mainframe) {
    const std::optional<uint64_t> bits = toIbmFloat(value.real());
    if (!bits)
      return ErrorCode::Overflow;
    appendInteger(*bits, *width, mainframe, bytes);
  } else {
    appendInteger(column.kind == TypeKind::Date ? integerDate(value.low) : unitsOf(column, value), *width, mainframe,
                  bytes);
  }
  return ErrorCode::None;
}

ErrorCode FieldEncoder::append(const Value &value, std::string &record) const {
  const size_t start = record.size();
  const size_t prefixWidth = width ? 0 : fieldPrefixWidth(column);
  record.append(prefixWidth, '\0');
  ErrorCode code = appendContent(value, record);
  const size_t length = record.size() - start - prefixWidth;
  if (code == ErrorCode::None && !width && length > UINT16_MAX)
    code = ErrorCode::RecordLength;
  if (code != ErrorCode::None) {
    record.resize(start);
    return code;
  }
  std::string prefix;
  appendInteger(length, prefixWidth, rules.charset.mainframe(), prefix);
  std::ranges::copy(prefix, record.data() + start);
  return code;
}

} // namespace mloadc
