#include "frontend/survey/survey.h"

#include "frontend/survey/file_checker.h"
#include "runtime/support/parallel.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

std::string canonicalName(const std::string &path) {
  std::error_code absent;
  return std::filesystem::weakly_canonical(path, absent);
}

/// No schema has the error tables of a load, or a table that one job leaves for the next.
void excuseTablesOfOtherScripts(std::vector<CheckedScript> &scripts) {
  struct Creation {
    std::string database;
    const CheckedScript *script;
  };
  std::map<std::string, std::vector<Creation>> byName;
  for (const CheckedScript &script : scripts)
    for (const TableName &table : script.tables.created)
      byName[upperCased(table.name)].push_back({table.database, &script});
  for (CheckedScript &script : scripts)
    for (Diagnostic &finding : script.findings) {
      if (finding.problem != Problem::MissingTable)
        continue;
      const std::vector<Creation> &creations = byName[upperCased(finding.missingTable)];
      const auto other = std::ranges::find_if(creations, [&](const Creation &one) {
        const bool isOpen = !placeholdersIn(one.database + finding.missingDatabase).empty();
        return one.script != &script && (isOpen || sameName(one.database, finding.missingDatabase));
      });
      if (other == creations.end())
        continue;
      finding.severity = Severity::Warning;
      finding.returnCode = Success;
      finding.hints = {
          fmt::format("{} creates it, so this runs only after that job, and is not checked", other->script->place())};
    }
}

/// Such a file was checked with the options and the variables that its wrapper gives it.
std::set<std::string> filesCalledBy(const std::vector<FileOutcome> &outcomes) {
  std::set<std::string> called;
  for (const FileOutcome &outcome : outcomes)
    for (const CheckedScript &script : outcome.scripts)
      if (!script.caller.empty())
        called.insert(canonicalName(script.file));
  return called;
}

class Surveyor {
public:
  explicit Surveyor(const SurveyOptions &options) : options(options), checker(options) {
    for (const ScriptFile &schema : options.everyScript.schemas)
      seen.insert(canonicalName(schema.name));
  }

  Survey run() && {
    for (const std::string &path : options.paths)
      add(path);
    std::vector<FileOutcome> outcomes(files.size());
    forEachInParallel(files.size(), options.threads,
                      [&](size_t index, unsigned) { outcomes[index] = checkFile(files[index], checker); });
    const std::set<std::string> called = filesCalledBy(outcomes);
    for (size_t index = 0; index < files.size() && !called.empty(); ++index)
      if (files[index].root && !outcomes[index].isWrapper && called.contains(canonicalName(files[index].path)))
        outcomes[index] = {.isCheckedElsewhere = true};
    dropPartsOfOtherScripts(outcomes);
    std::set<std::string> calls;
    for (size_t index = 0; index < files.size(); ++index) {
      FileOutcome &outcome = outcomes[index];
      result.isOfPlainFiles &= !outcome.isWrapper;
      if (outcome.hasUnexaminedJob)
        result.unexaminedFiles.push_back(files[index].path);
      else if (outcome.scripts.empty() && !outcome.isCheckedElsewhere)
        ++result.otherFiles;
      std::ranges::move(outcome.remarks, std::back_inserter(result.remarks));
      for (CheckedScript &script : outcome.scripts)
        if (script.callIdentity.empty() || calls.insert(script.callIdentity).second)
          result.scripts.push_back(std::move(script));
    }
    if (!result.isOfPlainFiles)
      excuseTablesOfOtherScripts(result.scripts);
    result.schemaFindings = checker.schemaFindings();
    result.knowsTables = checker.knowsTables();
    return std::move(result);
  }

private:
  void add(const std::string &path) {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent))
      return files.push_back({path});
    result.isOfPlainFiles = false;
    walk(path, path);
  }

  /// Links are followed, but nothing is visited twice.
  void walk(const std::filesystem::path &folder, const std::filesystem::path &root) {
    if (!seen.insert(canonicalName(folder)).second)
      return;
    std::error_code failure;
    std::vector<std::filesystem::directory_entry> entries;
    for (std::filesystem::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure))
      if (!entry->path().filename().native().starts_with('.'))
        entries.push_back(*entry);
    if (failure)
      result.scripts.push_back(
          unreadable(folder, fmt::format("cannot read the folder {}: {}", folder.string(), failure.message())));
    std::ranges::sort(entries);
    for (const std::filesystem::directory_entry &entry : entries) {
      std::error_code broken;
      if (entry.is_directory(broken))
        walk(entry.path(), root);
      else if (isDanglingLink(entry) ||
               (entry.is_regular_file(broken) && seen.insert(canonicalName(entry.path())).second))
        files.push_back({entry.path(), root});
    }
  }

  /// A file that a script runs was checked there, and by itself it may lack its logon or its BEGIN.
  void dropPartsOfOtherScripts(std::vector<FileOutcome> &outcomes) const {
    const auto filesRunByScripts = [&](const std::set<std::string> &exceptThoseIn) {
      std::set<std::string> run;
      for (const FileOutcome &outcome : outcomes)
        for (const CheckedScript &script : outcome.scripts)
          if (!script.filesRun.empty() && !exceptThoseIn.contains(canonicalName(script.file)))
            run.insert(script.filesRun.begin(), script.filesRun.end());
      return run;
    };
    // Files that only run each other stay.
    const std::set<std::string> parts = filesRunByScripts(filesRunByScripts({}));
    for (size_t index = 0; index < files.size() && !parts.empty(); ++index)
      if (files[index].root && !outcomes[index].isWrapper && parts.contains(canonicalName(files[index].path)))
        outcomes[index] = {};
  }

  const SurveyOptions &options;
  ScriptChecker checker;
  std::set<std::string> seen; ///< canonical paths
  std::vector<SurveyedFile> files;
  Survey result;
};

} // namespace

std::string CheckedScript::place() const {
  if (!caller.empty())
    return fmt::format("{} from {}", file, caller);
  return line == 0 ? file : fmt::format("{}:{}", file, line);
}

std::vector<Diagnostic> Survey::allFindings() const {
  std::vector<Diagnostic> all;
  std::set<std::string> seen;
  const auto add = [&](const std::vector<Diagnostic> &findings) {
    for (const Diagnostic &finding : findings)
      if (seen.insert(finding.place.text() + finding.message).second)
        all.push_back(finding);
  };
  add(schemaFindings);
  for (const CheckedScript &script : scripts)
    add(script.findings);
  add(remarks);
  return all;
}

Survey survey(const SurveyOptions &options) { return Surveyor(options).run(); }

} // namespace mloadc
