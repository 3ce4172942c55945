// What the compiler leaves to the running job, but a survey must tell now. Each is shown a script's statements in
// order.
#pragma once

#include "frontend/sema/context.h"
#include "frontend/syntax/ast.h"
#include "runtime/support/paths.h"

namespace mloadc {

/// The compiler takes a RUN FILE that it cannot read for the logon, in silence. It may as well be the whole job.
class UnreadFiles {
public:
  void note(const ast::Statement &statement, const SemaContext &context, const PathMap &paths);
  /// Takes back the warnings of `note` that are needless. The findings must have their places as they were written.
  void settle(std::vector<Diagnostic> &findings, bool trustsAnyName) const;

private:
  bool hasWork = false;
};

/// Refuses SQL between DDL and its ET. Any command starts it afresh, since the job may branch there.
class DdlInTransaction {
public:
  void note(const ast::Statement &statement, const SemaContext &context);

private:
  bool isInTransaction = false;
  bool followsDdl = false;
};

} // namespace mloadc
