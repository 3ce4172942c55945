#pragma once

#include "runtime/inspect/diff/sources/row_source.h"

namespace mloadc::diff {

/// It borrows the reader. `rules` give the zone of a time without one, where that meets a time with one.
std::unique_ptr<RowSource> rowsOfTable(TableReader &reader, const DataRules &rules);

} // namespace mloadc::diff
