#pragma once

#include "runtime/support/bytes.h"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mloadc {

/// The HostData of some records, by ascending number.
class HostRecords {
public:
  /// What is appended to the result is that record's.
  ByteBuffer &add(uint64_t number) {
    records.push_back({number, bytes.size()});
    return bytes;
  }

  /// Moves those of `later` here, with `offset` added to their numbers.
  void take(HostRecords &later, uint64_t offset) {
    for (const Record &record : later.records)
      records.push_back({record.number + offset, record.start + bytes.size()});
    bytes.append(later.bytes.data(), later.bytes.size());
    later.clear();
  }

  /// Of a record that it has.
  std::string_view at(uint64_t number) const {
    const auto found = std::ranges::lower_bound(records, number, {}, &Record::number);
    return {bytes.data() + found->start, bytes.data() + (found + 1 == records.end() ? bytes.size() : found[1].start)};
  }

  void clear() {
    records.clear();
    bytes.clear();
  }

private:
  struct Record {
    uint64_t number;
    uint64_t start;
  };

  std::vector<Record> records;
  ByteBuffer bytes;
};

} // namespace mloadc
