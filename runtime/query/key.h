// Values as bytes that SQLite can index and sort in Teradata's order.
#pragma once

#include "runtime/plan/statement_plan.h"
#include "runtime/values/value.h"

#include <string>

namespace mloadc {

/// Two values give the same bytes exactly if they compare equal, and no value's bytes begin another's. Values of one
/// type sort as their bytes do, NULL first.
void appendKey(const Type &type, const relation::Key &key, const Value &value, std::string &out);

} // namespace mloadc
