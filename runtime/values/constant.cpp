// Constants, and the types of literals.
#include "runtime/support/errors.h"
#include "runtime/values/characters.h"
#include "runtime/values/charset.h"
#include "runtime/values/formatting/moment.h"
#include "runtime/values/formatting/number_reader.h"
#include "runtime/values/formatting/text_form.h"
#include "runtime/values/interval.h"
#include "runtime/values/operation.h"
#include "runtime/values/text_scanner.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

std::optional<TypeKind> smallestIntegerKind(Int128 value) {
  if (value == static_cast<int8_t>(value))
    return TypeKind::ByteInt;
  if (value == static_cast<int16_t>(value))
    return TypeKind::SmallInt;
  return value == static_cast<int32_t>(value) ? std::optional(TypeKind::Integer) : std::nullopt;
}

uint8_t digitsAfterPoint(std::string_view spelling) {
  const size_t point = spelling.find('.');
  const size_t digits = point == std::string_view::npos ? 0 : TextScanner{spelling.substr(point + 1)}.digitsAhead();
  return std::min<size_t>(digits, UINT8_MAX);
}

/// A literal's own precision and zone.
Type literalType(Type type, std::string_view spelling) {
  const uint8_t fraction = std::min<uint8_t>(digitsAfterPoint(spelling), 6);
  if (hasClock(type) || (type.kind == TypeKind::Period && type.element != TypeKind::Date)) {
    type.scale = fraction;
    type.withZone = spelling.find_first_of("+-", spelling.rfind(' ') + 1) != std::string_view::npos;
  } else if (type.kind == TypeKind::Interval) {
    TextScanner leading{spelling.substr(std::min(spelling.find_first_of("0123456789"), spelling.size()))};
    type.precision = std::clamp<size_t>(std::max<size_t>(leading.digitsAhead(), type.precision), 1, maxIntervalDigits);
    type.scale = type.lastField == IntervalField::Second ? fraction : 0;
  }
  return type;
}

} // namespace

Constant Constant::from(const Type &type, const Value &value) {
  if (value.null)
    return {.type = type, .null = true};
  const Storage storage = storageOf(type);
  if (storage == Storage::Text)
    return {.type = type, .text = std::string(value.text())};
  return {.type = type, .low = value.low, .high = storage == Storage::Int128 ? value.high : value.low >> 63};
}

Value Constant::value() const {
  if (null)
    return Value::ofNull();
  return storageOf(type) == Storage::Text ? Value::ofText(text) : Value{low, high};
}

std::optional<Constant> numberLiteral(std::string_view spelling) {
  const std::optional<DecimalDigits> number = readStrictNumber(spelling);
  if (!number)
    return std::nullopt;
  if (spelling.find_first_of("Ee") != std::string_view::npos) {
    const std::optional<double> real = number->toFloat();
    return real ? std::optional(Constant::from(Type::of(TypeKind::Float), Value::ofFloat(*real))) : std::nullopt;
  }
  const int scale = digitsAfterPoint(spelling);
  const unsigned precision = std::max(number->integerDigits() + scale, 1);
  if (precision > maxDigits)
    return std::nullopt;
  const Int128 units = *number->toUnits(scale);
  const std::optional<TypeKind> integer =
      spelling.find('.') == std::string_view::npos ? smallestIntegerKind(units) : std::nullopt;
  return Constant::from(integer ? Type::of(*integer) : Type::decimal(precision, scale), Value::ofWide(units));
}

Constant textLiteral(std::string_view bytes, const DataRules &rules) {
  std::string text(bytes);
  Repertoire repertoire = Repertoire::Latin;
  if (rules.charset.family != ClientCharset::Family::Latin && !isAscii(bytes)) {
    if (rules.charset.family == ClientCharset::Family::CodePage && !isUtf8(bytes))
      text = ClientCodec(rules.charset).decode(bytes);
    if (const ErrorCode code = checkUtf8(text); code != ErrorCode::None)
      throw DatabaseError(code, code == ErrorCode::Untranslatable ? "a string has a character above U+FFFF"
                                                                  : "a string is not valid UTF-8");
    repertoire = Repertoire::Unicode;
    if (std::optional<std::string> latin = ClientCodec(ClientCharset{}).encode(text, repertoire)) {
      text = std::move(*latin);
      repertoire = Repertoire::Latin;
    }
  }
  return Constant::from(Type::text(TypeKind::VarChar, countCharacters(text, repertoire), repertoire),
                        Value::ofText(text));
}

Constant typedLiteral(const Type &type, std::string_view spelling, const DataRules &rules) {
  const Type exact = literalType(type, withoutOuterBlanks(spelling));
  DataRules iso = rules;
  iso.ansiDate = true;
  Value value;
  if (const ErrorCode code = TextForm::of(exact, iso)->read(spelling, value); code != ErrorCode::None)
    throw DatabaseError(code, fmt::format("'{}': {}", spelling, describe(code)));
  return Constant::from(exact, value);
}

} // namespace mloadc
