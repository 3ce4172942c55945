// The files that a job writes besides its tables: the log, DISPLAY's files, EFILE and the report.
#pragma once

#include "runtime/support/paths.h"

#include <set>
#include <string>
#include <string_view>

namespace mloadc {

/// Unbuffered, so that a job that is killed leaves all that it said. Failures are a JobError.
class MessageFile {
public:
  static MessageFile standardOutput() { return {1, "standard output"}; }
  static MessageFile standardError() { return {2, "standard error"}; }
  /// `*` is standard output.
  static MessageFile open(const std::string &path, bool truncate);

  MessageFile(MessageFile &&other) noexcept;
  MessageFile &operator=(MessageFile &&other) noexcept;
  ~MessageFile();

  void write(std::string_view bytes) const;
  bool isStandardOutput() const { return descriptor == 1; }

private:
  MessageFile(int descriptor, std::string name);

  int descriptor;
  bool isTerminal; ///< then control characters are spelt out
  std::string name;
};

/// The files that a script names. The first use in a job empties a file, and later ones add to it.
class MessageFiles {
public:
  explicit MessageFiles(const PathMap &paths) : paths(paths) {}

  MessageFile open(std::string_view fileId);
  /// An earlier run of the job has begun this file.
  void keep(std::string_view fileId);
  /// As a first use would, but it creates no file.
  void emptyIfThere(std::string_view fileId);

private:
  const PathMap &paths;
  std::set<std::string> begun;
};

/// For what must be said though all else fails.
void writeToStandardError(std::string_view text) noexcept;

/// Makes a broken pipe or a file size limit an error of the write, and not a signal. Keeps a file that is opened
/// later from taking the place of a closed standard stream: writes to that stream still fail.
void guardStandardStreams();

} // namespace mloadc
