// Searching and escaping text whose characters take `unit` bytes.
#pragma once

#include <string>
#include <string_view>

namespace mloadc {

/// As `text.find`, in a text whose characters take `unit` bytes.
inline size_t findAligned(std::string_view text, std::string_view wanted, size_t unit) {
  size_t found = wanted.size() == 1 ? text.find(wanted[0]) : text.find(wanted);
  while (found != std::string_view::npos && (found & (unit - 1)) != 0)
    found = text.find(wanted, found + 1);
  return found;
}

/// With `mark` before each `wanted`.
inline std::string withMarkBefore(std::string_view text, std::string_view wanted, std::string_view mark,
                                  size_t unit = 1) {
  std::string marked;
  for (size_t at; !mark.empty() && (at = findAligned(text, wanted, unit)) != std::string_view::npos;) {
    marked.append(text.substr(0, at)).append(mark).append(wanted);
    text.remove_prefix(at + wanted.size());
  }
  return marked.append(text);
}

} // namespace mloadc
