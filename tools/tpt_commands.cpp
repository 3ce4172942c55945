// `tbuild` and `twbrmcp`.
#include "tools/tpt_commands.h"

#include "frontend/lower/transporter/transporter.h"
#include "runtime/job/log/message_file.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "runtime/support/version.h"
#include "tools/configuration.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

namespace mloadc {
namespace {

std::string environmentValue(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// Those of the user's file, and then of the installation's.
std::map<std::string, std::string> transporterSettings() {
  ScriptOptions settings;
  for (const auto &[variable, file] : {std::pair("TWB_ROOT", "/twbcfg.ini"), std::pair("HOME", "/.twbcfg.ini")})
    if (const std::string folder = environmentValue(variable);
        !folder.empty() && access((folder + file).c_str(), F_OK) == 0)
      settings.jobVariables.files.push_back(readScriptFile(folder + file));
  return job::givenVariables(settings);
}

/// Empty if it cannot be made: a job needs no copy of what it prints.
std::string usualLogFolder() {
  const std::string state = environmentValue("XDG_STATE_HOME"), home = environmentValue("HOME");
  if (state.empty() && home.empty())
    return "";
  const std::string folder = (state.empty() ? home + "/.local/state" : state) + "/mloadc/logs";
  std::error_code unwritable;
  std::filesystem::create_directories(folder, unwritable);
  return access(folder.c_str(), W_OK) == 0 ? folder : "";
}

struct Tbuild : TransporterCommand {
  std::string script;
  std::vector<std::string> assignments;
  std::string encoding;

  int run() {
    ScriptFile file = readScriptFile(script);
    const std::string plainName = upperCased(encoding);
    if (plainName.find("16") != std::string::npos && !file.bytes.starts_with("\xFF\xFE") &&
        !file.bytes.starts_with("\xFE\xFF"))
      file.bytes =
          recoded(file.bytes, plainName.ends_with('B') || plainName.ends_with("BE") ? "UTF-16BE" : "UTF-16LE", "UTF-8");
    ScriptOptions options = scriptOptionsFor(std::move(file));
    for (const std::string &text : assignments)
      options.jobVariables.files.push_back({"-u", text});
    for (const std::string &text : assignments)
      hideInCommand(text, job::withoutSecrets(text, options));
    return runScript(std::move(options), job, codegen);
  }
};

void declareTbuild(Command &program) {
  auto &settings = program.state<Tbuild>();
  TransporterOptions &options = settings.job.transporter;
  program.freeShortHelpFlag();
  program.version("-V,--version", fmt::format("mloadc {}, as Parallel Transporter", productVersion()));
  program.option("-f", "FILE", "The job script", settings.script, true);
  program.option("-v", "FILE", "Job variables",
                 [&](const std::string &file) { settings.compile.variableFiles.push_back(file); });
  program.option("-u", "TEXT", "Job variables, such as \"Day='2026-01-05', Limit=4\"; they beat the file's",
                 [&](const std::string &text) { settings.assignments.push_back(text); });
  program.option("-j", "NAME", "The job's name, which its checkpoint has too", options.jobName);
  program.option("-s", "STEP", "Start at this step, by name or by number from 1", options.firstStep);
  program.flag("-n", "Go on after a failed step, which is given up", options.goesOnAfterFailure);
  program.option("-e", "ENCODING", "Of the script, if it is UTF16 without a byte order mark", settings.encoding);
  program.flag("-C", "Deal the rows among the files of a writer's instances", options.dealsRowsRound);
  auto &ignored = program.state<std::string>();
  program.option("-h", "SIZE", "Shared memory; no effect", ignored);
  program.option("-l", "SECONDS", "The latency interval; no effect", ignored);
  program.flag("-d", "Trace; no effect", program.state<bool>());
  program.flag("-o", "Print private logs; no effect", program.state<bool>());
  settings.addOptions(program);
  program.footer(
      "The exit status is the highest of the steps': 0, 4 for a warning, 8 for an error in the script, 12 for\n"
      "any other failure. To restart a job that stopped, run the same command again.\n\n"
      "Example:\n  tbuild -f nightly.tpt -v nightly.vars -j nightly");
  program.action([&] { return settings.run(); });
}

void declareTwbrmcp(Command &program) {
  auto &options = program.state<JobOptions>();
  program.version("-V,--version", fmt::format("mloadc {}, as Parallel Transporter", productVersion()));
  program.positional("JOB", "The job's name, or the login name for jobs that had none", options.transporter.jobName,
                     false);
  addStoresOption(program, options, Utility::Transporter);
  program.footer("It gives the job up, as `mloadc abandon` does, so that its next run starts at the first step.\n"
                 "It keeps the checkpoint of a job whose Stream or Inserter step has committed rows.\n\n"
                 "Example:\n  twbrmcp nightly");
  program.action([&] {
    const std::string jobName = jobNameOf(options.transporter);
    std::vector<std::unique_ptr<Store>> stores;
    stores.push_back(openStore({.location = options.store.location, .create = false}));
    std::set<std::string> seen{options.store.location};
    for (const auto &[system, location] : options.systemStores) {
      try {
        if (seen.insert(location).second)
          stores.push_back(openStore({.location = location, .create = false}));
      } catch (const JobError &error) {
        writeToStandardError(
            fmt::format("twbrmcp: warning: any checkpoint in the store of {} stays: {}\n", system, error.what()));
      }
    }
    const std::string said = removeCheckpoints(stores, jobName);
    fmt::print("{}", said.empty() ? fmt::format("The job {} has no checkpoint.\n", jobName) : said);
    return Success;
  });
}

} // namespace

void TransporterCommand::addOptions(Command &program) {
  program.option("-L", "DIR", "The folder of the job's log (default: ~/.local/state/mloadc/logs)",
                 job.transporter.logFolder);
  program.number("-z", "Seconds between checkpoints", 0, UINT32_MAX,
                 [this](uint64_t seconds) { job.transporter.checkpointSeconds = seconds; });
  auto &ignored = program.state<std::string>();
  program.option("-r", "DIR", "The checkpoint folder; no effect, since checkpoints are in the store", ignored);
  program.option("-R", "N", "Automatic retries; no effect", ignored);
  auto &lastWord = program.state<std::string>();
  program.positional("JOB", "The job's name", lastWord, false);
  program.prepare([this, &lastWord] {
    if (job.transporter.jobName.empty())
      job.transporter.jobName = lastWord;
  });
  program.group("Options of `mloadc run`");
  addJobOptions(program, job, Utility::Transporter);
  addKernelOption(program, codegen);
  addCompileOptions(program, compile);
}

ScriptOptions TransporterCommand::scriptOptionsFor(ScriptFile script) {
  for (const auto &[place, key, value] : readConfiguration(Utility::Transporter))
    if (key == "SCHEMA")
      compile.schemaFiles.push_back(value);
    else if (key == "MAPPATH")
      addPathPrefix(job.paths, value);

  std::map<std::string, std::string> settings = transporterSettings();
  if (const std::string &global = settings["GLOBALATTRIBUTEFILE"]; !global.empty())
    compile.variableFiles.insert(compile.variableFiles.begin(), job.paths.resolve(global));
  std::string &folder = job.transporter.logFolder;
  if (folder.empty())
    folder = settings["LOGDIRECTORY"].empty() ? usualLogFolder() : settings["LOGDIRECTORY"];
  compile.utility = Utility::Transporter;
  job.scriptName = script.name;
  return scriptOptionsOf(std::move(script), compile, job.paths);
}

void TransporterCommand::hideInCommand(const std::string &argument, const std::string &shown) {
  for (std::string &word : job.command)
    if (!argument.empty() &&
        (word == argument || (word.size() > 2 && word.starts_with('-') && word.substr(2) == argument)))
      word.replace(word.size() - argument.size(), argument.size(), shown);
}

int runTbuild(int argc, char **argv) {
  return runCommandLine("tbuild", "Runs a Parallel Transporter job, in place of Teradata's tbuild", argc, argv,
                        declareTbuild);
}

int runTwbrmcp(int argc, char **argv) {
  return runCommandLine("twbrmcp",
                        "Removes the checkpoint of a Parallel Transporter job, in place of Teradata's twbrmcp", argc,
                        argv, declareTwbrmcp);
}

} // namespace mloadc
