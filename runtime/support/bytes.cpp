#include "runtime/support/bytes.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace mloadc {
namespace {

// In small pages, faulting a large buffer in and reading it out of order both cost more than the work done in it.
void preferHugePages(void *memory, size_t bytes) {
  constexpr size_t leastBytes = size_t{8} << 20;
  constexpr size_t pageBytes = 4096;
  const size_t intoPage = reinterpret_cast<uintptr_t>(memory) % pageBytes;
  if (bytes >= leastBytes)
    madvise(static_cast<char *>(memory) - intoPage, intoPage + bytes, MADV_HUGEPAGE);
}

} // namespace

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
  preferHugePages(memory, wanted + 2 * bufferSlack);
  start = static_cast<char *>(memory) + bufferSlack;
  room = wanted;
}

} // namespace mloadc
