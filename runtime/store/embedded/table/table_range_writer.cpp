#include "runtime/store/embedded/table/table_range_writer.h"

#include "runtime/support/invariant.h"

namespace mloadc::embedded {
namespace {

constexpr size_t keysHandedOverTogether = 4096;

} // namespace

TableRangeWriter::TableRangeWriter(TableChange &change, unsigned range, std::unique_ptr<TableChange::Tools> given)
    : change(change), range(range), tools(std::move(given)), observed(tools->journal || !change.indexChanges.empty()),
      keys(change.indexChanges.size()) {
  tools->rows.start(range);
  if (tools->errors)
    tools->errors->startAppending(range);
  if (tools->journal)
    tools->journal->startAppending(range);
}

TableRangeWriter::~TableRangeWriter() {
  const std::scoped_lock lock(change.mutex);
  change.spoiled |= handedOver && !finished;
  change.idleTools.push_back(std::move(tools));
}

void TableRangeWriter::fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit) {
  fetchedHash = hash;
  tools->rows.fetch(hash, visit);
}

void TableRangeWriter::erase(RowHandle handle) {
  if (observed)
    observe(fetchedHash, tools->rows.fetchedRow(handle), std::nullopt);
  tools->rows.erase(handle);
}

void TableRangeWriter::replace(RowHandle handle, RowView row) {
  if (observed)
    observe(fetchedHash, tools->rows.fetchedRow(handle), row);
  tools->rows.erase(handle);
  tools->rows.insert(fetchedHash, row);
}

void TableRangeWriter::insert(uint32_t hash, RowView row) {
  if (observed)
    observe(hash, std::nullopt, row);
  tools->rows.insert(hash, row);
}

void TableRangeWriter::insertBorrowing(std::span<const HashedRow> rows) {
  if (observed)
    for (const auto &[hash, row] : rows)
      observe(hash, std::nullopt, row);
  tools->rows.insertBorrowing(rows);
}

void TableRangeWriter::purge(std::span<const uint16_t> columns, PurgeTest &test) {
  std::function<void(uint32_t, RowView)> erased;
  if (observed)
    erased = [&](uint32_t hash, RowView row) { observe(hash, row, std::nullopt); };
  tools->rows.purge(columns, test, erased);
}

void TableRangeWriter::reject(RowView errorRow) { tools->errors.value().append(errorRow); }

void TableRangeWriter::observe(uint32_t hash, std::optional<RowView> before, std::optional<RowView> after) {
  const Table &table = change.held.table;
  const RowEvent event = !before ? RowEvent::Insert : after ? RowEvent::Update : RowEvent::Delete;
  if (before && table.beforeImages > 0)
    tools->journal->append(tools->images->imageOf(event, ImageKind::Before, *before));
  if (after && table.afterImages > 0)
    tools->journal->append(tools->images->imageOf(event, ImageKind::After, *after));
  const RowLayout &layout = change.parts[0]->shape.layout;
  for (size_t position = 0; position < keys.size(); ++position) {
    const Index &index = table.secondaryIndexes[position];
    if (before && after && layout.equal(before->data(), after->data(), index.columns))
      continue;
    if (before)
      keys[position].removed.push_back(indexKey(index, layout, hash, *before));
    if (after)
      keys[position].added.push_back(indexKey(index, layout, hash, *after));
    if (keys[position].removed.size() + keys[position].added.size() >= keysHandedOverTogether)
      handOverKeys(position);
  }
}

void TableRangeWriter::handOverKeys(size_t index) {
  handedOver = true;
  change.indexChanges[index]->added.add(keys[index].added);
  change.indexChanges[index]->removed.add(keys[index].removed);
  keys[index].added.clear();
  keys[index].removed.clear();
}

void TableRangeWriter::finish(const RowCounts &counts) {
  handedOver = true;
  const BlockCounts blocks = tools->rows.finish();
  if (tools->errors)
    tools->errors->finish();
  if (tools->journal)
    tools->journal->finish();
  for (size_t index = 0; index < keys.size(); ++index)
    handOverKeys(index);
  const std::scoped_lock lock(change.mutex);
  MLOADC_INVARIANT(!change.finished.contains(range));
  change.finished[range] = counts;
  change.blocks.read += blocks.read;
  change.blocks.written += blocks.written;
  change.blocks.untouched += blocks.untouched;
  change.flushed = false;
  finished = true;
}

} // namespace mloadc::embedded
