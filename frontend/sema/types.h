// Types as written, to Types: defaults filled in, sizes and FORMATs checked.
#pragma once

#include "frontend/sema/context.h"

namespace mloadc {

/// The longest CHAR, VARCHAR, BYTE or VARBYTE.
inline constexpr uint32_t maxTypeLength = 64000;

/// Text has the site's default repertoire.
std::optional<Type> resolveType(const ast::TypeName &name, const SemaContext &context);

/// `type` with the FORMAT, CHARACTER SET, CASESPECIFIC and UPPERCASE of `spec`, whose name is not looked at.
std::optional<Type> withAttributes(Type type, const ast::TypeSpec &spec, const SemaContext &context);

/// Both of the above, for a column definition. `spec` must have a name.
std::optional<Type> resolveType(const ast::TypeSpec &spec, const SemaContext &context);

} // namespace mloadc
