#include "tools/options.h"

#include "runtime/input/format/framing.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/errors.h"
#include "runtime/support/machine_limits.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "runtime/support/warning.h"
#include "runtime/values/time_zone.h"
#include "tools/configuration.h"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace mloadc {
namespace {

std::pair<std::string, std::string> splitAtEquals(const std::string &text, std::string_view form) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw JobError(fmt::format("expected {}", form), UserError);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

/// What the configuration file says of stores.
struct ConfiguredStores {
  std::optional<std::string> usual;
  std::map<std::string, std::string> bySystem;
};

ConfiguredStores configuredStores(Utility utility) {
  constexpr std::string_view prefix = "STORE.";
  ConfiguredStores stores;
  for (const ConfigurationEntry &entry : readConfiguration(utility)) {
    if (entry.key == "STORE")
      stores.usual = entry.value;
    else if (entry.key.starts_with(prefix))
      stores.bySystem[entry.key.substr(prefix.size())] = entry.value;
  }
  return stores;
}

void addStoreOptionFor(Command &command, StoreOptions &store, Utility utility,
                       std::map<std::string, std::string> *systemStores) {
  command.option("--store", "DIR", "The store (default: $MLOADC_STORE, else ./mloadc.store)",
                 [&store](const std::string &location) {
                   if (location.empty())
                     throw JobError("the store's name is empty", UserError);
                   store.location = location;
                 });
  command.prepare([&store, utility, systemStores] {
    if (!store.location.empty())
      return;
    const ConfiguredStores configured = configuredStores(utility);
    const char *inherited = std::getenv("MLOADC_STORE");
    store.location = inherited && *inherited ? inherited : configured.usual.value_or("mloadc.store");
    if (systemStores)
      *systemStores = configured.bySystem;
  });
}

int zoneMinutesOf(const std::string &text) {
  if (text.size() != 6 || (text[0] != '+' && text[0] != '-') || text[3] != ':')
    throw JobError(fmt::format("`{}` is not a displacement such as +01:00 or -05:30, nor a name in the system's zone "
                               "data, such as America/New_York",
                               text),
                   UserError);
  const auto minutes =
      static_cast<int>(60 * wholeNumber(text.substr(1, 2), 0, 14) + wholeNumber(text.substr(4), 0, 59));
  return text[0] == '-' ? -minutes : minutes;
}

FixedClock fixedClockOf(const std::string &text) {
  constexpr std::string_view forms[] = {"%E4Y-%m-%d", "%E4Y-%m-%d %H:%M", "%E4Y-%m-%d %H:%M:%E*S",
                                        "%E4Y-%m-%d %H:%M:%E*S%Ez"};
  std::string spaced = text;
  std::ranges::replace(spaced, 'T', ' ');
  for (const std::string_view form : forms) {
    absl::Time time;
    if (!absl::ParseTime({form.data(), form.size()}, spaced, &time, nullptr))
      continue;
    const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
    if (year >= 1 && year <= 9999)
      return {.micros = absl::ToUnixMicros(time), .namesZone = form.ends_with('z')};
  }
  throw JobError(fmt::format("`{}` is not a timestamp such as '2026-01-05 09:00:00'", text), UserError);
}

void addConditions(FailOn &failOn, const std::string &list) {
  // The comma makes an empty list one empty word, which is refused.
  const std::string words = list.empty() ? "," : lowerCased(list);
  for (const auto part : std::views::split(words, ',')) {
    const std::string_view word = withoutOuterSpace({part.begin(), part.end()});
    if (word != "rejects" && word != "warnings" && word != "sql")
      throw JobError(fmt::format("`{}` is not one of rejects, warnings and sql", word), UserError);
    (word == "rejects" ? failOn.rejects : word == "warnings" ? failOn.warnings : failOn.sql) = true;
  }
}

void addSiteOptions(Command &command, DataRules &rules) {
  command.group("Settings of the Teradata system that the job was written for");
  command.number("--century-break", "Two-digit years below this are 20xx (default: 0)", 0, 100,
                 [&rules](uint64_t year) { rules.centuryBreak = year; });
  command.option("--date-format", "FORMAT", "The default format of dates (default: YY/MM/DD)", rules.dateFormat);
  addTimeZoneOption(command, rules);
  command.option("--max-decimal", "15|18|38", "MaxDecimal (default: 38)", [&rules](const std::string &text) {
    if (text != "15" && text != "18" && text != "38")
      throw JobError(fmt::format("`{}` is not one of 15|18|38", text), UserError);
    rules.maxDecimal = wholeNumber(text, 15, 38);
  });
  command.flag("--round-half-away", "RoundHalfwayMagUp: halves round away from zero, not to even", rules.roundHalfAway);
  command.flag("--discard-duplicate-keys", "MLoadDiscardDupRowUPI: IGNORE DUPLICATE covers unique keys too",
               rules.discardDuplicateKeys);
  auto &repertoire = command.state<std::string>();
  command.choice("--server-charset", "Of a column that names none (default: latin)", {"latin", "unicode"}, repertoire);
  command.prepare([&] { rules.defaultRepertoire = repertoire == "unicode" ? Repertoire::Unicode : Repertoire::Latin; });
  command.group("Options");
}

} // namespace

void addStoreOption(Command &command, StoreOptions &store) {
  addStoreOptionFor(command, store, Utility::MultiLoad, nullptr);
}

void addVariableOption(Command &command, std::map<std::string, std::string> &variables) {
  command.option("-D", "NAME=VALUE", "Set &NAME", [&variables](const std::string &text) {
    const auto [name, value] = splitAtEquals(text, "NAME=VALUE");
    if (!std::ranges::all_of(name, isVariableCharacter))
      throw JobError(fmt::format("`{}` is not a name of letters, digits and _$#", name), UserError);
    if (isSystemVariable(name))
      throw JobError(fmt::format("&{} is a system variable, and cannot be given a value", name), UserError);
    variables[upperCased(name)] = value;
  });
}

void addPathPrefix(PathMap &paths, const std::string &mapping) {
  paths.prefixes.push_back(splitAtEquals(mapping, "FROM=TO"));
}

void addPathOption(Command &command, PathMap &paths) {
  command.option("--map-path", "FROM=TO", "Rewrite the start of the script's paths",
                 [&paths](const std::string &mapping) { addPathPrefix(paths, mapping); });
}

void addRecordLengthOption(Command &command, RecordLengths &lengths) {
  command.option("--lrecl", "[FILE=]N", "The length of fixed records, if it is not the layout's; may be repeated",
                 [&lengths](const std::string &text) {
                   const size_t equals = text.rfind('=');
                   if (equals == std::string::npos)
                     lengths.ofOtherFiles = wholeNumber(text, 1, maxRecordBytes);
                   else if (equals == 0)
                     throw JobError("expected N or FILE=N", UserError);
                   else
                     lengths.byFile.emplace_back(text.substr(0, equals),
                                                 wholeNumber(text.substr(equals + 1), 1, maxRecordBytes));
                 });
}

void addResourceOptions(Command &command, Resources &resources) {
  resources = defaultResources();
  command.number("--threads", "The most threads to use (default: one for each processor)", 1, 1024,
                 [&resources](uint64_t threads) { resources.threads = threads; });
  command.size("--memory", "The bound on memory for rows (default: 512M, or half a cgroup's limit)", uint64_t{1} << 20,
               resources.memoryBytes);
}

void addWarningOption(Command &command, std::set<std::string> &silenced) {
  command.option("--no-warn", "KIND", "Give no warning of this kind; may be repeated",
                 [&silenced](const std::string &kind) {
                   if (!findWarningKind(kind))
                     throw JobError(fmt::format("no kind of warning is named `{}`; the kinds are {}", kind,
                                                fmt::join(allWarningNames(), ", ")),
                                    UserError);
                   silenced.insert(kind);
                 });
}

void addTimeZoneOption(Command &command, DataRules &rules) {
  command.option("--time-zone", "ZONE", "The session's time zone, as +HH:MM or by name (default: +00:00)",
                 [&rules](const std::string &text) {
                   rules.zoneName = isZoneName(text) ? text : "";
                   rules.zoneMinutes = rules.zoneName.empty() ? zoneMinutesOf(text) : 0;
                 });
}

void addClockOption(Command &command, std::optional<FixedClock> &now) {
  command.option("--now", "TIMESTAMP", "Stop the clock of CURRENT_DATE, &SYSDATE and the like at this time",
                 [&now](const std::string &text) { now = fixedClockOf(text); });
}

void addStoresOption(Command &command, JobOptions &options, Utility utility) {
  addStoreOptionFor(command, options.store, utility, &options.systemStores);
}

void addJobOptions(Command &command, JobOptions &options, Utility utility) {
  options.command = command.arguments();
  addStoresOption(command, options, utility);
  command.number("--amps", "The number of AMPs of a new store (default: 4)", 1, 128,
                 [&options](uint64_t amps) { options.store.amps = amps; });
  addVariableOption(command, options.variables);
  addPathOption(command, options.paths);
  addRecordLengthOption(command, options.recordLengths);
  addResourceOptions(command, options.resources);
  command.option("--report", "FILE", "Write what the job did as JSON, even if it fails", options.reportFile);
  command.flag("--brief", "Print a few lines and a table of counts in place of the log", options.summaryOnly);
  command.option("--fail-on", "LIST", "Give return code 4 for any of rejects,warnings,sql",
                 [&options](const std::string &list) { addConditions(options.failOn, list); });
  addClockOption(command, options.now);
  addWarningOption(command, options.silencedWarnings);
  command.flag("--override", "Restart though the log table was lost, or a finished task's input has changed",
               options.overrideLog);
  if (utility == Utility::MultiLoad)
    command.option("--job-name", "NAME", "Of a TPT job, as `tbuild -j`: its checkpoint has this name",
                   options.transporter.jobName);
  auto &offset = command.state<std::string>();
  command.choice("--notify-offset", "Where a NOTIFY exit finds an event's data (default: 8)", {"4", "8"}, offset);
  command.prepare([&] { options.notifyDataOffset = offset == "4" ? 4 : 8; });
}

ClientCharset charsetNamed(const std::string &name) {
  std::optional<ClientCharset> charset = findCharset(name);
  if (!charset)
    throw JobError(fmt::format("no character set is named `{}`; try ASCII, LATIN, UTF8, UTF16 or EBCDIC037_0E", name),
                   UserError);
  charset->named = true;
  return *charset;
}

void addCompileOptions(Command &command, CompileSettings &settings) {
  command.option("--schema", "FILE", "Teradata DDL, as SHOW TABLE prints it; may be repeated",
                 [&settings](const std::string &file) { settings.schemaFiles.push_back(file); });
  command.option("--charset", "NAME", "Of the input: ASCII (default), LATIN, UTF8, UTF16, EBCDIC037_0E...",
                 [&settings](const std::string &name) { settings.rules.charset = charsetNamed(name); });
  command.flag("--strict", "Allow no spelling or file that Teradata would refuse", settings.rules.strict);
  command.option("--skip-call", "NAME", "Pass over CALLs of this procedure; it may have * and may be repeated",
                 [&settings](const std::string &name) { settings.skippedCalls.push_back(name); });
  addSiteOptions(command, settings.rules);
}

void addUtilityOption(Command &command, CompileSettings &settings) {
  constexpr std::string_view names = "mload, fastload, tpump, bteq, fexp or tbuild";
  command.option("--job-variables", "FILE", "Of a TPT job, as `tbuild -v`; may be repeated",
                 [&settings](const std::string &file) { settings.variableFiles.push_back(file); });
  command.option("--utility", "NAME", fmt::format("{} (default: as the script's commands tell)", names),
                 [&settings, names](const std::string &name) {
                   for (const UtilityTraits &utility : allUtilities())
                     if (!utility.command.empty() && (sameName(name, utility.command) || sameName(name, utility.name)))
                       settings.utility = utility.utility;
                   if (!settings.utility)
                     throw JobError(fmt::format("`{}` is not {}", name, names), UserError);
                 });
}

} // namespace mloadc
