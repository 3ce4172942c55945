#include "runtime/store/embedded/block/column_codec.h"

#include "runtime/support/invariant.h"

#include <fmt/core.h>
#include <lz4.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace mloadc::embedded {
namespace {

/// Stored: add at the end.
enum class Encoding : uint8_t { Packed = 1, Wide, Deltas, Dictionary, Lz4Text, PlainText, Words };

constexpr size_t leastCompressedBytes = 256;
// LZ4 may do better than this, if whole phrases repeat.
constexpr size_t leastGainOfWords = 4;

} // namespace

/// With the encoding, which the caller may yet replace. No flags mean no NULL.
void ColumnEncoder::putNulls(std::span<const uint8_t> flags, ByteBuffer &out) {
  const bool anyNull = !flags.empty() && std::memchr(flags.data(), 1, flags.size());
  putField(out, Encoding::Packed);
  putField<uint8_t>(out, anyNull);
  if (anyNull) {
    numbers.assign(flags.begin(), flags.end());
    packInts(numbers, out);
  }
}

size_t ColumnEncoder::encode(const ColumnValues &values, Storage storage, ByteBuffer &out) {
  const size_t start = out.size();
  putNulls({values.nulls.data(), values.anyNull ? values.rows : 0}, out);
  if (storage != Storage::Text) {
    packInts({values.low.data(), values.rows}, out);
    if (storage == Storage::Int128) {
      packInts({values.high.data(), values.rows}, out);
      storeAs(out.data() + start, Encoding::Wide);
    }
    return 0;
  }
  for (const bool inWords : {false, true}) {
    coded.start(inWords);
    if ((!inWords || mayCodeWords) && coded.append(values, 0))
      if (const std::optional<size_t> bytes = putCoded(start, out))
        return *bytes;
  }
  return putText(values, start, out);
}

std::optional<size_t> ColumnEncoder::encodeOnto(const ColumnReader &stored, size_t storedRows,
                                                const ColumnValues &values, std::span<const uint32_t> positions,
                                                ByteBuffer &out) {
  coded.start(stored, storedRows);
  if (!coded.append(values, storedRows))
    return std::nullopt;
  coded.select(positions);
  nulls.resize(values.anyNull ? positions.size() : 0);
  if (values.anyNull)
    gatherInto(nulls.data(), values.nulls.data(), positions);
  const size_t start = out.size();
  putNulls(nulls, out);
  const std::optional<size_t> bytes = putCoded(start, out);
  if (!bytes)
    out.resize(start);
  return bytes;
}

/// `start` is that of the section. It appends nothing if that would be too much.
std::optional<size_t> ColumnEncoder::putCoded(size_t start, ByteBuffer &out) {
  const size_t before = out.size();
  const size_t bytes = coded.write(out);
  if (coded.isInWords() && (out.size() - before) * leastGainOfWords > bytes) {
    out.resize(before);
    return std::nullopt;
  }
  storeAs(out.data() + start, coded.isInWords() ? Encoding::Words : Encoding::Dictionary);
  return bytes;
}

size_t ColumnEncoder::putText(const ColumnValues &values, size_t start, ByteBuffer &out) {
  const std::span lengths(values.high.data(), values.rows);
  const size_t bytes = std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
  const bool plain = bytes < leastCompressedBytes;
  storeAs(out.data() + start, plain ? Encoding::PlainText : Encoding::Lz4Text);
  packInts(lengths, out);
  joined.resize(bytes);
  char *to = joined.data();
  for (size_t row = 0; row < values.rows; ++row)
    to = copyText(Value{values.low[row], lengths[row]}.text(), to);
  if (plain)
    return out.append(joined.data(), bytes), bytes;
  const int room = LZ4_compressBound(static_cast<int>(bytes));
  char *field = out.extend(sizeof(uint32_t) + room);
  const int size = LZ4_compress_default(joined.data(), field + sizeof(uint32_t), static_cast<int>(bytes), room);
  MLOADC_INVARIANT(size > 0);
  storeAs<uint32_t>(field, size);
  out.resize(out.size() - room + size);
  return bytes;
}

void ColumnEncoder::encodeHashes(std::span<const uint32_t> ascending, ByteBuffer &out) {
  MLOADC_INVARIANT(!ascending.empty() && std::ranges::is_sorted(ascending));
  putField(out, Encoding::Deltas);
  putField(out, ascending[0]);
  numbers.resize(ascending.size() - 1);
  for (size_t row = 0; row < numbers.size(); ++row)
    numbers[row] = ascending[row + 1] - ascending[row];
  packInts(numbers, out);
}

void decodeHashes(std::string_view bytes, std::span<uint32_t> out) {
  WireReader in(bytes);
  if (in.field<Encoding>() != Encoding::Deltas)
    throw Damage("its row hashes have an unknown encoding");
  uint32_t hash = out[0] = in.field<uint32_t>();
  const PackedInts deltas(in, out.size() - 1);
#pragma GCC unroll 4
  for (size_t row = 1; row < out.size(); ++row)
    out[row] = hash += deltas.at(row - 1);
}

void ColumnReader::readLengths(WireReader &in, size_t count) {
  starts.resize(count + 1);
  starts[0] = 0;
  PackedInts(in, count).unpack(std::span(starts).subspan(1));
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

void ColumnReader::open(std::string_view bytes, size_t rows) {
  WireReader in(bytes);
  const auto encoding = in.field<Encoding>();
  nullable = in.field<uint8_t>() != 0;
  if (nullable)
    nulls = PackedInts(in, rows);
  switch (encoding) {
  case Encoding::Packed:
  case Encoding::Wide:
    kind = Kind::Numbers;
    low = PackedInts(in, rows);
    high = encoding == Encoding::Wide ? PackedInts(in, rows) : PackedInts();
    return;
  case Encoding::Dictionary:
  case Encoding::PlainText:
    kind = encoding == Encoding::Dictionary ? Kind::Coded : Kind::Texts;
    if (kind == Kind::Coded)
      low = PackedInts(in, rows);
    readLengths(in, kind == Kind::Coded ? in.field<uint32_t>() : rows);
    text = in.take(starts.back()).data();
    return;
  case Encoding::Words:
    kind = Kind::Words;
    wordedBytes = in.field<uint32_t>();
    high = PackedInts(in, rows);
    wordCount = in.field<uint32_t>();
    low = PackedInts(in, wordCount);
    readLengths(in, in.field<uint32_t>());
    text = in.take(starts.back()).data();
    cursorRow = cursorWord = 0;
    return;
  case Encoding::Lz4Text: {
    kind = Kind::Texts;
    readLengths(in, rows);
    const std::string_view packed = in.text();
    const auto size = static_cast<int>(starts.back());
    ownText.resize(size);
    if (LZ4_decompress_safe(packed.data(), ownText.data(), static_cast<int>(packed.size()), size) != size)
      throw Damage("a column's text cannot be decompressed");
    text = ownText.data();
    return;
  }
  default:
    throw Damage(fmt::format("a column has the unknown encoding {}", static_cast<unsigned>(encoding)));
  }
}

void ColumnReader::openConstant(const Value &value, Storage storage) {
  const Value held = value.null ? Value() : value;
  nullable = value.null;
  nulls = PackedInts(1);
  kind = storage == Storage::Text ? Kind::Coded : Kind::Numbers;
  low = PackedInts(kind == Kind::Coded ? 0 : held.low);
  high = PackedInts(held.high);
  if (kind == Kind::Coded) {
    ownText.resize(0);
    ownText.append(held.text().data(), held.text().size());
    text = ownText.data();
    starts = {0, held.high};
  }
}

char *ColumnReader::copyWordsAt(size_t row, char *to) {
  const PackedInts counts = high, codes = low;
  size_t word = row < cursorRow ? 0 : cursorWord;
  for (size_t passed = row < cursorRow ? 0 : cursorRow; passed < row; ++passed)
    word += counts.at(passed);
  cursorRow = row;
  cursorWord = word;
  for (const size_t end = word + counts.at(row); word < end; ++word) {
    to = copyText(piece(codes.at(word)), to);
    *to++ = ' ';
  }
  return to - 1;
}

void ColumnReader::decodeWords(std::span<int64_t> addresses, std::span<int64_t> lengths) {
  wordEnds.resize(wordCount + 1);
  const std::span<int64_t> words = std::span(wordEnds).subspan(1);
  low.unpack(words);
  ownText.resize(wordedBytes + addresses.size());
  const char *const pieces = text;
  const int64_t *const bounds = starts.data();
  char *to = ownText.data();
  wordEnds[0] = std::bit_cast<int64_t>(to);
  for (int64_t &word : words) {
    to = copyText({pieces + bounds[word], static_cast<size_t>(bounds[word + 1] - bounds[word])}, to);
    *to++ = ' ';
    word = std::bit_cast<int64_t>(to);
  }
  high.unpack(lengths);
  const int64_t *end = wordEnds.data();
  for (size_t row = 0; row < addresses.size(); ++row) {
    addresses[row] = *end;
    end += lengths[row];
    lengths[row] = *end - 1 - addresses[row];
  }
}

void ColumnReader::decodeNulls(ColumnValues &out, size_t first, size_t rows) const {
  if (!nullable)
    return;
  const std::span<int64_t> flags(out.low.data() + first, rows);
  nulls.unpack(flags);
  std::ranges::copy(flags, out.markNulls() + first);
}

void ColumnReader::decode(Storage storage, ColumnValues &out, size_t first, size_t rows) {
  const std::span<int64_t> lows(out.low.data() + first, rows);
  const std::span<int64_t> highs(out.high.data() + first, rows);
  decodeNulls(out, first, rows);
  if (kind == Kind::Words)
    return decodeWords(lows, highs);
  if (kind != Kind::Texts)
    low.unpack(lows);
  if (storage == Storage::Int128)
    high.unpack(highs);
  if (kind == Kind::Numbers)
    return;
  const auto address = std::bit_cast<int64_t>(text);
  const int64_t *const bounds = starts.data();
  const bool coded = kind == Kind::Coded;
  for (size_t row = 0; row < rows; ++row) {
    const int64_t *bound = bounds + (coded ? lows[row] : row);
    const int64_t start = bound[0];
    highs[row] = bound[1] - start;
    lows[row] = address + start;
  }
}

} // namespace mloadc::embedded
