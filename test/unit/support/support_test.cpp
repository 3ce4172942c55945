#include "runtime/support/bytes.h"
#include "runtime/support/parallel.h"
#include "runtime/support/paths.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <stdexcept>

namespace mloadc {
namespace {

TEST(ByteBuffer, KeepsItsBytesWhenItGrows) {
  ByteBuffer buffer;
  for (int count = 0; count < 10000; ++count)
    buffer.append("abc", 3);
  EXPECT_EQ(buffer.size(), 30000U);
  EXPECT_EQ(std::string_view(buffer.data() + 29994, 6), "abcabc");
}

TEST(Parallel, VisitsEveryItemOnce) {
  std::atomic<size_t> sum{0};
  forEachInParallel(1000, 4, [&](size_t item, unsigned) { sum += item + 1; });
  EXPECT_EQ(sum, 500500U);
}

TEST(Parallel, RethrowsAFailure) {
  const auto failAtSeven = [](size_t item, unsigned) {
    if (item == 7)
      throw std::out_of_range("seven");
  };
  EXPECT_THROW(forEachInParallel(100, 3, failAtSeven), std::out_of_range);
}

TEST(PathMap, RewritesWindowsPaths) {
  const PathMap paths{{{"C:\\feeds\\", "landing/"}}};
  EXPECT_EQ(paths.resolve("c:\\Feeds\\june\\a.txt"), "landing/june/a.txt");
  EXPECT_EQ(paths.resolve(".\\june\\a.txt"), "./june/a.txt");
  EXPECT_EQ(paths.resolve("D:\\feeds\\a.txt"), "D:\\feeds\\a.txt");
}

TEST(PathMap, FindsADataSetByItsDdName) {
  setenv("DD_DAILY", "feed.dat", 1);
  EXPECT_EQ(PathMap().resolve("daily"), "feed.dat");
}

} // namespace
} // namespace mloadc
