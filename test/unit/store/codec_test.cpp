#include "runtime/store/embedded/block/column_codec.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

namespace mloadc::embedded {
namespace {

TEST(PackedInts, KeepsValuesOfEveryWidthAndCount) {
  std::mt19937_64 random(1);
  for (unsigned width = 0; width <= 64; ++width)
    for (const size_t count : {0, 1, 7, 8, 9, 64, 101}) {
      std::vector<int64_t> values(count);
      const uint64_t base = random();
      for (int64_t &value : values)
        value = static_cast<int64_t>(base + (width == 0 ? 0 : random() >> (64 - width)));
      ByteBuffer bytes;
      packInts(values, bytes);
      WireReader in(viewOf(bytes));
      const PackedInts packed(in, count);
      std::vector<int64_t> unpacked(count);
      packed.unpack(unpacked);
      ASSERT_EQ(unpacked, values) << width << " bits";
      for (size_t index = 0; index < count; ++index)
        ASSERT_EQ(packed.at(index), values[index]) << width << " bits";
    }
}

TEST(PackedInts, HasTheDocumentedBytes) {
  ByteBuffer bytes;
  packInts(std::vector<int64_t>{258, 263, 259}, bytes);
  EXPECT_EQ(viewOf(bytes), std::string_view("\x02\x01\0\0\0\0\0\0\x03\x68\x00", 11));
}

/// Texts are cut from a few letters with rare exceptions, so that many differ in one byte only.
ColumnValues randomColumn(std::mt19937_64 &random, Storage storage, const ByteBuffer &letters) {
  ColumnValues values;
  values.reset(1 + random() % 700);
  const uint64_t distinct = uint64_t{1} << random() % 12;
  const uint64_t longest = uint64_t{2} << random() % 7;
  const bool nullable = random() % 2 == 0;
  for (size_t row = 0; row < values.rows; ++row) {
    const uint64_t choice = random() % distinct * 0x9e3779b97f4a7c15 >> 8;
    const bool null = nullable && random() % 3 == 0;
    const Value text = Value::ofText({letters.data() + choice % 3000, null ? 0 : choice / 3000 % longest});
    const Value number = null ? Value() : Value::ofWide(Int128{static_cast<int64_t>(choice << 8)} * 1000);
    values.low[row] = (storage == Storage::Text ? text : number).low;
    values.high[row] = (storage == Storage::Text ? text : number).high;
    if (null)
      values.markNulls()[row] = 1;
  }
  return values;
}

std::string spelled(const Value &value, Storage storage) {
  if (value.null)
    return "NULL";
  if (storage == Storage::Text)
    return "'" + std::string(value.text());
  return std::to_string(value.low) + (storage == Storage::Int128 ? " " + std::to_string(value.high) : "");
}

/// Reads the rows all at once, and one by one in no order.
void expectToHold(const ByteBuffer &bytes, const ColumnValues &values, Storage storage) {
  ColumnReader reader;
  reader.open(viewOf(bytes), values.rows);
  ColumnValues decoded;
  decoded.reset(values.rows + 3);
  reader.decode(storage, decoded, 3, values.rows);
  ByteBuffer text(reader.textBytes());
  for (size_t step = 0; step < values.rows; ++step) {
    const size_t row = step * 1009 % values.rows;
    const std::string expected = spelled(values.vector(storage).at(row), storage);
    Value single = storage == Storage::Text ? Value::ofText({text.data(), reader.copyTextAt(row, text.data())})
                                            : Value{reader.lowAt(row), reader.highAt(row)};
    single.null = reader.isNull(row);
    ASSERT_EQ(spelled(single, storage), expected);
    ASSERT_EQ(spelled(decoded.vector(storage).at(row + 3), storage), expected);
  }
}

TEST(ColumnCodec, KeepsRandomColumns) {
  std::mt19937_64 random(2);
  ByteBuffer letters(4096);
  std::generate_n(letters.data(), letters.size(), [&] {
    return random() % 20 == 0 ? '\0' : random() % 6 == 0 ? ' ' : 'a';
  });
  ColumnEncoder encoder;
  std::set<char> encodings;
  for (int round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    const Storage storage = std::array{Storage::Int64, Storage::Int128, Storage::Text, Storage::Text}[round % 4];
    const ColumnValues values = randomColumn(random, storage, letters);
    ByteBuffer bytes;
    encoder.encode(values, storage, bytes);
    expectToHold(bytes, values, storage);
    encodings.insert(bytes.data()[0]);
  }
  EXPECT_EQ(encodings, (std::set<char>{1, 2, 4, 5, 6}));
}

/// Each row is one of `words`, or up to `most` of them.
ColumnValues phrases(std::mt19937_64 &random, std::span<const std::string_view> words, size_t most, size_t rows,
                     Scratch &room) {
  ColumnValues values;
  values.reset(rows);
  for (size_t row = 0; row < rows; ++row) {
    std::string text(words[random() % words.size()]);
    for (size_t more = random() % most; more > 0; --more)
      (text += ' ') += words[random() % words.size()];
    const bool null = random() % 50 == 0;
    const Value value = Value::ofText(room.keep(null ? "" : text));
    values.low[row] = value.low;
    values.high[row] = value.high;
    if (null)
      values.markNulls()[row] = 1;
  }
  return values;
}

constexpr std::string_view someWords[] = {
    "",         "a", "eightbyt", "ninebytes", "Ninebytes", "twenty-five-bytes-in-all1", "twenty-five-bytez-in-all1",
    "withdrawn"};

TEST(ColumnCodec, KeepsCodedRowsThroughARewriteAndForgetsTheRest) {
  std::mt19937_64 random(3);
  for (const size_t most : {1, 12}) {
    Scratch room;
    const ColumnValues all = phrases(random, someWords, most, 900, room);
    std::vector<uint32_t> positions(800);
    std::iota(positions.begin(), positions.end(), 0);
    ColumnValues older, kept;
    older.gather(all, Storage::Text, positions);
    ColumnEncoder encoder;
    ByteBuffer before, after;
    encoder.encode(older, Storage::Text, before);
    ColumnReader stored;
    stored.open(viewOf(before), older.rows);
    ASSERT_EQ(before.data()[0], most == 1 ? 4 : 7);

    positions.clear();
    size_t textBytes = 0;
    for (uint32_t row = 0; row < all.rows; ++row)
      if (const std::string_view text = all.vector(Storage::Text).at(row).text(); text.find("withdrawn") == text.npos) {
        positions.push_back(row);
        textBytes += text.size();
      }
    std::ranges::shuffle(positions, random);
    EXPECT_EQ(encoder.encodeOnto(stored, older.rows, all, positions, after), textBytes);
    kept.gather(all, Storage::Text, positions);
    expectToHold(after, kept, Storage::Text);
    EXPECT_EQ(viewOf(after).find("withdrawn"), std::string_view::npos);
  }
}

TEST(ColumnCodec, CodesNoWordsForAnOlderStore) {
  std::mt19937_64 random(4);
  Scratch room;
  ByteBuffer bytes;
  ColumnEncoder(false).encode(phrases(random, someWords, 12, 900, room), Storage::Text, bytes);
  EXPECT_EQ(bytes.data()[0], 5);
}

TEST(ColumnCodec, RefusesAnUnknownEncoding) {
  ColumnReader reader;
  EXPECT_THROW(reader.open(std::string_view("\x63\0", 2), 1), Damage);
}

} // namespace
} // namespace mloadc::embedded
