// A load as its commands declare it, in any of the three utilities, before anything is checked against a table.
#pragma once

#include "frontend/sema/load/layout.h"

#include <variant>

namespace mloadc {

using DmlStatement = std::variant<ast::Insert, ast::Update, ast::Delete>;

template <typename... Commands> bool holdsOneOf(const ast::Statement &statement) {
  return (std::holds_alternative<Commands>(statement.body) || ...);
}

struct DeclaredLabel {
  ast::DmlLabel syntax;
  std::vector<DmlStatement> statements;
  bool incomplete = false; ///< one of its statements did not parse
};

struct DeclaredApply {
  size_t label = 0;
  std::optional<ast::Expression> where;
};

struct DeclaredImport {
  InputSpec input; ///< without what the layout gives
  RecordLayout layout;
  std::vector<DeclaredApply> applies;
  SourceRange range;
  std::string identity = {}; ///< see ImportPlan
};

/// A delete task has one label, without a name. So has each INSERT of a FastLoad.
struct DeclaredLoad {
  ast::BeginTask begin;
  std::vector<DeclaredLabel> labels;
  std::vector<DeclaredImport> imports;
  std::vector<RecordLayout> unusedLayouts;
  TaskOptions options;
  bool incomplete = false; ///< a command had an error: check the rest, but give no task
  bool targetsUnknown = false;
  std::string_view targetList = "this task's BEGIN"; ///< for messages
};

/// Checks the load and compiles it. The plan's `source` gets only its database, and the start of its identity: the
/// kind of task and its tables.
std::optional<CompiledTask> compileLoad(const DeclaredLoad &load, const SemaContext &context);

/// The defaults of this kind of load, changed by `settings`.
TaskOptions defaultOptions(TaskKind kind);
void applySettings(TaskOptions &options, const ast::LoadSettings &settings, TaskKind kind, const SemaContext &context);

/// Reports any access module but the one for named pipes, which are read without it.
void checkAccessModule(const ast::AccessModule &module, const SemaContext &context);

} // namespace mloadc
