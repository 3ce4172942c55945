// Tells what one file of a survey is, and checks the scripts in it.
#pragma once

#include "frontend/survey/script_checker.h"
#include "frontend/survey/surveyed_file.h"

namespace mloadc {

FileOutcome checkFile(const SurveyedFile &file, ScriptChecker &checker);

bool isDanglingLink(const std::filesystem::path &path);

/// For a file or folder that cannot be read. It blocks, since it might hold any script.
CheckedScript unreadable(const std::string &path, const std::string &message);

} // namespace mloadc
