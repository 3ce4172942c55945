#include "frontend/survey/script_checker.h"

#include "frontend/lower/dialect.h"
#include "frontend/sema/query/without_tables.h"
#include "frontend/survey/run_time_doubts.h"
#include "frontend/survey/script_signs.h"
#include "frontend/survey/secrecy.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

namespace fs = std::filesystem;

constexpr size_t mostRunFilesSought = 256;
constexpr size_t mostRunFileBytesRead = size_t{1} << 20;

/// A store's definitions for many threads. Nothing changes them meanwhile, so their list is read once.
class LockedCatalog final : public VisitableCatalog {
public:
  explicit LockedCatalog(Catalog &store) : store(store), tables(store.allTables()) {}

  std::optional<Table> findTable(const TableName &name) override {
    const std::scoped_lock lock(mutex);
    return store.findTable(name);
  }

  void visitTables(const TableVisitor &visit) override { std::ranges::for_each(tables, visit); }

  void declare(std::span<const Table> schema) override {
    const std::scoped_lock lock(mutex);
    store.declare(schema);
  }

private:
  std::mutex mutex;
  Catalog &store;
  std::vector<Table> tables;
};

bool isPlainFile(const fs::path &path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

/// Leads `paths` to the files that the script runs, as if it ran in one of `folders`. Gives its text and theirs.
std::string locateRunFiles(std::string text, const std::vector<fs::path> &folders, PathMap &paths) {
  std::vector<std::string> pending = filesRunBy(text);
  std::set<std::string, std::greater<>> seen; // a name comes before its own beginnings
  std::map<std::string, std::string> located;
  while (!pending.empty() && seen.size() < mostRunFilesSought) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (!seen.insert(name).second)
      continue;
    fs::path path = paths.resolve(name);
    const auto folder = std::ranges::find_if(folders, [&](const fs::path &one) { return isPlainFile(one / path); });
    if (!isPlainFile(path) && folder != folders.end())
      path = (*folder / path).lexically_normal();
    located[name] = path;
    std::error_code unknown;
    if (!isPlainFile(path) || fs::file_size(path, unknown) > mostRunFileBytesRead)
      continue;
    try {
      const std::string content = plainText(readSmallFile(path, mostRunFileBytesRead));
      std::ranges::move(filesRunBy(content), std::back_inserter(pending));
      text += "\n" + content;
    } catch (const JobError &) {
      continue; // The compiler reports it, at the command.
    }
  }
  auto next = paths.prefixes.begin();
  for (const std::string &name : seen)
    next = paths.prefixes.emplace(next, name, located[name]) + 1;
  return text;
}

/// An open variable whose value might mend the error. The compiler takes each for one name or one value, but it may be
/// a list, a keyword or a clause.
std::optional<std::string> variableToBlame(const Diagnostic &error, const ExpandedText &text) {
  using enum Problem;
  constexpr Problem ofMarkedText[] = {BadDefault,          BadDefinition,     BadField,      BadFormat,    BadOption,
                                      BadScriptExpression, InvalidExpression, InvalidQuery,  NotATarget,   Syntax,
                                      TypeMismatch,        UnknownAlias,      UnknownColumn, UnknownField, UnknownLabel,
                                      UnknownLayout};
  constexpr Problem ofWholeStatement[] = {NeedsPrimaryIndex, WrongArgumentCount, WrongValueCount};
  // Unless it names the word that is out of place, a syntax error may be marked before the operand at fault.
  const bool isOfOperand = error.problem == Syntax && !error.message.starts_with("expected");
  std::string_view suspect;
  if (isOfOperand || std::ranges::count(ofWholeStatement, error.problem) > 0)
    suspect = text.statementFrom(error.place);
  else if (std::ranges::count(ofMarkedText, error.problem) > 0)
    suspect = text.textAt(error.place);
  for (const Placeholder &open : placeholdersIn(suspect)) {
    const bool isDatabase = suspect.find(open.text() + ".") != std::string_view::npos;
    if (!isDatabase || error.problem == NotATarget)
      return open.variable;
  }
  return std::nullopt;
}

/// The compiler's advice is for a `&name`.
void explainOpenVariable(Diagnostic &finding, const std::string &variable) {
  const bool canBeGiven = variableAsWritten(variable).starts_with("${");
  finding = {.problem = Problem::VariableWithoutValue,
             .severity = Severity::Warning,
             .message = fmt::format("this is not checked, since it depends on `{}`", variableAsWritten(variable)),
             .place = finding.place,
             .returnCode = Success,
             .neededVariable = variable};
  finding.hint(canBeGiven ? fmt::format("give it a value with `-D {}=VALUE`", variable.substr(1))
                          : "only the shell knows its value; check a copy that has the value in its place");
}

/// `texts` are those that a shell expands, by the names that the compiler knows them by.
void placeAsWritten(std::vector<Diagnostic> &findings, const std::map<std::string, const ExpandedText *> &texts) {
  if (texts.empty())
    return;
  for (Diagnostic &finding : findings) {
    const auto text = texts.find(finding.place.file);
    const bool isInText = text != texts.end() && finding.place.line != 0;
    std::optional<std::string> variable;
    if (finding.neededVariable.starts_with('$'))
      variable = finding.neededVariable;
    else if (isInText && finding.severity == Severity::Error)
      variable = variableToBlame(finding, *text->second);
    if (variable)
      explainOpenVariable(finding, *variable);
    if (isInText) {
      const bool mayQuotePassword = !variable && text->second->isInRestOfPassword(finding.place);
      finding.place = text->second->placeInFile(finding.place);
      finding.place.file = text->first;
      if (mayQuotePassword)
        withholdText(finding, "this variable's value goes on after its password, in text that is not shown",
                     "a password with a `;` must be in double quotes, and a quote in a string must be doubled");
    }
    finding.message = withShellVariablesAsWritten(finding.message);
    std::ranges::transform(finding.hints, finding.hints.begin(), withShellVariablesAsWritten);
  }
}

/// A statement's constants and functions may be checked twice: with its tables and without.
void dropRepeats(std::vector<Diagnostic> &findings) {
  std::set<std::string> seen;
  std::erase_if(findings, [&](const Diagnostic &one) { return !seen.insert(one.place.text() + one.message).second; });
}

/// Unless something that could not be read comes first, and may bring it.
void requireLogon(std::vector<Diagnostic> &findings) {
  for (Diagnostic &finding : findings) {
    if (!finding.neededVariable.empty() || finding.problem == Problem::UnreadRunFile)
      return;
    if (finding.problem == Problem::MissingLogon) {
      finding.severity = Severity::Error;
      finding.returnCode = UserError;
    }
  }
}

/// Gives those that a shell expands, by their names.
std::map<std::string, const ExpandedText *> addGivenTexts(ScriptOptions &script, const ScriptSetting &setting) {
  std::map<std::string, const ExpandedText *> expanded;
  if (setting.firstCommand) {
    script.firstCommand = setting.firstCommand->file.bytes;
    expanded[setting.firstCommand->file.name] = setting.firstCommand->expansion.get();
  }
  for (const GivenText &given : setting.jobVariables) {
    script.jobVariables.files.push_back(given.file);
    if (given.expansion)
      expanded[given.file.name] = given.expansion.get();
  }
  return expanded;
}

} // namespace

ScriptChecker::ScriptChecker(const SurveyOptions &options) : options(options), withoutSchemas(options.everyScript) {
  withoutSchemas.schemas.clear();
  if (options.store)
    store = std::make_unique<LockedCatalog>(*options.store);
  if (!options.everyScript.schemas.empty())
    schema.emplace(options.everyScript, store.get());
}

CheckedScript ScriptChecker::compile(ScriptFile file, const ExpandedText *expansion, const ScriptSetting &setting) {
  ScriptOptions script = withoutSchemas;
  script.script = std::move(file);
  std::map<std::string, const ExpandedText *> expanded = addGivenTexts(script, setting);
  if (expansion)
    expanded[script.script.name] = expansion;
  script.hasOpenVariables = !expanded.empty();
  const std::string whole =
      locateRunFiles(script.firstCommand + "\n" + plainText(script.script.bytes), setting.folders, script.paths);
  if (setting.utility)
    script.utility = setting.utility;
  if (setting.charset && !script.rules.charset.named)
    script.rules.charset = *setting.charset;
  if (!script.utility && !setting.isNamed && !hasLoadCommand(whole) && utilityOf(script) == Utility::MultiLoad)
    script.utility = Utility::Bteq;

  CheckedScript checked{.file = script.script.name};
  TableUseFinder tables(utilityOf(script));
  UnreadFiles unreadFiles;
  DdlInTransaction transaction;
  const auto note = [&](const ast::Statement &statement, const SemaContext &context) {
    tables.note(statement, context);
    unreadFiles.note(statement, context, script.paths);
    transaction.note(statement, context);
    checkWithoutTables(statement, context);
    std::error_code absent;
    // A file that is run only in part may be a job of its own too.
    const auto *run = std::get_if<ast::RunFile>(&statement.body);
    if (run && run->skippedLines == 0)
      checked.filesRun.insert(fs::canonical(script.paths.resolve(run->file.text), absent));
  };
  CompiledScript compiled = compileAhead(script, {.purpose = AheadPurpose::Check,
                                                  .defines = {options.variables.begin(), options.variables.end()},
                                                  .store = store.get(),
                                                  .sharedSchema = schema ? &*schema : nullptr,
                                                  .onStatement = note});
  checked.utility = compiled.utility;
  checked.findings = std::move(compiled.diagnostics);
  checked.tables = std::move(tables.uses);
  // Without any definitions, no database would let the table be found. But a TPT job may get its fields from that
  // table.
  if (!knowsTables() && checked.utility != Utility::Transporter)
    std::erase_if(checked.findings, [](const Diagnostic &one) {
      return !one.neededVariable.empty() && one.message.find(databaseOfObject) != std::string::npos;
    });
  placeAsWritten(checked.findings, expanded);
  unreadFiles.settle(checked.findings, setting.isNamed);
  dropRepeats(checked.findings);
  if (setting.isWholeJob)
    requireLogon(checked.findings);
  // The line of an argument is not shown, since any word of it may be a password.
  for (Diagnostic &finding : checked.findings)
    if (finding.place.file != checked.file && expanded.contains(finding.place.file)) {
      const std::string &name = finding.place.file;
      finding.hint(name.starts_with('-') ? fmt::format("this is in the text that {} gives", name.substr(0, 2))
                                         : "this is in the command that the arguments give");
      finding.place = setting.call;
    }
  return checked;
}

CheckedScript ScriptChecker::check(ScriptFile script, const ScriptSetting &setting) {
  return compile(std::move(script), nullptr, setting);
}

CheckedScript ScriptChecker::check(const std::string &file, const ExpandedText &text, const ScriptSetting &setting) {
  return compile({file, text.text()}, &text, setting);
}

} // namespace mloadc
