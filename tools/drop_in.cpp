// Flags come first, then the script, then the configuration file.
#include "tools/drop_in.h"

#include "runtime/job/log/job_log.h"
#include "runtime/script/bteq_splitter.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "runtime/support/version.h"
#include "tools/configuration.h"
#include "tools/scripts.h"
#include "tools/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>

namespace mloadc {
namespace {

struct DropIn {
  Utility utility = Utility::MultiLoad;
  JobOptions job;
  CompileSettings compile;
  CodegenOptions codegen;
  std::string firstCommand;
  std::optional<std::string> scriptEncoding;
  std::optional<std::string> logEncoding;
};

constexpr uint64_t mostSessions = 32767;

/// As iconv names it, or empty for one that needs no conversion.
std::string encodingNamed(const std::string &name) {
  std::string plain = upperCased(name);
  std::erase_if(plain, [](char c) { return c == '-' || c == '_'; });
  if (plain == "ASCII" || plain == "UTF8")
    return "";
  if (plain == "UTF16" || plain == "UTF16LE")
    return "UTF-16LE";
  if (plain == "UTF16BE")
    return "UTF-16BE";
  throw JobError(fmt::format("`{}` is not one of ASCII, UTF8, UTF16, UTF16-LE and UTF16-BE", beforeAnyPassword(name)),
                 UserError);
}

size_t indexAmong(const std::string &value, std::initializer_list<std::string_view> choices) {
  const auto *found = std::ranges::find(choices, upperCased(value));
  if (found == choices.end())
    throw JobError(fmt::format("`{}` is not a value that it takes", value), UserError);
  return found - choices.begin();
}

bool switchedOn(const std::string &value) { return indexAmong(value, {"OFF", "ON"}) == 1; }

void configureCharset(DropIn &settings, const std::string &name) {
  ClientCharset charset = charsetNamed(name);
  // SET SESSION CHARSET gives way only to a named set.
  charset.named = !traitsOf(settings.utility).scriptBeatsConfiguredCharset;
  if (!settings.compile.rules.charset.named)
    settings.compile.rules.charset = charset;
}

void configure(DropIn &settings, const std::string &key, const std::string &value) {
  constexpr std::string_view withoutEffect[] = {"BUFSIZE",           "CONFIGERRORS",         "DATAENCRYPTION",
                                                "RETRYFIRSTCONNECT", "RETRYCONNECTINTERVAL", "RETRYOTHERCONNECT"};
  JobOptions &job = settings.job;
  if (!key.empty() && value.empty())
    throw JobError("it has no value");
  if (key == "BRIEF")
    job.brief = switchedOn(value) || job.brief;
  else if (key == "CHARSET")
    configureCharset(settings, value);
  else if (key == "ERRLOG")
    job.errorLog = job.errorLog.empty() ? value : job.errorLog;
  else if (key == "MAXSESS" || key == "MINSESS")
    (key == "MAXSESS" ? job.configured.maxSessions : job.configured.minSessions) = wholeNumber(value, 1, mostSessions);
  else if (key == "TENACITY" || key == "SLEEP")
    (key == "SLEEP" ? job.configured.sleepMinutes : job.configured.tenacityHours) = wholeNumber(value, 0, 9999);
  else if (key == "AMPCHECK")
    job.defaultAmpCheck = static_cast<AmpCheck>(indexAmong(value, {"NONE", "APPLY", "ALL"}));
  else if (key == "IFORMAT")
    settings.scriptEncoding = settings.scriptEncoding.value_or(encodingNamed(value));
  else if (key == "OFORMAT")
    settings.logEncoding = settings.logEncoding.value_or(encodingNamed(value));
  else if (key == "SCHEMA")
    settings.compile.schemaFiles.push_back(value);
  else if (key == "MAPPATH")
    addPathPrefix(job.paths, value);
  else if (key == "MATCHLEN" || key == "INMODRETURN" || key == "CALLINMODFORFINALCKP") {
    if (switchedOn(value))
      throw JobError("only OFF is supported");
  } else if (key != "STORE" && !key.starts_with("STORE.") && std::ranges::count(withoutEffect, key) == 0)
    throw JobError(key.empty() ? "expected KEY=value" : "there is no such setting");
}

void applyConfiguration(DropIn &settings) {
  const std::vector<ConfigurationEntry> entries = readConfiguration(settings.utility);
  const bool lenient = std::ranges::any_of(entries, [](const ConfigurationEntry &entry) {
    return entry.key == "CONFIGERRORS" && sameName(entry.value, "IGNORE");
  });
  for (const auto &[place, key, value] : entries) {
    try {
      configure(settings, key, value);
    } catch (const JobError &error) {
      const std::string text = fmt::format("{}{}{}", key, key.empty() ? "" : ": ", error.what());
      if (!lenient)
        throw JobError(fmt::format("{}: {}; CONFIGERRORS=IGNORE passes over such entries", place, text), UserError);
      writeToStandardError(fmt::format("{}: warning: {}\n", place, text));
    }
  }
}

/// The file that standard input was redirected from, or failing that a word for the user to replace.
std::string standardInputName() {
  std::error_code unknown;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/fd/0", unknown);
  return std::filesystem::is_regular_file(path, unknown) ? path.string() : "SCRIPT";
}

int runDropIn(DropIn &settings) {
  // BTEQ has no file of its own, and takes only the stores from MultiLoad's.
  if (settings.utility != Utility::Bteq)
    applyConfiguration(settings);
  const bool onlyFirstCommand = !settings.firstCommand.empty() && isatty(STDIN_FILENO);
  settings.job.interactive = settings.utility == Utility::Bteq && isatty(STDIN_FILENO);
  ScriptFile file = onlyFirstCommand || settings.job.interactive ? ScriptFile{"<stdin>", ""} : readScriptFile("-");
  const bool hasByteOrderMark = file.bytes.starts_with("\xFF\xFE") || file.bytes.starts_with("\xFE\xFF");
  if (!settings.scriptEncoding.value_or("").empty() && !hasByteOrderMark)
    file.bytes = recoded(file.bytes, *settings.scriptEncoding, "UTF-8");
  settings.job.logEncoding = settings.logEncoding.value_or("");
  settings.job.scriptName = file.name;
  settings.job.standardInput = file.bytes.empty() ? "" : standardInputName();
  ScriptOptions script = scriptOptionsOf(std::move(file), settings.compile, settings.job.paths);
  script.firstCommand = settings.firstCommand;
  script.utility = settings.utility;
  if (settings.job.interactive)
    script.prompt = promptForBteq;
  return runScript(script, settings.job, settings.codegen);
}

void addBteqFlags(Command &program, DropIn &settings) {
  program.option("-c", "NAME", "The session's character set",
                 [&](const std::string &name) { settings.compile.rules.charset = charsetNamed(name); });
  program.option("-e", "ENCODING", "Of the script and the log", [&](const std::string &name) {
    settings.scriptEncoding = settings.logEncoding = encodingNamed(name);
  });
  program.flag("-m", "Take the encoding from the locale; no effect", program.state<bool>());
  auto &words = program.state<std::vector<std::string>>();
  program.trailingWords("COMMAND", "Run this first, such as .LOGON system/user,password", beginsBteqCommand, words);
  program.prepare([&] {
    settings.firstCommand = fmt::format("{}", fmt::join(words, " "));
    // A job may store its command line.
    for (const std::string &word : words)
      std::ranges::replace(settings.job.command, word, std::string("..."));
  });
}

void addTeradataFlags(Command &program, DropIn &settings) {
  JobOptions &job = settings.job;
  const auto ignoreNumber = [](uint64_t) {};
  program.option("-c", "NAME", "The character set of the input",
                 [&](const std::string &name) { settings.compile.rules.charset = charsetNamed(name); });
  program.option("-e", "FILE", "Also add the log's error messages to this file", job.errorLog);
  program.option("-i", "ENCODING", "Of the script",
                 [&](const std::string &name) { settings.scriptEncoding = encodingNamed(name); });
  program.option("-u", "ENCODING", "Of the log",
                 [&](const std::string &name) { settings.logEncoding = encodingNamed(name); });
  program.number("-M", "The most sessions", 1, mostSessions, [&](uint64_t most) { job.flagged.maxSessions = most; });
  program.number("-N", "The fewest sessions", 1, mostSessions,
                 [&](uint64_t least) { job.flagged.minSessions = least; });
  const auto has = [&](char flag) { return traitsOf(settings.utility).ownFlags.find(flag) != std::string_view::npos; };
  if (has('s'))
    program.number("-s", "SLEEP, in minutes", 1, 9999, [&](uint64_t minutes) { job.flagged.sleepMinutes = minutes; });
  if (has('t'))
    program.number("-t", "TENACITY, in hours", 0, 9999, [&](uint64_t hours) { job.flagged.tenacityHours = hours; });
  if (traitsOf(settings.utility).wording == LogWording::FastLoad)
    program.number("-b", "The buffer size; no effect", 0, UINT32_MAX, ignoreNumber);
  else
    program.flag("-b", "Write a brief log", job.brief);
  if (has('r'))
    program.option("-r", "COMMAND", "Run this first, such as '.RUN FILE logon.txt;'", settings.firstCommand);
  if (has('f'))
    program.number("-f", "The number of buffers; no effect", 0, UINT32_MAX, ignoreNumber);
  if (has('d'))
    program.number("-d", "The periodicity; no effect", 0, UINT32_MAX, ignoreNumber);
  if (has('m'))
    program.flag("-m", "Keep the macros; no effect", program.state<bool>());
  program.flag("-v", "Verbose; no effect", program.state<bool>());
  program.flag("-y", "Encrypt network traffic; no effect", program.state<bool>());
}

} // namespace

void declareDropIn(Command &program, Utility utility) {
  auto &settings = program.state<DropIn>();
  settings.utility = utility;
  program.version("-V,--version", fmt::format("mloadc {}, as {}", productVersion(), traitsOf(utility).name));
  (utility == Utility::Bteq ? addBteqFlags : addTeradataFlags)(program, settings);
  program.group("Options of `mloadc run`");
  addJobOptions(program, settings.job, utility);
  addKernelOption(program, settings.codegen);
  addCompileOptions(program, settings.compile);
  const std::string_view name = traitsOf(utility).command;
  program.footer(fmt::format("The exit status is the job's return code.\n\n"
                             "Example:\n  {} -c UTF8 --schema tables.sql < script > log",
                             name));
  program.adviseOnStrayWord([name](const std::string &word) {
    return fmt::format("it reads the script from standard input: `{} < {}`", name, word);
  });
  program.action([&] { return runDropIn(settings); });
}

} // namespace mloadc
