#include "runtime/values/characters.h"
#include "runtime/values/hash.h"
#include "runtime/values/row.h"
#include "test/unit/values/calculator.h"

#include <set>

namespace mloadc::calculator {
namespace {

std::string rowOf(const RowLayout &layout, const std::vector<Term> &terms) {
  std::vector<Term> stored;
  std::vector<Value> values;
  stored.reserve(terms.size());
  values.reserve(terms.size());
  for (size_t column = 0; column < terms.size(); ++column)
    values.push_back(stored.emplace_back(store(terms[column], layout.types()[column])).constant.value());
  ByteBuffer buffer;
  layout.append(values, buffer);
  return {buffer.data(), buffer.size()};
}

uint32_t rowHashOf(const Term &value) {
  return finishHash(mixHash(hashSeed, hashWord(value.constant.type, value.constant.value())));
}

TEST(Row, HasItsFrozenForm) {
  const RowLayout layout({varying(5), smallInt, fixed(4), date, varying(5)});
  const std::string row = rowOf(layout, {"ab", -2, "c  ", null(), "d "});
  EXPECT_EQ(row, bytes("08FEFF00000000020305616263"
                       "6420")
                     .constant.text);
  EXPECT_EQ(layout.sizeOf(row.data()), row.size());
  EXPECT_EQ(layout.get(row.data(), 1).low, -2);
  EXPECT_EQ(layout.get(row.data(), 2).text(), "c");
  EXPECT_TRUE(layout.get(row.data(), 3).null);
  EXPECT_EQ(RowLayout({varying(255)}).endWidth(), 1U);
  EXPECT_EQ(RowLayout({unicode(86)}).endWidth(), 2U);
  EXPECT_EQ(RowLayout({varying(64000), varying(2000)}).endWidth(), 4U);
}

TEST(Row, IsEqualAsAnIndexSeesIt) {
  Type exact = varying(5);
  exact.caseSpecific = true;
  const RowLayout layout({integer, varying(5), exact, timestamp(0, true)});
  const std::string row = rowOf(layout, {null(), "nut", "x", "2020-01-01 12:00:00+02:00"});
  const std::string same = rowOf(layout, {null(), "NUT ", "x ", "2020-01-01 10:00:00+00:00"});
  EXPECT_TRUE(layout.equal(row.data(), same.data()));
  EXPECT_EQ(layout.fingerprint(row.data()), layout.fingerprint(same.data()));
  const uint16_t key[] = {1, 3};
  for (const std::string &other : {rowOf(layout, {0, "nut", "x", "2020-01-01 12:00:00+02:00"}),
                                   rowOf(layout, {null(), "nut", "X", "2020-01-01 12:00:00+02:00"})}) {
    EXPECT_FALSE(layout.equal(row.data(), other.data()));
    EXPECT_NE(layout.fingerprint(row.data()), layout.fingerprint(other.data()));
    EXPECT_TRUE(layout.equal(same.data(), other.data(), key));
    EXPECT_EQ(layout.hash(same.data(), key), layout.hash(other.data(), key));
  }
}

TEST(Row, FingerprintDependsOnEveryColumnAndNull) {
  const RowLayout layout({integer, varying(5), smallInt, Type::of(TypeKind::Float), integer, integer, integer, integer,
                          varying(5), integer});
  std::set<uint64_t> seen;
  for (size_t column = 0; column < layout.types().size(); ++column)
    for (const bool isNull : {false, true}) {
      std::vector<Value> values(layout.types().size(), Value::ofInteger(0));
      values[column] = isNull                                 ? Value::ofNull()
                       : layout.types()[column].isCharacter() ? Value::ofText("a")
                                                              : Value::ofInteger(1);
      ByteBuffer row;
      layout.append(values, row);
      EXPECT_TRUE(seen.insert(layout.fingerprint(row.data())).second) << column;
    }
}

// Stored rows lie where these hashes put them. A failure here means that existing stores can no longer be read.
TEST(RowHash, IsFrozen) {
  const std::pair<Term, uint32_t> vectors[] = {
      {null(), 0x27f51e91},
      {"  ", 0x27f51e91},
      {number("-0E0"), 0x27f51e91},
      {3, 0x7d696415},
      {-1, 0xb5ec759f},
      {number("1.25"), 0xdef60ae8},
      {store(3, decimal(38, 0)), 0x7d696415},
      {number("1000000000000000000000000000000"), 0x535b6bcc},
      {number("1.5E0"), 0xcb04fe61},
      {store("2024-02-29", date), 0x28e2e5de},
      {"a", 0xea6b8c20},
      {"bolts", 0xc5c9a109},
      {"eight ch", 0x4dc0205c},
      {"A longer Key, 21 long", 0x321e9e60},
      {"crème brûlée", 0x592a6bd6},
      {"Ωμέγα 日本", 0x82d95828},
      {bytes("61FF00"), 0xbc2e7ebf},
  };
  for (const auto &[value, hash] : vectors)
    EXPECT_EQ(rowHashOf(value), hash) << value.shown();
}

TEST(RowHash, FoldsCaseByAFrozenTable) {
  uint64_t digest = hashSeed;
  for (char32_t character = 0; character <= 0xffff; ++character) {
    const char32_t folded = foldOf(character);
    digest = mixHash(digest, folded);
    char before[3];
    char after[3];
    ASSERT_EQ(putCharacter(character, Repertoire::Unicode, before) - before,
              putCharacter(folded, Repertoire::Unicode, after) - after);
    ASSERT_EQ(foldOf(lowerOf(character)), folded);
    ASSERT_EQ(foldOf(upperOf(character)), folded);
    ASSERT_TRUE(character > 0xff || folded <= 0xff);
  }
  EXPECT_EQ(digest, 5352078989446132266U);
}

TEST(Scratch, NeverMovesWhatItHandedOut) {
  Scratch scratch;
  for (int round = 0; round < 2; ++round) {
    std::vector<std::string_view> kept;
    for (size_t size = 1; size < 300'000; size *= 3)
      kept.push_back(scratch.keep(std::string(size, static_cast<char>('a' + kept.size()))));
    for (size_t index = 0; index < kept.size(); ++index)
      EXPECT_EQ(kept[index].find_first_not_of(static_cast<char>('a' + index)), std::string_view::npos);
    scratch.reset();
  }
}

} // namespace
} // namespace mloadc::calculator
