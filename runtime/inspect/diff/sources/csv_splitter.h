// Splits a record of CSV into its fields. Unlike a load's splitter it tells `""` from nothing, since only that parts an
// empty text from a NULL, and it gives all the fields that a record has.
#pragma once

#include "runtime/values/value.h"

#include <string_view>
#include <vector>

namespace mloadc::diff {

struct CsvField {
  std::string_view text;
  bool quoted = false;
};

/// `record` needs `bufferSlack`. The fields lie in it or in `scratch`. Throws BrokenRecord for quotes that are out of
/// order.
void splitCsv(std::string_view record, char delimiter, bool hasQuotes, std::vector<CsvField> &fields, Scratch &scratch);

} // namespace mloadc::diff
