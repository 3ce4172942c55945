// Writes a whole table to a stream.
#pragma once

#include "runtime/output/csv.h"
#include "runtime/output/row_stream.h"
#include "runtime/store/store.h"
#include "runtime/support/bytes.h"
#include "runtime/support/resources.h"

#include <functional>

namespace mloadc {

struct ExportScan {
  Resources resources;
  /// By all columns, from the left. Otherwise threads write shares of the table, in no particular order.
  bool sorted = false;
};

/// Appends one row of a batch that has all the table's columns. Several threads call it at once.
using RowFormatter = std::function<void(const ColumnBatch &batch, uint32_t row, ByteBuffer &out)>;

/// Writes only whole rows. A failure to read or write is a JobError that names the table.
void exportRows(TableReader &reader, const RowFormatter &format, const ExportScan &scan, RowStream &out);

/// With a header line.
void exportCsv(TableReader &reader, const CsvStyle &style, const ExportScan &scan, RowStream &out);

} // namespace mloadc
