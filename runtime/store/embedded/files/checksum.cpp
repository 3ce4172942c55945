#include "runtime/store/embedded/files/checksum.h"

#include "runtime/support/digest.h"

namespace mloadc::embedded {

uint32_t checksumOf(std::string_view bytes) { return static_cast<uint32_t>(digestOf(bytes)); }

} // namespace mloadc::embedded
