// Compiled once for each FUZZED_FORMAT.
#include "test/fuzz/fuzz_records.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  mloadc::fuzzRecords(mloadc::RecordFormat::FUZZED_FORMAT, {reinterpret_cast<const char *>(data), size});
  return 0;
}
