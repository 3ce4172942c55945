#include "runtime/spool/row_packer.h"

#include "runtime/spool/work_row.h"
#include "runtime/values/hash.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace mloadc {
namespace {

struct RandomRun {
  explicit RandomRun(unsigned seed) {
    std::mt19937 random(seed);
    const size_t least = std::array{0, 3, 40, 200, 1500}[seed % 5];
    for (size_t count = 1 + random() % 300; count > 0; --count) {
      std::string image(least + random() % 100, 'x');
      for (size_t at = 0; at < image.size(); at += 1 + seed % 7)
        image[at] = static_cast<char>(random());
      const uint32_t hash = random() % 3 << 24 | random() % 1000;
      const size_t start = rows.size();
      appendWorkRow(rows, hash, 1, image);
      byRange[hashRangeOf(hash)].append(rows.data() + start, rows.size() - start);
      ++counts[hashRangeOf(hash)];
    }
  }

  ByteBuffer rows;
  std::array<std::string, 3> byRange;
  std::array<uint32_t, 3> counts{};
};

TEST(RowPacker, GivesBackEachRangesRowsInOrder) {
  uint64_t saved = 0;
  for (unsigned seed = 0; seed < 140; ++seed) {
    const RandomRun run(seed);
    const std::span<const char> rows(run.rows.data(), run.rows.size());
    RowPacker packer(RowPattern::of(rows));
    if (seed % 2 == 1)
      packer.avoidVectorInstructions();
    ByteBuffer packed(rows.size());
    std::array<char *, 4> starts{packed.data()};
    for (size_t range = 0; range < 3; ++range)
      starts[range + 1] = starts[range] + run.byRange[range].size() - run.counts[range] * packer.saving();
    packer.scatter(rows, std::array(starts).data(), &starts[1]);
    for (size_t range = 0; range < 3; ++range) {
      ByteBuffer unpacked(run.byRange[range].size());
      packer.unpack(starts[range], run.counts[range], unpacked.data());
      ASSERT_EQ(std::string(unpacked.data(), unpacked.size()), run.byRange[range]) << "seed " << seed;
    }
    saved += packer.saving();
  }
  EXPECT_GT(saved, 10000U);
}

} // namespace
} // namespace mloadc
