#include "runtime/support/errors.h"
#include "test/unit/store/store_fixture.h"

#include <gmock/gmock.h>

#include <atomic>
#include <random>
#include <thread>

namespace mloadc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using StoreWriting = StoreTest;

TEST_F(StoreWriting, AnEmptyTableHasNoFiles) {
  create(sampleTable());
  apply({});
  EXPECT_TRUE(rows().empty());
  EXPECT_TRUE(blockFiles().empty());
}

TEST_F(StoreWriting, OneChangeReadsAndWritesOneBlock) {
  create(sampleTable());
  const uint64_t blocks = apply({.added = numberedSamples(0, 5000)}).written;
  const BlockCounts counts = apply({{17}, {{17, 1, "changed"}}});
  EXPECT_EQ(counts.read, 1U);
  EXPECT_EQ(counts.written, 1U);
  EXPECT_EQ(counts.untouched, blocks - 1);
  EXPECT_THAT(rowsOf(*store->read(name), Lookup{{0}, {Value::ofInteger(17)}}), ElementsAre(Sample{17, 1, "changed"}));
}

/// Of up to 70 columns, with every width of slot and of text end.
Table randomTable(std::mt19937_64 &random, const TableName &name) {
  Table table{.name = name, .multiset = true};
  const uint32_t longest = std::array{3, 200, 70000}[random() % 3];
  const Type types[] = {Type::of(TypeKind::ByteInt), Type::of(TypeKind::SmallInt),
                        Type::of(TypeKind::Integer), Type::of(TypeKind::Float),
                        Type::decimal(38, 2),        Type::text(TypeKind::VarByte, longest)};
  for (size_t count = 1 + random() % 70; count > 0; --count)
    table.columns.push_back({"c" + std::to_string(count), types[random() % std::size(types)]});
  return table;
}

std::string randomRow(std::mt19937_64 &random, const RowLayout &layout) {
  static const std::string letters = std::string(50, 'a') + "bcdefgh" + std::string(150, 'i');
  std::vector<Value> values;
  for (const Type &type : layout.types()) {
    const Value text =
        Value::ofText(std::string_view(letters).substr(random() % 60, random() % 100 % (type.length + 1)));
    const Value number{static_cast<int64_t>(random()), static_cast<int64_t>(random())};
    values.push_back(random() % 9 == 0 ? Value::ofNull() : type.isBytes() ? text : number);
  }
  ByteBuffer row;
  layout.append(values, row);
  return {row.data(), row.size()};
}

TEST_F(StoreWriting, RowsOfAnyLayoutComeBackByteForByte) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 12; ++round) {
    const Table table = randomTable(random, name);
    create(table);
    std::multiset<std::string> stored;
    for (const int count : {40, 2, 20, 0}) {
      const auto change = beginChange();
      const auto writer = change->openRange(0);
      std::multiset<std::string> fetched;
      writer->fetch(5, [&](RowHandle, RowView row) { fetched.emplace(row); });
      ASSERT_EQ(fetched, stored) << "round " << round;
      for (int added = 0; added < count; ++added)
        writer->insert(5, *stored.insert(randomRow(random, table.rowLayout())));
      writer->finish({});
      change->flush();
      publish(*change);
    }
    transact([&](Transaction &transaction) { transaction.dropTable(name); });
  }
}

TEST_F(StoreWriting, FilesAndSpaceDoNotPileUp) {
  create(sampleTable());
  apply({.added = numberedSamples(0, 12000)});
  const uint64_t fresh = blockBytes();
  for (int64_t round = 0; round < 40; ++round) {
    Edit edit{.added = numberedSamples(round * 30, 30)};
    for (const Sample &sample : edit.added)
      edit.removedIds.insert(sample.id);
    apply(edit);
    store->tidy({&name, 1});
    ASSERT_LE(blockFiles().size(), 4U * 6);
  }
  EXPECT_LT(blockBytes(), 2 * fresh);
  purgeGroupsBelow(10);
  store->tidy({&name, 1});
  EXPECT_TRUE(blockFiles().empty());
}

TEST_F(StoreWriting, AChangeThatIsNotPublishedLeavesNothing) {
  create(sampleTable());
  {
    const auto change = beginChange();
    write(*change, {.added = numberedSamples(0, 50)});
    store->tidy({});
    EXPECT_EQ(blockFiles().size(), 4U);
  }
  store->tidy({});
  EXPECT_TRUE(rows().empty());
  EXPECT_TRUE(blockFiles().empty());
}

TEST_F(StoreWriting, ACheckpointKeepsItsCountsUntilTheTableChanges) {
  const TableName work{"shop", "work"};
  create(sampleTable());
  create({.name = work, .role = TableRole::Work});
  auto change = beginChange({.workTable = work});
  write(*change, {.added = numberedSamples(0, 3000)}, 9);
  transact([&](Transaction &transaction) { transaction.checkpoint(*change); });
  const uint64_t inserts = change->finishedRanges().at(8).inserts;
  change.reset();
  reopen();
  const auto finished = beginChange({.workTable = work})->finishedRanges();
  ASSERT_EQ(finished.size(), 9U);
  EXPECT_EQ(finished.at(8).inserts, inserts);
  EXPECT_EQ(finished.at(8).errors.at(2794), 8U);
  apply({.added = numberedSamples(0, 1)});
  EXPECT_TRUE(beginChange({.workTable = work})->finishedRanges().empty());
}

TEST_F(StoreWriting, RejectedRowsArePublishedWithTheChange) {
  const Table errors{
      .name = {"shop", "errors"}, .role = TableRole::Error, .columns = {{"n", Type::of(TypeKind::ByteInt)}}};
  create(sampleTable());
  create(errors);
  std::multiset<std::string> expected;
  for (char round = 0; round < 12; ++round) {
    const auto change = beginChange({.errorTable = errors.name});
    const auto writer = change->openRange(7);
    writer->reject(std::string{'\0', round});
    writer->finish({});
    change->flush();
    EXPECT_EQ(displayedRows(errors.name), expected);
    publish(*change);
    expected.insert(std::to_string(round));
  }
  store->tidy({&errors.name, 1});
  EXPECT_EQ(displayedRows(errors.name), expected);
  EXPECT_LE(blockFiles().size(), 6U);
  expectSound();
}

TEST_F(StoreWriting, AReaderKeepsItsGenerationAndItsFiles) {
  create(sampleTable());
  apply({.added = numberedSamples(0, 100)});
  auto reader = store->read(name);
  transact([&](Transaction &transaction) { transaction.dropTable(name); });
  store->tidy({});
  EXPECT_EQ(rowsOf(*reader), numberedSamples(0, 100));
  reader.reset();
  store->tidy({});
  EXPECT_TRUE(blockFiles().empty());
}

TEST_F(StoreWriting, ReadersBesideAWriterSeeWholeGenerations) {
  create(sampleTable());
  apply({.added = numberedSamples(0, 40)});
  std::atomic<bool> done = false;
  const std::jthread reading([&] {
    const auto other = openStore({.location = location});
    while (!done) {
      const Samples seen = rowsOf(*other->read(name));
      ASSERT_FALSE(seen.empty());
      ASSERT_EQ(seen, numberedSamples(seen.begin()->id, 40));
    }
  });
  for (int64_t round = 1; round <= 20; ++round) {
    const auto change = beginChange({.dropOldRows = true});
    write(*change, {.added = numberedSamples(round * 40, 40)});
    publish(*change);
    store->tidy({});
  }
  done = true;
}

TEST_F(StoreWriting, WritersOfOneTableTakeTurns) {
  create(sampleTable());
  const auto addRows = [&](int64_t first) {
    for (int64_t id = first; id < first + 8; ++id)
      apply({.added = numberedSamples(id, 1)});
  };
  {
    const std::jthread other(addRows, 8);
    addRows(0);
  }
  EXPECT_EQ(rows(), numberedSamples(0, 16));
}

TEST_F(StoreWriting, ASecondaryIndexNarrowsALookup) {
  Table table = sampleTable();
  table.secondaryIndexes = {{.columns = {2}}};
  create(table);
  apply({.added = numberedSamples(0, 500)});
  EXPECT_THAT(rowsOf(*store->read(name), Lookup{{2}, {Value::ofText("MEMO 7919  ")}}),
              ElementsAre(Sample{1, 1, "memo 7919"}));
}

TEST_F(StoreWriting, AUniqueSecondaryIndexRefusesARepeatedValueButNotASwap) {
  Table table = sampleTable();
  table.secondaryIndexes = {{.columns = {2}, .unique = true}};
  create(table);
  apply({.added = {{1, 0, "a"}, {2, 0, "b"}}});
  apply({{1, 2}, {{1, 0, "b"}, {2, 0, "a"}}});
  EXPECT_THROW(apply({.added = {{3, 0, "A "}}}), DatabaseError);
  EXPECT_THROW(apply({.added = {{3, 0, "c"}, {3, 1, "c"}}}), DatabaseError);
  EXPECT_THAT(rows(), ElementsAre(Sample{1, 0, "b"}, Sample{2, 0, "a"}));

  table = *store->findTable(name);
  table.secondaryIndexes.push_back({.columns = {1}, .unique = true});
  EXPECT_THAT(failureOf([&] { store->begin()->alterTable(table, {}); }), HasSubstr("shop.item (grp)"));
}

TEST_F(StoreWriting, AJournalHoldsBeforeAndAfterImages) {
  Table table = sampleTable();
  table.journal = {"shop", "images"};
  table.beforeImages = 1;
  table.afterImages = 2;
  create(table);
  apply({.added = {{1, 5, "a,b"}, {2, {}, ""}}});
  apply({{1}, {{1, 6, "c"}}});
  purgeGroupsBelow(7);
  const auto change = beginChange({.dropOldRows = true});
  change->flush();
  publish(*change);
  std::filesystem::remove_all(ampFolder(hashRangeOf(hashOfId(1)) % 4));
  EXPECT_THAT(displayedRows(*table.journal),
              ElementsAre("shop.item|1|I|A|1,5,\"a,b\"", "shop.item|1|I|A|2,,\"\"", "shop.item|2|U|A|1,6,c",
                          "shop.item|2|U|B|1,5,\"a,b\"", "shop.item|3|D|B|1,6,c", "shop.item|4|D|B|2,,\"\""));
}

TEST_F(StoreWriting, AnAddedColumnHasItsValueInOldRowsAndNeverADroppedOnes) {
  create(sampleTable());
  apply({.added = {{1, 5, "a"}}});
  Table table = *store->findTable(name);
  table.columns[2] = {"memo", Type::text(TypeKind::VarChar, 9)};
  table.columns.push_back({"n", Type::of(TypeKind::Integer)});
  transact([&](Transaction &transaction) {
    transaction.alterTable(
        table, {{.type = table.columns[2].type, .text = "new"}, {.type = table.columns[3].type, .low = -4}});
  });
  EXPECT_THAT(displayedRows(name), ElementsAre("1|5|new|-4"));
  apply({.added = {{1, 6, "b"}}});
  EXPECT_THAT(displayedRows(name), ElementsAre("1|5|new|-4", "1|6|b|?"));
}

} // namespace
} // namespace mloadc
