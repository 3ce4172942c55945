// One file of a survey, and what comes of it.
#pragma once

#include "frontend/survey/survey.h"

#include <filesystem>

namespace mloadc {

inline constexpr size_t maxSurveyedFileBytes = size_t{64} << 20;

struct SurveyedFile {
  std::string path;
  /// The folder that it was found in. Without one the user named the file, so it is a script if it is nothing else.
  std::optional<std::filesystem::path> root = {};

  /// Without its period.
  std::string extension() const;
  /// In the language of a shell, or of Perl, Python or the like.
  bool isProgram(std::string_view text) const;
  /// Its own folder, and those above it up to the one that is surveyed.
  std::vector<std::filesystem::path> nearbyFolders() const;
};

struct FileOutcome {
  std::vector<CheckedScript> scripts = {};
  std::vector<Diagnostic> remarks = {};
  bool isWrapper = false;
  bool hasUnexaminedJob = false;
  bool isCheckedElsewhere = false;

  void noteUnexaminedJob(SourcePlace place, std::string message, std::string hint);
  void noteJobAmongText(const std::string &file);
};

Diagnostic warningAt(SourcePlace place, Problem problem, std::string message, std::string hint);

} // namespace mloadc
