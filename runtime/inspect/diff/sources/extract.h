// A file that was taken from a table in another system.
#pragma once

#include "runtime/inspect/diff/sources/extract_file.h"
#include "runtime/inspect/diff/sources/row_source.h"
#include "runtime/inspect/diff/sources/value_reader.h"

namespace mloadc::diff {

/// What the user says of the file. The rest is found from its first bytes.
struct ExtractOptions {
  std::string path;
  bool csv = false;                   ///< it has quotes, and usually a header
  std::optional<RecordFormat> format; ///< of one that is not CSV
  std::vector<std::string> columns;   ///< the names of its fields, if it has no header
  Spelling spelling;                  ///< its rules have the character set, if that is `named`

  // Of CSV and VARTEXT.
  std::optional<char> delimiter;
  std::string nullMarker;
  bool nullMayBeQuoted = false;
  bool hasHeader = true;
  uint64_t skippedRecords = 0;

  // Of FastExport's records.
  std::optional<bool> indicators;
};

/// `table` is the one that the file is compared with. A file that cannot be read for certain is a JobError.
std::unique_ptr<RowSource> openExtract(const ExtractOptions &options, const Table &table);

/// The file's side of a comparison: these columns, with the types that they have in `table`, or else as text.
Table tableOfExtract(const Table &table, std::span<const std::string> names);
/// The options' `columns`, or else all the table's.
std::vector<std::string> fieldNames(const ExtractOptions &options, const Table &table);

} // namespace mloadc::diff
