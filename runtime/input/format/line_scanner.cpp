// Two passes over a piece of text that fits the cache, neither with a branch that depends on an item.
//
// 1. Each 64 bytes become bit masks of delimiters, line ends and quotes. A running XOR of the quotes tells which
//    delimiters are inside them. The remaining bits become a list of the offsets at which items start.
// 2. A line's run of that list is already its bounds, so it is copied, and tested against the fields' lengths,
//    eight items at a time. With quotes the items are also moved together, because bounds leave no room for them.
//
//      text     7,"a,b",x\n8,...
//      starts   0 2     8  10       the comma at 4 is inside quotes; the line's run is 0 2 8 10
//
// The loops are written once, in the compiler's own vectors, and compiled for each VectorUnit.
#include "runtime/input/format/line_scanner.h"

#include "runtime/input/format/byte_masks.h"

#include <array>
#include <bit>
#include <cstring>

namespace mloadc {
namespace {

constexpr uint32_t scanLanes = 8;
using NarrowLanes = uint16_t __attribute__((ext_vector_type(scanLanes)));
using WideLanes = int32_t __attribute__((ext_vector_type(scanLanes)));

/// For each value of a byte, how many bits it has, and the place after each.
struct BitPlaces {
  std::array<std::array<uint16_t, scanLanes>, 256> after{};
  std::array<uint8_t, 256> count{};

  constexpr BitPlaces() {
    for (unsigned value = 0; value < 256; ++value)
      for (unsigned bit = 0; bit < 8; ++bit)
        if ((value >> bit & 1) != 0)
          after[value][count[value]++] = bit + 1;
  }
};
constexpr BitPlaces bitPlaces;

/// Appends the offset after each bit of the block at `offset`. It may write `scanLanes` entries too many.
[[gnu::always_inline]] inline uint16_t *appendStarts(uint16_t *out, uint64_t bits, uint32_t offset) {
  NarrowLanes base = static_cast<uint16_t>(offset);
#pragma unroll
  for (unsigned shift = 0; shift < scanBlockBytes; shift += 8) {
    const auto byte = static_cast<uint8_t>(bits >> shift);
    NarrowLanes places;
    std::memcpy(&places, &bitPlaces.after[byte], sizeof places);
    const NarrowLanes offsets = places + base;
    std::memcpy(out, &offsets, sizeof offsets);
    out += bitPlaces.count[byte];
    base += 8;
  }
  return out;
}

/// Follows quotes from block to block.
struct QuoteTracker {
  uint64_t needsQuotes; ///< all ones under QUOTE YES
  uint64_t open = 0;    ///< all ones if the block starts inside quotes
  uint64_t lastSeparator = 1;
  uint64_t lastCloser = 0;
  uint64_t lastReturn = 0;

  /// Takes the quoted delimiters out of `separators`. Gives the places that the second pass would misread.
  [[gnu::always_inline]] uint64_t step(uint64_t quotes, uint64_t lineEnds, uint64_t returns, uint64_t &separators) {
    uint64_t inside = quotes;
#pragma unroll
    for (unsigned shift = 1; shift < scanBlockBytes; shift *= 2)
      inside ^= inside << shift;
    inside ^= open;
    uint64_t odd = 0;
    // A line that ends inside quotes is left to quoted_lines.h. Its quote may be stray, so the next line starts afresh.
    while (const uint64_t unclosed = inside & lineEnds) {
      odd |= unclosed & -unclosed;
      inside ^= -(unclosed & -unclosed);
    }
    open = -(inside >> 63);
    separators &= ~inside;
    const uint64_t itemStarts = following(separators, lastSeparator);
    odd |= quotes & inside & ~itemStarts;
    odd |= itemStarts & needsQuotes & ~(quotes | separators | returns);
    odd |= following(quotes & ~inside, lastCloser) & ~(separators | returns);
    return odd | (following(returns, lastReturn) & ~lineEnds);
  }

  [[gnu::always_inline]] static uint64_t following(uint64_t bits, uint64_t &carry) {
    const uint64_t result = bits << 1 | carry;
    carry = bits >> 63;
    return result;
  }
};

template <typename Entry> void makeRoom(Entry *&entries, ByteBuffer &space, size_t count) {
  space.reserve((count + scanLanes) * sizeof(Entry));
  entries = reinterpret_cast<Entry *>(space.data());
}

} // namespace

struct ScanLoops {
  template <bool quoted> [[gnu::always_inline]] static void index(LineScanner &scanner, std::string_view piece) {
    const char delimiter = scanner.rules.delimiter;
    const char lineEnd = scanner.rules.lineEnd;
    const char quote = scanner.rules.quote.value_or(0);
    const uint64_t returnsCount = scanner.rules.dropsCarriageReturn ? UINT64_MAX : 0;
    const uint16_t *const firstStart = scanner.starts;
    uint16_t *start = scanner.starts + 1;
    uint32_t *line = scanner.lines + 1;
    uint32_t *oddity = scanner.oddities;
    QuoteTracker tracker{.needsQuotes = scanner.rules.needsQuotes ? UINT64_MAX : 0};
    for (uint32_t offset = 0; offset < piece.size(); offset += scanBlockBytes) {
      const char *block = piece.data() + offset;
      const size_t left = piece.size() - offset;
      const uint64_t present = left < scanBlockBytes ? (uint64_t{1} << left) - 1 : UINT64_MAX;
      uint64_t lineEnds = bitsWhere(block, lineEnd) & present;
      uint64_t separators = (bitsWhere(block, delimiter) & present) | lineEnds;
      if constexpr (quoted) {
        const uint64_t returns = bitsWhere(block, '\r') & returnsCount;
        for (uint64_t odd = tracker.step(bitsWhere(block, quote), lineEnds, returns, separators) & present; odd != 0;
             odd &= odd - 1)
          *oddity++ = offset + std::countr_zero(odd);
      }
      // The first line end is written whether there is one or not, since that cannot be predicted.
      const auto before = static_cast<uint32_t>(start - firstStart - 1);
      do {
        *line = before + std::popcount(separators & (lineEnds ^ (lineEnds - 1)));
        line += lineEnds != 0;
        lineEnds &= lineEnds - 1;
      } while (lineEnds != 0);
      start = appendStarts(start, separators, offset);
    }
    *oddity = UINT32_MAX;
    scanner.lineCount = line - scanner.lines - 1;
  }

  /// `run` has the starts of a line's items, and `end` is where its last field's ends. False if one is too long.
  [[gnu::always_inline]] static bool copyBounds(const LineScanner &scanner, const uint16_t *run, uint32_t fields,
                                                uint32_t end, BatchBuilder &batch) {
    WideLanes tooLong = 0;
    for (uint32_t item = 0; item < fields; item += scanLanes) {
      const WideLanes begins = __builtin_convertvector(loadAs<NarrowLanes>(run + item), WideLanes);
      const WideLanes nextBegins = __builtin_convertvector(loadAs<NarrowLanes>(run + item + 1), WideLanes);
      WideLanes widest;
      std::memcpy(&widest, &scanner.widestSteps[item], sizeof widest);
      std::memcpy(batch.bounds + item, &begins, sizeof begins);
      tooLong |= nextBegins - begins > widest;
    }
    batch.bounds[fields] = end + 1;
    return __builtin_reduce_or(tooLong) == 0 && end - run[fields - 1] <= scanner.rules.limits.back();
  }

  [[gnu::always_inline]] static bool copyUnquoted(const LineScanner &scanner, const uint16_t *run, uint32_t fields,
                                                  uint32_t end, BatchBuilder &batch) {
    constexpr size_t usualItem = 32;
    const char quote = *scanner.rules.quote;
    const uint32_t *limits = scanner.rules.limits.data();
    const char *const text = batch.text;
    size_t begin = run[0];
    size_t to = batch.textEnd;
    ptrdiff_t spare = 0; // negative once an item is too long
    const auto copyItem = [&](size_t item, size_t nextBegin) __attribute__((always_inline)) {
      const size_t quoted = text[begin] == quote;
      const size_t step = nextBegin - begin - 2 * quoted;
      spare |= static_cast<ptrdiff_t>(limits[item] + size_t{1} - step);
      batch.bounds[item] = to;
      std::memmove(batch.text + to, text + begin + quoted, usualItem);
      for (size_t done = usualItem; done < step; done += usualItem)
        std::memmove(batch.text + to + done, text + begin + quoted + done, usualItem);
      to += step;
      begin = nextBegin;
    };
    for (size_t item = 1; item < fields; ++item)
      copyItem(item - 1, run[item]);
    copyItem(fields - 1, end + 1);
    batch.bounds[fields] = to;
    if (spare < 0)
      return false;
    batch.textEnd = to;
    return true;
  }

  /// Stops at the first line that is not regular.
  template <bool quoted> [[gnu::always_inline]] static void take(LineScanner &scanner, BatchBuilder &result) {
    constexpr char byteOrderMarkStart = '\xEF';
    BatchBuilder batch = result;
    const auto fields = static_cast<uint32_t>(scanner.rules.limits.size());
    const bool dropsReturn = scanner.rules.dropsCarriageReturn;
    const uint16_t *const starts = scanner.starts;
    const uint32_t *const lines = scanner.lines;
    const uint32_t lineCount = scanner.lineCount;
    const uint32_t firstOddity = *scanner.oddities;
    uint32_t line = scanner.nextLine;
    for (; line < lineCount; ++line) {
      const uint16_t *run = starts + lines[line];
      const uint32_t items = lines[line + 1] - lines[line];
      uint32_t lineEnd = run[items] - 1;
      if (items < fields || lineEnd - run[0] < 2 || batch.text[run[0]] == byteOrderMarkStart || firstOddity <= lineEnd)
        break;
      lineEnd -= dropsReturn && batch.text[lineEnd - 1] == '\r';
      if (dropsReturn && batch.text[lineEnd - 1] == '\r')
        break;
      const uint32_t end = items == fields ? lineEnd : run[fields] - 1;
      if (end + 1 < lineEnd && !scanner.rules.takesSurplus)
        break;
      if (!(quoted ? copyUnquoted(scanner, run, fields, end, batch) : copyBounds(scanner, run, fields, end, batch)))
        break;
      if (end + 1 < lineEnd)
        batch.noteSurplus();
      batch.accept(fields);
    }
    scanner.nextLine = line;
    result = batch;
  }

  [[gnu::always_inline]] static void indexAny(LineScanner &scanner, std::string_view piece) {
    scanner.rules.quote ? index<true>(scanner, piece) : index<false>(scanner, piece);
  }
  [[gnu::always_inline]] static void takeAny(LineScanner &scanner, BatchBuilder &batch) {
    scanner.rules.quote ? take<true>(scanner, batch) : take<false>(scanner, batch);
  }
  [[gnu::target("avx2,bmi,bmi2,popcnt")]] static void indexAvx2(LineScanner &scanner, std::string_view piece) {
    indexAny(scanner, piece);
  }
  [[gnu::target("avx2,bmi,bmi2,popcnt")]] static void takeAvx2(LineScanner &scanner, BatchBuilder &batch) {
    takeAny(scanner, batch);
  }
};

VectorUnit bestVectorUnit() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? VectorUnit::Avx2 : VectorUnit::Sse2;
}

LineScanner::LineScanner(const ScanRules &rules, VectorUnit unit)
    : rules(rules), unit(unit), widestSteps(rules.limits.size() + scanLanes, INT32_MAX) {
  for (size_t item = 0; item + 1 < rules.limits.size(); ++item)
    widestSteps[item] = static_cast<int32_t>(rules.limits[item] + 1);
}

void LineScanner::index(std::string_view piece) {
  makeRoom(starts, startSpace, piece.size() + 2);
  makeRoom(lines, lineSpace, piece.size() + 2);
  makeRoom(oddities, oddSpace, piece.size() + 1);
  starts[0] = lines[0] = nextLine = 0;
  unit == VectorUnit::Avx2 ? ScanLoops::indexAvx2(*this, piece) : ScanLoops::indexAny(*this, piece);
}

std::optional<size_t> LineScanner::takeRegularLines(BatchBuilder &batch) {
  unit == VectorUnit::Avx2 ? ScanLoops::takeAvx2(*this, batch) : ScanLoops::takeAny(*this, batch);
  if (nextLine == lineCount)
    return std::nullopt;
  return starts[lines[nextLine]];
}

void LineScanner::skipTo(size_t offset) {
  while (nextLine < lineCount && starts[lines[nextLine]] < offset)
    ++nextLine;
  while (*oddities < offset)
    ++oddities;
}

size_t LineScanner::indexedBytes() const { return starts[lines[lineCount]]; }

} // namespace mloadc
