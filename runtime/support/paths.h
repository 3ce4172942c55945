// Finds the file that a script means, though the script was written for another machine.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mloadc {

struct PathMap {
  /// `--map-path FROM=TO`, in the order given.
  std::vector<std::pair<std::string, std::string>> prefixes;
  /// By the path of a wildcard or a file list: the files that it named when it was first looked at.
  std::map<std::string, std::vector<std::string>> fixedFileSets = {};

  /// Rewrites the start of the path, and then its backslashes. A DD name is looked up as `$DD_NAME`.
  std::string resolve(std::string_view fileId) const;
  /// The same for `dlopen`: a name without a slash is sought in the current directory first.
  std::string resolveLibrary(std::string_view name) const;
};

} // namespace mloadc
