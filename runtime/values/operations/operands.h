// The types that operands are converted to before an operator or a function sees them.
#pragma once

#include "runtime/support/error_code.h"
#include "runtime/values/rules.h"
#include "runtime/values/type.h"

#include <span>
#include <string_view>

namespace mloadc {

/// Throws a DatabaseError such as "cannot compare DATE and TIME(0)".
[[noreturn]] void refuseOperands(std::string_view action, std::span<const Type> types,
                                 ErrorCode code = ErrorCode::TypeMismatch);

/// Without the attributes that only a column or a cast has: FORMAT and UPPERCASE.
Type plainType(Type type);

/// Text becomes a FLOAT, and a DATE its integer.
Type asNumber(const Type &type);
/// Any integer type stays.
Type asInteger(const Type &type);
/// What is not text becomes that of its format, leading blanks included.
Type asText(const Type &type, const DataRules &rules);
/// Makes all text, and UNICODE if any is.
void unifyAsText(std::span<Type> types, const DataRules &rules);
bool anyCaseSpecific(std::span<const Type> types);

/// A VARCHAR, or a VARBYTE, of the same repertoire and case rule, and no longer than such a type can be.
Type varyingLike(const Type &text, uint64_t length);

} // namespace mloadc
