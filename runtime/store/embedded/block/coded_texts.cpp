#include "runtime/store/embedded/block/coded_texts.h"

#include "runtime/store/embedded/block/column_codec.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace mloadc::embedded {
namespace {

constexpr size_t mostDistinctTexts = 255;
// Rows are tried a few at a time, so that a column that repeats too little is given up early.
constexpr size_t sampledRows = 64;
constexpr size_t mostDistinctInSample = 56;
constexpr size_t wordsToACode = 3;
constexpr size_t bytesScannedAtOnce = 64;

uint64_t blanksIn(const char *block) {
  uint64_t bits = 0;
  for (unsigned at = 0; at < bytesScannedAtOnce; at += sizeof(__m128i))
    bits |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(loadAs<__m128i>(block + at), _mm_set1_epi8(' '))))
            << at;
  return bits;
}

} // namespace

void CodedTexts::start(bool words) {
  inWords = words;
  dictionary.clear();
  codes.resize(0);
  counts.resize(0);
}

void CodedTexts::start(const ColumnReader &stored, size_t rows) {
  start(stored.kind == ColumnReader::Kind::Words);
  // They are distinct, so each gets the code that it had.
  for (size_t code = 0; code + 1 < stored.starts.size(); ++code) {
    const Value text = Value::ofText(stored.piece(code));
    int64_t same = 0;
    dictionary.encode({&text.low, 1}, &text.high, TextDictionary::mostTexts, &same);
  }
  const size_t count = inWords ? stored.wordCount : rows;
  stored.low.unpack({codes.resize(count), count});
  if (inWords)
    stored.high.unpack({counts.resize(rows), rows});
}

bool CodedTexts::append(const ColumnValues &values, size_t first) {
  for (size_t rows = 0; first < values.rows; first += rows) {
    rows = inWords || first == 0 ? std::min(sampledRows, values.rows - first) : values.rows - first;
    const std::span addresses(values.low.data() + first, rows);
    const size_t limit = std::min(first == 0 ? mostDistinctInSample : mostDistinctTexts, values.rows / 2);
    if (!(inWords ? appendWords(addresses, values.high.data() + first)
                  : dictionary.encode(addresses, values.high.data() + first, limit, codes.extend(rows))))
      return false;
  }
  return true;
}

// The texts are joined, each with a blank after it. That makes one loop of all their words, where a loop for each
// text would end at a place that cannot be predicted.
bool CodedTexts::appendWords(std::span<const int64_t> addresses, const int64_t *lengths) {
  const size_t bytes = std::accumulate(lengths, lengths + addresses.size(), int64_t{0}) + addresses.size();
  joined.resize(bytes);
  char *to = joined.data();
  for (size_t row = 0; row < addresses.size(); ++row) {
    to = copyText({std::bit_cast<const char *>(addresses[row]), static_cast<size_t>(lengths[row])}, to);
    *to++ = ' ';
  }
  std::memset(to, 0, bytesScannedAtOnce);

  int64_t *const wordAddresses = addressRoom.resize(bytes), *const wordLengths = lengthRoom.resize(bytes);
  int64_t *const wordsUpTo = spareRoom.resize(bytes); // by the offset of a blank
  const auto text = std::bit_cast<int64_t>(joined.data());
  int64_t words = 0;
  for (int64_t block = 0, start = 0; block < static_cast<int64_t>(bytes); block += bytesScannedAtOnce)
    for (uint64_t blanks = blanksIn(std::bit_cast<const char *>(text + block)); blanks != 0; blanks &= blanks - 1) {
      const int64_t end = block + std::countr_zero(blanks);
      wordAddresses[words] = text + start;
      wordLengths[words] = end - start;
      wordsUpTo[end] = ++words;
      start = end + 1;
    }

  int64_t *count = counts.extend(addresses.size());
  for (int64_t end = -1, before = 0; const int64_t length : std::span(lengths, addresses.size())) {
    end += length + 1;
    *count++ = wordsUpTo[end] - before;
    before = wordsUpTo[end];
  }
  int64_t *const wordCodes = codes.extend(words);
  return dictionary.encode({wordAddresses, static_cast<size_t>(words)}, wordLengths,
                           sampledRows / 2 + codes.size() / wordsToACode, wordCodes);
}

void CodedTexts::select(std::span<const uint32_t> positions) {
  if (!inWords) {
    gatherInto(spareRoom.resize(positions.size()), codes.data(), positions);
    return std::swap(codes, spareRoom);
  }
  int64_t *const firstWords = addressRoom.resize(counts.size());
  std::exclusive_scan(counts.data(), counts.data() + counts.size(), firstWords, int64_t{0});
  const int64_t *const oldCodes = codes.data(), *const oldCounts = counts.data();
  int64_t *count = lengthRoom.resize(positions.size());
  char *const start = reinterpret_cast<char *>(spareRoom.resize(codes.size()));
  char *to = start;
  for (const uint32_t position : positions) {
    *count = oldCounts[position];
    to = copyText({reinterpret_cast<const char *>(oldCodes + firstWords[position]), *count++ * sizeof(int64_t)}, to);
  }
  spareRoom.resize((to - start) / sizeof(int64_t));
  std::swap(codes, spareRoom);
  std::swap(counts, lengthRoom);
}

/// Lists the others in `usedCodes`, and numbers them anew. Gives the size of the text that the codes stand for.
size_t CodedTexts::dropUnusedTexts() {
  std::array<uint16_t, TextDictionary::mostTexts> marks;
  std::fill_n(marks.begin(), dictionary.size(), 0);
  const int64_t *const lengths = dictionary.lengths().data();
  size_t bytes = 0;
#pragma GCC unroll 4
  for (const int64_t code : codes.all()) {
    marks[code] = 1;
    bytes += lengths[code];
  }
  usedCodes.clear();
  for (size_t code = 0; code < dictionary.size(); ++code)
    if (std::exchange(marks[code], usedCodes.size()) != 0)
      usedCodes.push_back(code);
  if (usedCodes.size() != dictionary.size())
    for (int64_t &code : codes.all())
      code = marks[code];
  return inWords ? bytes + codes.size() - counts.size() : bytes;
}

size_t CodedTexts::write(ByteBuffer &out) {
  const size_t bytes = dropUnusedTexts();
  if (inWords) {
    putField<uint32_t>(out, bytes);
    packInts(counts.all(), out);
    putField<uint32_t>(out, codes.size());
  }
  packInts(codes.all(), 0, static_cast<int64_t>(usedCodes.size()) - 1, out);
  putField<uint32_t>(out, usedCodes.size());
  int64_t *length = lengthRoom.resize(usedCodes.size());
  for (const uint16_t code : usedCodes)
    *length++ = dictionary.lengths()[code];
  packInts(lengthRoom.all(), out);
  for (const uint16_t code : usedCodes)
    out.append(dictionary.at(code).data(), dictionary.at(code).size());
  return bytes;
}

} // namespace mloadc::embedded
