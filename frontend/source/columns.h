#pragma once

#include <cstddef>

namespace mloadc {

/// Further into a line than this, columns count bytes, so that a script on one line takes linear time.
inline constexpr size_t countedLineBytes = 4096;

} // namespace mloadc
