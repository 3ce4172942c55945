// Random histories of one table, compared after each step with a plain model. The parameter is the seed.
#include "runtime/store/maintenance.h"
#include "test/unit/store/store_fixture.h"

#include <random>

namespace mloadc {
namespace {

class StoreModel : public StoreTest, public testing::WithParamInterface<unsigned> {
protected:
  // The ids fall in five ranges, so that few rows make many blocks in each.
  StoreModel() : random(GetParam()) {
    for (int64_t id = 0; ids.size() < 1200; ++id)
      if (hashRangeOf(hashOfId(id)) % 51 == 1)
        ids.push_back(id);
    Table table = sampleTable();
    table.fallback = GetParam() % 2 == 0;
    table.blockBytes = 512 << GetParam() % 4;
    if (GetParam() % 3 != 0)
      table.secondaryIndexes = {{.columns = {1}}};
    create(table);
    create({.name = work, .role = TableRole::Work});
  }

  size_t below(size_t bound) { return random() % bound; }
  int64_t someId() { return ids[below(8) == 0 ? below(3) : below(ids.size())]; }

  Edit randomEdit() {
    Edit edit;
    const size_t size = size_t{2} << below(10);
    for (size_t count = below(size); count > 0; --count)
      edit.removedIds.insert(below(300) == 0 ? someId() : ids[3 + below(ids.size() - 3)]);
    for (size_t count = below(size); count > 0; --count)
      edit.added.insert({someId(), below(9) == 0 ? std::nullopt : std::optional<int64_t>(below(40)),
                         std::string(below(200) == 0 ? 8000 : below(12), static_cast<char>('a' + below(26)))});
    return edit;
  }

  void changeWithRestarts(const Edit &edit) {
    for (const unsigned endRange : {60, 160}) {
      const auto change = beginChange({.workTable = work});
      write(*change, edit, endRange);
      transact([&](Transaction &transaction) { transaction.checkpoint(*change); });
      write(*change, edit, endRange + 50);
      store->tidy({});
    }
    reopen();
    store->tidy({&name, 1});
    ASSERT_EQ(rows(), model);
    const auto change = beginChange({.workTable = work});
    write(*change, edit);
    publish(*change);
  }

  void alter() {
    Table table = *store->findTable(name);
    std::vector<Constant> added;
    if (table.columns.size() > 3) {
      table.columns.pop_back();
    } else {
      table.columns.push_back({"extra", Type::text(TypeKind::VarChar, 5)});
      added.push_back({.type = table.columns.back().type, .text = "new"});
    }
    table.secondaryIndexes.resize(below(3), {.columns = {1}});
    table.fallback = downAmp || below(3) != 0;
    transact([&](Transaction &transaction) { transaction.alterTable(table, added); });
  }

  void toggleAmp() {
    if (downAmp) {
      ASSERT_TRUE(bringAmpUp(location, *downAmp).problems.empty());
      downAmp.reset();
    } else if (store->findTable(name)->fallback) {
      downAmp = below(4);
      if (below(2) == 0)
        takeAmpDown(location, *downAmp);
      else
        std::filesystem::remove_all(ampFolder(*downAmp));
    }
  }

  void step() {
    const size_t choice = below(12);
    if (choice < 8) {
      const Edit edit = randomEdit();
      choice == 0 ? changeWithRestarts(edit) : static_cast<void>(apply(edit));
      edit.applyTo(model);
    } else if (choice == 8) {
      const auto limit = static_cast<int64_t>(below(25));
      purgeGroupsBelow(limit);
      std::erase_if(model, [&](const Sample &sample) { return sample.group && sample.group < limit; });
    } else if (choice == 9) {
      alter();
    } else if (choice == 10) {
      toggleAmp();
    } else {
      store->tidy({&name, 1});
    }
  }

  void expectLookup(uint16_t column, int64_t value) {
    const auto differs = [&](const Sample &sample) { return (column == 0 ? sample.id : sample.group) != value; };
    Samples found = rowsOf(*store->read(name), Lookup{{column}, {Value::ofInteger(value)}});
    Samples expected = model;
    std::erase_if(found, differs);
    std::erase_if(expected, differs);
    EXPECT_EQ(found, expected);
  }

  const TableName work{"shop", "work"};
  std::mt19937_64 random;
  std::vector<int64_t> ids;
  Samples model;
  std::optional<unsigned> downAmp;
};

TEST_P(StoreModel, AgreesAfterEveryStep) {
  for (int count = 0; count < 30; ++count) {
    SCOPED_TRACE(count);
    step();
    ASSERT_EQ(rows(), model);
    expectLookup(0, someId());
    expectLookup(1, static_cast<int64_t>(below(40)));
    if (count % 10 == 9 && !downAmp)
      expectSound();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, StoreModel, testing::Range(1U, 9U));

} // namespace
} // namespace mloadc
