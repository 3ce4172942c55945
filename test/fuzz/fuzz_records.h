#pragma once

#include "runtime/plan/input_spec.h"

#include <string_view>

namespace mloadc {

/// Reads `data` in this format, with the options that its first four bytes choose. Aborts if the result depends
/// on how the input is cut into chunks.
void fuzzRecords(RecordFormat format, std::string_view data);

} // namespace mloadc
