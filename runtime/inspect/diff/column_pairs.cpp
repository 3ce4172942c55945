#include "runtime/inspect/diff/column_pairs.h"

#include "runtime/support/errors.h"
#include "runtime/support/text.h"
#include "runtime/values/exact.h"
#include "runtime/values/interval.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::diff {
namespace {

bool isAnyNumber(const Type &type) { return type.isNumeric() || type.isServerNumber(); }

Type commonNumber(const Type &left, const Type &right) {
  if (left.kind == TypeKind::Float && right.kind == TypeKind::Float)
    return left;
  if (isExact(left) && isExact(right) && scaleOf(left) == scaleOf(right))
    return storageOf(left) >= storageOf(right) ? left : right;
  // This holds any number exactly, as text.
  return typeHeldAsText(ServerKind::Numeric, "numeric");
}

Type commonText(const Type &left, const Type &right) {
  const bool padded = left.kind == TypeKind::Char || right.kind == TypeKind::Char;
  Type common = Type::text(padded ? TypeKind::Char : TypeKind::VarChar, std::max(left.length, right.length),
                           std::max(left.repertoire, right.repertoire));
  common.caseSpecific = left.caseSpecific || right.caseSpecific;
  return common;
}

Type commonInterval(const Type &left, const Type &right) {
  Type common = left;
  common.firstField = std::min(left.firstField, right.firstField);
  common.lastField = std::max(left.lastField, right.lastField);
  common.scale = std::max(left.scale, right.scale);
  return common;
}

/// A type that holds every value of both. Nothing if they are of different kinds, such as a number and a date.
std::optional<Type> typeForBoth(const Type &left, const Type &right) {
  if (left == right)
    return left;
  if (isAnyNumber(left) || isAnyNumber(right))
    return isAnyNumber(left) && isAnyNumber(right) ? std::optional(commonNumber(left, right)) : std::nullopt;
  if (left.isCharacter() && right.isCharacter())
    return commonText(left, right);
  if (left.isBytes() && right.isBytes())
    return Type::text(TypeKind::VarByte, std::max(left.length, right.length));
  if (left.kind != right.kind)
    return std::nullopt;
  if (left.kind == TypeKind::Interval)
    return countsMonths(left) == countsMonths(right) ? std::optional(commonInterval(left, right)) : std::nullopt;
  if (left.kind == TypeKind::Period && (left.element != right.element || left.withZone != right.withZone))
    return std::nullopt;
  return Type{.kind = left.kind,
              .scale = std::max(left.scale, right.scale),
              .withZone = left.withZone || right.withZone,
              .element = left.element};
}

std::string declaredName(const Type &type) { return type.isServerType() ? type.serverName : toSql(type); }

std::optional<size_t> findName(std::span<const std::string> names, std::string_view wanted) {
  const auto found = std::ranges::find_if(names, [&](const std::string &name) { return sameName(name, wanted); });
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

/// Empty unless some unique index has only compared columns.
std::vector<uint16_t> uniqueKeyOf(const Table &table, const ColumnPairs &pairs) {
  std::vector<Index> indexes{table.primaryIndex};
  indexes.insert(indexes.end(), table.serverIndexes.begin(), table.serverIndexes.end());
  indexes.insert(indexes.end(), table.secondaryIndexes.begin(), table.secondaryIndexes.end());
  for (const Index &index : indexes) {
    std::vector<uint16_t> key;
    for (const uint16_t column : index.columns)
      if (const std::optional<size_t> pair = findName(pairs.names, table.columns[column].name))
        key.push_back(*pair);
    if (index.unique && !key.empty() && key.size() == index.columns.size())
      return key;
  }
  return {};
}

std::vector<uint16_t> keyNamed(std::span<const std::string> keyNames, const ColumnPairs &pairs) {
  std::vector<uint16_t> key;
  for (const std::string &name : keyNames) {
    const std::optional<size_t> pair = findName(pairs.names, name);
    if (!pair)
      throw JobError(fmt::format("--key names {}, which is not among the columns that are compared", name), UserError);
    key.push_back(*pair);
  }
  return key;
}

} // namespace

ColumnPairs pairColumns(const Table &left, const Table &right, std::span<const std::string> ignored,
                        std::span<const std::string> keyNames, TableDiff &result) {
  ColumnPairs pairs;
  std::vector<bool> hasNamesake(right.columns.size());
  for (size_t position = 0; position < left.columns.size(); ++position) {
    const Column &column = left.columns[position];
    const std::optional<uint16_t> namesake = right.findColumn(column.name);
    const bool repeated = namesake && hasNamesake[*namesake];
    if (namesake)
      hasNamesake[*namesake] = true;
    if (findName(ignored, column.name)) {
      result.ignored.push_back(column.name);
    } else if (!namesake || repeated) {
      result.onlyLeftColumns.push_back(column.name);
    } else if (const std::optional<Type> type = typeForBoth(column.type, right.columns[*namesake].type)) {
      pairs.names.push_back(column.name);
      pairs.left.push_back({position, *type});
      pairs.right.push_back({*namesake, *type});
    } else {
      result.unlikeColumns.push_back(
          {column.name, declaredName(column.type), declaredName(right.columns[*namesake].type)});
    }
  }
  for (size_t position = 0; position < right.columns.size(); ++position)
    if (const std::string &name = right.columns[position].name; !hasNamesake[position])
      (findName(ignored, name) ? result.ignored : result.onlyRightColumns).push_back(name);

  pairs.key = keyNames.empty() ? uniqueKeyOf(left, pairs) : keyNamed(keyNames, pairs);
  if (pairs.key.empty())
    pairs.key = uniqueKeyOf(right, pairs);
  for (const size_t pair : pairs.key)
    result.key.push_back(pairs.names[pair]);
  return pairs;
}

} // namespace mloadc::diff
