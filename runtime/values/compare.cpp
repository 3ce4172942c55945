#include "runtime/values/compare.h"

#include "runtime/values/characters.h"
#include "runtime/values/exact.h"

namespace mloadc {

int compareValues(const Type &type, const Value &left, const Value &right) {
  if (type.isCharacter())
    return compareText(left.text(), right.text(), type.repertoire, type.caseSpecific);
  if (type.isBytes())
    return compareBytes(left.text(), right.text());
  if (type.kind == TypeKind::Float)
    return threeWay(left.real(), right.real());
  if (type.kind == TypeKind::Period && left.low == right.low)
    return threeWay(left.high, right.high);
  return threeWay(unitsOf(type, left), unitsOf(type, right));
}

} // namespace mloadc
