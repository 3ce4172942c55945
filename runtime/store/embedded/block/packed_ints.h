// Integers as their distance from the least of them, in as few bits each as the largest distance needs.
#pragma once

#include "runtime/store/embedded/files/wire.h"

#include <cstdint>
#include <span>

namespace mloadc::embedded {

void packInts(std::span<const int64_t> values, ByteBuffer &out);
/// For a caller that knows their bounds.
void packInts(std::span<const int64_t> values, int64_t least, int64_t most, ByteBuffer &out);

/// Reads them in place. The bytes need `bufferSlack`.
class PackedInts {
public:
  PackedInts() = default;
  /// Every value is `value`.
  explicit PackedInts(int64_t value) : base(value) {}
  PackedInts(WireReader &in, size_t count);

  int64_t at(size_t index) const {
    const size_t bit = index * width;
    return static_cast<int64_t>(base + (loadAs<uint64_t>(bits + bit / 8) >> bit % 8 & mask));
  }
  void unpack(std::span<int64_t> out) const;

private:
  static constexpr char noBits[8] = {};

  const char *bits = noBits;
  uint64_t base = 0;
  uint64_t mask = 0;
  unsigned width = 0;
};

} // namespace mloadc::embedded
