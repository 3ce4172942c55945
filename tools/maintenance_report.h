#pragma once

#include "runtime/store/maintenance.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

namespace mloadc {

/// Gives the exit status.
inline int printMaintenanceReport(const MaintenanceReport &report) {
  for (const std::string &problem : report.problems)
    fmt::print("Problem: {}\n", problem);
  for (const std::string &note : report.notes)
    fmt::print("{}\n", note);
  return report.problems.empty() ? Success : FatalError;
}

} // namespace mloadc
