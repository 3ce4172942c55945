#include "runtime/store/maintenance.h"
#include "test/unit/store/store_fixture.h"

#include <gmock/gmock.h>

#include <fstream>

namespace mloadc {
namespace {

class StoreProtection : public StoreTest {
protected:
  void load(bool fallback) {
    Table table = sampleTable();
    table.fallback = fallback;
    create(table);
    apply({.added = loaded});
  }

  static void flipByte(const std::filesystem::path &path, uint64_t offset) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(static_cast<std::streamoff>(offset)).get();
    file.seekp(static_cast<std::streamoff>(offset)).put(static_cast<char>(byte ^ 0x55));
  }

  static auto mentions(const std::string &text) { return testing::Contains(testing::HasSubstr(text)); }

  const Samples loaded = numberedSamples(0, 600);
};

TEST_F(StoreProtection, NoDamagedByteIsEverReturned) {
  load(false);
  const auto file = blockFiles(1).at(0);
  unsigned noticed = 0;
  for (uint64_t offset = 0; offset < std::filesystem::file_size(file); offset += 397) {
    flipByte(file, offset);
    const std::string failure = failureOf([&] { EXPECT_EQ(rows(), loaded) << offset; });
    if (!failure.empty()) {
      ++noticed;
      EXPECT_THAT(failure, testing::HasSubstr("shop.item: its copy on AMP 1 is damaged"));
    }
    flipByte(file, offset);
  }
  EXPECT_GT(noticed, 20U);
}

TEST_F(StoreProtection, FallbackCoversDamageAndRepairsIt) {
  load(true);
  const auto files = blockFiles(1);
  ASSERT_EQ(files.size(), 2U);
  flipByte(files[0], 0);
  for (uint64_t offset = 8192; offset < 16384; offset += 100)
    flipByte(files[1], offset);
  EXPECT_EQ(rows(), loaded);
  EXPECT_THAT(verifyStore(location, false).problems, testing::AllOf(testing::SizeIs(2), mentions("shop.item")));
  EXPECT_THAT(verifyStore(location, true).problems, testing::IsEmpty());
  std::filesystem::remove_all(ampFolder(0));
  std::filesystem::remove_all(ampFolder(2));
  EXPECT_EQ(rows(), loaded);
}

TEST_F(StoreProtection, RepairBuildsALostIndexAgain) {
  load(false);
  const auto rowFiles = blockFiles();
  Table table = *store->findTable(name);
  table.secondaryIndexes = {{.columns = {2}}};
  transact([&](Transaction &transaction) { transaction.alterTable(table, {}); });
  for (const auto &file : blockFiles(2))
    if (std::ranges::find(rowFiles, file) == rowFiles.end())
      std::filesystem::remove(file);
  EXPECT_THAT(verifyStore(location, false).problems, mentions("the index on shop.item (memo)"));
  EXPECT_THAT(verifyStore(location, true).problems, testing::IsEmpty());
}

TEST_F(StoreProtection, WithoutFallbackADownAmpIsAnErrorEvenForAnEmptyTable) {
  create(sampleTable());
  takeAmpDown(location, 1);
  EXPECT_THAT(failureOf([&] { rows(); }), testing::HasSubstr("AMP 1 is down"));
  EXPECT_THAT(failureOf([&] { beginChange(); }), testing::HasSubstr("AMP 1 is down"));
}

TEST_F(StoreProtection, WithoutFallbackALostFolderIsNeverAShorterTable) {
  load(false);
  std::filesystem::remove_all(ampFolder(1));
  EXPECT_THAT(bringAmpUp(location, 1).problems, mentions("shop.item"));
  EXPECT_THAT(failureOf([&] { rows(); }), testing::HasSubstr("AMP 1 has lost"));
}

TEST_F(StoreProtection, AChangeOutlivesAFolderAndItsTidyingRebuildsTheAmp) {
  load(true);
  {
    const Edit edit{.added = numberedSamples(600, 400)};
    const auto change = beginChange();
    write(*change, edit, 100);
    std::filesystem::remove_all(ampFolder(1));
    write(*change, edit);
    EXPECT_THAT(bringAmpUp(location, 1).notes, mentions("shop.item is being changed"));
    publish(*change);
  }
  EXPECT_THAT(verifyStore(location, false).problems, mentions("on AMP 1 lacks"));
  store->tidy({&name, 1});
  expectSound();
  EXPECT_EQ(rows(), numberedSamples(0, 1000));
}

TEST_F(StoreProtection, TidyingWritesAFallbackCopyThatWasLeftForLater) {
  load(true);
  {
    const auto change = beginChange({.dropOldRows = true, .fallbackLater = true});
    write(*change, {.added = loaded});
    publish(*change);
  }
  store->tidy({});
  EXPECT_EQ(blockFiles().size(), 4U);
  store->tidy({&name, 1});
  EXPECT_EQ(blockFiles().size(), 8U);
  expectSound();
}

TEST_F(StoreProtection, AWorkFileWithFallbackOutlivesEachAmpInTurn) {
  create({.name = name, .role = TableRole::Work, .fallback = true});
  std::string expected;
  for (unsigned amp = 0; amp <= 4; ++amp) {
    std::filesystem::remove_all(ampFolder(amp % 4));
    {
      const auto file = store->openWorkFile(name);
      file->write(expected.size(), "abcdef", true);
      expected += "abc";
      file->truncate(expected.size());
      file->sync();
      std::string found(expected.size(), ' ');
      EXPECT_TRUE(file->read(0, found, [&] { return found == expected; }));
      EXPECT_FALSE(file->read(1, found, [] { return true; }));
    }
    bringAmpUp(location, amp % 4);
  }
}

TEST_F(StoreProtection, AWorkFileCopyThatMissedARestartIsNeverRead) {
  create({.name = name, .role = TableRole::Work, .fallback = true});
  const auto rewrite = [&](std::string_view bytes) {
    const auto file = store->openWorkFile(name);
    file->truncate(0);
    file->write(0, bytes, true);
    file->sync();
  };
  const auto content = [&] {
    std::string found(3, ' ');
    store->openWorkFile(name)->read(0, found, [] { return true; });
    return found;
  };
  const unsigned home = store->findTable(name)->id % 4;
  const unsigned fallback = (home + 1) % 4;

  rewrite("old");
  std::filesystem::rename(ampFolder(home), folder / "away");
  rewrite("new");
  std::filesystem::rename(folder / "away", ampFolder(home));
  EXPECT_EQ(content(), "new");

  takeAmpDown(location, home);
  rewrite("end");
  takeAmpDown(location, fallback);
  bringAmpUp(location, home);
  EXPECT_THAT(failureOf(content), testing::HasSubstr("has the only whole copy"));
  bringAmpUp(location, fallback);
  takeAmpDown(location, fallback);
  EXPECT_EQ(content(), "end");
}

} // namespace
} // namespace mloadc
