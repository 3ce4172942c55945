// Tells what one file of a survey is, and checks the scripts in it.
#pragma once

#include "frontend/survey/script_checker.h"

namespace mloadc {

struct SurveyedFile {
  std::string path;
  /// The folder that it was found in. Without one the user named the file, so it is a script if it is no wrapper.
  std::optional<std::filesystem::path> root = {};
};

struct FileOutcome {
  std::vector<CheckedScript> scripts;
  bool isWrapper = false;
  bool hasUnexaminedJob = false;
};

FileOutcome checkFile(const SurveyedFile &file, ScriptChecker &checker,
                      const std::map<std::string, std::string> &variables);

/// For a file or folder that cannot be read. It blocks, since it might hold any script.
CheckedScript unreadable(const std::string &path, const std::string &message);

} // namespace mloadc
