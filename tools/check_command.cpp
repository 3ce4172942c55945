#include "frontend/survey/file_checker.h"
#include "frontend/survey/survey_page.h"
#include "runtime/job/log/message_file.h"
#include "runtime/output/visible_text.h"
#include "runtime/support/errors.h"
#include "runtime/support/machine_limits.h"
#include "runtime/support/output_file.h"
#include "runtime/support/small_file.h"
#include "tools/commands.h"
#include "tools/drop_in.h"
#include "tools/scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace mloadc {
namespace {

struct CheckSettings {
  std::vector<std::string> paths;
  bool json = false;
  std::string page;
  unsigned threads = defaultResources().threads;
  AheadSettings ahead;
};

std::optional<std::string> refusalOfDropIn(Utility utility, const std::vector<std::string> &arguments) {
  return Command::refusalOf(arguments, [utility](Command &program) { declareDropIn(program, utility); });
}

Survey surveyOf(const CheckSettings &settings) {
  const AheadSettings &ahead = settings.ahead;
  const std::unique_ptr<Store> store = openStore({.location = ahead.store.location, .create = false});
  return survey({.paths = settings.paths,
                 .everyScript = scriptOptionsOf({}, ahead.compile, ahead.paths),
                 .variables = ahead.variables,
                 .store = store->allTables().empty() ? nullptr : store.get(),
                 .threads = settings.threads,
                 .refusalOfArguments = refusalOfDropIn});
}

/// A schema file or a store that cannot be read is a finding of each path, so that `--json` still gives its array.
Survey surveyOrItsObstacle(const CheckSettings &settings) {
  try {
    return surveyOf(settings);
  } catch (const JobError &error) {
    Survey blocked;
    for (const std::string &path : settings.paths)
      blocked.scripts.push_back(unreadable(path, error.what()));
    return blocked;
  }
}

bool namesOpenOutput(const std::filesystem::path &path) {
  return path == "/dev/stdout" || path == "/dev/stderr" || path.parent_path() == "/dev/fd" ||
         path.parent_path() == "/proc/self/fd";
}

/// `--html jobs/*.mload`, with the page's name left out, must not cost a script.
void refuseToOverwriteScript(const std::string &page) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(page, absent) || std::filesystem::is_empty(page, absent))
    return;
  const std::filesystem::path target = std::filesystem::is_symlink(page, absent)
                                           ? std::filesystem::canonical(page, absent)
                                           : std::filesystem::path(page);
  if (target.extension() != ".html" && target.extension() != ".htm" && !namesOpenOutput(page))
    throw JobError(fmt::format("--html would overwrite {}; give the page a name that ends in .html", target.string()),
                   UserError);
}

int checkScripts(const CheckSettings &settings) {
  refuseToOverwriteScript(settings.page);
  const Survey found = surveyOrItsObstacle(settings);
  const Tally tally(found);
  const std::vector<Diagnostic> findings = found.allFindings();
  const auto errors = static_cast<size_t>(std::ranges::count(findings, Severity::Error, &Diagnostic::severity));
  if (found.scripts.empty() && found.unexaminedFiles.empty())
    writeToStandardError(
        "mloadc: warning: no script was found\nhint: a file that is named is checked, whatever it holds\n");
  if (settings.json) {
    fmt::print("{}\n", withoutOuterSpace(diagnosticsAsJson(findings)));
  } else {
    writeToStandardError(withVisibleControls(renderDiagnostics(findings), "\t\n"));
    fmt::print("{}{} of {} script(s) passed; {} error(s), {} warning(s).\n",
               found.isOfPlainFiles ? "" : tallyAsText(found, tally), tally.total.ready, tally.total.scripts, errors,
               findings.size() - errors);
  }
  if (!settings.page.empty()) {
    OutputFile page(settings.page);
    const size_t others = settings.paths.size() - 1;
    page.write(
        surveyAsPage(found, tally, settings.paths.front() + (others > 0 ? fmt::format(" and {} more", others) : "")));
    page.commit();
  }
  return errors > 0 ? UserError : Success;
}

} // namespace

void addCheckCommand(Command &program) {
  Command command = program.subcommand("check", "Report every error in scripts or folders of them; run nothing");
  auto &settings = command.state<CheckSettings>();
  command.positional("PATH", "Scripts, shell wrappers, or folders to search for both", settings.paths);
  command.flag("--json", "Write the errors and warnings to standard output as JSON", settings.json);
  command.option("--html", "FILE", "Also write the tally, the findings and the tables as one page", settings.page);
  command.number("--threads", "The most threads to use (default: one for each processor)", 1, 1024,
                 [&settings](uint64_t threads) { settings.threads = threads; });
  addAheadOptions(command, settings.ahead);
  command.footer("A wrapper's jobs are its here-documents and the files that it runs. -D also gives its $NAME.\n"
                 "The exit status is 8 if there is an error, and 0 if there are only warnings.\n\n"
                 "Examples:\n"
                 "  mloadc check nightly.mload\n"
                 "  mloadc check jobs/ --schema tables.sql -D DB=shop --html survey.html");
  command.action([&] { return checkScripts(settings); });
}

} // namespace mloadc
