#pragma once

#include "runtime/store/store.h"
#include "runtime/support/function_ref.h"

namespace mloadc {

/// Takes a batch on one of several threads, which are numbered from 0. The batch lasts until it returns.
using ThreadConsumer = FunctionRef<void(unsigned thread, const ColumnBatch &batch)>;

/// Gives these columns of every row. The rows of an ordered answer come in their order, on one thread, and `endShare`
/// follows the last of them on that thread.
void scanInParallel(TableReader &reader, const std::vector<uint16_t> &columns, unsigned threads, ThreadConsumer consume,
                    const std::function<void(unsigned thread)> &endShare = {});

} // namespace mloadc
