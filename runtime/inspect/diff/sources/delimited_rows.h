#pragma once

#include "runtime/inspect/diff/sources/extract.h"

namespace mloadc::diff {

/// CSV, or VARTEXT, which has neither quotes nor a header. It reads the header at once.
std::unique_ptr<RowSource> rowsOfDelimitedText(std::unique_ptr<ExtractFile> file, const ExtractOptions &options,
                                               const Table &table);

} // namespace mloadc::diff
