// A scratch folder with a store in it, in which the crash test runs jobs inside its own process.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace mloadc::crash {

/// Every table's definition, and then its rows, sorted, by its name. Clock readings are left out.
using Snapshot = std::map<std::string, std::vector<std::string>>;

/// Empty if there is none.
std::string firstDifferenceOf(const Snapshot &found, const Snapshot &wanted);

/// Throws the complaint unless the condition holds.
void require(bool condition, const std::string &complaint);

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
  std::filesystem::path store() const { return folder / "store"; }
  std::filesystem::path scriptPath(const std::string &job) const {
    return jobs / (job + (job == "transporter" ? ".tpt" : ".mload"));
  }
  JobResult run(const std::string &job) const;
  /// Only the first `lines` of the job's script.
  JobResult runStartOf(const std::string &job, size_t lines) const;
  size_t lineCount(const std::string &job) const;
  Snapshot snapshot() const;
  /// Throws unless `verify` finds the store whole.
  void verify() const;

private:
  JobResult runText(const std::string &job, const std::string &text) const;

  std::filesystem::path jobs;
  std::filesystem::path folder;
};

} // namespace mloadc::crash
