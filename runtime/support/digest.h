#pragma once

#include <cstdint>
#include <string_view>

namespace mloadc {

/// XXH3, 64 bits. Stored checksums use it.
uint64_t digestOf(std::string_view bytes);

} // namespace mloadc
