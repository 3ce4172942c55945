// Compiles a whole script before any of it runs.
//
// It follows the script as a run would, with what can be known now (foresight.h). An IF whose condition is known is
// only echoed. Any other becomes a step with both branches after it, and an error in one of them becomes a step that
// fails, since a run might never take that branch.
#include "frontend/lower/ahead_rules.h"
#include "frontend/lower/dialect.h"
#include "frontend/lower/foresight.h"
#include "frontend/lower/script_values.h"
#include "frontend/lower/transporter/transporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace mloadc {
namespace {

bool holdsOnlyLogon(const ScriptFile &file, IgnoredColumns ignored) {
  SourceMap sources;
  Diagnostics unheard;
  ScriptReader reader(sources, unheard, traitsOf(Utility::FastLoad).splitting);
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
      : ahead(ahead), compiler(options), schema(options, diagnostics),
        checking(ahead.purpose == AheadPurpose::Check || syntaxTrees),
        hasSchema(!options.schemas.empty() || ahead.sharedSchema), syntaxTrees(syntaxTrees),
        foresight(compiler, ahead, checking) {
    compiler.catalog.store = ahead.store;
    compiler.context.unusable = &schema.unusable;
    // A built program compares the definitions itself, with the store that it meets.
    compiler.context.schemaDifferences = checking ? &schema.differences : nullptr;
    compiler.setup.needsLogon = !checking;
    keep(diagnostics.take());
  }

  CompiledScript compile() {
    while (const auto statement =
               compiler.input.next([this](const Placeholder &use) { return foresight.textOf(use); })) {
      compile(*statement);
      if (foresight.jobEnded && !leaveEndedBranch())
        break;
    }
    if (!foresight.jobEnded) {
      if (!branchings.empty() && !compiler.input.reader.wasClosed())
        compiler.reportOpenIf(branchings.back().range);
      branchings.clear();
      if (std::optional<CompiledStep> load = compiler.closeLoad())
        add(std::move(*load), false);
    }
    loadSchema();
    keep(takeReported());
    result.utility = compiler.utility;
    result.rules = compiler.context.rules;
    result.runTimeVariables.assign(foresight.leftToRunTime.begin(), foresight.leftToRunTime.end());
    return std::move(result);
  }

private:
  void compile(ParsedStatement statement) {
    const bool steers = statement.as<ast::BteqCommand>() || statement.as<ast::SetVariable>() ||
                        statement.as<ast::Accept>() || statement.as<ast::If>() || statement.as<ast::Else>() ||
                        statement.as<ast::EndIf>() || statement.as<ast::RunFile>() || statement.as<ast::Logoff>();
    if (syntaxTrees && statement.tree)
      *syntaxTrees += compiler.input.sources.placeText(statement.source.range) + ": " + printAst(*statement.tree);
    if (syntaxTrees && !steers)
      statement.tree.reset();
    const bool declares = statement.tree && compiler.loads->takes(*statement.tree);
    const bool runsAlone = compiler.runsAlone(statement);
    if (declares || runsAlone)
      loadSchema();
    if (!syntaxTrees)
      foresight.noteUses(statement, declares);
    if (ahead.onStatement && statement.tree)
      ahead.onStatement(*statement.tree, compiler.context);

    CompiledStep compiled = compiler.lower(statement);
    if (declares)
      foresight.noteDeclaration(statement);
    if (const auto *command = statement.as<ast::RunFile>())
      compiled.step.action = isBteq() ? runBteqFile(*command) : runFile(*command);
    else if (statement.as<ast::Logoff>())
      logOff(compiled.step);
    else
      foresight.followVariables(compiled.step.action);
    if (compiler.setsPassword(statement) && foresight.knows(statement.as<ast::SetVariable>()->variable.text))
      compiled.step.action = step::Declaration{};
    add(std::move(compiled), runsAlone, statement.source.firstWord);
    if (!isBteq())
      followBranches(statement);
  }

  /// Its job itself passes over the steps that its IF and GOTO leave out, so all are compiled.
  bool isBteq() const { return compiler.utility == Utility::Bteq; }

  StepAction runBteqFile(const ast::RunFile &command) {
    const auto commandOf = [](const CompiledStep &compiled) {
      const auto *own = std::get_if<step::Bteq>(&compiled.step.action);
      return own ? &own->command : nullptr;
    };
    const bool isExported = std::ranges::any_of(result.steps, [&](const CompiledStep &earlier) {
      const auto *exported = std::get_if<bteq::Export>(commandOf(earlier));
      return exported && exported->file == command.file.text;
    });
    const auto *test = result.steps.empty() ? nullptr : std::get_if<bteq::Branch>(commandOf(result.steps.back()));
    const bool isAction = test && test->kind == bteq::Branch::Kind::IfThen;
    if (!checking && (isExported || isAction))
      diagnostics
          .error(Problem::UnsupportedStatement, command.file.range,
                 isExported ? "a built program cannot run a file that it writes itself"
                            : "a built program cannot have RUN after THEN")
          .hint(isExported ? "use `bteq` or `mloadc run`" : "put it between `.IF` and `.ENDIF`");
    if (isExported)
      return step::Declaration{};
    const StepAction action = runFile(command);
    compiler.setup.sessionIsOpen |= std::holds_alternative<step::LogonFile>(action);
    return action;
  }

  // Diagnostics

  void keep(std::vector<Diagnostic> reported) { std::ranges::move(reported, std::back_inserter(result.diagnostics)); }

  std::vector<Diagnostic> takeReported() {
    std::vector<Diagnostic> reported = diagnostics.take();
    if (checking)
      excuseUnknowns(reported, hasSchema, compiler.catalog.store != nullptr);
    return reported;
  }

  /// Adds the step, or what the errors that were reported make of it.
  void add(CompiledStep compiled, bool runsAlone, std::string_view firstWord = {}) {
    std::vector<Diagnostic> reported = takeReported();
    const bool needsVariable =
        std::ranges::any_of(reported, [](const auto &one) { return !one.neededVariable.empty(); });
    if (!checking && hasError(reported) && !needsVariable) {
      StepAction failure = failureOf(reported, runsAlone);
      const bool endsJob = std::holds_alternative<step::Failure>(failure);
      // A built program finds its way by the steps of IF, ELSE and ENDIF, so none of them can be a failure.
      if (!endsJob || (inRunTimeBranch() && !isOneOf(firstWord, "IF ELSE ENDIF"))) {
        compiled.step.action = std::move(failure);
        foresight.jobEnded |= endsJob;
        for (Diagnostic &diagnostic : reported)
          if (diagnostic.severity == Severity::Error)
            demote(diagnostic.hint(endsJob    ? "the program will stop here if it takes this branch"
                                   : isBteq() ? "this request will fail"
                                              : "this statement will fail and set &SYSRC"));
      }
    }
    compiled.step.warnings = jobWarningsOf(reported);
    keep(std::move(reported));
    if (auto *logon = std::get_if<step::Logon>(&compiled.step.action))
      logon->password.clear();
    compiler.catalog.apply(compiled.step.action);
    std::vector<CompiledStep> following = std::exchange(compiled.following, {});
    result.steps.push_back(std::move(compiled));
    std::ranges::move(following, std::back_inserter(result.steps));
  }

  // Definitions and files

  /// Not before it is needed, because a name without a database is in that of the logon's user.
  void loadSchema() {
    if (!std::exchange(schemaLoaded, true) && !syntaxTrees)
      compiler.catalog.schema = loadSchemaAhead(schema, compiler.context.database, ahead, result);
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
    } else if (compiler.setup.loggedOn && (compiler.setup.hasLogTable || !traitsOf(compiler.utility).hasLogTable)) {
      diagnostics
          .warning(Problem::UnreadRunFile, command.file.range,
                   fmt::format("`{}` cannot be read now", command.file.text))
          .hint(checking ? "its commands are not checked" : "the program will read it, and accept only logon commands");
      if (checking) {
        compiler.loads->skipUnreadFile();
        compiler.setup.taskIsInDoubt = true;
      }
    }
    compiler.setup.loggedOn = compiler.setup.hasLogTable = true;
    return step::LogonFile{command.file.text, command.ignored};
  }

  void logOff(Step &step) {
    foresight.jobEnded = true;
    if (std::optional<CompiledStep> load = branchings.empty() ? compiler.closeLoad() : std::nullopt)
      add(inPlaceOf(step, std::move(*load)), false);
  }

  // Branches

  bool inRunTimeBranch() const {
    return std::ranges::any_of(branchings, [](const Branching &branching) { return !branching.condition; });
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
    Branching &branching = branchings.emplace_back(Branching{.range = range, .atIf = foresight.knowledge()});
    StepAction &action = result.steps.back().step.action;
    if (const auto *test = std::get_if<step::If>(&action)) {
      branching.variable = firstUnknownVariable(test->condition).value_or("");
      branching.condition = foresight.truthOf(test->condition);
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
      branching.afterThen = foresight.knowledge();
      foresight.restore(branching.atIf);
    } else if (end == BranchEnd::Else) {
      compiler.reportSecondElse(branching.range);
    }
    branching.inElse = true;
    if (end == BranchEnd::EndIf) {
      foresight.join(branching);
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
    while (foresight.jobEnded && !branchings.empty() && (checking || inRunTimeBranch())) {
      const size_t stepsBefore = result.steps.size();
      skipRestOfBranch();
      if (result.steps.size() == stepsBefore) {
        foresight.jobEnded = false;
        break;
      }
    }
    return !foresight.jobEnded;
  }

  const AheadOptions &ahead;
  StepCompiler compiler;
  Diagnostics &diagnostics = compiler.diagnostics;
  SchemaFiles schema;
  bool checking;
  bool hasSchema;
  bool schemaLoaded = false;
  std::string *syntaxTrees;

  Foresight foresight;
  std::vector<Branching> branchings;
  CompiledScript result;
};

} // namespace

bool CompiledScript::hasErrors() const { return hasError(diagnostics); }

CompiledScript compileAhead(const ScriptOptions &options, const AheadOptions &ahead) {
  if (isJob(options))
    return job::compileJobAhead(options, ahead);
  CompiledScript script = AheadCompiler(options, ahead).compile();
  if (script.steps.empty())
    script.diagnostics.push_back(
        {.problem = Problem::EmptyScript, .message = "the script is empty", .place = {.file = options.script.name}});
  return script;
}

std::string printScriptAst(const ScriptOptions &options, const AheadOptions &ahead,
                           std::vector<Diagnostic> &diagnostics) {
  if (isJob(options))
    return job::printJobAst(options, ahead, diagnostics);
  std::string trees;
  std::ranges::move(AheadCompiler(options, ahead, &trees).compile().diagnostics, std::back_inserter(diagnostics));
  return trees;
}

} // namespace mloadc
