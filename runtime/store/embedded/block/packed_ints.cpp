// Eight values fill a whole number of bytes at any width. So each width has its own routine for a group of eight,
// in which every shift and offset is a constant.
#include "runtime/store/embedded/block/packed_ints.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>
#include <utility>

namespace mloadc::embedded {
namespace {

// A value of up to 56 bits lies within the word at its first byte. A wider one takes a whole word.
constexpr unsigned widestPacked = 56;
constexpr unsigned wordBits = 64;
constexpr size_t groupSize = 8;

constexpr uint64_t maskOf(unsigned width) { return width == wordBits ? ~uint64_t{0} : (uint64_t{1} << width) - 1; }
constexpr unsigned roundedWidth(unsigned width) { return width > widestPacked ? wordBits : width; }

[[gnu::always_inline]] inline std::pair<int64_t, int64_t> boundsOf(std::span<const int64_t> values) {
  int64_t low = values[0];
  int64_t high = low;
#pragma clang loop interleave_count(4)
  for (const int64_t value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

// Not `target_clones`: its resolver runs before ThreadSanitizer has started, and crashes.
[[gnu::target("avx2")]] std::pair<int64_t, int64_t> boundsOfAvx2(std::span<const int64_t> values) {
  return boundsOf(values);
}

[[gnu::target("avx512f")]] std::pair<int64_t, int64_t> boundsOfAvx512(std::span<const int64_t> values) {
  return boundsOf(values);
}

template <unsigned Width> void packGroups(const int64_t *values, size_t groups, uint64_t base, char *out) {
  for (; groups > 0; --groups, values += groupSize, out += Width) {
    uint64_t words[groupSize + 1] = {};
#pragma GCC unroll 8
    for (unsigned index = 0; index < groupSize; ++index) {
      const uint64_t distance = values[index] - base;
      const unsigned word = index * Width / wordBits;
      const unsigned shift = index * Width % wordBits;
      words[word] |= distance << shift;
      if (shift + Width > wordBits)
        words[word + 1] |= distance >> (wordBits - shift);
    }
    std::memcpy(out, words, (Width + 7) / 8 * 8);
  }
}

template <unsigned Width> void unpackGroups(const char *bits, size_t groups, uint64_t base, int64_t *out) {
  for (; groups > 0; --groups, bits += Width, out += groupSize)
#pragma GCC unroll 8
    for (unsigned index = 0; index < groupSize; ++index)
      out[index] = static_cast<int64_t>(
          base + (loadAs<uint64_t>(bits + index * Width / 8) >> index * Width % 8 & maskOf(Width)));
}

struct GroupCodec {
  void (*pack)(const int64_t *, size_t, uint64_t, char *);
  void (*unpack)(const char *, size_t, uint64_t, int64_t *);
};

constexpr auto groupCodecs = []<unsigned... Widths>(std::integer_sequence<unsigned, Widths...>) {
  return std::array{GroupCodec{packGroups<roundedWidth(Widths)>, unpackGroups<roundedWidth(Widths)>}...};
}(std::make_integer_sequence<unsigned, wordBits + 1>());

size_t packedBytes(size_t count, unsigned width) { return (count * width + 7) / 8; }

} // namespace

void packInts(std::span<const int64_t> values, ByteBuffer &out) {
  int64_t least = 0;
  int64_t most = 0;
  if (!values.empty())
    std::tie(least, most) = __builtin_cpu_supports("avx512f") ? boundsOfAvx512(values)
                            : __builtin_cpu_supports("avx2")  ? boundsOfAvx2(values)
                                                              : boundsOf(values);
  packInts(values, least, most, out);
}

void packInts(std::span<const int64_t> values, int64_t least, int64_t most, ByteBuffer &out) {
  const unsigned width = roundedWidth(std::bit_width(static_cast<uint64_t>(most) - least));
  putField(out, least);
  putField<uint8_t>(out, width);
  if (width == 0)
    return;
  char *bits = out.extend(packedBytes(values.size(), width));
  const size_t groups = values.size() / groupSize;
  groupCodecs[width].pack(values.data(), groups, least, bits);
  std::array<int64_t, groupSize> last{};
  last.fill(least);
  std::ranges::copy(values.subspan(groups * groupSize), last.begin());
  groupCodecs[width].pack(last.data(), 1, least, bits + groups * width);
}

PackedInts::PackedInts(WireReader &in, size_t count) : base(in.field<uint64_t>()) {
  width = in.field<uint8_t>();
  if (width != roundedWidth(width))
    throw Damage("a column has an impossible width");
  mask = maskOf(width);
  bits = in.take(packedBytes(count, width)).data();
}

void PackedInts::unpack(std::span<int64_t> out) const {
  const size_t groups = out.size() / groupSize;
  groupCodecs[width].unpack(bits, groups, base, out.data());
  for (size_t index = groups * groupSize; index < out.size(); ++index)
    out[index] = at(index);
}

} // namespace mloadc::embedded
