#pragma once

#include "frontend/ir/builder.h"

namespace mloadc::ir {

/// Keeps only what the kernels use. Checking and folding leave much else behind, and the runtime would prepare
/// every operation and demand a value for every parameter.
void prune(Program &program);

} // namespace mloadc::ir
