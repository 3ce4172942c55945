#include "frontend/survey/tally.h"

#include "frontend/survey/shell_expansion.h"
#include "runtime/output/visible_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc {
namespace {

constexpr size_t mostNamesListed = 10;
constexpr size_t widestMessage = 72;

class CauseCounter {
public:
  /// Scripts come in order.
  void count(std::string_view cause, size_t script) {
    std::vector<size_t> &scripts = byName[std::string(cause)];
    if (scripts.empty() || scripts.back() != script)
      scripts.push_back(script);
  }

  std::vector<Cause> mostCommonFirst() const {
    std::vector<Cause> causes;
    causes.reserve(byName.size());
    for (const auto &[name, scripts] : byName)
      causes.push_back({name, scripts});
    std::ranges::stable_sort(causes, std::greater(), [](const Cause &cause) { return cause.scripts.size(); });
    return causes;
  }

private:
  std::map<std::string, std::vector<size_t>> byName;
};

std::vector<const Diagnostic *> errorsAmong(const std::vector<Diagnostic> &findings) {
  std::vector<const Diagnostic *> errors;
  for (const Diagnostic &finding : findings)
    if (finding.severity == Severity::Error)
      errors.push_back(&finding);
  return errors;
}

Readiness countUnknowns(const CheckedScript &script, size_t index, CauseCounter &unknowns) {
  Readiness readiness = Readiness::Ready;
  for (const Diagnostic &finding : script.findings) {
    if (!finding.neededVariable.empty())
      unknowns.count(variableAsWritten(finding.neededVariable, script.utility), index);
    else if (finding.problem == Problem::UnreadRunFile)
      unknowns.count("a RUN FILE", index);
    else if (finding.problem == Problem::UnreadableFile)
      unknowns.count("text that a wrapper adds", index);
    else if (finding.problem == Problem::MissingLogon)
      unknowns.count("a LOGON or LOGTABLE", index);
    else if (finding.problem == Problem::MissingTable)
      unknowns.count("a table's definition", index);
    else
      continue;
    readiness = Readiness::PartlyChecked;
  }
  return readiness;
}

std::string firstFewOf(std::vector<std::string> names, std::string_view separator) {
  if (const size_t count = names.size(); count > mostNamesListed) {
    names.resize(mostNamesListed);
    names.push_back(fmt::format("and {} more", count - mostNamesListed));
  }
  return fmt::format("{}", fmt::join(names, separator));
}

std::string shortened(const std::string &message) {
  if (message.size() <= widestMessage)
    return message;
  size_t end = widestMessage - 3;
  while (end > 0 && !startsCharacter(message[end]))
    --end;
  return message.substr(0, end) + "...";
}

} // namespace

Tally::Tally(const Survey &survey) {
  CauseCounter byUtility, byKind, byUnknown;
  std::map<std::string_view, CauseCounter> messagesByKind;
  const std::vector<const Diagnostic *> schemaErrors = errorsAmong(survey.schemaFindings);
  for (size_t index = 0; index < survey.scripts.size(); ++index) {
    const CheckedScript &script = survey.scripts[index];
    std::vector<const Diagnostic *> errors = errorsAmong(script.findings);
    if (!schemaErrors.empty())
      errors.push_back(schemaErrors.front());
    for (const Diagnostic *error : errors) {
      byKind.count(problemName(error->problem), index);
      messagesByKind[problemName(error->problem)].count(error->message, index);
    }
    byUtility.count(utilityNameOf(script), index);
    readiness.push_back(errors.empty() ? countUnknowns(script, index, byUnknown) : Readiness::Blocked);
  }

  for (const auto &[name, scripts] : byUtility.mostCommonFirst()) {
    const size_t ready =
        std::ranges::count_if(scripts, [&](size_t script) { return readiness[script] != Readiness::Blocked; });
    utilities.push_back({utilityNameOf(survey.scripts[scripts.front()]), scripts.size(), ready});
    total.scripts += scripts.size();
    total.ready += ready;
  }
  for (const Cause &kind : byKind.mostCommonFirst())
    blockers.push_back({kind, messagesByKind.at(kind.name).mostCommonFirst()});
  unknowns = byUnknown.mostCommonFirst();
  partlyChecked = std::ranges::count(readiness, Readiness::PartlyChecked);
}

std::string_view utilityNameOf(const CheckedScript &script) {
  return script.utility ? traitsOf(*script.utility).name : "unknown";
}

std::vector<std::string> caveatsOf(const Survey &survey, const Tally &tally) {
  std::vector<std::string> caveats;
  if (tally.partlyChecked > 0) {
    std::vector<std::string> wanted;
    wanted.reserve(tally.unknowns.size());
    for (const Cause &unknown : tally.unknowns)
      wanted.push_back(fmt::format("{} in {}", unknown.name, unknown.scripts.size()));
    caveats.push_back(fmt::format("{} ready script(s) are only partly checked, for want of: {}.", tally.partlyChecked,
                                  firstFewOf(wanted, ", ")));
  }
  if (!survey.knowsTables && !survey.scripts.empty())
    caveats.emplace_back("Columns and types are checked only where a script creates the table. Give the other tables' "
                         "DDL with --schema.");
  if (survey.otherFiles > 0)
    caveats.push_back(fmt::format("{} other file(s) hold no job of their own.", survey.otherFiles));
  return caveats;
}

std::string tallyAsText(const Survey &survey, const Tally &tally) {
  constexpr std::string_view utilityRow = "{:10}  {:>7}  {:>5}  {:>7}\n";
  std::string text = "\n" + fmt::format(utilityRow, "utility", "scripts", "ready", "blocked");
  for (const Tally::Row &row : tally.utilities)
    text += fmt::format(utilityRow, row.utility, row.scripts, row.ready, row.blocked());
  text += fmt::format(utilityRow, tally.total.utility, tally.total.scripts, tally.total.ready, tally.total.blocked());

  if (!tally.blockers.empty()) {
    constexpr std::string_view blockerRow = "{:{}}  {:>7}  {}\n", heading = "blocked by";
    size_t width = heading.size();
    for (const Tally::Blocker &blocker : tally.blockers)
      width = std::max(width, blocker.kind.name.size());
    text += "\n" + fmt::format(blockerRow, heading, width, "scripts", "most often");
    for (const auto &[kind, messages] : tally.blockers)
      text += fmt::format(blockerRow, kind.name, width, kind.scripts.size(),
                          withVisibleControls(shortened(messages.front().name)));
  }

  text += '\n';
  if (!survey.unexaminedFiles.empty())
    text += fmt::format("{} file(s) seem to hold a job in a form that cannot be checked:\n  {}\n",
                        survey.unexaminedFiles.size(),
                        withVisibleControls(firstFewOf(survey.unexaminedFiles, "\n  "), "\n"));
  for (const std::string &caveat : caveatsOf(survey, tally))
    text += caveat + '\n';
  return text;
}

} // namespace mloadc
