#pragma once

#include "runtime/query/execution.h"

namespace mloadc {

std::unique_ptr<Runner> makeRunner(Execution &execution, const relation::Operator &any);
std::unique_ptr<Runner> makeGroupRunner(Execution &execution, const relation::Group &group);

} // namespace mloadc
