#include "runtime/inspect/export/parallel_scan.h"

#include "runtime/support/interrupt.h"
#include "runtime/support/parallel.h"

namespace mloadc {

void scanInParallel(TableReader &reader, const std::vector<uint16_t> &columns, unsigned threads, ThreadConsumer consume,
                    const std::function<void(unsigned thread)> &endShare) {
  // More shares than threads even out their loads, and let a failure stop the others soon.
  const unsigned shares = threads * 8;
  forEachInParallel(shares, threads, [&](size_t share, unsigned thread) {
    const auto cursor = reader.scan({.columns = columns, .part = static_cast<unsigned>(share), .parts = shares});
    while (const ColumnBatch *batch = cursor->next()) {
      throwIfInterrupted();
      if (batch->rows != 0)
        consume(thread, *batch);
    }
    if (endShare)
      endShare(thread);
  });
}

} // namespace mloadc
