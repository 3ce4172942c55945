#include "runtime/inspect/export/standard_ddl.h"

#include "runtime/catalog/show_table.h"
#include "runtime/support/text.h"
#include "runtime/values/display.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace mloadc {
namespace {

std::string standardType(const Type &type) {
  if (type.serverKind == ServerKind::Boolean)
    return "BOOLEAN";
  if (type.serverKind == ServerKind::Real)
    return "REAL";
  // DuckDB takes no precision on most times, and without one it keeps all six digits.
  const std::string_view zone = type.withZone ? " WITH TIME ZONE" : "";
  // A query's empty string has no length, which standard SQL does not allow.
  const auto length = [](size_t wanted) { return std::max<size_t>(wanted, 1); };
  switch (type.kind) {
  case TypeKind::ByteInt:
    return "SMALLINT";
  case TypeKind::Decimal:
  case TypeKind::Number:
    return fmt::format("DECIMAL({},{})", type.precision, type.scale);
  case TypeKind::Float:
    return "DOUBLE PRECISION";
  case TypeKind::Char:
    return fmt::format("CHAR({})", length(type.length));
  case TypeKind::VarChar:
    return fmt::format("VARCHAR({})", length(type.length));
  case TypeKind::Byte:
  case TypeKind::VarByte:
    return fmt::format("VARCHAR({}) /* {}, in hexadecimal */", length(maxDisplayedBytes(type)), toSql(type));
  case TypeKind::Time:
    return fmt::format("TIME{}", zone);
  case TypeKind::Timestamp:
    return fmt::format("TIMESTAMP{}", zone);
  case TypeKind::Interval:
  case TypeKind::Period:
    return fmt::format("VARCHAR({}) /* {} */", maxDisplayedBytes(type), toSql(type));
  default:
    return toSql(type);
  }
}

/// The columns of a query may have no name, or share one.
std::string unusedName(const std::string &wanted, std::set<std::string> &used) {
  const std::string stem = wanted.empty() ? "column" : wanted;
  std::string name = stem;
  for (size_t number = 2; !used.insert(upperCased(name)).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

} // namespace

std::string standardDdl(const Table &table) {
  std::string sql = fmt::format("CREATE TABLE {} (", sqlName(table.name.name));
  std::set<std::string> used;
  for (const Column &column : table.columns) {
    sql += used.empty() ? "\n" : ",\n";
    sql += fmt::format("  {} {}{}", sqlName(unusedName(column.name, used)), standardType(column.type),
                       column.notNull ? " NOT NULL" : "");
  }
  return sql + "\n);\n";
}

} // namespace mloadc
