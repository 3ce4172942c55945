#include "frontend/survey/script_checker.h"

#include "frontend/lower/dialect.h"
#include "frontend/survey/script_signs.h"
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

/// Leads `paths` to the files that the script runs, as if it ran in one of `folders`. Gives the script and those files
/// as one text.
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

} // namespace

ScriptChecker::ScriptChecker(const SurveyOptions &options) : options(options), withoutSchemas(options.everyScript) {
  withoutSchemas.schemas.clear();
  if (options.store)
    store = std::make_unique<LockedCatalog>(*options.store);
  if (!options.everyScript.schemas.empty())
    schema.emplace(options.everyScript, store.get());
}

CheckedScript ScriptChecker::compile(ScriptOptions script, const ScriptSetting &setting) {
  const std::string wholeText = locateRunFiles(plainText(script.script.bytes), setting.folders, script.paths);
  if (setting.utility)
    script.utility = setting.utility;
  if (setting.charset && !script.rules.charset.named)
    script.rules.charset = *setting.charset;
  if (!script.utility && setting.prefersBteq && !hasLoadCommand(wholeText) && utilityOf(script) == Utility::MultiLoad)
    script.utility = Utility::Bteq;

  CheckedScript checked{.file = script.script.name};
  TableUseFinder tables(utilityOf(script));
  const auto note = [&](const ast::Statement &statement, const SemaContext &context) {
    tables.note(statement, context);
    std::error_code absent;
    if (const auto *run = std::get_if<ast::RunFile>(&statement.body))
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
  // Without any definitions, no value would let the table be found.
  if (!knowsTables())
    std::erase_if(checked.findings, [](const Diagnostic &one) {
      return !one.neededVariable.empty() && one.message.find("a table's name") != std::string::npos;
    });
  return checked;
}

CheckedScript ScriptChecker::check(ScriptFile script, const ScriptSetting &setting) {
  ScriptOptions whole = withoutSchemas;
  whole.script = std::move(script);
  return compile(std::move(whole), setting);
}

CheckedScript ScriptChecker::check(const std::string &file, const ExpandedText &text, const ScriptSetting &setting) {
  ScriptOptions whole = withoutSchemas;
  whole.script = {file, text.text()};
  whole.hasOpenVariables = true;
  CheckedScript checked = compile(std::move(whole), setting);
  for (Diagnostic &finding : checked.findings) {
    const bool isInText = finding.place.file == file && finding.place.line != 0;
    std::optional<std::string> variable;
    if (finding.neededVariable.starts_with('$'))
      variable = finding.neededVariable;
    else if (isInText && finding.severity == Severity::Error)
      variable = variableToBlame(finding, text);
    if (variable)
      explainOpenVariable(finding, *variable);
    if (isInText)
      finding.place = text.placeInFile(finding.place);
    finding.message = withShellVariablesAsWritten(finding.message);
    std::ranges::transform(finding.hints, finding.hints.begin(), withShellVariablesAsWritten);
  }
  return checked;
}

} // namespace mloadc
