#include "runtime/support/digest.h"

#include <xxhash.h>

namespace mloadc {

uint64_t digestOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

} // namespace mloadc
