// The order of two values of one type.
#pragma once

#include "runtime/values/type.h"
#include "runtime/values/value.h"

namespace mloadc {

/// Below, at or above 0, for values that are not NULL. Padding never counts, letter case only if the type is
/// CASESPECIFIC, and times compare as instants, whatever their zones.
int compareValues(const Type &type, const Value &left, const Value &right);

template <typename T> int threeWay(const T &left, const T &right) { return (left > right) - (left < right); }

} // namespace mloadc
