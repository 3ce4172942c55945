#pragma once

#include "runtime/catalog/table.h"

namespace mloadc {

/// A CREATE TABLE in standard SQL whose columns take the values that `exportCsv` writes, without rounding or cutting.
std::string standardDdl(const Table &table);

} // namespace mloadc
