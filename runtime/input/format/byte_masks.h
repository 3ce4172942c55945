// Finding a byte with the compiler's own vectors.
#pragma once

#include <cstdint>
#include <cstring>

namespace mloadc {

inline constexpr uint32_t scanBlockBytes = 64;

/// A bit for each byte of the block, set where it is `wanted`.
[[gnu::always_inline]] inline uint64_t bitsWhere(const char *block, char wanted) {
  using ByteBlock = char __attribute__((ext_vector_type(scanBlockBytes)));
  using BitBlock = bool __attribute__((ext_vector_type(scanBlockBytes)));
  ByteBlock bytes;
  std::memcpy(&bytes, block, sizeof bytes);
  const BitBlock bits = __builtin_convertvector(bytes == wanted, BitBlock);
  uint64_t mask;
  std::memcpy(&mask, &bits, sizeof mask);
  return mask;
}

} // namespace mloadc
