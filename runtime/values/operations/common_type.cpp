// The type that the branches of a CASE share.
#include "runtime/values/exact.h"
#include "runtime/values/interval.h"
#include "runtime/values/operation.h"
#include "runtime/values/operations/operands.h"

#include <algorithm>

namespace mloadc {
namespace {

Type commonNumber(std::span<const Type> branches) {
  const TypeKind widest = std::ranges::max(branches, {}, &Type::kind).kind;
  if (widest != TypeKind::Decimal)
    return widest == TypeKind::Number ? Type::floatingNumber() : Type::of(widest);
  int whole = 0;
  int scale = 0;
  for (const Type &branch : branches) {
    whole = std::max(whole, wholeDigitsOf(branch));
    scale = std::max(scale, scaleOf(branch));
  }
  return Type::decimal(std::min<int>(whole + scale, maxDigits), scale);
}

Type commonText(std::span<const Type> texts) {
  Type type = varyingLike(texts[0], std::ranges::max(texts, {}, &Type::length).length);
  type.caseSpecific = anyCaseSpecific(texts);
  if (std::ranges::all_of(texts, [&](const Type &text) { return text.kind == texts[0].kind; }))
    type.kind = texts[0].kind;
  return type;
}

Type commonTemporal(std::span<const Type> branches) {
  Type type = branches[0];
  for (const Type &branch : branches) {
    if (branch.kind != type.kind || branch.element != type.element || countsMonths(branch) != countsMonths(type))
      refuseOperands("choose between", std::vector{type, branch});
    if (branch.format != type.format)
      type.format.clear();
    type.precision = std::max(type.precision, branch.precision);
    type.scale = std::max(type.scale, branch.scale);
    type.withZone |= branch.withZone;
    type.firstField = std::min(type.firstField, branch.firstField);
    type.lastField = std::max(type.lastField, branch.lastField);
  }
  return type;
}

} // namespace

Type commonType(std::span<const Type> branches, const DataRules &rules) {
  if (branches.empty())
    return Type::of(TypeKind::Integer);
  if (std::ranges::all_of(branches, &Type::isNumeric))
    return commonNumber(branches);
  if (std::ranges::all_of(branches, &Type::isBytes))
    return commonText(branches);
  if (!std::ranges::all_of(branches, [](const Type &type) { return type.isNumeric() || type.isCharacter(); }))
    return commonTemporal(branches);
  std::vector<Type> texts(branches.begin(), branches.end());
  unifyAsText(texts, rules);
  return commonText(texts);
}

} // namespace mloadc
