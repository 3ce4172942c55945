// Debian's xxHash is built for SSE2. This file alone is compiled for AVX2, so it includes no other code.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace mloadc {

uint64_t digestByAvx2(const char *bytes, size_t size) { return XXH3_64bits(bytes, size); }

} // namespace mloadc
