// All of a job that can be checked without its tables: the operators of each step, and the syntax of its SQL. So a
// mistake in the last step is found before the first has run.
#pragma once

#include "frontend/lower/transporter/operators.h"

namespace mloadc::job {

struct GroupOutline {
  const ast::job::Group *syntax;
  /// `$INSERT` is an INSERT without values, whose table may have no name yet.
  std::vector<Sql> statements;
  std::vector<std::string> commands; ///< in place of them, for an OS Command
};

struct ApplyOutline {
  const ast::job::Apply *syntax;
  Operator consumer;
  std::vector<GroupOutline> groups;
  std::string identity; ///< with that of its producers
  /// Each run of a paused Load may name another file, and is still the same job.
  std::string identityAcrossRuns;
};

struct SelectOutline {
  const ast::job::Select *syntax;
  Operator producer;
  std::optional<Sql> query = {}; ///< one SELECT of the producer's SelectStmt
};

struct StepOutline {
  ast::Name name;
  std::vector<ApplyOutline> applies;
  std::vector<SelectOutline> selects;
  std::string identity;
  std::string identityAcrossRuns;
  bool isComplete = true; ///< false after an error
};

/// It borrows from `job`.
std::vector<StepOutline> outlineOf(const ast::job::Job &job, JobEnvironment &environment);

bool isGeneratedInsert(const ast::Statement &statement);

} // namespace mloadc::job
