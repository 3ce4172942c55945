// Splits the WHERE of a load's UPDATE or DELETE into the primary index, which finds rows, and the rest.
#pragma once

#include "frontend/sema/load/dml_scope.h"

namespace mloadc {

/// Fills `key` and `conditions`, and refuses what the utility does. False if there was an error.
bool checkWhere(const std::optional<ast::Expression> &where, CheckedDml &dml, DmlScope &scope,
                const DmlEnvironment &environment);

} // namespace mloadc
