#include "runtime/query/dbc_types.h"

#include "runtime/values/operation.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

constexpr int64_t unspecifiedDigits = -128;

DbcType dbcCharacters(const Type &type) {
  const int64_t width = type.repertoire == Repertoire::Unicode ? 2 : 1;
  return {.code = type.kind == TypeKind::Char ? "CF" : "CV",
          .length = width * type.length,
          .charType = type.graphic ? 4 : width};
}

DbcType dbcInterval(const Type &type) {
  constexpr struct {
    const char *code;
    int64_t length;
  } byFields[6][6] = {{{"YR", 2}, {"YM", 4}},
                      {{}, {"MO", 2}},
                      {{}, {}, {"DY", 2}, {"DH", 4}, {"DM", 8}, {"DS", 10}},
                      {{}, {}, {}, {"HR", 2}, {"HM", 4}, {"HS", 8}},
                      {{}, {}, {}, {}, {"MI", 2}, {"MS", 6}},
                      {{}, {}, {}, {}, {}, {"SC", 6}}};
  const auto &entry = byFields[static_cast<size_t>(type.firstField)][static_cast<size_t>(type.lastField)];
  return {.code = entry.code, .length = entry.length, .totalDigits = type.precision, .fractionalDigits = type.scale};
}

DbcType dbcPeriod(const Type &type) {
  if (type.element == TypeKind::Date)
    return {"PD", 8};
  if (type.element == TypeKind::Time)
    return {.code = type.withZone ? "PZ" : "PT", .length = type.withZone ? 16 : 12, .fractionalDigits = type.scale};
  return {.code = type.withZone ? "PM" : "PS", .length = type.withZone ? 24 : 20, .fractionalDigits = type.scale};
}

DbcType dbcCodeAndSize(const Type &type) {
  switch (type.kind) {
  case TypeKind::Boolean:
  case TypeKind::ByteInt:
    return {"I1", 1};
  case TypeKind::SmallInt:
    return {"I2", 2};
  case TypeKind::Integer:
    return {"I", 4};
  case TypeKind::BigInt:
    return {"I8", 8};
  case TypeKind::Decimal:
    return {
        .code = "D", .length = *fieldWidth(type, {}), .totalDigits = type.precision, .fractionalDigits = type.scale};
  case TypeKind::Number:
    return {.code = "N",
            .length = 18,
            .totalDigits = type.floating ? unspecifiedDigits : type.precision,
            .fractionalDigits = type.floating ? unspecifiedDigits : type.scale};
  case TypeKind::Float:
    return {"F", 8};
  case TypeKind::Char:
  case TypeKind::VarChar:
    return dbcCharacters(type);
  case TypeKind::Byte:
    return {"BF", type.length};
  case TypeKind::VarByte:
    return {"BV", type.length};
  case TypeKind::Date:
    return {"DA", 4};
  case TypeKind::Time:
    return {.code = type.withZone ? "TZ" : "AT", .length = type.withZone ? 8 : 6, .fractionalDigits = type.scale};
  case TypeKind::Timestamp:
    return {.code = type.withZone ? "SZ" : "TS", .length = type.withZone ? 12 : 10, .fractionalDigits = type.scale};
  case TypeKind::Interval:
    return dbcInterval(type);
  case TypeKind::Period:
    break;
  }
  return dbcPeriod(type);
}

} // namespace

DbcType describeForDbc(const Type &type) {
  DbcType described = dbcCodeAndSize(type);
  described.format = type.format;
  return described;
}

} // namespace mloadc
