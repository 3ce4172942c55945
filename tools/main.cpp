#include "runtime/job/job.h"
#include "runtime/support/inherited_state.h"
#include "runtime/support/version.h"
#include "tools/commands.h"
#include "tools/drop_in.h"
#include "tools/tpt_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace mloadc {
namespace {

bool isDropIn(std::string_view name) {
  return name == "tbuild" || name == "tdload" || name == "twbrmcp" ||
         std::ranges::any_of(allUtilities(), [&](const auto &one) { return !name.empty() && name == one.command; });
}

/// For words that are no slip of the finger, and so have no nearest command.
std::string adviceOnCommand(const std::string &word) {
  if (isDropIn(word))
    return fmt::format("`{0}` is a program of its own, which `mloadc help {0}` describes", word);
  if (word == "import" || word == "load")
    return "a script loads a file: `mloadc run SCRIPT`";
  return "";
}

void declareCommands(Command &program) {
  program.version("--version", "mloadc " + std::string(productVersion()));
  addRunCommand(program);
  addBuildCommand(program);
  addCheckCommand(program);
  addDumpCommand(program);
  addEstimateCommand(program);
  addQueryCommand(program);
  addSqlCommand(program);
  addExportCommand(program);
  addDiffCommand(program);
  addErrorsCommand(program);
  addStatusCommand(program);
  addAbandonCommand(program);
  addAmpCommand(program);
  addVerifyCommand(program);
  program.helpCommand();
  program.adviseOnStrayWord(adviceOnCommand);
  program.footer(
      "Examples:\n"
      "  mloadc check jobs/ --schema tables.sql          find what would not run\n"
      "  mloadc run nightly.mload --schema tables.sql    run a job, or restart it\n"
      "  mloadc errors shop.item                         see why rows were rejected\n"
      "  mloadc query 'SEL COUNT(*) FROM shop.item'      look at the result\n"
      "  mloadc build nightly.mload -o nightly           make a program for the scheduler\n\n"
      "Environment:\n"
      "  MLOADC_STORE                    The folder or PostgreSQL URL of the tables, unless --store names one\n"
      "  XDG_CACHE_HOME                  Compiled code is kept in its folder mloadc (default: ~/.cache)\n\n"
      "Exit status:\n"
      "  0                               Success\n"
      "  4                               A warning, or a pause\n"
      "  8                               An error in the script or the command line\n"
      "  12                              Any other failure\n"
      "  16                              The log cannot be written\n\n"
      "`mloadc help COMMAND` describes a command, or a drop-in such as mload.\n"
      "The manual and the examples are in share/doc/mloadc, beside the bin folder of an installation.");
}

/// The drop-in commands are links to this program.
int runByName(int argc, char **argv) {
  const std::string_view path = argv[0];
  const std::string name(path.substr(path.rfind('/') + 1));
  if (name == "tbuild")
    return runTbuild(argc, argv);
  if (name == "tdload")
    return runTdload(argc, argv);
  if (name == "twbrmcp")
    return runTwbrmcp(argc, argv);
  for (const UtilityTraits &utility : allUtilities())
    if (name == utility.command && !name.empty())
      return runCommandLine(name, "Runs the script on standard input, in place of Teradata's " + name, argc, argv,
                            [&](Command &program) { declareDropIn(program, utility.utility); });
  if (argc == 3 && argv[1] == std::string_view("help") && isDropIn(argv[2])) {
    std::string flag = "--help";
    char *words[] = {argv[2], flag.data(), nullptr};
    return runByName(2, words);
  }
  return runCommandLine("mloadc", "Compiles and runs the scripts of Teradata's load and export utilities", argc, argv,
                        declareCommands);
}

} // namespace
} // namespace mloadc

int main(int argc, char **argv) {
  mloadc::mendInheritedState();
  return mloadc::runByName(argc, argv);
}
