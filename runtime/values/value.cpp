#include "runtime/values/value.h"

#include <algorithm>

namespace mloadc {

char *Scratch::allocate(size_t bytes) {
  constexpr size_t pageBytes = size_t{64} << 10;
  while (current < pages.size() && pages[current].capacity() - pages[current].size() < bytes) {
    if (pages[current].empty())
      pages[current].reserve(bytes);
    else
      ++current;
  }
  if (current == pages.size())
    pages.emplace_back().reserve(std::max(bytes, pageBytes));
  return pages[current].extend(bytes);
}

std::string_view Scratch::keep(std::string_view text) {
  char *copy = allocate(text.size());
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void Scratch::reset() {
  for (size_t page = 0; page <= current && page < pages.size(); ++page)
    pages[page].clear();
  current = 0;
}

} // namespace mloadc
