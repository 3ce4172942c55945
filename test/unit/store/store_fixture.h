// A store in a temporary folder, and a plain model of a table to compare it with.
#pragma once

#include "runtime/store/store.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <set>

namespace mloadc {

/// A row of the sample table: (id BIGINT, grp INTEGER, memo VARCHAR).
struct Sample {
  int64_t id = 0;
  std::optional<int64_t> group;
  std::string memo;

  auto operator<=>(const Sample &) const = default;
};

void PrintTo(const Sample &sample, std::ostream *out);

using Samples = std::multiset<Sample>;

/// Removes the rows of some ids and adds others. A row that is added under a removed id replaces an old one.
struct Edit {
  std::set<int64_t> removedIds;
  Samples added;

  void applyTo(Samples &model) const;
};

Samples numberedSamples(int64_t first, int64_t count);

class StoreTest : public testing::Test {
protected:
  StoreTest();
  ~StoreTest() override;

  static Table sampleTable(const std::string &tableName = "item");
  static uint32_t hashOfId(int64_t id);

  void reopen();
  void create(const Table &table);
  void transact(const std::function<void(Transaction &)> &work);
  std::unique_ptr<Change> beginChange(ChangeRequest request = {});
  /// Writes the part of the edit that falls in ranges that are not finished, up to `endRange`, and flushes.
  static void write(Change &change, const Edit &edit, unsigned endRange = hashRangeCount);
  void publish(Change &change);
  BlockCounts apply(const Edit &edit);
  BlockCounts purgeGroupsBelow(int64_t limit);

  static Samples rowsOf(TableReader &reader, const std::optional<Lookup> &lookup = {});
  Samples rows();
  /// Each row's values as they are displayed, between bars.
  std::multiset<std::string> displayedRows(const TableName &table);

  void expectSound();
  std::filesystem::path ampFolder(unsigned amp) const;
  std::vector<std::filesystem::path> blockFiles(std::optional<unsigned> amp = {}) const;
  uint64_t blockBytes() const;

  const TableName name{"shop", "item"};
  std::filesystem::path folder;
  std::string location;
  std::unique_ptr<Store> store;
};

/// The message of the exception that `action` throws; empty if it throws none.
std::string failureOf(const std::function<void()> &action);

} // namespace mloadc
