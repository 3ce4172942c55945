// The names of the `&variables` that a job defines itself. runtime/job/variables.h has their values.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace mloadc {

/// A count of the latest task, such as SYSINSCNT2.
struct CountVariable {
  /// The first five count a target's rows, and the others an import's records.
  enum Kind { Inserts, Updates, Deletes, AcquisitionErrors, ApplicationErrors, Read, Applied, NotApplied, Rejected };
  Kind kind;
  size_t number; ///< of the target or the import, from 1; 0 if the name has none

  bool countsRows() const { return kind < Read; }
};

// These two take a name in upper case.

std::optional<CountVariable> findCountVariable(std::string_view name);
/// strftime's format for a date or time variable; null for any other name.
const char *clockFormatOf(std::string_view name);

/// SYSDATE, SYSRC, SYSINSCNT2 and so on, in any letter case.
bool isSystemVariable(std::string_view name);

/// The operating system's user: &SYSUSER.
std::string loginName();

/// Parallel Transporter's `$JOBID` in this process.
std::string jobIdOf(std::string_view jobName);

} // namespace mloadc
