#include "runtime/apply/row_group.h"

#include <gtest/gtest.h>

#include <random>
#include <tuple>

namespace mloadc {
namespace {

using Drained = std::vector<std::tuple<RowFate, RowHandle, std::string>>;

/// What a group answers to a seeded series of calls, and what it then holds.
std::pair<std::string, Drained> exercise(RowGroup &group, const RowLayout &layout, unsigned seed) {
  std::mt19937 random(seed);
  ByteBuffer bytes;
  const auto someRow = [&] {
    bytes.clear();
    layout.append(std::array{Value::ofInteger(random() % 150)}, bytes);
    return RowView(bytes.data(), bytes.size());
  };
  std::string answers;
  for (RowHandle step = 0; step < 1500; ++step) {
    const unsigned choice = random() % 10;
    const RowView row = someRow();
    const bool held = group.holdsEqual(row, noGroupRow);
    answers += held ? 'y' : 'n';
    if (choice < 5 && !held)
      group.add(row, choice < 2 ? RowFate::Kept : RowFate::Inserted, step);
    else if (choice < 8)
      answers += group.eraseIdentical(row) ? 'e' : '-';
    else if (!held)
      group.forEach([&, victim = std::make_shared<int>(random() % 20)](GroupRowId id, RowView) {
        if ((*victim)-- == 0)
          group.replace(id, row);
      });
  }
  Drained drained;
  group.drain([&](RowFate fate, RowHandle handle, RowView row) { drained.emplace_back(fate, handle, row); });
  return {answers, drained};
}

/// Rows have a value to pick them by, which each visit changes.
std::vector<int64_t> pickAndChange(RowGroup &group, const RowLayout &layout, bool picking) {
  std::mt19937 random(1);
  RowPicker picker(layout, {0});
  const auto rowOf = [&](int64_t serial, ByteBuffer &bytes) {
    layout.append(std::array{Value::ofInteger(random() % 40), Value::ofInteger(serial)}, bytes);
    return RowView(bytes.data(), bytes.size());
  };
  std::vector<int64_t> visited;
  for (int64_t serial = 0; serial < 400; ++serial) {
    ByteBuffer added, sought;
    group.add(rowOf(serial, added), RowFate::Inserted, 0);
    rowOf(0, sought);
    const auto visit = [&](GroupRowId id, RowView row) {
      if (!layout.equal(row.data(), sought.data(), std::array<uint16_t, 1>{0}))
        return;
      visited.push_back(layout.get(row.data(), 1).low);
      ByteBuffer changed;
      random() % 8 == 0 ? group.erase(id) : group.replace(id, rowOf(visited.back(), changed));
    };
    picking ? group.forEachPicked(picker, *picker.pickOf(sought.data()), visit) : group.forEach(visit);
  }
  group.drain([](RowFate, RowHandle, RowView) {});
  return visited;
}

TEST(RowGroup, PicksTheRowsThatAScanFindsInTheSameOrder) {
  const RowLayout layout({Type::of(TypeKind::Integer), Type::of(TypeKind::Integer)});
  MemoryGroup inMemory(layout);
  const std::vector<int64_t> expected = pickAndChange(inMemory, layout, false);
  EXPECT_GT(expected.size(), 1000U);
  EXPECT_EQ(pickAndChange(inMemory, layout, true), expected);
  for (const uint64_t memoryBytes : {256, 4096, 1 << 20})
    EXPECT_EQ(pickAndChange(*makeSpilledGroup(layout, memoryBytes), layout, true), expected) << memoryBytes;
}

TEST(RowGroup, BehavesAlikeInMemoryAndSpilled) {
  const RowLayout layout({Type::of(TypeKind::Integer)});
  for (unsigned seed = 0; seed < 4; ++seed) {
    MemoryGroup inMemory(layout);
    const auto expected = exercise(inMemory, layout, seed);
    EXPECT_GT(expected.second.size(), 50U);
    EXPECT_EQ(exercise(*makeSpilledGroup(layout, 256 << seed * 3), layout, seed), expected) << "seed " << seed;
  }
}

} // namespace
} // namespace mloadc
