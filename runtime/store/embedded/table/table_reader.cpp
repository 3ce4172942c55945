#include "runtime/store/embedded/table/table_reader.h"

#include "runtime/store/embedded/block/entry_walk.h"
#include "runtime/store/embedded/table/secondary_index.h"

#include <algorithm>

namespace mloadc::embedded {
namespace {

class BlockCursor : public Cursor {
public:
  BlockCursor(PartReader &rows, HashFilter wanted, const ScanRequest &request)
      : walk(rows, std::move(wanted), request.part, request.parts), columns(request.columns),
        withHashes(!columns.empty() && columns.back() == rows.shape.numbers.size()) {
    if (withHashes)
      columns.pop_back();
  }

  const ColumnBatch *next() override {
    if (!walk.next())
      return nullptr;
    const ColumnBatch &stored = walk.reader().batch(columns, walk.rows());
    if (!withHashes)
      return &stored;
    hashes.clear();
    for (const uint32_t row : walk.rows())
      hashes.push_back(walk.reader().hashAt(row));
    vectors.assign(stored.columns, stored.columns + columns.size());
    vectors.push_back({hashes.data()});
    return &(batch = {vectors.data(), stored.rows});
  }
  bool restartAt(unsigned part) override {
    walk.restartAt(part);
    return true;
  }

private:
  EntryWalk walk;
  std::vector<uint16_t> columns;
  bool withHashes;
  std::vector<int64_t> hashes;
  std::vector<ColumnVector> vectors;
  ColumnBatch batch;
};

class PinnedTableReader : public TableReader {
public:
  explicit PinnedTableReader(HeldTable pinned) : held(std::move(pinned)) {
    for (const Part &part : held.contents.parts)
      parts.push_back(std::make_unique<PartReader>(held.amps, shapeOf(held.table, held.contents, parts.size()), part));
  }

  const Table &table() const override { return held.table; }

  unsigned shares() const override { return hashRangeCount; }
  bool isInHashRanges() const override { return true; }
  bool looksUpSeveral() const override { return true; }
  uint64_t storedBytes() override {
    uint64_t bytes = 0;
    for (const auto &part : held.contents.parts)
      for (const Run &run : part)
        bytes += run.liveBytes;
    return bytes * (table().fallback ? 2 : 1);
  }

  uint64_t roughRowCount() override { return rowsOf(held.contents.parts[0]); }
  uint64_t rowCount() override {
    parts[0]->requireReachable();
    return rowsOf(held.contents.parts[0]);
  }

  std::unique_ptr<Cursor> scan(const ScanRequest &request) override {
    HashFilter wanted = request.lookup ? rowHashesOf(*request.lookup) : std::nullopt;
    // Rather than fail half way, when some rows were given already.
    if (!wanted)
      parts[0]->requireReachable();
    return std::make_unique<BlockCursor>(*parts[0], std::move(wanted), request);
  }

private:
  HashFilter rowHashesOf(const Lookup &lookup) {
    if (lookup.columns.empty())
      return std::nullopt;
    std::vector<uint32_t> hashes;
    for (auto value = lookup.values.begin(); value != lookup.values.end();) {
      uint64_t state = hashSeed;
      for (const uint16_t column : lookup.columns)
        state = mixHash(state, hashWord(held.table.columns[column].type, *value++));
      hashes.push_back(finishHash(state));
    }
    std::ranges::sort(hashes);
    if (lookup.columns == held.table.primaryIndex.columns)
      return hashes;
    for (size_t position = 0; position < held.table.secondaryIndexes.size(); ++position)
      if (const Index &index = held.table.secondaryIndexes[position]; lookup.columns == index.columns)
        return lookUpRowHashes(*parts[position + 1], index, std::move(hashes));
    return std::nullopt;
  }

  HeldTable held;
  std::vector<std::unique_ptr<PartReader>> parts;
};

} // namespace

std::unique_ptr<TableReader> makeTableReader(HeldTable table) {
  return std::make_unique<PinnedTableReader>(std::move(table));
}

} // namespace mloadc::embedded
