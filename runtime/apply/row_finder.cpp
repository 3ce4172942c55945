#include "runtime/apply/row_finder.h"

#include "runtime/support/interrupt.h"

#include <algorithm>
#include <numeric>

namespace mloadc {

RowFinder::RowFinder(TableReader &reader, const RowLayout &layout, uint64_t memoryBytes)
    : reader(reader), layout(layout), memoryBytes(memoryBytes) {}

std::span<const Value> RowFinder::valuesOf(const std::vector<uint16_t> &columns, const char *row) {
  values.clear();
  for (const uint16_t column : columns)
    values.push_back(layout.get(row, column));
  return values;
}

void RowFinder::lookUp(const std::vector<uint16_t> &indexColumns, const char *like) {
  lookUp(indexColumns, valuesOf(indexColumns, like));
}

void RowFinder::lookUp(const std::vector<uint16_t> &indexColumns, std::span<const Value> given) {
  auto sought = lookups.find(indexColumns);
  if (sought == lookups.end()) {
    std::vector<Type> types;
    types.reserve(indexColumns.size());
    for (const uint16_t column : indexColumns)
      types.push_back(layout.types()[column]);
    sought = lookups.emplace(indexColumns, Sought{RowLayout(std::move(types)), {}}).first;
  }
  sought->second.layout.append(given, sought->second.rows);
}

void RowFinder::forEachLookup(const std::vector<uint16_t> &columns, const Sought &sought,
                              FunctionRef<void(Lookup)> visit) const {
  std::vector<RowView> rows;
  for (const char *at = sought.rows.data(), *end = at + sought.rows.size(); at < end; at += rows.back().size())
    rows.emplace_back(at, sought.layout.sizeOf(at));
  const bool together = reader.looksUpSeveral();
  if (!together) {
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
  }
  const size_t mostValues = together ? memoryBytes / sizeof(Value) : 1;
  Lookup lookup{columns};
  for (const RowView &row : rows) {
    for (size_t column = 0; column < columns.size(); ++column)
      lookup.values.push_back(sought.layout.get(row.data(), column));
    if (lookup.values.size() >= mostValues || &row == &rows.back())
      visit(std::exchange(lookup, {columns}));
  }
}

void RowFinder::read(BoundedGroup &found, FunctionRef<bool(RowView)> alsoWanted) {
  if (scansAll) {
    scan(std::nullopt, [&](RowView row) {
      if (wanted.holds(row.data()) || alsoWanted(row))
        found.add(row, RowFate::Kept);
    });
  } else {
    // Two look-ups may give the same row. But one gives all the rows that are equal, or none of them.
    BoundedGroup arrivals(layout, memoryBytes);
    for (const auto &[columns, sought] : lookups)
      forEachLookup(columns, sought, [&](Lookup lookup) {
        scan(std::move(lookup), [&](RowView row) {
          if (wanted.holds(row.data()) && !found->holdsEqual(row, noGroupRow))
            arrivals.add(row, RowFate::Kept);
        });
        arrivals.drain([&](RowFate, RowHandle, RowView row) { found.add(row, RowFate::Kept); });
      });
  }
  wanted = {};
  lookups.clear();
  scansAll = false;
}

void RowFinder::readNow(const std::vector<uint16_t> &indexColumns, const char *like, FunctionRef<void(RowView)> visit) {
  valuesOf(indexColumns, like);
  scan(Lookup{indexColumns, values}, visit);
}

void RowFinder::scan(std::optional<Lookup> lookup, FunctionRef<void(RowView)> visit) {
  ScanRequest request{std::vector<uint16_t>(layout.types().size()), std::move(lookup)};
  std::iota(request.columns.begin(), request.columns.end(), 0);
  values.resize(request.columns.size());
  ByteBuffer row;
  const auto cursor = reader.scan(request);
  while (const ColumnBatch *batch = cursor->next())
    for (uint32_t index = 0; index < batch->rows; ++index) {
      throwIfInterrupted();
      for (size_t column = 0; column < values.size(); ++column)
        values[column] = batch->columns[column].at(index);
      row.clear();
      layout.append(values, row);
      visit({row.data(), row.size()});
    }
}

} // namespace mloadc
