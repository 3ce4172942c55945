#include "runtime/apply/memory_budget.h"

#include <algorithm>

namespace mloadc {
namespace {

constexpr uint64_t kibibyte = 1024;
constexpr uint64_t mebibyte = 1024 * kibibyte;

constexpr uint64_t leastBytesForThread = 256 * kibibyte;
// Work rows, packed and unpacked and with their sort keys, may be two and a half times the size of their input.
// Sorting gets half of the memory, and keeps a quarter of that for merging.
constexpr uint64_t applicationBytesPerInputByte = 7;

// A chunk and its work rows should stay in the processor's cache. But a work table keeps about 6 KiB in memory
// for each chunk, so a huge input gets larger ones.
constexpr uint64_t cachedChunkBytes = 4 * mebibyte;
constexpr uint64_t wantedChunkCount = 4096;
constexpr uint64_t largestChunkBytes = 256 * mebibyte;

} // namespace

// Writing the work table would add half to the time of a first load, and protects nothing but that time. It
// is skipped where no checkpoint was asked for, unless the load is so small that it costs nothing.
bool mayRetainWorkRows(const TaskPlan &plan, uint64_t inputBytes) {
  constexpr uint64_t leastInputBytes = 8 * mebibyte;
  const TaskOptions &options = plan.options;
  return inputBytes >= leastInputBytes && !plan.purge && options.checkpointRecords == 0 && !options.pauseAfterImports &&
         options.endLoading;
}

MemoryBudget::MemoryBudget(const Resources &resources, uint64_t inputBytes, bool retain) {
  const uint64_t memory = std::max(resources.memoryBytes, leastBytesForThread);
  threads = std::min<uint64_t>(std::max(resources.threads, 1U), memory / leastBytesForThread);

  // Sorting a whole range at once matters more than retaining, so that room is set aside first.
  bytesToSortAll = inputBytes * applicationBytesPerInputByte * threads;
  const uint64_t bytesToSortRange = bytesToSortAll / hashRangeCount;
  const uint64_t working = retain ? std::clamp(bytesToSortRange, memory / 8, memory) : memory;
  retainedBytes = memory - working;

  const uint64_t wantedChunkBytes = std::clamp(inputBytes / wantedChunkCount, cachedChunkBytes, largestChunkBytes);
  chunkBytes = std::min(wantedChunkBytes, working / 8 / threads);
  sortBytes = working / 2 / threads;
  groupBytes = working / 4 / threads;
  storeBytes = working / 4;
}

void MemoryBudget::reclaim(uint64_t unusedBytes) {
  sortBytes += unusedBytes / 2 / threads;
  groupBytes += unusedBytes / 2 / threads;
}

} // namespace mloadc
