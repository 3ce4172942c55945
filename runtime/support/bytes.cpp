#include "runtime/support/bytes.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace mloadc {

ByteBuffer::~ByteBuffer() {
  if (start)
    std::free(start - bufferSlack);
}

void ByteBuffer::swap(ByteBuffer &other) noexcept {
  std::swap(start, other.start);
  std::swap(used, other.used);
  std::swap(room, other.room);
}

void ByteBuffer::reallocate(size_t bytes) {
  const size_t wanted = std::max(bytes, room + room / 2);
  void *memory = std::realloc(start ? start - bufferSlack : nullptr, wanted + 2 * bufferSlack);
  if (!memory)
    throw std::bad_alloc();
  start = static_cast<char *>(memory) + bufferSlack;
  room = wanted;
}

} // namespace mloadc
