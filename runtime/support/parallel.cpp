#include "runtime/support/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace mloadc {

void runOnThreads(unsigned threads, const std::function<void(unsigned)> &work) {
  std::mutex mutex;
  std::exception_ptr failure;
  const auto guarded = [&](unsigned thread) {
    try {
      work(thread);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure)
        failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (unsigned thread = 1; thread < threads; ++thread)
      others.emplace_back(guarded, thread);
    guarded(0);
  }
  if (failure)
    std::rethrow_exception(failure);
}

void forEachInParallel(size_t count, unsigned threads, const std::function<void(size_t, unsigned)> &work) {
  std::atomic<size_t> next{0};
  runOnThreads(static_cast<unsigned>(std::min<size_t>(threads, count)), [&](unsigned thread) {
    try {
      for (size_t item = next++; item < count; item = next++)
        work(item, thread);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

} // namespace mloadc
