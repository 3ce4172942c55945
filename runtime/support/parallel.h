#pragma once

#include <cstddef>
#include <functional>

namespace mloadc {

/// Calls `work(thread)` on `threads` threads, the caller's among them, and rethrows the first exception.
void runOnThreads(unsigned threads, const std::function<void(unsigned thread)> &work);

/// Hands out the items 0 to `count` in order. After an exception no further item is started.
void forEachInParallel(size_t count, unsigned threads, const std::function<void(size_t item, unsigned thread)> &work);

} // namespace mloadc
