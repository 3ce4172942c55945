// A utility's configuration file: `KEY=value`, one on each line.
#pragma once

#include "runtime/plan/step.h"

#include <string>
#include <vector>

namespace mloadc {

struct ConfigurationEntry {
  std::string place; ///< `file:line`
  std::string key;   ///< in upper case; empty if the line has no `=`
  std::string value;
};

/// From the current directory, else from the folder that the utility's environment variable names. None if there
/// is no such file.
std::vector<ConfigurationEntry> readConfiguration(Utility utility);

} // namespace mloadc
