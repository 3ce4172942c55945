// One side of a comparison: a table, or a file.
#pragma once

#include "runtime/inspect/export/parallel_scan.h"

namespace mloadc::diff {

/// One of a source's columns, and the type in which it is to give its values.
struct WantedColumn {
  size_t position;
  Type type;
};

class RowSource {
public:
  virtual ~RowSource() = default;

  /// A file's columns have the types of their namesakes in the table that it is compared with, and no indexes.
  virtual const Table &table() const = 0;
  /// Gives every row, once. A batch has the wanted columns, and then one of misfits: see batch_builder.h.
  virtual void read(std::span<const WantedColumn> wanted, unsigned threads, ThreadConsumer consume) = 0;
  /// After `read`: sentences on how the rows were read, where that may explain the result.
  virtual std::vector<std::string> notes() const { return {}; }
  /// After `read` has given the other side's rows: throws a JobError if that does not prove the two the same.
  virtual void confirmSame() const {}
};

} // namespace mloadc::diff
