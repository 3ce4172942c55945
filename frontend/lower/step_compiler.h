// Lowers one statement after another. It is what running a script and compiling it ahead of time have in common;
// they differ in where variables get their values, and in what IF and RUN FILE do.
#pragma once

#include "frontend/lower/script_catalog.h"
#include "frontend/lower/script_input.h"
#include "frontend/lower/sql_lowering.h"
#include "frontend/sema/load_builder.h"

#include <set>

namespace mloadc {

/// What the commands so far have set up.
struct SessionSetup {
  bool loggedOn = false;
  bool hasLogTable = false;
  bool choseDatabase = false;
  bool sessionIsOpen = false; ///< under BTEQ, whose LOGOFF may have been skipped
  bool logonIsKnown = false;  ///< only what runs is lowered, so SQL without a logon is left to BTEQ to refuse
  bool needsLogon = true;     ///< otherwise a missing LOGON or LOGTABLE is only worth a warning
  bool taskIsInDoubt = false; ///< a file that a check cannot read may have begun or ended one
};

class StepCompiler {
public:
  explicit StepCompiler(const ScriptOptions &options);

  /// A statement with an error gives a Declaration. So does RUN FILE, which is left to the caller.
  CompiledStep lower(const ParsedStatement &statement);
  /// What a LOGOFF or the end of the script makes of a load that is still open: an error, or a FastLoad that pauses.
  std::optional<CompiledStep> closeLoad();
  /// Whether it is SQL that runs by itself, so that a failure only sets &SYSRC.
  bool runsAlone(const ParsedStatement &statement) const;
  bool setsPassword(const ParsedStatement &statement) const;
  /// Reports an IF past the limit of nesting, where `open` IFs enclose it.
  void checkIfDepth(size_t open);
  void reportStrayBranchEnd(const ParsedStatement &statement);
  void reportSecondElse(SourceRange ifRange);
  void reportOpenIf(SourceRange range);

  const Utility utility;
  ScriptInput input;
  Diagnostics &diagnostics = input.diagnostics;
  ScriptCatalog catalog;
  SemaContext context;
  std::unique_ptr<LoadBuilder> loads;
  SessionSetup setup;

private:
  LoweredAction lowerAction(const ast::Statement &tree, const ScriptStatement &source);
  LoweredAction lowerLoadCommand(const ast::Statement &tree, const ScriptStatement &source);
  LoweredAction lowerStandaloneSql(const ast::Statement &tree);
  bool requireSession();
  bool isAssignable(const ast::Name &variable);

  template <typename Other> StepAction lowerCommand(const Other &) { return step::Declaration{}; }
  StepAction lowerCommand(const ast::LogTable &command);
  StepAction lowerCommand(const ast::Logon &command);
  StepAction lowerCommand(const ast::Logoff &command);
  StepAction lowerCommand(const ast::SetVariable &command);
  StepAction lowerCommand(const ast::If &command);
  StepAction lowerCommand(const ast::Else &) { return step::Else{}; }
  StepAction lowerCommand(const ast::EndIf &) { return step::EndIf{}; }
  StepAction lowerCommand(const ast::Accept &command);
  StepAction lowerCommand(const ast::Display &command) { return step::Display{command.text, command.file.text}; }
  StepAction lowerCommand(const ast::SystemCommand &command) { return step::System{command.command}; }
  StepAction lowerCommand(const ast::RouteMessages &command);
  StepAction lowerCommand(const ast::DateForm &command);
  StepAction lowerCommand(const ast::SetCharset &command);
  StepAction lowerCommand(const ast::Show &command);
  StepAction lowerCommand(const ast::BteqCommand &command);

  std::optional<RecordFields> record; ///< of the USING whose request is still open
  bool utilityIsForced;
  bool utilityIsInDoubt;
  bool charsetIsForced;
  std::set<std::string> secretVariables;
  std::optional<unsigned> tenacityHours;
};

/// The step of a load that a LOGOFF closes. It takes over the place and the echo, since the job may stop with it.
CompiledStep inPlaceOf(Step &logoff, CompiledStep load);

/// What a statement with these errors does when it is reached: it sets &SYSRC if it is SQL that Teradata would refuse
/// too, and otherwise ends the job.
StepAction failureOf(std::span<const Diagnostic> diagnostics, bool runsAlone);
bool hasError(std::span<const Diagnostic> diagnostics);

} // namespace mloadc
