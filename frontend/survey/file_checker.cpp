#include "frontend/survey/file_checker.h"

#include "frontend/lower/transporter/transporter.h"
#include "frontend/survey/script_signs.h"
#include "frontend/survey/wrapper_checker.h"
#include "runtime/support/small_file.h"
#include "runtime/values/charset.h"

#include <algorithm>
#include <array>
#include <fstream>

namespace mloadc {
namespace {

/// A longer file is read only if this much of it might begin a script. Data files are long.
constexpr size_t glimpseBytes = size_t{256} << 10;

/// No utility here could read it, but a survey must not pass over it in silence.
bool isScriptInOtherEncoding(std::string_view bytes) {
  bytes = bytes.substr(0, 4096);
  if (isUtf8(bytes) && bytes.find('\0') == std::string_view::npos)
    return false;
  return std::ranges::any_of(std::array{"IBM037", "UTF-16LE", "UTF-16BE"},
                             [&](const char *encoding) { return looksLikeScript(recoded(bytes, encoding, "UTF-8")); });
}

class FileChecker {
public:
  FileChecker(const SurveyedFile &file, ScriptChecker &checker)
      : file(file), checker(checker), extension(file.extension()) {}

  FileOutcome check() && {
    if (file.root && !isWorthReading())
      return std::move(outcome);
    const bool isStandardInput = file.path == "-";
    ScriptFile script{isStandardInput ? "<stdin>" : file.path,
                      readSmallFile(isStandardInput ? "*" : file.path, maxSurveyedFileBytes)};
    const SourceFile source(script.name, script.bytes);
    const std::string_view text = source.text();
    outcome =
        checkWrapper(file, script, checker, !file.isProgram(text) && (utilityByExtension() || looksLikeScript(text)));
    if (outcome.isWrapper)
      return std::move(outcome);
    if (!file.root)
      checkNamed(std::move(script), text);
    else if (isScript(text))
      outcome.scripts.push_back(checkInFolder(std::move(script), source));
    else if (mentionsJob(text))
      outcome.noteJobAmongText(file.path);
    return std::move(outcome);
  }

private:
  /// TPT's files of variables and of parts have its extension too.
  std::optional<Utility> utilityByExtension() const {
    if (sameName(extension, "TPT"))
      return std::nullopt;
    return utilityNamed(sameName(extension, "BTQ") ? "bteq" : sameName(extension, "FLOAD") ? "fastload" : extension);
  }

  /// A guess from its name and its beginning.
  bool isWorthReading() {
    if (isOneOf(extension, "HTM HTML LOG MD RST"))
      return false;
    if (isDanglingLink(file.path) && !utilityByExtension() && !file.isProgram("")) {
      outcome.noteUnexaminedJob({.file = file.path}, "this link leads to nothing",
                                "it may stand for a job or a folder");
      return false;
    }
    std::string glimpse(glimpseBytes, '\0');
    std::ifstream stream(file.path, std::ios::binary);
    if (!stream || utilityByExtension())
      return true;
    stream.read(glimpse.data(), glimpseBytes);
    glimpse.resize(stream.gcount());
    const std::string text = plainText(glimpse);
    if (file.isProgram(text) || looksLikeScript(text))
      return true;
    if (isScriptInOtherEncoding(glimpse))
      outcome.noteUnexaminedJob({.file = file.path},
                                "this job cannot be checked: it is in EBCDIC, or in unmarked UTF-16",
                                "save it as UTF-8");
    return !outcome.hasUnexaminedJob && glimpse.size() < glimpseBytes && text.find('\0') == std::string::npos;
  }

  bool isScript(std::string_view text) const {
    return !file.isProgram(text) && (utilityByExtension() || looksLikeScript(text)) && !isLogonFile(text);
  }

  void checkNamed(ScriptFile script, std::string_view text) {
    const auto refuse = [&](const char *message, const char *hint) {
      outcome.scripts.push_back(unreadable(script.name, message));
      outcome.scripts.back().findings.front().hint(hint);
    };
    const bool isProgram = file.isProgram(text) && !utilityByExtension() && !looksLikeScript(text);
    if (isProgram && mentionsJob(text)) {
      outcome.isWrapper = true;
      outcome.noteJobAmongText(script.name);
    } else if (isProgram) {
      refuse("this is a program that calls none of the utilities, and no script", "name a job, or its folder");
    } else if (isListOfVariables(text)) {
      refuse("this is a list of variables, and no script", "give a TPT job its variables with --job-variables");
    } else {
      outcome.scripts.push_back(checker.check(std::move(script), {.isNamed = true}));
    }
  }

  CheckedScript checkInFolder(ScriptFile script, const SourceFile &source) const {
    ScriptSetting setting{.folders = file.nearbyFolders()};
    // The others are told by their BEGIN, whatever the file is called.
    if (utilityByExtension() && !hasLoadCommand(source.text()))
      setting.utility = utilityByExtension();
    CheckedScript asWritten = checker.check(std::move(script), setting);
    const auto isAtVariable = [&](const Diagnostic &finding) {
      return finding.severity == Severity::Error && finding.place.file == source.name() &&
             finding.place.lineText.find('$') != std::string::npos;
    };
    if (std::ranges::none_of(asWritten.findings, isAtVariable))
      return asWritten;

    // It may be a template, which a wrapper fills in before the utility sees it.
    const Expansion expansion = job::isJobScript(source.text()) ? Expansion::Braces : Expansion::Variables;
    const ExpandedText text(source, {0, source.text().size()},
                            {.expansion = expansion, .values = checker.options.variables});
    if (!text.hadVariables())
      return asWritten;
    CheckedScript filled = checker.check(source.name(), text, setting);
    Diagnostic warning{.problem = Problem::VariableWithoutValue,
                       .severity = Severity::Warning,
                       .message = "this is checked as a template: the utility itself does not fill in `$NAME`",
                       .hints = {"fill it in before the job runs, as with envsubst"},
                       .place = std::ranges::find_if(asWritten.findings, isAtVariable)->place,
                       .returnCode = Success};
    filled.findings.insert(filled.findings.begin(), std::move(warning));
    return filled;
  }

  const SurveyedFile &file;
  ScriptChecker &checker;
  std::string extension;
  FileOutcome outcome;
};

} // namespace

FileOutcome checkFile(const SurveyedFile &file, ScriptChecker &checker) {
  try {
    return FileChecker(file, checker).check();
  } catch (const std::bad_alloc &) {
    return {.scripts = {unreadable(file.path, "there is not enough memory to check this file")}};
  } catch (const std::exception &error) {
    return {.scripts = {unreadable(file.path, error.what())}};
  }
}

bool isDanglingLink(const std::filesystem::path &path) {
  std::error_code broken;
  return std::filesystem::is_symlink(path, broken) && !std::filesystem::exists(path, broken);
}

CheckedScript unreadable(const std::string &path, const std::string &message) {
  return {.file = path,
          .findings = {{.problem = Problem::UnreadableFile, .message = message, .place = {.file = path}}}};
}

} // namespace mloadc
