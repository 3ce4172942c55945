// Writes a table as a load's input, with the DDL and the script that load it back.
#pragma once

#include "runtime/inspect/export/export.h"
#include "runtime/plan/input_spec.h"

#include <string>

namespace mloadc {

struct RecordExport {
  RecordFormat format = RecordFormat::VarText; ///< or FastLoad
  std::string delimiter = "|";
  /// The script and the DDL go to this path with `.mload` and `.sql` added. If it is empty, the records alone go to
  /// standard output.
  std::string path;
  ExportScan scan;
};

/// A value that would not load back as it is, is a JobError that names its column, and leaves no file.
void exportRecords(TableReader &reader, const RecordExport &request);

} // namespace mloadc
