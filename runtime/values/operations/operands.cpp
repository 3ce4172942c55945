#include "runtime/values/operations/operands.h"

#include "runtime/support/errors.h"
#include "runtime/values/formatting/text_form.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

void refuseOperands(std::string_view action, std::span<const Type> types, ErrorCode code) {
  std::string names;
  for (const Type &type : types)
    names += (names.empty() ? "" : " and ") + toSql(type);
  throw DatabaseError(code, fmt::format("cannot {} {}", action, names));
}

Type plainType(Type type) {
  type.format.clear();
  type.upperCase = false;
  return type;
}

Type asNumber(const Type &type) {
  if (type.isNumeric())
    return type;
  if (!type.isCharacter() && type.kind != TypeKind::Date)
    refuseOperands("calculate with", {&type, 1});
  return Type::of(type.isCharacter() ? TypeKind::Float : TypeKind::Integer);
}

Type asInteger(const Type &type) { return type.isInteger() ? type : Type::of(TypeKind::BigInt); }

Type asText(const Type &type, const DataRules &rules) {
  return type.isCharacter() ? type : Type::text(TypeKind::VarChar, TextForm::of(type, rules)->width());
}

void unifyAsText(std::span<Type> types, const DataRules &rules) {
  for (Type &type : types)
    type = asText(type, rules);
  if (std::ranges::find(types, Repertoire::Unicode, &Type::repertoire) != types.end())
    for (Type &type : types)
      type.repertoire = Repertoire::Unicode;
}

bool anyCaseSpecific(std::span<const Type> types) { return std::ranges::any_of(types, &Type::caseSpecific); }

Type varyingLike(const Type &text, uint64_t length) {
  constexpr uint64_t longestText = 64000;
  Type type = Type::text(text.isBytes() ? TypeKind::VarByte : TypeKind::VarChar, std::min(length, longestText),
                         text.repertoire);
  type.caseSpecific = text.caseSpecific;
  return type;
}

} // namespace mloadc
