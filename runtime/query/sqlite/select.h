// One SELECT, in SQLite's dialect, over the tables of a store.
#pragma once

#include "runtime/query/result_printer.h"
#include "runtime/store/store.h"

#include <string>
#include <vector>

namespace mloadc {

/// Gives warnings for the user. A query that is wrong, or that would write, is a JobError with return code 8.
std::vector<std::string> answerSelect(Store &store, const std::string &query, ResultPrinter &printer);

} // namespace mloadc
