// Compiles a whole script before any of it runs.
//
// It follows the script as a run would, with what can be known now: the values of `-D` and of SETs on known operands,
// and the tables that the DDL so far will have made. Every other variable is substituted by a placeholder. At an IF
// whose condition is unknown, each branch starts from the same knowledge, and at the ENDIF only what both agree on is
// kept. A branch that ends the job has no say.
#include "frontend/script/schema_files.h"
#include "frontend/script/script_values.h"
#include "frontend/script/step_compiler.h"
#include "runtime/job/job.h"
#include "runtime/job/script_expression.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace mloadc {
namespace {

using VariableNames = std::set<std::string>;

/// What is known of the variables at one point of the script. Names are in upper case.
struct VariableKnowledge {
  std::map<std::string, std::string> values;
  VariableNames assigned;
  /// Those whose placeholders wait in declarations, and are filled only when a later step runs.
  VariableNames inOpenTask;
  VariableNames inLastingDeclaration;
};

/// All that a branch may change.
struct Knowledge {
  VariableKnowledge variables;
  ScriptCatalog::Definitions definitions;
  std::string database;
  DataRules rules;
  SessionSetup setup;
  std::unique_ptr<LoadBuilder> loads;
  size_t declarations = 0;
  bool awaitsEnd = false;
  bool jobEnded = false;
};

struct Branching {
  SourceRange range;
  std::optional<bool> condition;
  std::string variable; ///< one that the condition depends on
  bool inElse = false;
  Knowledge atIf;
  Knowledge afterThen;

  bool mayRun() const { return !condition || *condition != inElse; }
};

bool holdsOnlyLogon(const ScriptFile &file, IgnoredColumns ignored) {
  SourceMap sources;
  Diagnostics unheard;
  ScriptReader reader(sources, unheard, true);
  reader.open(file.name, file.bytes, ignored);
  bool hasSecret = false;
  while (const std::optional<ScriptStatement> statement = reader.next({})) {
    if (!statement->firstWord.empty() && !isOneOf(statement->firstWord, "LOGON LOG LOGDATA LOGMECH LOGTABLE"))
      return false;
    hasSecret |= isOneOf(statement->firstWord, "LOGON LOG LOGDATA");
  }
  return hasSecret;
}

class AheadCompiler {
public:
  /// With `syntaxTrees`, it prints each statement there, and lowers only those that steer the reading.
  AheadCompiler(const ScriptOptions &options, const AheadOptions &ahead, std::string *syntaxTrees = nullptr)
      : compiler(options), schema(options, diagnostics), checking(ahead.purpose == AheadPurpose::Check || syntaxTrees),
        hasSchema(!options.schemas.empty()), syntaxTrees(syntaxTrees) {
    compiler.catalog.store = ahead.store;
    compiler.setup.needsLogon = !checking;
    for (const auto &[name, value] : ahead.defines)
      variables.values[upperCased(name)] = value;
    keep(diagnostics.take());
  }

  CompiledScript compile() {
    while (const auto statement = compiler.input.next([this](const Placeholder &use) { return textOf(use); })) {
      compile(*statement);
      if (jobEnded && !leaveEndedBranch())
        break;
    }
    if (!jobEnded) {
      if (!branchings.empty() && !compiler.input.reader.wasClosed())
        compiler.reportOpenIf(branchings.back().range);
      branchings.clear();
      if (std::optional<CompiledStep> load = compiler.closeLoad())
        add(std::move(*load), false);
    }
    loadSchema();
    keep(diagnostics.take());
    result.utility = compiler.utility;
    result.rules = compiler.context.rules;
    result.runTimeVariables.assign(leftToRunTime.begin(), leftToRunTime.end());
    return std::move(result);
  }

private:
  std::string textOf(const Placeholder &use) const {
    const auto known = variables.values.find(upperCased(use.variable));
    return known != variables.values.end() ? known->second : use.text();
  }

  void compile(ParsedStatement statement) {
    const bool steers = statement.as<ast::SetVariable>() || statement.as<ast::Accept>() || statement.as<ast::If>() ||
                        statement.as<ast::Else>() || statement.as<ast::EndIf>() || statement.as<ast::RunFile>() ||
                        statement.as<ast::Logoff>();
    if (syntaxTrees && statement.tree)
      *syntaxTrees += compiler.input.sources.placeText(statement.source.range) + ": " + printAst(*statement.tree);
    if (syntaxTrees && !steers)
      statement.tree.reset();
    const bool declares = statement.tree && compiler.loads->takes(*statement.tree);
    const bool runsAlone = compiler.runsAlone(statement);
    if (declares || runsAlone)
      loadSchema();
    noteVariables(statement, declares);

    CompiledStep compiled = compiler.lower(statement);
    if (declares) {
      ++declarations;
      awaitsEnd = !statement.as<ast::EndTask>();
    }
    if (!compiler.loads->inTask())
      variables.inOpenTask.clear();
    if (const auto *command = statement.as<ast::RunFile>())
      compiled.step.action = runFile(*command);
    else if (statement.as<ast::Logoff>())
      logOff(compiled.step);
    else
      followVariables(compiled.step.action);
    add(std::move(compiled), runsAlone, statement.source.firstWord);
    followBranches(statement);
  }

  // Diagnostics

  void keep(std::vector<Diagnostic> reported) { std::ranges::move(reported, std::back_inserter(result.diagnostics)); }

  static void demote(Diagnostic &diagnostic) {
    diagnostic.severity = Severity::Warning;
    diagnostic.returnCode = Success;
  }

  /// `check` is not told everything that a run is told.
  void excuseUnknowns(std::vector<Diagnostic> &reported) const {
    if (!hasSchema && !compiler.catalog.store)
      std::erase_if(reported, [](const Diagnostic &diagnostic) { return !diagnostic.missingTable.empty(); });
    for (Diagnostic &diagnostic : reported)
      if (!diagnostic.neededVariable.empty() || (!hasSchema && !diagnostic.missingTable.empty()))
        demote(diagnostic);
  }

  /// Adds the step, or what the errors that were reported make of it.
  void add(CompiledStep compiled, bool runsAlone, std::string_view firstWord = {}) {
    std::vector<Diagnostic> reported = diagnostics.take();
    if (checking)
      excuseUnknowns(reported);
    const bool needsVariable =
        std::ranges::any_of(reported, [](const auto &one) { return !one.neededVariable.empty(); });
    if (!checking && hasError(reported) && !needsVariable) {
      StepAction failure = failureOf(reported, runsAlone);
      const bool endsJob = std::holds_alternative<step::Failure>(failure);
      // A built program finds its way by the steps of IF, ELSE and ENDIF, so none of them can be a failure.
      if (!endsJob || (inRunTimeBranch() && !isOneOf(firstWord, "IF ELSE ENDIF"))) {
        compiled.step.action = std::move(failure);
        jobEnded |= endsJob;
        for (Diagnostic &diagnostic : reported)
          if (diagnostic.severity == Severity::Error)
            demote(diagnostic.hint(endsJob ? "the program will stop here if it takes this branch"
                                           : "this statement will fail and set &SYSRC"));
      }
    }
    keep(std::move(reported));
    if (auto *logon = std::get_if<step::Logon>(&compiled.step.action))
      logon->password.clear();
    compiler.catalog.apply(compiled.step.action);
    result.steps.push_back(std::move(compiled));
  }

  // Definitions and files

  /// Not before it is needed, because a name without a database is in that of the logon's user.
  void loadSchema() {
    if (std::exchange(schemaLoaded, true) || syntaxTrees)
      return;
    Diagnostics reported;
    for (Table &table : schema.definitions(compiler.context.database, compiler.catalog.store, reported)) {
      compiler.catalog.schema[table.name.key()] = std::make_shared<const Table>(table);
      if (!placeholdersIn(table.name.database).empty())
        table.name.database.clear();
      result.schemaTables.push_back(std::move(table));
    }
    keep(reported.take());
  }

  StepAction runFile(const ast::RunFile &command) {
    std::error_code ignored;
    if (placeholdersIn(command.file.text).empty() &&
        std::filesystem::is_regular_file(compiler.input.pathOf(command), ignored)) {
      std::optional<ScriptFile> file = compiler.input.read(command);
      if (file && (checking || !holdsOnlyLogon(*file, command.ignored))) {
        compiler.input.include(command, std::move(*file));
        return step::Declaration{};
      }
    } else if (compiler.setup.loggedOn && compiler.setup.hasLogTable) {
      diagnostics.warning(command.file.range, fmt::format("`{}` cannot be read now", command.file.text))
          .hint(checking ? "its commands are not checked" : "the program will read it, and accept only logon commands");
    }
    compiler.setup.loggedOn = compiler.setup.hasLogTable = true;
    return step::LogonFile{command.file.text, command.ignored};
  }

  void logOff(Step &step) {
    jobEnded = true;
    if (std::optional<CompiledStep> load = branchings.empty() ? compiler.closeLoad() : std::nullopt)
      add(inPlaceOf(step, std::move(*load)), false);
  }

  // Variables

  void noteVariables(const ParsedStatement &statement, bool declares) {
    const std::string &text = statement.source.text;
    for (const Placeholder &use : placeholdersIn(text)) {
      const std::string name = upperCased(use.variable);
      const bool isNew = leftToRunTime.insert(name).second;
      if (declares || statement.as<ast::SetDatabase>())
        (compiler.loads->inTask() || statement.as<ast::BeginTask>() ? variables.inOpenTask
                                                                    : variables.inLastingDeclaration)
            .insert(name);
      if (checking && !syntaxTrees && isNew && !use.quoted && !variables.assigned.contains(name) &&
          !isSystemVariable(name)) {
        const auto begin = static_cast<uint32_t>(statement.source.range.begin + text.find(use.text()));
        const std::vector<std::string> names(variables.assigned.begin(), variables.assigned.end());
        diagnostics
            .warning({begin, begin + 1},
                     fmt::format("the script gives `&{0}` no value, so it needs `-D {0}=VALUE`", use.variable))
            .suggest(name, names);
      }
    }
  }

  void assign(const std::string &variable, std::optional<std::string> value) {
    const std::string name = upperCased(variable);
    if (!checking && (variables.inOpenTask.contains(name) || variables.inLastingDeclaration.contains(name)))
      diagnostics.variableNeeded({}, variable, "changing it while a declaration still holds it");
    variables.assigned.insert(name);
    variables.values.erase(name);
    if (value)
      variables.values.emplace(name, std::move(*value));
  }

  /// What `use` makes of the expression's value, if that is known now.
  template <typename Use> auto ifKnown(const ScriptExpression &expression, const Use &use) {
    std::optional<decltype(use(Constant()))> value;
    try {
      if (!firstUnknownVariable(expression))
        value = use(evaluateScriptExpression(expression, compiler.context.rules));
    } catch (const JobError &error) {
      diagnostics.error({}, error.what());
    }
    return value;
  }

  void followVariables(const StepAction &action) {
    if (const auto *set = std::get_if<step::Set>(&action))
      assign(set->variable, ifKnown(set->value, substitutionText));
    else if (const auto *accept = std::get_if<step::Accept>(&action))
      for (const std::string &variable : accept->variables)
        assign(variable, std::nullopt);
  }

  // Branches

  bool inRunTimeBranch() const {
    return std::ranges::any_of(branchings, [](const Branching &branching) { return !branching.condition; });
  }

  Knowledge knowledge() const {
    return {variables,
            compiler.catalog.own,
            compiler.context.database,
            compiler.context.rules,
            compiler.setup,
            compiler.loads->clone(),
            declarations,
            awaitsEnd,
            jobEnded};
  }

  void restore(const Knowledge &known) {
    variables = known.variables;
    compiler.catalog.own = known.definitions;
    compiler.context.database = known.database;
    compiler.context.rules = known.rules;
    compiler.setup = known.setup;
    compiler.loads = known.loads->clone();
    declarations = known.declarations;
    awaitsEnd = known.awaitsEnd;
    jobEnded = known.jobEnded;
  }

  /// The statement's step is the last one.
  void followBranches(const ParsedStatement &statement) {
    const std::string &word = statement.source.firstWord;
    if (word == "IF")
      openIf(statement.source.range);
    else if ((word == "ELSE" || word == "ENDIF") && branchings.empty())
      compiler.reportStrayBranchEnd(statement);
    else if (word == "ELSE" || word == "ENDIF")
      endBranch(word == "ELSE" ? BranchEnd::Else : BranchEnd::EndIf, result.steps.back().step);
    keep(diagnostics.take());
  }

  void openIf(SourceRange range) {
    compiler.checkIfDepth(branchings.size());
    Branching &branching = branchings.emplace_back(Branching{.range = range, .atIf = knowledge()});
    StepAction &action = result.steps.back().step.action;
    if (const auto *test = std::get_if<step::If>(&action)) {
      branching.variable = firstUnknownVariable(test->condition).value_or("");
      branching.condition =
          ifKnown(test->condition, [&](const Constant &value) { return isTrue(value, compiler.context.rules); });
    }
    if (branching.condition)
      action = step::Declaration{};
    if (!branching.mayRun() && !checking)
      skipRestOfBranch();
  }

  /// `step` is that of the ELSE or ENDIF.
  void endBranch(BranchEnd end, Step &step) {
    Branching &branching = branchings.back();
    step.action = branching.condition      ? StepAction()
                  : end == BranchEnd::Else ? StepAction(step::Else{})
                                           : step::EndIf{};
    if (!branching.inElse) {
      branching.afterThen = knowledge();
      restore(branching.atIf);
    } else if (end == BranchEnd::Else) {
      compiler.reportSecondElse(branching.range);
    }
    branching.inElse = true;
    if (end == BranchEnd::EndIf) {
      join(branching);
      branchings.pop_back();
    } else if (!branching.mayRun() && !checking) {
      skipRestOfBranch();
    }
  }

  void skipRestOfBranch() {
    const BranchEnd end = compiler.input.reader.skipBranch();
    if (end == BranchEnd::EndOfScript)
      return;
    const char *text = end == BranchEnd::Else ? ".ELSE;" : ".ENDIF;";
    result.steps.push_back({{compiler.input.sources.placeText(branchings.back().range), text, text, text}});
    endBranch(end, result.steps.back().step);
  }

  /// After a LOGOFF or a failure. False if no run gets any further.
  bool leaveEndedBranch() {
    while (jobEnded && !branchings.empty() && (checking || inRunTimeBranch())) {
      const size_t stepsBefore = result.steps.size();
      skipRestOfBranch();
      if (result.steps.size() == stepsBefore) {
        jobEnded = false;
        break;
      }
    }
    return !jobEnded;
  }

  /// What is known now is what the ELSE branch leaves.
  void join(const Branching &branching) {
    const Knowledge &then = branching.afterThen;
    if (branching.condition ? *branching.condition : jobEnded && !then.jobEnded) {
      restore(then);
    } else if (!branching.condition && !jobEnded && !then.jobEnded) {
      requireOwnDeclarations(branching, knowledge());
      keepAgreed(branching);
    }
  }

  /// Which declarations a task gets cannot be left to run time.
  void requireOwnDeclarations(const Branching &branching, const Knowledge &after) {
    const bool declared = after.declarations != branching.atIf.declarations;
    if (declared && (after.awaitsEnd || branching.atIf.loads->inTask()))
      needsCondition(branching, "choosing declarations with IF");
  }

  void needsCondition(const Branching &branching, std::string_view role) {
    if (!checking && !branching.variable.empty() && !diagnostics.hasErrors())
      diagnostics.variableNeeded(branching.range, branching.variable, role);
  }

  void keepAgreed(const Branching &branching) {
    const Knowledge &then = branching.afterThen;
    requireOwnDeclarations(branching, then);
    if (then.declarations != branching.atIf.declarations)
      compiler.loads = then.loads->clone();
    std::erase_if(variables.values, [&](const auto &entry) {
      const auto other = then.variables.values.find(entry.first);
      return other == then.variables.values.end() || other->second != entry.second;
    });
    variables.assigned.insert(then.variables.assigned.begin(), then.variables.assigned.end());
    variables.inLastingDeclaration.insert(then.variables.inLastingDeclaration.begin(),
                                          then.variables.inLastingDeclaration.end());
    // A step runs only on the definition that it was compiled for, so either branch's is safe to assume.
    ScriptCatalog::Definitions &definitions = compiler.catalog.own;
    std::erase_if(definitions,
                  [&](const auto &entry) { return !entry.second && !then.definitions.contains(entry.first); });
    for (const auto &[key, table] : then.definitions)
      if (table)
        definitions[key] = table;

    if (then.rules != compiler.context.rules)
      needsCondition(branching, "choosing the date form or the character set with IF");
    if (!sameName(then.database, compiler.context.database)) {
      if (then.setup.choseDatabase || compiler.setup.choseDatabase)
        needsCondition(branching, "choosing the default database with IF");
      compiler.context.database = Placeholder{std::string(logonUserVariable)}.text();
    }
    compiler.setup.loggedOn |= then.setup.loggedOn;
    compiler.setup.hasLogTable |= then.setup.hasLogTable;
  }

  StepCompiler compiler;
  Diagnostics &diagnostics = compiler.diagnostics;
  SchemaFiles schema;
  bool checking;
  bool hasSchema;
  bool schemaLoaded = false;
  std::string *syntaxTrees;

  VariableKnowledge variables;
  VariableNames leftToRunTime;
  size_t declarations = 0; ///< the commands that the load builder has taken
  bool awaitsEnd = false;  ///< the last of them was not an END
  bool jobEnded = false;
  std::vector<Branching> branchings;
  CompiledScript result;
};

} // namespace

bool CompiledScript::hasErrors() const { return hasError(diagnostics); }

CompiledScript compileAhead(const ScriptOptions &options, const AheadOptions &ahead) {
  return AheadCompiler(options, ahead).compile();
}

std::string printScriptAst(const ScriptOptions &options, const AheadOptions &ahead,
                           std::vector<Diagnostic> &diagnostics) {
  std::string trees;
  std::ranges::move(AheadCompiler(options, ahead, &trees).compile().diagnostics, std::back_inserter(diagnostics));
  return trees;
}

} // namespace mloadc
