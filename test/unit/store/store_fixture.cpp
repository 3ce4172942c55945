#include "test/unit/store/store_fixture.h"

#include "runtime/store/maintenance.h"
#include "runtime/support/parallel.h"
#include "runtime/values/display.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>

namespace mloadc {
namespace {

struct HashEdit {
  std::set<int64_t> removedIds;
  std::vector<Sample> added;
};

/// Columns that were added to the sample table are NULL.
RowView encodeSample(const RowLayout &layout, const Sample &sample, ByteBuffer &out) {
  std::vector<Value> values{Value::ofInteger(sample.id),
                            sample.group ? Value::ofInteger(*sample.group) : Value::ofNull(),
                            Value::ofText(sample.memo)};
  values.resize(layout.types().size(), Value::ofNull());
  out.clear();
  layout.append(values, out);
  return {out.data(), out.size()};
}

void writeHash(RangeWriter &writer, const RowLayout &layout, uint32_t hash, HashEdit edit, ByteBuffer &buffer) {
  std::vector<RowHandle> removed;
  if (!edit.removedIds.empty())
    writer.fetch(hash, [&](RowHandle handle, RowView row) {
      if (edit.removedIds.contains(layout.get(row.data(), 0).low))
        removed.push_back(handle);
    });
  for (const RowHandle handle : removed) {
    if (edit.added.empty()) {
      writer.erase(handle);
    } else {
      writer.replace(handle, encodeSample(layout, edit.added.back(), buffer));
      edit.added.pop_back();
    }
  }
  for (const Sample &sample : edit.added)
    writer.insert(hash, encodeSample(layout, sample, buffer));
}

class GroupsBelow : public PurgeTest {
public:
  GroupsBelow(RowLayout layout, int64_t limit) : layout(std::move(layout)), limit(limit) {}

  void test(const ColumnBatch &batch, uint8_t *erase, const std::function<RowView(uint32_t)> &wholeRow) override {
    for (uint32_t row = 0; row < batch.rows; ++row)
      erase[row] = !batch.columns[0].at(row).null && batch.columns[0].at(row).low < limit;
    if (const uint32_t last = batch.rows - 1; erase[last]) {
      EXPECT_EQ(layout.get(wholeRow(last).data(), 1).low, batch.columns[0].low[last]);
    }
  }

private:
  RowLayout layout;
  int64_t limit;
};

} // namespace

void PrintTo(const Sample &sample, std::ostream *out) {
  *out << sample.id << '|' << sample.group.value_or(-1) << '|' << sample.memo.substr(0, 30);
}

void Edit::applyTo(Samples &model) const {
  std::erase_if(model, [&](const Sample &sample) { return removedIds.contains(sample.id); });
  model.insert(added.begin(), added.end());
}

Samples numberedSamples(int64_t first, int64_t count) {
  Samples samples;
  for (int64_t id = first; id < first + count; ++id)
    samples.insert({id, id % 10, "memo " + std::to_string(id * 7919 % 100003)});
  return samples;
}

std::string failureOf(const std::function<void()> &action) {
  try {
    action();
    return "";
  } catch (const std::exception &error) {
    return error.what();
  }
}

StoreTest::StoreTest() {
  std::string pattern = std::filesystem::temp_directory_path() / "mloadc-store-XXXXXX";
  folder = mkdtemp(pattern.data());
  location = folder / "store";
  reopen();
}

StoreTest::~StoreTest() {
  store.reset();
  std::filesystem::remove_all(folder);
}

Table StoreTest::sampleTable(const std::string &tableName) {
  return {.name = {"shop", tableName},
          .columns = {{"id", Type::of(TypeKind::BigInt)},
                      {"grp", Type::of(TypeKind::Integer)},
                      {"memo", Type::text(TypeKind::VarChar, 9000)}},
          .multiset = true,
          .primaryIndex = {.columns = {0}}};
}

uint32_t StoreTest::hashOfId(int64_t id) { return finishHash(mixHash(hashSeed, id)); }

void StoreTest::reopen() {
  store.reset();
  store = openStore({.location = location});
}

void StoreTest::transact(const std::function<void(Transaction &)> &work) {
  const auto transaction = store->begin();
  work(*transaction);
  transaction->commit();
}

void StoreTest::create(const Table &table) {
  transact([&](Transaction &transaction) { transaction.createTable(table); });
}

std::unique_ptr<Change> StoreTest::beginChange(ChangeRequest request) {
  request.table = name;
  return store->beginChange(request);
}

void StoreTest::write(Change &change, const Edit &edit, unsigned endRange) {
  std::vector<std::map<uint32_t, HashEdit>> ranges(hashRangeCount);
  const auto editOf = [&](int64_t id) -> HashEdit & { return ranges[hashRangeOf(hashOfId(id))][hashOfId(id)]; };
  for (const int64_t id : edit.removedIds)
    editOf(id).removedIds.insert(id);
  for (const Sample &sample : edit.added)
    editOf(sample.id).added.push_back(sample);
  const RowLayout layout = change.table().rowLayout();
  const auto finished = change.finishedRanges();
  forEachInParallel(endRange, 2, [&](size_t range, unsigned) {
    if (ranges[range].empty() || finished.contains(range))
      return;
    ByteBuffer buffer;
    const auto writer = change.openRange(range);
    for (const auto &[hash, hashEdit] : ranges[range])
      writeHash(*writer, layout, hash, hashEdit, buffer);
    writer->finish({.inserts = ranges[range].size(), .errors = {{2794, range}}});
  });
  change.flush();
}

void StoreTest::publish(Change &change) {
  transact([&](Transaction &transaction) { transaction.publish(change); });
}

BlockCounts StoreTest::apply(const Edit &edit) {
  const auto change = beginChange();
  write(*change, edit);
  publish(*change);
  return change->blockCounts();
}

BlockCounts StoreTest::purgeGroupsBelow(int64_t limit) {
  const auto change = beginChange();
  GroupsBelow test(change->table().rowLayout(), limit);
  const uint16_t column = 1;
  for (unsigned range = 0; range < hashRangeCount; ++range) {
    const auto writer = change->openRange(range);
    writer->purge({&column, 1}, test);
    writer->finish({});
  }
  change->flush();
  publish(*change);
  return change->blockCounts();
}

Samples StoreTest::rowsOf(TableReader &reader, const std::optional<Lookup> &lookup) {
  constexpr unsigned shares = 3;
  Samples found;
  for (unsigned share = 0; share < shares; ++share) {
    const auto cursor = reader.scan({.columns = {2, 0, 1}, .lookup = lookup, .part = share, .parts = shares});
    while (const ColumnBatch *batch = cursor->next())
      for (uint32_t row = 0; row < batch->rows; ++row) {
        const Value group = batch->columns[2].at(row);
        found.insert({batch->columns[1].low[row], group.null ? std::nullopt : std::optional(group.low),
                      std::string(batch->columns[0].at(row).text())});
      }
  }
  return found;
}

Samples StoreTest::rows() {
  const auto reader = store->read(name);
  Samples found = rowsOf(*reader);
  EXPECT_EQ(reader->rowCount(), found.size());
  return found;
}

std::multiset<std::string> StoreTest::displayedRows(const TableName &table) {
  const auto reader = store->read(table);
  const std::vector<Column> &columns = reader->table().columns;
  ScanRequest request{.columns = std::vector<uint16_t>(columns.size())};
  std::iota(request.columns.begin(), request.columns.end(), 0);
  std::multiset<std::string> lines;
  const auto cursor = reader->scan(request);
  while (const ColumnBatch *batch = cursor->next())
    for (uint32_t row = 0; row < batch->rows; ++row) {
      std::string line;
      for (size_t column = 0; column < columns.size(); ++column) {
        const Value value = batch->columns[column].at(row);
        line += (column == 0 ? "" : "|") + (value.null ? "?" : displayed(columns[column].type, value));
      }
      lines.insert(line);
    }
  return lines;
}

void StoreTest::expectSound() { EXPECT_THAT(verifyStore(location, false).problems, testing::IsEmpty()); }

std::filesystem::path StoreTest::ampFolder(unsigned amp) const {
  return folder / "store" / ("amp-" + std::to_string(amp));
}

std::vector<std::filesystem::path> StoreTest::blockFiles(std::optional<unsigned> amp) const {
  std::vector<std::filesystem::path> files;
  for (const auto &entry : std::filesystem::recursive_directory_iterator(amp ? ampFolder(*amp) : folder))
    if (entry.path().filename().string().starts_with("blocks-"))
      files.push_back(entry);
  return files;
}

uint64_t StoreTest::blockBytes() const {
  uint64_t bytes = 0;
  for (const auto &file : blockFiles())
    bytes += std::filesystem::file_size(file);
  return bytes;
}

} // namespace mloadc
