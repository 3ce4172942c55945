#pragma once

#include "runtime/store/store.h"

namespace mloadc {

/// How much of a work table's file a restart of its task would take up. What follows may be anything.
uint64_t durableWorkBytes(Store &store, const TableName &workTable);

} // namespace mloadc
