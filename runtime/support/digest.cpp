#include "runtime/support/digest.h"

#include <xxhash.h>

namespace mloadc {

uint64_t digestByAvx2(const char *bytes, size_t size);

uint64_t digestOf(std::string_view bytes) {
  return __builtin_cpu_supports("avx2") ? digestByAvx2(bytes.data(), bytes.size())
                                        : XXH3_64bits(bytes.data(), bytes.size());
}

} // namespace mloadc
