#include "codegen/object_cache.h"

#include <gtest/gtest.h>

#include <unistd.h>

#include <fstream>

namespace mloadc {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
protected:
  ~Cache() override { fs::remove_all(folder); }
  fs::path onlyEntry() const { return fs::directory_iterator(folder)->path(); }

  const fs::path folder = testing::TempDir() + "object-cache-" + std::to_string(::getpid());
  const ObjectCache cache{folder, 1 << 20};
};

TEST_F(Cache, FindsOnlyWhatWasAddedForTheSameSource) {
  cache.add("source", "object");
  EXPECT_EQ(cache.find("source"), "object");
  EXPECT_EQ(cache.find("other source"), std::nullopt);
}

TEST_F(Cache, IgnoresADamagedEntry) {
  cache.add("source", "object");
  std::ofstream(onlyEntry(), std::ios::app) << 'x';
  EXPECT_EQ(cache.find("source"), std::nullopt);
  fs::resize_file(onlyEntry(), 3);
  EXPECT_EQ(cache.find("source"), std::nullopt);
}

TEST_F(Cache, IgnoresAFolderThatOthersCanWrite) {
  cache.add("source", "object");
  fs::permissions(folder, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache.find("source"), std::nullopt);
  cache.add("other source", "object");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Cache, DropsTheEntryUsedLongestAgo) {
  const std::string object(400'000, 'x');
  cache.add("old", object);
  fs::last_write_time(onlyEntry(), fs::file_time_type::clock::now() - std::chrono::hours(1));
  cache.add("newer", object);
  cache.add("newest", object);
  EXPECT_FALSE(cache.find("old"));
  EXPECT_TRUE(cache.find("newer"));
  EXPECT_TRUE(cache.find("newest"));
}

} // namespace
} // namespace mloadc
