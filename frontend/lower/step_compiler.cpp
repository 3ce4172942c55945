#include "frontend/lower/step_compiler.h"

#include "frontend/lower/dialect.h"
#include "frontend/lower/script_values.h"
#include "frontend/lower/secret_variables.h"
#include "frontend/lower/using.h"
#include "frontend/sema/load/declaration.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/text.h"
#include "runtime/support/version.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mloadc {
namespace {

constexpr size_t maxIfDepth = 256;

constexpr std::string_view fastLoadHelp =
    "Commands: AXSMOD, BEGIN LOADING, CLEAR, DATEFORM, DEFINE, END LOADING, ERRLIMIT, HELP [TABLE], LOGDATA, LOGMECH,\n"
    "LOGOFF, LOGON, NOTIFY, OS, QUIT, RECORD, RUN, SESSIONS, SET RECORD, SET SESSION CHARSET, SHOW [VERSIONS], SLEEP,\n"
    "TENACITY\n"
    "SQL: CREATE TABLE, DATABASE, DELETE, DROP TABLE, INSERT, SET QUERY_BAND";

bool fastLoadAccepts(const ast::StatementBody &sql) {
  if (const auto *drop = std::get_if<ast::DropObject>(&sql))
    return drop->kind == ObjectKind::Table;
  if (const auto *inert = std::get_if<ast::InertSql>(&sql))
    return inert->what == "SET";
  return std::holds_alternative<ast::CreateTable>(sql) || std::holds_alternative<ast::SetDatabase>(sql) ||
         std::holds_alternative<ast::SetPassThrough>(sql) || std::holds_alternative<ast::Delete>(sql);
}

/// Of a statement that the load builder takes.
bool needsTask(const ast::Statement &statement) {
  return holdsOneOf<ast::EndTask, ast::DmlLabel, ast::Import, ast::PauseAcquisition, ast::ExportCommand, ast::Insert,
                    ast::Query>(statement);
}

/// The objects that a step looks for only when it runs.
std::vector<TableName> namesLeftToStore(const StepAction &action) {
  if (const auto *inert = std::get_if<step::InertSql>(&action))
    return inert->needs;
  if (const auto *release = std::get_if<step::ReleaseMload>(&action))
    return release->tables;
  if (const auto *drop = std::get_if<step::Drop>(&action))
    return {drop->name};
  if (const auto *rename = std::get_if<step::Rename>(&action))
    return {rename->from, rename->to};
  const auto *create = std::get_if<step::Create>(&action);
  std::vector<TableName> names = create ? create->object.subjects : std::vector<TableName>();
  if (create && !create->replace)
    names.push_back(create->object.name);
  return names;
}

constexpr std::string_view utilityAdvice = "this was read as a MultiLoad script; if it is BTEQ's, add `--utility bteq`";

/// Adds that to the latest diagnostic.
void adviseOnUtility(Diagnostics &diagnostics) {
  std::vector<Diagnostic> reported = diagnostics.take();
  if (!reported.empty())
    reported.back().hint(std::string(utilityAdvice));
  for (Diagnostic &diagnostic : reported)
    diagnostics.add(std::move(diagnostic));
}

std::unique_ptr<LoadBuilder> builderFor(const UtilityTraits &utility, const SemaContext &context) {
  if (utility.exports)
    return LoadBuilder::forExports(context);
  return utility.grammar == Grammar::FastLoad ? LoadBuilder::forFastLoad(context) : LoadBuilder::forTasks(context);
}

} // namespace

StepCompiler::StepCompiler(const ScriptOptions &options)
    : utility(utilityOf(options)), input(options, traitsOf(utility).grammar, traitsOf(utility).splitting),
      context{catalog, diagnostics, options.rules, Placeholder{std::string(logonUserVariable)}.text()},
      loads(builderFor(traitsOf(utility), context)), utilityIsForced(options.utility.has_value()),
      utilityIsInDoubt(!utilityIsForced && utility == Utility::MultiLoad && mayBeBteqScript(options)),
      charsetIsForced(options.rules.charset.named && utility != Utility::Bteq),
      secretVariables(secretVariablesOf(options)), tenacityHours(statedTenacityOf(options, utility)) {
  context.user = context.database;
  context.takesQueries = traitsOf(utility).takesQueries;
  context.skippedCalls = options.skippedCalls;
  const std::string &bytes = options.script.bytes;
  if (utility == Utility::Bteq && !options.rules.charset.named &&
      (bytes.starts_with("\xEF\xBB\xBF") || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")))
    context.rules.charset = *findCharset("UTF8");
}

CompiledStep StepCompiler::lower(const ParsedStatement &statement) {
  const ScriptStatement &source = statement.source;
  if (source.faulty) {
    if (std::exchange(utilityIsInDoubt, false))
      adviseOnUtility(diagnostics);
    loads->skip(source.firstWord);
    setup.loggedOn |= source.firstWord == "LOGON";
    setup.hasLogTable |= source.firstWord == "LOGTABLE";
  }
  if (const auto *request = statement.as<ast::Using>())
    record = fieldsOf(*request, context);
  context.record = record ? &*record : nullptr;
  LoweredAction lowered = statement.tree ? lowerAction(*statement.tree, source) : LoweredAction{};
  context.record = nullptr;
  if (statement.tree && (!source.joinsNext || !isSql(*statement.tree)))
    record.reset();
  if (auto *logon = std::get_if<step::Logon>(&lowered.action)) {
    logon->password = source.password;
    logon->tenacityHours = tenacityHours;
  }
  Step step{input.sources.placeText(source.range), source.written, source.substituted, source.identity,
            std::move(lowered.action)};
  if (const auto *logon = std::get_if<step::Logon>(&step.action); logon && logon->unsplit)
    step.substituted = step.identity = step.written;
  if (const auto *task = std::get_if<step::Export>(&step.action))
    step.identity = "EXPORT " + task->identity;
  step.followsRunFile = source.followsRunFile;
  if (setsPassword(statement))
    step.written = step.substituted = step.identity =
        fmt::format(".SET {} TO ;", statement.as<ast::SetVariable>()->variable.text);

  // The log shows a macro's call once.
  std::vector<CompiledStep> following;
  following.reserve(lowered.following.size());
  for (LoweredAction &next : lowered.following)
    following.push_back(
        {{.place = step.place, .identity = step.identity, .action = std::move(next.action), .joinsNext = true},
         std::move(next.module)});
  step.joinsNext = true;
  (following.empty() ? step : following.back().step).joinsNext = source.joinsNext;
  return {std::move(step), std::move(lowered.module), std::move(following)};
}

bool StepCompiler::setsPassword(const ParsedStatement &statement) const {
  const auto *set = statement.as<ast::SetVariable>();
  return set && secretVariables.contains(upperCased(set->variable.text));
}

std::optional<CompiledStep> StepCompiler::closeLoad() {
  std::optional<CompiledTask> task = loads->endOfScript();
  if (!task)
    return std::nullopt;
  return CompiledStep{{.action = std::move(task->plan)}, std::move(task->module)};
}

bool StepCompiler::runsAlone(const ParsedStatement &statement) const {
  return statement.tree && isSql(*statement.tree) && !loads->takes(*statement.tree);
}

LoweredAction StepCompiler::lowerAction(const ast::Statement &tree, const ScriptStatement &source) {
  try {
    if (loads->takes(tree))
      return lowerLoadCommand(tree, source);
    if (isSql(tree))
      return lowerStandaloneSql(tree);
  } catch (const DatabaseError &error) {
    context.refuse(Problem::InvalidExpression, tree.range, error.what(), error.code);
    return {};
  }
  return {std::visit([this](const auto &command) { return lowerCommand(command); }, tree.body)};
}

LoweredAction StepCompiler::lowerLoadCommand(const ast::Statement &tree, const ScriptStatement &source) {
  const auto *begin = std::get_if<ast::BeginTask>(&tree.body);
  const Utility owner = !begin ? utility : begin->isExport ? Utility::FastExport : traitsOf(begin->kind).utility;
  if (owner != utility && (utilityIsForced || traitsOf(owner).exports != traitsOf(utility).exports))
    diagnostics
        .error(Problem::WrongUtility, tree.range,
               fmt::format("{} has no BEGIN {}", traitsOf(utility).name,
                           begin->isExport                          ? "EXPORT"
                           : traitsOf(begin->kind).commitsInBatches ? "LOAD"
                                                                    : "MLOAD"))
        .hint(fmt::format("run this script with `{}`", traitsOf(owner).command));
  if (begin || std::holds_alternative<ast::BeginLoading>(tree.body)) {
    requireSession();
    setup.taskIsInDoubt = false;
  } else if (needsTask(tree) && std::exchange(setup.taskIsInDoubt, false) && !loads->inTask()) {
    // So the unread file began the task.
    loads->skip("BEGIN");
    loads->skipUnreadFile();
  }
  return loads->add(tree, {source.text + ";", source.identity});
}

LoweredAction StepCompiler::lowerStandaloneSql(const ast::Statement &tree) {
  if (std::holds_alternative<ast::UnsupportedSql>(tree.body))
    return lowerSql(tree, context);
  if (setup.logonIsKnown && !setup.sessionIsOpen)
    return {step::InertSql{}};
  // SQL after an unread file shows that the file ended the task.
  if (loads->inTask() && setup.taskIsInDoubt)
    loads->skip("END");
  if (loads->inTask())
    diagnostics.error(Problem::MisplacedCommand, tree.range, "this statement cannot stand within a load")
        .hint("move it before BEGIN, or after END");
  else if (!traitsOf(utility).takesAnySql && !fastLoadAccepts(tree.body))
    diagnostics.error(Problem::WrongUtility, tree.range, "FastLoad does not accept this statement")
        .hint("its SQL is CREATE TABLE, DATABASE, DELETE, DROP TABLE, SET QUERY_BAND and the INSERT of a load");
  else if (requireSession()) {
    setup.choseDatabase |= std::holds_alternative<ast::SetDatabase>(tree.body);
    LoweredAction lowered = lowerSql(tree, context);
    for (const TableName &name : namesLeftToStore(lowered.action))
      context.refusesUnusable(name, tree.range);
    if (const auto *drop = std::get_if<step::Drop>(&lowered.action); drop && context.schemaDifferences)
      context.schemaDifferences->erase(drop->name.key());
    return lowered;
  }
  return {};
}

bool StepCompiler::requireSession() {
  const bool lacksLogTable = !setup.hasLogTable && traitsOf(utility).hasLogTable;
  if (setup.loggedOn && !lacksLogTable)
    return true;
  const std::string message = fmt::format("this statement needs a {} before it", setup.loggedOn ? "LOGTABLE" : "LOGON");
  (setup.needsLogon ? diagnostics.error(Problem::MissingLogon, {}, message)
                    : diagnostics.warning(Problem::MissingLogon, {}, message))
      .hint(setup.loggedOn ? "add `.LOGTABLE job_log;`" : "add `.LOGON system/user,password;`");
  if (lacksLogTable && std::exchange(utilityIsInDoubt, false))
    adviseOnUtility(diagnostics);
  setup.loggedOn = setup.hasLogTable = true;
  return !setup.needsLogon;
}

StepAction StepCompiler::lowerCommand(const ast::LogTable &command) {
  setup.hasLogTable = true;
  return step::LogTable{{command.table.database, command.table.name}};
}

StepAction StepCompiler::lowerCommand(const ast::Logon &command) {
  setup.loggedOn = setup.sessionIsOpen = true;
  const std::vector<Placeholder> variables = placeholdersIn(command.user);
  if (command.system.empty() && !variables.empty()) {
    // The SET that spells such a logon would bring its password into the program.
    for (const Placeholder &use : variables)
      if (secretVariables.contains(upperCased(use.variable)))
        diagnostics.variableNeeded({}, use.variable, "a logon that a SET gives with its password");
    return step::Logon{.user = command.user, .unsplit = true};
  }
  if (!command.user.empty())
    context.database = context.user = command.user;
  return step::Logon{command.system, command.user};
}

StepAction StepCompiler::lowerCommand(const ast::Logoff &command) {
  return step::Logoff{command.code ? lowerScriptExpression(*command.code, diagnostics) : std::nullopt};
}

bool StepCompiler::isAssignable(const ast::Name &variable) {
  if (!isSystemVariable(variable.text))
    return !context.refusesVariable(variable.text, variable.range, "a variable's name");
  diagnostics.error(Problem::SystemVariable, variable.range,
                    fmt::format("`&{}` is a system variable, and cannot be set", variable.text));
  return false;
}

StepAction StepCompiler::lowerCommand(const ast::SetVariable &command) {
  std::optional<ScriptExpression> value = lowerScriptExpression(command.value, diagnostics);
  if (!isAssignable(command.variable) || !value)
    return step::Declaration{};
  return step::Set{command.variable.text, std::move(*value)};
}

StepAction StepCompiler::lowerCommand(const ast::If &command) {
  std::optional<ScriptExpression> condition = lowerScriptExpression(command.condition, diagnostics);
  return condition ? StepAction(step::If{std::move(*condition)}) : step::Declaration{};
}

StepAction StepCompiler::lowerCommand(const ast::Accept &command) {
  step::Accept accept{
      .source = command.source.text, .fromEnvironment = command.fromEnvironment, .ignored = command.ignored};
  for (const ast::Name &variable : command.variables)
    if (isAssignable(variable))
      accept.variables.push_back(variable.text);
  return accept;
}

StepAction StepCompiler::lowerCommand(const ast::RouteMessages &command) {
  const auto pathOf = [](const std::optional<ast::Name> &file) {
    return file ? std::optional(file->text) : std::nullopt;
  };
  return step::RouteMessages{pathOf(command.file), pathOf(command.echoFile), command.echoOff};
}

StepAction StepCompiler::lowerCommand(const ast::DateForm &command) {
  if (setup.loggedOn && context.rules.strict)
    diagnostics.error(Problem::LooseSpelling, {},
                      "--strict refuses DATEFORM after the LOGON, which Teradata's manuals do not allow");
  context.rules.ansiDate = command.ansi;
  return step::Declaration{};
}

StepAction StepCompiler::lowerCommand(const ast::SetCharset &command) {
  if (charsetIsForced || context.refusesVariable(command.charset.text, command.charset.range, "the character set"))
    return step::Declaration{};
  if (const std::optional<ClientCharset> charset = findCharset(command.charset.text)) {
    context.rules.charset = *charset;
    context.rules.charset.named = true;
  } else {
    diagnostics
        .error(Problem::UnsupportedCharset, command.charset.range,
               fmt::format("mloadc has no character set `{}`", command.charset.text))
        .hint("it has ASCII, LATIN, UTF8, UTF16 and EBCDIC sets such as EBCDIC037_0E");
  }
  return step::Declaration{};
}

StepAction StepCompiler::lowerCommand(const ast::Show &command) {
  if (command.subject == ast::Show::Subject::Version)
    return step::Print{"mloadc " + std::string(productVersion())};
  return step::Print{command.subject == ast::Show::Subject::Help ? std::string(fastLoadHelp) : loads->showFields()};
}

StepAction StepCompiler::lowerCommand(const ast::BteqCommand &command) {
  step::Bteq lowered{command.command};
  setup.sessionIsOpen &= !std::holds_alternative<bteq::Logoff>(command.command);
  auto *set = std::get_if<bteq::Set>(&lowered.command);
  if (!set)
    return lowered;
  set->text = context.inUtf8(set->text);
  if (set->setting == bteq::Setting::Unfollowed && set->text != "OFF" && set->text != "*" && set->text != "0")
    diagnostics
        .warning(Problem::IgnoredFeature, {},
                 fmt::format("mloadc does not follow {}: reports come without it", command.name))
        .countsAs(WarningKind::ReportCut);
  // The number tells the job whether the statements after it were compiled for that mode.
  if (set->setting == bteq::Setting::Transaction && !setup.sessionIsOpen) {
    context.rules.ansiMode = set->text == "ANSI";
    set->number = 1;
  }
  return lowered;
}

void StepCompiler::checkIfDepth(size_t open) {
  if (open < maxIfDepth)
    return;
  diagnostics.error(Problem::PastLimit, {}, fmt::format("IF nests deeper than the limit of {}", maxIfDepth));
  input.reader.close();
}

void StepCompiler::reportStrayBranchEnd(const ParsedStatement &statement) {
  diagnostics.error(Problem::UnbalancedIf, {}, fmt::format("this {} has no IF before it", statement.source.firstWord));
}

void StepCompiler::reportSecondElse(SourceRange ifRange) {
  diagnostics.error(Problem::UnbalancedIf, ifRange, "this IF has a second ELSE");
}

void StepCompiler::reportOpenIf(SourceRange range) {
  diagnostics.error(Problem::UnbalancedIf, range, "this IF has no `.ENDIF;`");
}

CompiledStep inPlaceOf(Step &logoff, CompiledStep load) {
  load.step.place = logoff.place;
  load.step.written = std::exchange(logoff.written, {});
  load.step.substituted = std::exchange(logoff.substituted, {});
  return load;
}

bool hasError(std::span<const Diagnostic> diagnostics) {
  return std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0;
}

StepAction failureOf(std::span<const Diagnostic> diagnostics, bool runsAlone) {
  int returnCode = FatalError;
  step::FailingSql refusal;
  for (const Diagnostic &diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Error)
      continue;
    returnCode = std::min(returnCode, diagnostic.returnCode);
    if (refusal.message.empty()) {
      refusal.code = diagnostic.code == ErrorCode::None ? ErrorCode::Syntax : diagnostic.code;
      refusal.message = diagnostic.message;
    }
    if (!diagnostic.missingTable.empty())
      refusal.absent.push_back({diagnostic.missingDatabase, diagnostic.missingTable});
  }
  if (runsAlone && returnCode == FatalError)
    return refusal;
  return step::Failure{returnCode, renderDiagnostics(diagnostics)};
}

} // namespace mloadc
