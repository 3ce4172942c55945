#pragma once

#include "runtime/plan/archive.h"

namespace mloadc {

/// Stores counts by error code under the codes' numbers.
inline void countsByCode(Archive &archive, std::string_view name, std::map<uint16_t, uint64_t> &counts) {
  std::map<std::string, uint64_t> named;
  for (const auto &[code, count] : counts)
    named[std::to_string(code)] = count;
  archive(name, named);
  if (archive.reading())
    for (const auto &[code, count] : named)
      counts[std::stoi(code)] = count;
}

} // namespace mloadc
