#include "runtime/values/type.h"

#include "runtime/values/exact.h"

#include <fmt/core.h>

#include <string_view>

namespace mloadc {
namespace {

Storage decimalStorage(unsigned precision) {
  if (precision <= 2)
    return Storage::Int8;
  if (precision <= 4)
    return Storage::Int16;
  if (precision <= 9)
    return Storage::Int32;
  return precision <= 18 ? Storage::Int64 : Storage::Int128;
}

std::string intervalSql(const Type &type) {
  static constexpr std::string_view fields[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  if (type.firstField == IntervalField::Second)
    return fmt::format("INTERVAL SECOND({},{})", type.precision, type.scale);
  std::string sql = fmt::format("INTERVAL {}({})", fields[static_cast<int>(type.firstField)], type.precision);
  if (type.lastField != type.firstField)
    sql += fmt::format(" TO {}", fields[static_cast<int>(type.lastField)]);
  if (type.lastField == IntervalField::Second)
    sql += fmt::format("({})", type.scale);
  return sql;
}

} // namespace

Type Type::of(TypeKind kind) { return {.kind = kind}; }

Type Type::decimal(unsigned precision, unsigned scale) {
  return {
      .kind = TypeKind::Decimal, .precision = static_cast<uint8_t>(precision), .scale = static_cast<uint8_t>(scale)};
}

Type Type::text(TypeKind kind, uint32_t length, Repertoire repertoire) {
  return {.kind = kind, .length = length, .repertoire = repertoire};
}

Type Type::floatingNumber() {
  return {.kind = TypeKind::Number, .precision = maxDigits, .scale = floatingNumberScale, .floating = true};
}

Storage storageOf(const Type &type) {
  switch (type.kind) {
  case TypeKind::Boolean:
  case TypeKind::ByteInt:
    return Storage::Int8;
  case TypeKind::SmallInt:
    return Storage::Int16;
  case TypeKind::Integer:
  case TypeKind::Date:
    return Storage::Int32;
  case TypeKind::BigInt:
  case TypeKind::Interval:
    return Storage::Int64;
  case TypeKind::Decimal:
  case TypeKind::Number:
    return decimalStorage(type.precision);
  case TypeKind::Float:
    return Storage::Float64;
  case TypeKind::Time:
  case TypeKind::Timestamp:
    return type.withZone ? Storage::Int128 : Storage::Int64;
  case TypeKind::Period:
    return Storage::Int128;
  default:
    return Storage::Text;
  }
}

uint32_t maxTextBytes(const Type &type) {
  return type.isCharacter() && type.repertoire == Repertoire::Unicode ? 3 * type.length : type.length;
}

Type periodElement(const Type &period) {
  return {.kind = period.element, .scale = period.scale, .withZone = period.withZone, .format = period.format};
}

std::string toSql(const Type &type) {
  const std::string_view zone = type.withZone ? " WITH TIME ZONE" : "";
  switch (type.kind) {
  case TypeKind::Boolean:
    return "BOOLEAN";
  case TypeKind::ByteInt:
    return "BYTEINT";
  case TypeKind::SmallInt:
    return "SMALLINT";
  case TypeKind::Integer:
    return "INTEGER";
  case TypeKind::BigInt:
    return "BIGINT";
  case TypeKind::Decimal:
    return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  case TypeKind::Number:
    return type.floating ? "NUMBER" : fmt::format("NUMBER({},{})", type.precision, type.scale);
  case TypeKind::Float:
    return "FLOAT";
  case TypeKind::Char:
    return fmt::format("{}({})", type.graphic ? "GRAPHIC" : "CHAR", type.length);
  case TypeKind::VarChar:
    return fmt::format("{}({})", type.graphic ? "VARGRAPHIC" : "VARCHAR", type.length);
  case TypeKind::Byte:
    return fmt::format("BYTE({})", type.length);
  case TypeKind::VarByte:
    return fmt::format("VARBYTE({})", type.length);
  case TypeKind::Date:
    return "DATE";
  case TypeKind::Time:
    return fmt::format("TIME({}){}", type.scale, zone);
  case TypeKind::Timestamp:
    return fmt::format("TIMESTAMP({}){}", type.scale, zone);
  case TypeKind::Interval:
    return intervalSql(type);
  case TypeKind::Period:
    break;
  }
  return fmt::format("PERIOD({})", toSql(periodElement(type)));
}

} // namespace mloadc
