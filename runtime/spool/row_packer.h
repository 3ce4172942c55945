// Makes a run's work rows about two fifths smaller, for a few instructions a row.
//
// Most bytes at the start of a work row are the same in every row of its run: the upper bytes of numbers and
// dates, the null bits, much of the header. The run keeps those once, in a pattern, and each row only the others.
// Memory and files that are not touched are worth far more than the shuffles that this costs.
#pragma once

#include "runtime/spool/work_row.h"

#include <emmintrin.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace mloadc {

/// Part of the store's format. It covers the first `groups` times 16 bytes of each row.
struct RowPattern {
  static constexpr size_t groupBytes = 16;
  static constexpr size_t mostGroups = 64;

  uint64_t groups = 0;
  std::array<uint16_t, mostGroups> varying{};            ///< a bit for each byte that the rows keep
  std::array<char, groupBytes * mostGroups> constants{}; ///< the others; zero where a byte varies

  /// Of work rows that lie end to end. It shows each to `visit` on the way.
  template <typename Visit> static RowPattern of(std::span<const char> rows, Visit visit);
  static RowPattern of(std::span<const char> rows) {
    return of(rows, [](const WorkRow &) {});
  }
};

template <typename Visit> RowPattern RowPattern::of(std::span<const char> rows, Visit visit) {
  const char *const first = rows.data();
  size_t groups = rows.empty() ? 0 : mostGroups;
  __m128i differences[mostGroups] = {};
  for (const char *at = first, *end = first + rows.size(); at < end;) {
    const size_t size = WorkRow(at).size();
    __builtin_prefetch(at + 2048);
    __builtin_prefetch(at + 2112);
    visit(WorkRow(at));
    groups = std::min(groups, size / groupBytes);
#pragma GCC unroll 1
    for (size_t group = 0; group < groups; ++group)
      differences[group] |= loadAs<__m128i>(at + group * groupBytes) ^ loadAs<__m128i>(first + group * groupBytes);
    at += size;
  }
  RowPattern pattern{.groups = groups};
  for (size_t group = 0; group < groups; ++group) {
    const __m128i same = _mm_cmpeq_epi8(differences[group], _mm_setzero_si128());
    pattern.varying[group] = ~_mm_movemask_epi8(same);
    storeAs(&pattern.constants[group * groupBytes], loadAs<__m128i>(first + group * groupBytes) & same);
  }
  return pattern;
}

class RowPacker {
public:
  explicit RowPacker(const RowPattern &pattern);

  /// The bytes that each row is shorter by.
  uint32_t saving() const { return coveredBytes - keptBytes; }

  /// Appends each row at the cursor of its hash range, and writes nothing past that range's end.
  void scatter(std::span<const char> rows, char **cursors, const char *const *ends) const;
  /// Both places need `bufferSlack`.
  void unpack(const char *packed, uint32_t rows, char *out) const;
  /// Makes an item of each packed row. Meanwhile it draws about as many bytes at `coming` into the cache.
  void list(const char *packed, std::span<WorkItem> items, uint32_t run, const char *coming) const;
  /// Unpacks such items' rows into `out`, end to end, and points the items at them. `packers` are by run. It stops
  /// before the first row that starts at `limit` or later, and gives the number done.
  static size_t unpackListed(std::span<const RowPacker *const> packers, std::span<WorkItem> items, char *out,
                             const char *limit);

  /// For tests of the path that processors without SSSE3 take.
  void avoidVectorInstructions() { vectorised = false; }

private:
  using Bytes = std::array<char, RowPattern::groupBytes>;
  struct Group {
    Bytes packing;   ///< for each byte of the result, where it comes from
    Bytes unpacking; ///< the same, and negative for none
    Bytes constants;
    uint32_t kept = 0;
  };
  template <typename Shuffle> friend struct PackingLoops;

  std::vector<Group> groups;
  uint32_t coveredBytes = 0;
  uint32_t keptBytes = 0;
  bool vectorised = __builtin_cpu_supports("ssse3");
};

} // namespace mloadc
