// Checks the jobs that a wrapper runs. Each call of a utility ends as a checked script or as a remark.
#pragma once

#include "frontend/survey/script_checker.h"
#include "frontend/survey/surveyed_file.h"

namespace mloadc {

/// `isWrapper` tells whether it is one. A file that `seemsScript` is one only if it has a job in a here-document, and
/// is no script without it.
FileOutcome checkWrapper(const SurveyedFile &file, const ScriptFile &content, ScriptChecker &checker, bool seemsScript);

} // namespace mloadc
