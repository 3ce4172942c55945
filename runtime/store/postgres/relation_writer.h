// Changes the rows of one hash range, set-wise: one query fetches all the rows of the announced keys, and the
// outcome goes back as a DELETE and an UPDATE over arrays, and a binary COPY.
#pragma once

#include "runtime/store/postgres/relation.h"
#include "runtime/store/store.h"

namespace mloadc::postgres {

/// Where a range's statements go: into transactions that commit with it, or into a spool for `publish`.
class RangeChannel {
public:
  virtual ~RangeChannel() = default;
  virtual Connection &reading(Server &server) = 0;
  /// `erases` is true of a command that only removes rows.
  virtual void write(Server &server, const Command &command, bool erases) = 0;
  virtual void finish(const RowCounts &counts) = 0;
};

struct WriterSetup {
  Cluster &cluster;
  const Relation &relation;
  const Relation *errorTable;
};

std::unique_ptr<RangeWriter> makeRelationWriter(const WriterSetup &setup, unsigned range,
                                                std::unique_ptr<RangeChannel> channel);

} // namespace mloadc::postgres
