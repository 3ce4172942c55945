// `tdload` writes a job of one step from its variables, and runs it. The templates find all else among the variables.
#include "frontend/lower/transporter/transporter.h"
#include "frontend/sema/context.h"
#include "frontend/syntax/ast.h"
#include "runtime/job/log/message_file.h"
#include "runtime/job/session.h"
#include "runtime/job/transporter/checkpoint.h"
#include "runtime/load/state/utility_lock.h"
#include "runtime/support/digest.h"
#include "runtime/support/nearest_name.h"
#include "runtime/support/text.h"
#include "runtime/support/version.h"
#include "tools/tpt_commands.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

/// This also makes `p` a secret, which no message shows.
constexpr std::string_view passwordByItsFlag = "SET TargetUserPassword = @p;\n";

struct VariableFlag {
  std::string letter, valueName, help;
  std::vector<std::string> variables;
};

const std::vector<VariableFlag> variableFlags{
    {"f", "FILE", "The file to load", {"SOURCEFILENAME"}},
    {"t", "TABLE", "The table to load", {"TARGETTABLE"}},
    {"h", "SYSTEM", "The system to log on to", {"TARGETTDPID"}},
    {"u", "USER", "The user", {"TARGETUSERNAME"}},
    {"p", "PASSWORD", "The user's password", {"TARGETUSERPASSWORD"}},
    {"d", "TEXT", "The delimiter, or TAB (default: a comma)", {"SOURCETEXTDELIMITER", "TARGETTEXTDELIMITER"}},
};

std::string_view loaderOf(TaskKind kind) {
  return kind == TaskKind::FastLoad ? "$LOAD" : kind == TaskKind::TPump ? "$STREAM" : "$UPDATE";
}

class Tdload : public TransporterCommand {
public:
  int run() {
    options = scriptOptionsFor({"tdload", ""});
    options.script.bytes = passwordByItsFlag;
    options.jobVariables.defines = job.variables;
    variables = job::givenVariables(options);
    takeShortNames();
    warnOfUnusedVariables();
    hideInCommand(password, "...");
    chooseProducer();
    job.transporter.digest = digestOf(sourceAndTarget());

    const bool toFile = hasAny({"TARGETFILENAME", "FILEWRITERFILENAME", "DCCFILENAME"});
    const bool toTable =
        std::ranges::any_of(variables, [](const auto &one) { return one.first.ends_with("TARGETTABLE"); });
    if (toFile == toTable)
      throw JobError(toFile ? "the target is a file and a table; give only one of TargetFileName and TargetTable"
                            : "there is no target; give `-t TABLE`, or the variable TargetTable or TargetFileName",
                     UserError);
    // No file is involved, so the character set that loses nothing is the right one.
    if (toTable && !producer.starts_with("$FILE") && !options.rules.charset.named)
      options.rules.charset = charsetNamed("UTF8");
    options.script.bytes = scriptFor(toFile ? "$FILE_WRITER[@FileWriterInstances]" : chooseLoader());
    return runScript(options, job, codegen);
  }

  std::string password;

private:
  bool hasAny(std::initializer_list<const char *> names) const {
    return std::ranges::any_of(names, [&](const char *name) { return variables.contains(name); });
  }

  bool hasOwnVariable(std::string_view prefix) const {
    return std::ranges::any_of(variables, [&](const auto &one) { return one.first.starts_with(prefix); });
  }

  std::string valueOf(const std::string &name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? "" : found->second;
  }

  /// A file of variables may name them by their flags, as in `f = 'parts.csv'`.
  void takeShortNames() {
    for (const VariableFlag &flag : variableFlags)
      if (const auto given = variables.extract(upperCased(flag.letter)))
        for (const std::string &name : flag.variables)
          if (variables.try_emplace(name, given.mapped()).second)
            job.variables[name] = options.jobVariables.defines[name] = given.mapped();
    if (const auto charset = variables.extract("C"); charset && !options.rules.charset.named)
      options.rules.charset = charsetNamed(charset.mapped());
  }

  void warnOfUnusedVariables() const {
    std::vector<std::string> known = job::templateVariables();
    known.insert(known.end(), {"SourceTable", "InsertStmt", "FileWriterInstances"});
    for (const auto &[name, value] : variables) {
      if (std::ranges::any_of(known, [&name](const std::string &one) { return sameName(one, name); }) ||
          name.ends_with("INSTANCES"))
        continue;
      const std::optional<std::string> nearest = nearestName(name, known);
      if (name.ends_with("STAGINGTABLE"))
        writeToStandardError("tdload: warning: no staging table is made: the rows go straight to the target\n");
      // A file may serve other jobs too.
      else if (nearest || job.variables.contains(name))
        writeToStandardError(fmt::format("tdload: warning: the variable {} has no effect\n{}", name,
                                         nearest ? fmt::format("hint: did you mean `{}`?\n", *nearest) : ""));
    }
  }

  /// What tells two jobs without a name apart, whichever operator each gets.
  std::string sourceAndTarget() const {
    std::string text;
    for (const auto &[name, value] : variables)
      if (name.ends_with("TABLE") || name.ends_with("FILENAME") || name.ends_with("STMT") || name.ends_with("PATH"))
        text += fmt::format("{}={};", name, value);
    return text;
  }

  void chooseProducer() {
    const bool fromFile = hasAny({"SOURCEFILENAME", "FILEREADERFILENAME", "DCPFILENAME"});
    const bool fromQuery = hasAny({"SELECTSTMT", "SOURCESELECTSTMT", "EXPORTSELECTSTMT", "SELECTORSELECTSTMT"});
    const bool fromTable = hasAny({"SOURCETABLE"});
    if (fromFile == (fromQuery || fromTable))
      throw JobError(fromFile
                         ? "the source is a file and a table; give SourceFileName, or else SourceTable or SelectStmt"
                         : "there is no source; give `-f FILE`, or the variable SourceTable or SelectStmt",
                     UserError);
    if (fromQuery && fromTable)
      writeToStandardError("tdload: warning: SourceTable is ignored, since SelectStmt is given\n");
    producer = fromFile ? "$FILE_READER" : hasOwnVariable("SELECTOR") ? "$SELECTOR" : "$EXPORT";
    if (fromTable && !fromQuery)
      producer += " ATTR (SelectStmt = 'SELECT * FROM ' || @SourceTable)";
  }

  std::string scriptFor(std::string_view consumer) const {
    const std::string_view statement = consumer.starts_with("$FILE") ? ""
                                       : hasAny({"INSERTSTMT"})      ? "(@InsertStmt)"
                                                                     : "$INSERT";
    return fmt::format("DEFINE JOB tdload (\n"
                       "{}"
                       "SET SourceTextDelimiter = ',';\n"
                       "SET TargetTextDelimiter = ',';\n"
                       "{}"
                       "APPLY {} TO OPERATOR ({})\n"
                       "SELECT * FROM OPERATOR ({});\n"
                       ");\n",
                       passwordByItsFlag,
                       hasAny({"SOURCETDPID", "SOURCEUSERNAME"}) ? ""
                                                                 : "SET SourceTdpId = @TargetTdpId;\n"
                                                                   "SET SourceUserName = @TargetUserName;\n"
                                                                   "SET SourceUserPassword = @TargetUserPassword;\n",
                       statement, consumer, producer);
  }

  /// Whether the target has nothing that the operator refuses. It gives the target's name too.
  bool suits(std::string_view loader, Store &store, std::optional<TableName> &target) const {
    ScriptOptions trial = options;
    trial.script.bytes = scriptFor(loader);
    const auto noteTarget = [&](const ast::Statement &statement, const SemaContext &context) {
      if (const auto *insert = std::get_if<ast::Insert>(&statement.body))
        target = context.qualified(insert->table);
    };
    const CompiledScript script =
        compileAhead(trial, {.purpose = AheadPurpose::Check, .store = &store, .onStatement = noteTarget});
    return std::ranges::none_of(script.diagnostics, [](const Diagnostic &one) {
      return one.problem == Problem::UnloadableTable || one.problem == Problem::WrongObjectKind;
    });
  }

  std::string chooseLoader() {
    for (const std::string_view name : {"INSERTER", "STREAM", "UPDATE", "LOAD"})
      if (hasOwnVariable(name))
        return fmt::format("${}", name);
    StoreOptions place =
        storeOfLogon(job, {valueOf("TARGETTDPID"), valueOf("TARGETUSERNAME"), valueOf("TARGETUSERPASSWORD")});
    place.create = false;
    const std::unique_ptr<Store> store = openStore(place);
    // A restart goes on with the operator that began, whatever the table holds by now.
    if (const std::optional<TaskKind> kind = latestLoadIn(*store, checkpointNameOf(job.transporter, 0)))
      return std::string(loaderOf(*kind));

    // Without a user, the job's own default database is the login name.
    if (!hasAny({"TARGETUSERNAME"}))
      options.jobVariables.defines["TARGETUSERNAME"] = jobNameOf({});
    std::optional<TableName> target;
    const bool mayLoad = suits("$LOAD", *store, target);
    const std::optional<Table> table = target ? store->findTable(*target) : std::nullopt;
    if (const std::optional<UtilityLock> flag = table ? findUtilityLock(*store, table->name) : std::nullopt)
      return std::string(loaderOf(flag->kind));
    if (mayLoad && (!table || store->read(table->name)->isEmpty()))
      return "$LOAD";
    return suits("$UPDATE", *store, target) ? "$UPDATE" : "$STREAM";
  }

  ScriptOptions options;
  std::map<std::string, std::string> variables;
  std::string producer;
};

void declareTdload(Command &program) {
  auto &settings = program.state<Tdload>();
  program.freeShortHelpFlag();
  program.version("-V,--version", fmt::format("mloadc {}, as Parallel Transporter", productVersion()));
  for (const VariableFlag &flag : variableFlags)
    program.option("-" + flag.letter, flag.valueName, flag.help, [&settings, &flag](const std::string &value) {
      // An empty variable of the shell, without quotes, would make the password the job's name.
      if (flag.letter != "p" && value.size() == 2 && value[0] == '-' &&
          std::isalpha(static_cast<unsigned char>(value[1])))
        throw JobError(fmt::format("-{} has no value before the next option", flag.letter), UserError);
      for (const std::string &name : flag.variables)
        settings.job.variables[name] = value;
      if (flag.letter == "p")
        settings.password = value;
    });
  program.option("-c", "NAME", "The character set of the file",
                 [&](const std::string &name) { settings.compile.rules.charset = charsetNamed(name); });
  program.option("-j", "FILE", "Job variables",
                 [&](const std::string &file) { settings.compile.variableFiles.push_back(file); });
  program.flag("-x", "Trace; no effect", program.state<bool>());
  settings.addOptions(program);
  program.footer("Any job variable can also be given as `--Name VALUE`. The exit status is that of tbuild.\n\n"
                 "Examples:\n"
                 "  tdload -f parts.csv -t stock.parts -u stock --SourceSkipRows 1\n"
                 "  tdload --SourceTable stock.parts --TargetFileName parts.csv");
  program.action([&] { return settings.run(); });
}

/// No option of mloadc's own has a capital.
bool namesVariable(std::string_view argument) {
  const std::string_view name = argument.substr(0, argument.find('='));
  return name.starts_with("--") && name != lowerCased(name);
}

} // namespace

int runTdload(int argc, char **argv) {
  std::vector<std::string> words;
  for (int index = 0; index < argc; ++index) {
    const std::string word = argv[index];
    if (!namesVariable(word))
      words.push_back(word);
    else if (sameName(word, "--DefaultStagingTable"))
      words.insert(words.end(), {"-D", "DefaultStagingTable=Yes"});
    else if (word.find('=') != std::string::npos || index + 1 == argc || namesVariable(argv[index + 1]))
      words.insert(words.end(), {"-D", word.substr(2)});
    else
      words.insert(words.end(), {"-D", word.substr(2) + "=" + argv[++index]});
  }
  std::vector<char *> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
  return runCommandLine("tdload", "Loads or exports one table, in place of Teradata's tdload",
                        static_cast<int>(arguments.size()), arguments.data(), declareTdload);
}

} // namespace mloadc
