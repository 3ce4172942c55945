// The names that a load's statement can use, and the forms of value that its rules tell apart.
#pragma once

#include "frontend/sema/load/dml.h"

namespace mloadc {

class DmlScope : public TargetScope {
public:
  /// An INSERT has no row whose columns it could read.
  DmlScope(const DmlEnvironment &environment, const LoadTarget *target, std::string alias, bool hasRow);

  Checked column(const ast::Expression &name) override;
  Checked field(const ast::Expression &name) override;

private:
  const DmlEnvironment &environment;
  const Target *target;
  bool hasRow;
};

/// The `:field` of a *plain* value, which is a field with at most one conversion; otherwise null.
const ast::Expression *plainField(const ast::Expression &value);

} // namespace mloadc
