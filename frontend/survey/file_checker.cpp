#include "frontend/survey/file_checker.h"

#include "frontend/lower/transporter/transporter.h"
#include "frontend/survey/here_documents.h"
#include "frontend/survey/script_signs.h"
#include "runtime/support/small_file.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

namespace mloadc {
namespace {

constexpr size_t maxSurveyedFileBytes = size_t{64} << 20;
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
  FileChecker(const SurveyedFile &file, ScriptChecker &checker, const std::map<std::string, std::string> &variables)
      : file(file), checker(checker), variables(variables), extension(extensionOf(file.path)) {}

  FileOutcome check() && {
    if (file.root && !isWorthReading())
      return std::move(outcome);
    const bool isStandardInput = file.path == "-";
    ScriptFile script{isStandardInput ? "<stdin>" : file.path,
                      readSmallFile(isStandardInput ? "*" : file.path, maxSurveyedFileBytes)};
    const SourceFile source(script.name, script.bytes);
    if (checkAsWrapper(source))
      return std::move(outcome);
    if (!file.root)
      outcome.scripts.push_back(checker.check(std::move(script), {.prefersBteq = false}));
    else if (isScript(source.text()))
      outcome.scripts.push_back(checkInFolder(std::move(script), source));
    else
      outcome.hasUnexaminedJob = mentionsJob(source.text());
    return std::move(outcome);
  }

private:
  static std::string extensionOf(const std::filesystem::path &path) {
    return path.has_extension() ? path.extension().string().substr(1) : "";
  }

  /// TPT's files of variables and of parts have its extension too.
  std::optional<Utility> utilityByExtension() const {
    if (sameName(extension, "TPT"))
      return std::nullopt;
    return utilityNamed(sameName(extension, "BTQ") ? "bteq" : sameName(extension, "FLOAD") ? "fastload" : extension);
  }

  bool isProgram(std::string_view text) const {
    return text.starts_with("#!") || isOneOf(extension, "BASH BAT CMD CSH KSH PL PM PS1 PY SH ZSH");
  }

  /// A guess from its name and its beginning.
  bool isWorthReading() {
    if (isOneOf(extension, "HTM HTML LOG MD RST"))
      return false;
    std::string glimpse(glimpseBytes, '\0');
    std::ifstream stream(file.path, std::ios::binary);
    if (!stream || utilityByExtension())
      return true;
    stream.read(glimpse.data(), glimpseBytes);
    glimpse.resize(stream.gcount());
    const std::string text = plainText(glimpse);
    if (isProgram(text) || looksLikeScript(text))
      return true;
    outcome.hasUnexaminedJob = isScriptInOtherEncoding(glimpse);
    return !outcome.hasUnexaminedJob && glimpse.size() < glimpseBytes && text.find('\0') == std::string::npos;
  }

  bool isScript(std::string_view text) const {
    return !isProgram(text) && (utilityByExtension() || looksLikeScript(text)) && !isLogonFile(text);
  }

  /// The file's own folder, and those above it up to the one that is surveyed.
  std::vector<std::filesystem::path> nearbyFolders() const {
    std::vector<std::filesystem::path> folders{std::filesystem::path(file.path).parent_path()};
    while (file.root && folders.back().native().size() > file.root->native().size())
      folders.push_back(folders.back().parent_path());
    return folders;
  }

  // Scripts in files of their own

  CheckedScript checkInFolder(ScriptFile script, const SourceFile &source) const {
    ScriptSetting setting{.folders = nearbyFolders()};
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
    const ExpandedText text(source, {0, source.text().size()}, {.expansion = expansion, .values = variables});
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

  // Wrappers

  /// What the command that reads the document says of it.
  static ScriptSetting settingOf(const HereDocument &document) {
    ScriptSetting setting;
    for (const std::vector<std::string> &words : document.pipeline) {
      setting.utility = utilityNamed(std::filesystem::path(words.front()).stem().string());
      if (!setting.utility)
        continue;
      if (const auto flag = std::ranges::find(words, "-c"); flag < words.end() - 1)
        setting.charset = findCharset(flag[1]);
      break;
    }
    if (setting.charset)
      setting.charset->named = true;
    return setting;
  }

  /// False if it is none.
  bool checkAsWrapper(const SourceFile &source) {
    const std::string_view text = source.text();
    std::string otherText;
    size_t checkedUpTo = 0;
    for (const HereDocument &document : findHereDocuments(text)) {
      // A script's own comment may show how to run it.
      if (document.body.begin < checkedUpTo || (document.isUnclosed && !isProgram(text)))
        continue;
      ScriptSetting setting = settingOf(document);
      const std::string_view body = document.body.in(text);
      const bool hasNoEnd = document.body.end == text.size();
      if (!setting.utility && (hasNoEnd || document.isPartOfFile || !looksLikeScript(body) || isLogonFile(body)))
        continue;
      setting.folders = nearbyFolders();
      outcome.scripts.push_back(checkDocument(source, document, setting));
      otherText += TextSpan{checkedUpTo, document.body.begin}.in(text);
      checkedUpTo = document.body.end;
    }
    outcome.isWrapper = !outcome.scripts.empty();
    if (outcome.isWrapper)
      outcome.hasUnexaminedJob = mentionsJob(withoutCommentLines(otherText += text.substr(checkedUpTo)));
    return outcome.isWrapper;
  }

  static std::string withoutCommentLines(std::string_view text) {
    std::string kept;
    for (const std::string &line : linesOf(text))
      if (!withoutOuterSpace(line).starts_with('#'))
        kept += line + '\n';
    return kept;
  }

  CheckedScript checkDocument(const SourceFile &source, const HereDocument &document,
                              const ScriptSetting &setting) const {
    const std::string_view firstLine = std::string_view(source.text()).substr(0, source.text().find('\n'));
    const bool isPerl = isOneOf(extension, "PL PM") || firstLine.find("perl") != std::string_view::npos;
    const bool expands = document.quote == 0 || (isPerl && document.quote == '"');
    const ExpandedText text(source, document.body,
                            {expands ? Expansion::HereDocument : Expansion::None, document.stripsTabs, variables});
    CheckedScript checked = checker.check(source.name(), text, setting);
    const SourcePlace opener = source.excerpt(document.opener.begin, document.opener.end);
    checked.line = opener.line;
    for (Diagnostic &finding : checked.findings)
      if (finding.place.file == source.name() && finding.place.line == 0)
        finding.place = opener;
    if (document.isUnclosed)
      checked.findings.insert(
          checked.findings.begin(),
          {.problem = Problem::Unterminated,
           .severity = Severity::Warning,
           .message = fmt::format("no line is just `{}`, so the shell does not end this here-document there",
                                  document.delimiter),
           .hints = {"the line that ends it may have no blanks before or after the word"},
           .place = opener,
           .returnCode = Success});
    return checked;
  }

  const SurveyedFile &file;
  ScriptChecker &checker;
  const std::map<std::string, std::string> &variables;
  std::string extension;
  FileOutcome outcome;
};

} // namespace

FileOutcome checkFile(const SurveyedFile &file, ScriptChecker &checker,
                      const std::map<std::string, std::string> &variables) {
  try {
    return FileChecker(file, checker, variables).check();
  } catch (const JobError &error) {
    return {.scripts = {unreadable(file.path, error.what())}};
  }
}

CheckedScript unreadable(const std::string &path, const std::string &message) {
  return {.file = path,
          .findings = {{.problem = Problem::UnreadableFile, .message = message, .place = {.file = path}}}};
}

} // namespace mloadc
