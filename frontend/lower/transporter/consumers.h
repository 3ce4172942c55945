// What an APPLY does with the rows of its producers: the task of a load, or the files of a writer.
#pragma once

#include "frontend/lower/transporter/rows.h"
#include "frontend/sema/lowered_action.h"

namespace mloadc::job {

/// The task that FastLoad, MultiLoad or TPump would make, with an import for each producer. Without `rowsAreKnown` it
/// only checks what it can.
LoweredAction lowerLoad(const ApplyOutline &apply, const std::vector<Rows> &producers, bool rowsAreKnown,
                        const SemaContext &context);

/// A SELECT of the records of each producer whose rows do not suit the file as they are, and then the Write.
/// `columns` are those of the writer's own schema. The producers learn whether they are raw.
std::vector<LoweredAction> lowerWrite(const Operator &writer, const std::optional<std::vector<SchemaColumn>> &columns,
                                      std::vector<Rows> &producers, const SemaContext &context);

} // namespace mloadc::job
