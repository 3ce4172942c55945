#pragma once

#include <cstdint>

namespace mloadc {

/// Positions in one numbering of all the statements read so far, which a SourceMap turns into files and lines.
/// Text that came from the catalog has no place: its ranges are empty, at 0.
struct SourceRange {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool hasPlace() const { return begin != 0; }
};

/// For text that was put together from strings: from `offset` on, its bytes stand at `position` and after.
struct TextOrigin {
  uint32_t offset = 0;
  uint32_t position = 0;
};

} // namespace mloadc
