#include "frontend/survey/surveyed_file.h"

#include "runtime/script/characters.h"
#include "runtime/support/errors.h"

namespace mloadc {

std::string SurveyedFile::extension() const {
  const std::string dotted = std::filesystem::path(path).extension();
  return dotted.empty() ? "" : dotted.substr(1);
}

bool SurveyedFile::isProgram(std::string_view text) const {
  return text.starts_with("#!") || isOneOf(extension(), "BASH BAT CMD CSH KSH PL PM PS1 PY SH ZSH");
}

std::vector<std::filesystem::path> SurveyedFile::nearbyFolders() const {
  std::vector<std::filesystem::path> folders{std::filesystem::path(path).parent_path()};
  while (root && folders.back().native().size() > root->native().size() && folders.back().has_relative_path())
    folders.push_back(folders.back().parent_path());
  return folders;
}

void FileOutcome::noteUnexaminedJob(SourcePlace place, std::string message, std::string hint) {
  hasUnexaminedJob = true;
  remarks.push_back(warningAt(std::move(place), Problem::UnreadableFile, std::move(message), std::move(hint)));
}

void FileOutcome::noteJobAmongText(const std::string &file) {
  noteUnexaminedJob({.file = file}, "this seems to hold a job among other text, which cannot be checked",
                    "save the job by itself, and check that");
}

Diagnostic warningAt(SourcePlace place, Problem problem, std::string message, std::string hint) {
  return {.problem = problem,
          .severity = Severity::Warning,
          .message = std::move(message),
          .hints = {std::move(hint)},
          .place = std::move(place),
          .returnCode = Success};
}

} // namespace mloadc
