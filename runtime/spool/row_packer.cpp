#include "runtime/spool/row_packer.h"

#include "runtime/values/hash.h"

#include <immintrin.h>

#include <algorithm>
#include <utility>

namespace mloadc {
namespace {

constexpr size_t groupBytes = RowPattern::groupBytes;

struct VectorShuffle {
  __attribute__((target("ssse3"))) static __m128i apply(const char *bytes, const char *sources) {
    return _mm_shuffle_epi8(loadAs<__m128i>(bytes), loadAs<__m128i>(sources));
  }
};

struct PlainShuffle {
  static __m128i apply(const char *bytes, const char *sources) {
    char result[groupBytes];
    for (size_t at = 0; at < groupBytes; ++at)
      result[at] = sources[at] < 0 ? 0 : bytes[static_cast<unsigned char>(sources[at])];
    return loadAs<__m128i>(result);
  }
};

/// Writes up to `bufferSlack` too much, so that short rests need no branch on their length.
char *copyRest(char *to, const char *from, size_t bytes) {
  if (bytes <= bufferSlack)
    std::memcpy(to, from, bufferSlack);
  else
    std::memcpy(to, from, bytes);
  return to + bytes;
}

} // namespace

template <typename Shuffle> struct PackingLoops {
  using Groups = std::span<const RowPacker::Group>;

  [[gnu::always_inline]] static char *pack(Groups groups, const char *row, size_t size, char *to) {
    for (const RowPacker::Group &group : groups) {
      storeAs(to, Shuffle::apply(row, group.packing.data()));
      row += groupBytes;
      to += group.kept;
    }
    return copyRest(to, row, size - groups.size() * groupBytes);
  }

  [[gnu::always_inline]] static void scatter(Groups groups, std::span<const char> rows, char **cursors,
                                             const char *const *ends) {
    ByteBuffer spare;
    for (const char *at = rows.data(), *end = at + rows.size(); at < end;) {
      const size_t size = WorkRow(at).size();
      const unsigned range = hashRangeOf(WorkRow(at).hash());
      char *const to = cursors[range];
      if (static_cast<size_t>(ends[range] - to) >= size + bufferSlack) {
        cursors[range] = pack(groups, at, size, to);
        __builtin_prefetch(cursors[range] + 128, 1);
      } else {
        spare.resize(size);
        cursors[range] = std::copy(spare.data(), pack(groups, at, size, spare.data()), to);
      }
      at += size;
    }
  }

  [[gnu::always_inline]] static __m128i unpackGroup(const RowPacker::Group &group, const char *packed) {
    return Shuffle::apply(packed, group.unpacking.data()) | loadAs<__m128i>(group.constants.data());
  }

  [[gnu::always_inline]] static WorkHeader headerOf(Groups groups, const char *packed) {
    const __m128i start = groups.empty() ? loadAs<__m128i>(packed) : unpackGroup(groups.front(), packed);
    const auto words = static_cast<uint64_t>(_mm_cvtsi128_si64(start));
    return {static_cast<uint32_t>(words), static_cast<uint32_t>(words >> 32) & ~WorkHeader::failedFlag};
  }

  /// Moves both places on by a row.
  [[gnu::always_inline]] static void unpackRow(Groups groups, const char *&packed, char *&out) {
    const size_t rest = headerOf(groups, packed).size - groups.size() * groupBytes;
    for (const RowPacker::Group &group : groups) {
      storeAs(out, unpackGroup(group, packed));
      packed += group.kept;
      out += groupBytes;
    }
    out = copyRest(out, packed, rest);
    packed += rest;
  }

  [[gnu::always_inline]] static void unpack(Groups groups, const char *packed, uint32_t rows, char *out) {
    for (; rows > 0; --rows) {
      __builtin_prefetch(packed + 512);
      __builtin_prefetch(packed + 576);
      unpackRow(groups, packed, out);
    }
  }

  [[gnu::always_inline]] static void list(const RowPacker *packer, const char *packed, std::span<WorkItem> items,
                                          uint32_t run, ptrdiff_t ahead) {
    const Groups groups = packer->groups;
    const size_t saving = packer->saving();
    for (WorkItem &item : items) {
      __builtin_prefetch(packed + ahead, 0, 2);
      __builtin_prefetch(packed + ahead + 64, 0, 2);
      const WorkHeader header = headerOf(groups, packed);
      item = {header.hash, run, packed};
      packed += header.size - saving;
    }
  }

  [[gnu::always_inline]] static size_t unpackListed(std::span<const RowPacker *const> packers,
                                                    std::span<WorkItem> items, char *out, const char *limit) {
    constexpr size_t distance = 24;
    size_t done = 0;
    for (; done < items.size() && out < limit; ++done) {
      const char *coming = items[std::min(done + distance, items.size() - 1)].bytes;
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + 64);
      __builtin_prefetch(coming + 112);
      const char *packed = std::exchange(items[done].bytes, out);
      unpackRow(packers[items[done].run]->groups, packed, out);
    }
    return done;
  }

  template <typename... Arguments> [[gnu::target("ssse3")]] static void scatterFast(Arguments... arguments) {
    scatter(arguments...);
  }
  template <typename... Arguments> [[gnu::target("ssse3")]] static void unpackFast(Arguments... arguments) {
    unpack(arguments...);
  }
  template <typename... Arguments> [[gnu::target("ssse3")]] static void listFast(Arguments... arguments) {
    list(arguments...);
  }
  template <typename... Arguments> [[gnu::target("ssse3")]] static size_t unpackListedFast(Arguments... arguments) {
    return unpackListed(arguments...);
  }
};

RowPacker::RowPacker(const RowPattern &pattern) : groups(pattern.groups), coveredBytes(pattern.groups * groupBytes) {
  for (size_t number = 0; number < groups.size(); ++number) {
    Group &group = groups[number];
    group.packing.fill(-1);
    group.unpacking.fill(-1);
    group.constants = loadAs<Bytes>(&pattern.constants.at(number * groupBytes));
    for (size_t at = 0; at < groupBytes; ++at)
      if ((pattern.varying[number] >> at & 1) != 0) {
        group.packing[group.kept] = static_cast<char>(at);
        group.unpacking[at] = static_cast<char>(group.kept++);
      }
    keptBytes += group.kept;
  }
}

void RowPacker::scatter(std::span<const char> rows, char **cursors, const char *const *ends) const {
  if (vectorised)
    PackingLoops<VectorShuffle>::scatterFast(std::span(groups), rows, cursors, ends);
  else
    PackingLoops<PlainShuffle>::scatter(groups, rows, cursors, ends);
}

void RowPacker::unpack(const char *packed, uint32_t rows, char *out) const {
  if (vectorised)
    PackingLoops<VectorShuffle>::unpackFast(std::span(groups), packed, rows, out);
  else
    PackingLoops<PlainShuffle>::unpack(groups, packed, rows, out);
}

void RowPacker::list(const char *packed, std::span<WorkItem> items, uint32_t run, const char *coming) const {
  const auto ahead = std::bit_cast<ptrdiff_t>(coming) - std::bit_cast<ptrdiff_t>(packed);
  if (vectorised)
    PackingLoops<VectorShuffle>::listFast(this, packed, items, run, ahead);
  else
    PackingLoops<PlainShuffle>::list(this, packed, items, run, ahead);
}

size_t RowPacker::unpackListed(std::span<const RowPacker *const> packers, std::span<WorkItem> items, char *out,
                               const char *limit) {
  return packers[items.front().run]->vectorised
             ? PackingLoops<VectorShuffle>::unpackListedFast(packers, items, out, limit)
             : PackingLoops<PlainShuffle>::unpackListed(packers, items, out, limit);
}

} // namespace mloadc
