// Which types travel in a record as characters, and how many bytes a character takes there.
#pragma once

#include "runtime/values/formatting/moment.h"

namespace mloadc {

inline bool travelsAsText(const Type &type, const DataRules &rules) {
  return hasClock(type) || type.kind == TypeKind::Interval || (type.kind == TypeKind::Date && rules.ansiDate);
}

/// The bytes of an ASCII character.
inline uint32_t codeUnitBytes(const DataRules &rules) {
  return rules.charset.family == ClientCharset::Family::Utf16 ? 2 : 1;
}

} // namespace mloadc
