// A script is a list of steps, and a step is plain data. `run` compiles one at a time, because variables are
// textual; a built program holds them all. The one driver pulls them from a StepSource.
//
// Table names are qualified, except a LOGTABLE's before the logon. In a built program any string of a step may
// hold placeholders (see template.h), which its source fills in before the driver sees the step.
#pragma once

#include "runtime/plan/bteq_command.h"
#include "runtime/plan/statement_plan.h"
#include "runtime/plan/task_plan.h"
#include "runtime/plan/template.h"
#include "runtime/plan/transporter_command.h"
#include "runtime/support/error_code.h"
#include "runtime/support/warning.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace mloadc {

/// An expression of IF, SET or LOGOFF. These are typed by their values, so they are interpreted.
/// BETWEEN and IN are spelt out as comparisons.
struct ScriptExpression {
  enum class Kind : uint8_t { Number, Text, Null, Operator, And, Or, Not, IsNull };
  Kind kind = Kind::Null;
  Opcode opcode = Opcode::Add;
  std::string text; ///< of a literal
  std::vector<ScriptExpression> operands;
};

/// IGNORE of ACCEPT and RUN FILE: character positions from 1, both included. Empty if `first` is 0.
struct IgnoredColumns {
  uint32_t first = 0;
  uint32_t last = 0;
};

namespace step {

/// Only echoed: a declaration, a comment, or a command that has no effect here.
struct Declaration {};
struct LogTable {
  TableName table;
};
struct Logon {
  std::string system;
  std::string user;
  std::string password; ///< never encoded
  bool unsplit = false; ///< in a built program, `user` holds a variable that may give the system and password too
  std::optional<unsigned> tenacityHours = {}; ///< if the script states one anywhere
};
/// A RUN FILE that a built program reads when it runs. It may hold only logon commands.
struct LogonFile {
  std::string file;
  IgnoredColumns ignored;
};
struct Logoff {
  std::optional<ScriptExpression> code;
};
struct Set {
  std::string variable;
  ScriptExpression value;
};
/// If it is false the driver calls `skipBranch`, as it does on reaching Else.
struct If {
  ScriptExpression condition;
};
struct Else {};
struct EndIf {};
struct Accept {
  std::vector<std::string> variables;
  std::string source; ///< a file, or an environment variable
  bool fromEnvironment = false;
  IgnoredColumns ignored;
};
struct Display {
  std::string text;
  std::string file;
};
/// Lines for the log: VERSION, and FastLoad's SHOW and HELP.
struct Print {
  std::string text;
};
struct System {
  std::string command;
  bool mustSucceed = false; ///< otherwise its status only sets &SYSRC
};
struct RouteMessages {
  std::optional<std::string> file;
  std::optional<std::string> echoFile;
  bool echoOff = false;
};

// SQL. Each of these sets &SYSRC.

/// Succeeds and changes nothing, provided that `needs` exist: DATABASE, GRANT, COLLECT STATISTICS and the like.
struct InertSql {
  std::vector<TableName> needs;
  bool choosesDatabase = false;
};
/// The compiler already knows that Teradata would refuse it. In a built program, a table in `absent` that
/// exists after all ends the job, because there is no code for it.
struct FailingSql {
  ErrorCode code = ErrorCode::None;
  std::string message;
  std::vector<TableName> absent;
};
struct Create {
  Table object;
  bool replace = false;              ///< REPLACE VIEW or MACRO
  std::optional<StatementPlan> fill; ///< AS ... WITH DATA
};
struct Drop {
  ObjectKind kind = ObjectKind::Table;
  TableName name;
};
/// DELETE DATABASE, and DROP DATABASE, which needs it empty.
struct DropDatabase {
  std::string database;
  bool deleteObjects = false;
};
struct Rename {
  TableName from;
  TableName to;
};
/// ALTER TABLE, CREATE INDEX and DROP INDEX.
struct Alter {
  Table before;
  Table after;
  std::vector<int32_t> origins; ///< for each column of `after`, its position in `before`, or -1 if it is new
  std::vector<Constant> added;  ///< what existing rows get in each new column
  /// Where `after` is stricter: it makes each row anew, writes none, and fails at one that no longer fits.
  /// Under WITH DELETE it is the DELETE of those rows instead.
  std::optional<StatementPlan> trial = {};
};
struct ReleaseMload {
  std::vector<TableName> tables;
  bool inApply = false;
};

struct BeginTransaction {};
struct EndTransaction {};

/// SHOW TABLE, VIEW or MACRO, or HELP TABLE.
struct Describe {
  TableName name;
  bool asColumns = false;
};

struct Bteq {
  bteq::Command command;
};

struct Transporter {
  transporter::Command command;
};

/// It opens a request whose statements take the fields of a record.
struct Using {
  std::vector<FieldSpec> fields;
  DataRules rules;
  /// If the request is one INSERT of values: the same for all the rows of `recordsTable`.
  std::optional<StatementPlan> forMany = {};
};

/// What FastExport's EXPORT command says.
struct ExportFile {
  std::string path; ///< empty if only the routine takes the records
  RecordFormat format = RecordFormat::FastLoad;
  bool indicators = true;
  uint64_t limit = UINT64_MAX;
  uint64_t blockBytes = 64330;
  std::string reloadScript;
  std::string routine;
};

/// A task of FastExport. Its SELECTs are the further steps of its request.
struct Export {
  ExportFile file;
  std::optional<InputSpec> input; ///< the SELECTs run for each of its records
  DataRules rules;
  unsigned maxSessions = 0;
  std::string identity; ///< of all its commands
};

/// Ends the job: a script error, or in a built program a branch that could not be compiled.
struct Failure {
  int returnCode = 8;
  std::string diagnostics; ///< as they are printed
};

} // namespace step

using StepAction =
    std::variant<step::Declaration, step::LogTable, step::Logon, step::LogonFile, step::Logoff, step::Set, step::If,
                 step::Else, step::EndIf, step::Accept, step::Display, step::Print, step::System, step::RouteMessages,
                 step::InertSql, step::FailingSql, step::Create, step::Drop, step::DropDatabase, step::Rename,
                 step::Alter, step::ReleaseMload, step::BeginTransaction, step::EndTransaction, step::Describe,
                 step::Bteq, step::Using, step::Export, step::Transporter, step::Failure, StatementPlan, TaskPlan>;

template <typename... Kinds> bool isOneKindOf(const StepAction &action) {
  return (std::holds_alternative<Kinds>(action) || ...);
}

struct Step {
  std::string place;       ///< `file:line:column`
  std::string written;     ///< as the log echoes it, without any password
  std::string substituted; ///< the same after substitution
  std::string identity;    ///< the same without comments and spacing: a restart must match it
  StepAction action;
  std::vector<JobWarning> warnings = {}; ///< from the compiler; the job gives them when it reaches the step
  /// The next step, if it reads or changes rows too, is of the same request, which takes effect whole or not at all.
  bool joinsNext = false;
  bool followsRunFile = false; ///< it is the first after the end of one
};

/// The kernels of a step, if it has any.
KernelSet *kernelsOf(Step &step);

class StepSource {
public:
  virtual ~StepSource() = default;

  virtual Utility utility() const = 0;
  /// The client's settings so far: the flags, DATEFORM and SET SESSION CHARSET.
  virtual const DataRules &rules() const = 0;
  /// Tells the source of the logon: the store's definitions, and the user, whose database is the default.
  /// Gives what `--schema` defines, for the driver to create where it is missing.
  virtual std::vector<Table> loggedOn(Catalog &store, const std::string &user) = 0;
  /// Nothing at the end of the script.
  virtual std::optional<Step> next(const VariableLookup &variables) = 0;
  /// The next step, which is not going to run. Only one of BTEQ's own commands is sure to have its action.
  virtual std::optional<Step> passNext() = 0;
  /// Passes over the rest of the innermost branch, and the ELSE or ENDIF that ends it, without parsing them.
  virtual void skipBranch() = 0;
  /// The task that an earlier run stored. Nothing if this source cannot compile it.
  virtual std::optional<TaskPlan> compileStoredTask(const TaskSource &source, const DataRules &rules) = 0;
};

namespace transporter {

/// Null unless the step is that command.
template <typename Wanted> const Wanted *commandOf(const Step &step) {
  const auto *own = std::get_if<step::Transporter>(&step.action);
  return own ? std::get_if<Wanted>(&own->command) : nullptr;
}

} // namespace transporter
} // namespace mloadc
