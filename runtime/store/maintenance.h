// What an operator does to an embedded store. Each function throws a JobError if there is no store at `location`.
#pragma once

#include "runtime/catalog/table.h"

#include <functional>
#include <string>
#include <vector>

namespace mloadc {

struct MaintenanceReport {
  std::vector<std::string> notes;    ///< what was done
  std::vector<std::string> problems; ///< what is still wrong
};

MaintenanceReport takeAmpDown(const std::string &location, unsigned amp);

/// Makes the AMP's folder again if it is gone, and writes the copies that it lacks. A table that a job is changing
/// is left to that job's cleanup.
MaintenanceReport bringAmpUp(const std::string &location, unsigned amp);

/// Reads every copy of every block. `repair` restores what has another copy, and builds faulty indexes again.
/// With `durableWorkBytes`, it also reads so much of each copy of each work table.
MaintenanceReport verifyStore(const std::string &location, bool repair,
                              const std::function<uint64_t(const TableName &)> &durableWorkBytes = {});

} // namespace mloadc
