// Reads the stored rows that a batch of statements needs, all at once: through the table's indexes if each search has
// one, and otherwise in one scan.
#pragma once

#include "runtime/apply/row_group.h"

#include <map>

namespace mloadc {

class RowFinder {
public:
  /// `memoryBytes` is for the rows of one look-up.
  RowFinder(TableReader &reader, const RowLayout &layout, uint64_t memoryBytes);

  /// Asks for the rows with a pick's digests. One of the calls below must say where they are.
  void want(RowPicker &picker, Pick pick) { wanted.add(picker, pick); }
  void lookUp(const std::vector<uint16_t> &indexColumns, std::span<const Value> values);
  void lookUp(const std::vector<uint16_t> &indexColumns, const char *like);
  void lookEverywhere() { scansAll = true; }

  /// Adds the wanted rows to `found`, each once, and with `lookEverywhere` those that `alsoWanted` accepts.
  void read(BoundedGroup &found, FunctionRef<bool(RowView)> alsoWanted);
  /// At once: visits at least the rows that equal `like` in the columns of an index.
  void readNow(const std::vector<uint16_t> &indexColumns, const char *like, FunctionRef<void(RowView)> visit);

private:
  /// The values to look up in one index, as rows that lie end to end.
  struct Sought {
    RowLayout layout;
    ByteBuffer rows;
  };

  std::span<const Value> valuesOf(const std::vector<uint16_t> &columns, const char *row);
  void forEachLookup(const std::vector<uint16_t> &columns, const Sought &sought, FunctionRef<void(Lookup)> visit) const;
  void scan(std::optional<Lookup> lookup, FunctionRef<void(RowView)> visit);

  TableReader &reader;
  const RowLayout &layout;
  uint64_t memoryBytes;
  WantedRows wanted;
  std::map<std::vector<uint16_t>, Sought> lookups;
  bool scansAll = false;
  std::vector<Value> values;
};

} // namespace mloadc
