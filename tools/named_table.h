#pragma once

#include "runtime/catalog/table.h"
#include "runtime/support/errors.h"

namespace mloadc {

/// The table or view that a word of the command line names. If there is none, the error suggests what was meant.
TableName tableNamed(Catalog &catalog, const std::string &word);

/// Gives the error of a missing table a remedy, unless it has one. It would otherwise be shown with that of a job,
/// `--schema`, which these commands lack. An empty `advice` is the general one.
DatabaseError withTableAdvice(const DatabaseError &error, std::string_view advice = {});

} // namespace mloadc
