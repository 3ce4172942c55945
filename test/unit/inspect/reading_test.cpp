// What `sql` and `export` ask of a store, and what they do when it fails.
#include "runtime/inspect/export/export.h"
#include "runtime/inspect/sqlite/select.h"
#include "runtime/query/memory_table.h"
#include "runtime/support/errors.h"

#include <gmock/gmock.h>

namespace mloadc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int64_t watchedRows = 300;

/// `shop.item (id, kind, note)`, with a unique index on `id` and another on `note`.
class WatchedTable : public MemoryTable {
public:
  WatchedTable(std::vector<ScanRequest> &requests, bool damaged)
      : MemoryTable(TableName{"shop", "item"}), requests(requests), damaged(damaged) {
    const Type integer = Type::of(TypeKind::Integer);
    define({{"id", integer}, {"kind", integer}, {"note", Type::text(TypeKind::VarChar, 9)}});
    for (int64_t id = 0; id < watchedRows; ++id)
      add({id, id % 100, "n" + std::to_string(id)});
    indexed = MemoryTable::table();
    indexed.primaryIndex = {.columns = {0}, .unique = true};
    indexed.secondaryIndexes = {{.columns = {2}}};
  }

  const Table &table() const override { return indexed; }

  std::unique_ptr<Cursor> scan(const ScanRequest &request) override {
    if (damaged)
      throw JobError("a block is damaged");
    requests.push_back(request);
    return MemoryTable::scan(request);
  }

private:
  std::vector<ScanRequest> &requests;
  bool damaged;
  Table indexed;
};

class WatchedStore : public Store {
public:
  std::optional<Table> findTable(const TableName &name) override {
    return name == allTables()[0].name ? std::optional(allTables()[0]) : std::nullopt;
  }
  std::vector<Table> allTables() override { return {read({})->table()}; }
  std::unique_ptr<TableReader> read(const TableName &) override {
    return std::make_unique<WatchedTable>(requests, damaged);
  }
  std::vector<std::unique_ptr<TableReader>> readTogether(std::span<const TableName> names) override {
    std::vector<std::unique_ptr<TableReader>> readers;
    for (const TableName &name : names)
      readers.push_back(read(name));
    return readers;
  }
  std::optional<std::string> note(const TableName &, std::string_view) override { return std::nullopt; }
  std::map<std::string, std::string> notes(const TableName &) override { return {}; }

  MOCK_METHOD(std::unique_ptr<Transaction>, begin, (), (override));
  MOCK_METHOD(std::unique_ptr<UnitOfWork>, beginWork, (), (override));
  MOCK_METHOD(std::unique_ptr<Change>, beginChange, (const ChangeRequest &), (override));
  MOCK_METHOD(std::unique_ptr<Lock>, lockTable, (const TableName &), (override));
  MOCK_METHOD(std::unique_ptr<Lock>, tryLock, (std::string_view), (override));
  MOCK_METHOD(std::unique_ptr<WorkFile>, openWorkFile, (const TableName &), (override));
  MOCK_METHOD(AmpStatus, amps, (), (override));
  MOCK_METHOD(void, tidy, (std::span<const TableName>), (override));

  std::vector<ScanRequest> requests;
  bool damaged = false;
};

class FirstColumn : public ResultPrinter {
public:
  void begin(const std::vector<std::string> &) override {}
  void add(const std::vector<ResultCell> &row) override { values.push_back(row[0].text); }
  void end() override {}

  std::vector<std::string> values;
};

class Reading : public testing::Test {
protected:
  std::vector<std::string> answer(const std::string &query) {
    FirstColumn printer;
    answerSelect(store, nullptr, query, printer);
    return printer.values;
  }

  testing::StrictMock<WatchedStore> store;
};

TEST_F(Reading, OnlyNamedColumnsAreRead) {
  EXPECT_THAT(answer("SELECT max(kind) FROM shop.item"), ElementsAre("99"));
  ASSERT_EQ(store.requests.size(), 1);
  EXPECT_THAT(store.requests[0].columns, ElementsAre(1));
  EXPECT_FALSE(store.requests[0].lookup);
}

TEST_F(Reading, EqualityOnAnIndexIsALookup) {
  EXPECT_THAT(answer("SELECT note FROM shop.item WHERE id = '42'"), ElementsAre("n42"));
  EXPECT_THAT(answer("SELECT id FROM shop.item WHERE note = 'N7 '"), ElementsAre("7"));
  ASSERT_EQ(store.requests.size(), 2);
  ASSERT_TRUE(store.requests[0].lookup && store.requests[1].lookup);
  EXPECT_THAT(store.requests[0].lookup->columns, ElementsAre(0));
  EXPECT_EQ(store.requests[0].lookup->values[0].low, 42);
  EXPECT_THAT(store.requests[1].lookup->columns, ElementsAre(2));
}

TEST_F(Reading, AJoinDoesNotScanForEachRow) {
  EXPECT_THAT(answer("SELECT count(*) FROM shop.item a JOIN shop.item b USING (kind)"), ElementsAre("900"));
  EXPECT_THAT(answer("SELECT sum((SELECT count(*) FROM shop.item b WHERE b.kind = a.kind)) FROM shop.item a"),
              ElementsAre("900"));
  EXPECT_THAT(answer("SELECT count(*) FROM shop.item a JOIN shop.item b ON b.id = a.kind"), ElementsAre("300"));
  EXPECT_LT(store.requests.size(), 20);
}

TEST_F(Reading, RowsKeepTheirIdentityAcrossPaths) {
  EXPECT_THAT(answer("SELECT count(*) FROM shop.item WHERE id = 5 OR kind = 5 OR note = 'n6'"), ElementsAre("4"));
  EXPECT_THAT(answer("SELECT count(*) FROM shop.item a RIGHT JOIN shop.item b ON b.kind = a.id + 50"),
              ElementsAre("300"));
}

TEST_F(Reading, DamageNamesTheTable) {
  store.damaged = true;
  EXPECT_THAT([&] { answer("SELECT id FROM shop.item"); },
              ThrowsMessage<JobError>(HasSubstr("item: a block is damaged")));
  const std::unique_ptr<std::FILE, int (*)(std::FILE *)> file(std::tmpfile(), std::fclose);
  RowStream out(file.get());
  EXPECT_THAT([&] { exportCsv(*store.read({}), {}, {.resources = {.threads = 2}}, out); },
              ThrowsMessage<JobError>(HasSubstr("shop.item is incomplete: a block is damaged")));
}

} // namespace
} // namespace mloadc
