// A scratch folder with a store in it, in which the crash test runs jobs inside its own process.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace mloadc::crash {

/// Every table's rows, sorted, by its name. Clock readings are left out.
using Snapshot = std::map<std::string, std::vector<std::string>>;

struct JobResult {
  int returnCode = 0;
  std::string log;

  /// The lines of the log that give counts of records and rows.
  std::vector<std::string> statistics() const;
};

class JobSite {
public:
  /// Runs `setup.mload` of the folder `jobs`, and makes the site the current folder.
  explicit JobSite(std::filesystem::path jobs);
  JobSite(const JobSite &) = delete;
  JobSite &operator=(const JobSite &) = delete;
  ~JobSite();

  /// Back to what `setup.mload` left.
  void reset() const;
  void removeStore() const;
  JobResult run(const std::string &job) const;
  Snapshot snapshot() const;
  /// Throws unless `verify` finds the store whole.
  void verify() const;

private:
  std::filesystem::path jobs;
  std::filesystem::path folder;
};

} // namespace mloadc::crash
