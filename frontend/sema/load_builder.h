// Gathers the commands that declare a load, and compiles it at its END.
//
//   if (builder->takes(statement))
//     if (auto task = builder->add(statement, text)) ...
//
// A builder lasts for the whole script, because layouts outlive tasks. It keeps a reference to the context, whose
// rules and default database may change between commands. Most errors of a task are reported at its END.
#pragma once

#include "frontend/ir/ir.h"
#include "frontend/sema/context.h"
#include "frontend/sema/lowered_action.h"
#include "frontend/syntax/ast.h"
#include "runtime/plan/task_plan.h"

#include <memory>

namespace mloadc {

struct CompiledTask {
  TaskPlan plan; ///< complete but for `kernels.code`
  ir::Module module;
};

inline LoweredAction actionOf(std::optional<CompiledTask> task) {
  return task ? LoweredAction{std::move(task->plan), std::move(task->module)} : LoweredAction{};
}

/// A command's text, from which the builder puts a TaskSource together.
struct CommandText {
  std::string text;     ///< after substitution, with its period and its semicolon, so that it can be read again
  std::string identity; ///< the same without comments and spacing
};

class LoadBuilder {
public:
  /// For MultiLoad and TPump: BEGIN, LAYOUT, FIELD, FILLER, TABLE, DML LABEL, IMPORT, PAUSE ACQUISITION and END.
  static std::unique_ptr<LoadBuilder> forTasks(const SemaContext &context);
  /// For FastLoad: SET RECORD, DEFINE, RECORD, HELP TABLE, CLEAR, AXSMOD, the settings, BEGIN and END LOADING.
  static std::unique_ptr<LoadBuilder> forFastLoad(const SemaContext &context);

  /// For FastExport: BEGIN, EXPORT, the layouts, IMPORT, the SELECTs and END.
  static std::unique_ptr<LoadBuilder> forExports(const SemaContext &context);

  virtual ~LoadBuilder() = default;
  virtual std::unique_ptr<LoadBuilder> clone() const = 0;

  /// Between a BEGIN and its END.
  virtual bool inTask() const = 0;
  /// Whether it is one of the commands above, or an INSERT, UPDATE or DELETE that belongs to a load.
  virtual bool takes(const ast::Statement &statement) const = 0;
  /// Gives a task at an END, unless the task has an error or needs a table that has no definition.
  virtual LoweredAction add(const ast::Statement &statement, const CommandText &text) = 0;
  /// Tells of a statement that did not parse, by its first word, so that what it would have declared is not missed.
  virtual void skip(std::string_view firstWord) = 0;
  /// Tells of a RUN FILE that a check cannot read, which may declare anything.
  virtual void skipUnreadFile() = 0;
  /// At LOGOFF or the end of the script. An open FastLoad gives a task without END LOADING; any other open task is
  /// reported.
  virtual std::optional<CompiledTask> endOfScript() = 0;
  /// The lines of FastLoad's SHOW.
  virtual std::string showFields() const { return {}; }
};

} // namespace mloadc
