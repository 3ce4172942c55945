#include "runtime/inspect/export/export.h"

#include "runtime/inspect/export/parallel_scan.h"
#include "runtime/query/batch/row_sorter.h"
#include "runtime/support/errors.h"
#include "runtime/support/parallel.h"

#include <fmt/core.h>

#include <deque>
#include <numeric>

namespace mloadc {
namespace {

/// Small enough to be still in the cache when it is written.
constexpr size_t exportBufferBytes = 256 << 10;

/// One thread's rows on their way out. It shares no cache line with another's.
struct alignas(64) PendingRows {
  void add(const ColumnBatch &batch, const RowFormatter &format, RowStream &out) {
    for (uint32_t row = 0; row < batch.rows; ++row) {
      format(batch, row, bytes);
      if (bytes.size() >= exportBufferBytes)
        out.write(bytes);
    }
  }

  ByteBuffer bytes;
};

std::vector<uint16_t> allColumnsOf(const Table &table) {
  std::vector<uint16_t> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

void writeAsScanned(TableReader &reader, const RowFormatter &format, unsigned threads, RowStream &out) {
  std::vector<PendingRows> pending(threads);
  scanInParallel(
      reader, allColumnsOf(reader.table()), threads,
      [&](unsigned thread, const ColumnBatch &batch) { pending[thread].add(batch, format, out); },
      [&](unsigned thread) { out.write(pending[thread].bytes); });
}

/// Two rows tie only if they are written alike.
query::SortOrder orderByAllColumns(const Table &table) {
  query::SortOrder order{.layout = table.rowLayout()};
  for (size_t position = 0; position < table.columns.size(); ++position) {
    const Type &type = table.columns[position].type;
    const auto likeness =
        type.kind == TypeKind::Char ? relation::Likeness::CaseSpecific : relation::Likeness::Identical;
    order.order.push_back({{.likeness = likeness}, type, position});
    order.kept.push_back(position);
  }
  return order;
}

void writeSorted(TableReader &reader, const RowFormatter &format, const Resources &resources, RowStream &out) {
  const query::SortOrder order = orderByAllColumns(reader.table());
  std::deque<query::RowSorter> owned;
  std::vector<query::RowSorter *> sorters;
  while (sorters.size() < resources.threads)
    sorters.push_back(&owned.emplace_back(order, resources.memoryBytes / 2 / resources.threads));
  scanInParallel(reader, allColumnsOf(reader.table()), resources.threads,
                 [&](unsigned thread, const ColumnBatch &batch) { sorters[thread]->add(batch); });
  forEachInParallel(sorters.size(), resources.threads, [&](size_t at, unsigned) { sorters[at]->sort(); });

  PendingRows pending;
  query::RowCollector collector(order.layout);
  const auto write = [&](const ColumnBatch &batch) { pending.add(batch, format, out); };
  query::RowSorter::merge(sorters, [&](const query::SortRecord &record) {
    collector.add(record.row(), write);
    return true;
  });
  collector.flush(write);
  out.write(pending.bytes);
}

} // namespace

void exportRows(TableReader &reader, const RowFormatter &format, const ExportScan &scan, RowStream &out) {
  try {
    if (scan.sorted)
      writeSorted(reader, format, scan.resources, out);
    else
      writeAsScanned(reader, format, scan.resources.threads, out);
    out.finish();
  } catch (const JobError &error) {
    throw JobError(fmt::format("the export of {} is incomplete: {}", reader.table().name.text(), error.what()),
                   error.returnCode);
  }
}

void exportCsv(TableReader &reader, const CsvStyle &style, const ExportScan &scan, RowStream &out) {
  const CsvWriter csv(style);
  const std::vector<Column> &columns = reader.table().columns;
  ByteBuffer header;
  size_t room = 0;
  for (const Column &column : columns) {
    csv.addText(column.name, header);
    room += csv.roomFor(column.type);
  }
  CsvWriter::endLine(header);
  out.write(header);

  const auto format = [&](const ColumnBatch &batch, uint32_t row, ByteBuffer &line) {
    char *end = line.extend(room);
    const ColumnVector *values = batch.columns;
    for (const Column &column : columns)
      end = csv.write(column.type, values++->at(row), end);
    line.resize(static_cast<size_t>(end - line.data()));
    CsvWriter::endLine(line);
  };
  exportRows(reader, format, scan, out);
}

} // namespace mloadc
