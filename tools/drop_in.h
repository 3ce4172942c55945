#pragma once

#include "runtime/plan/step.h"
#include "tools/command_line.h"

namespace mloadc {

/// Makes the program stand in for Teradata's `mload`, `fastload` or `tpump`.
void declareDropIn(Command &program, Utility utility);

} // namespace mloadc
