// The tables that a load changes, their work and error tables, and what each utility refuses to load.
#pragma once

#include "frontend/sema/load/declaration.h"
#include "frontend/sema/target.h"

#include <deque>

namespace mloadc {

struct LoadTarget {
  TableName name;
  std::optional<Target> target; ///< none if it has no definition
  uint16_t index = 0;           ///< in `LoadTargets::plans`
};

class LoadTargets {
public:
  LoadTargets(const DeclaredLoad &load, const SemaContext &context, ir::Builder &builder);

  /// The target that a statement names, or null if that is an error. TPump's targets come into being here.
  const LoadTarget *find(const ast::ObjectName &name);
  const std::vector<TargetPlan> &plans() const { return planned; }

private:
  const LoadTarget &add(const ast::ObjectName &name);
  TargetPlan planFor(const LoadTarget &target) const;
  void refuseUnloadable(const Target &target, SourceRange range);
  std::vector<std::string> dependantsOf(const Table &table);
  void refuseSharedNames() const;

  const DeclaredLoad &load;
  const SemaContext &context;
  ir::Builder &builder;
  std::deque<LoadTarget> targets;
  std::vector<TargetPlan> planned;
  std::optional<std::vector<Table>> dependentObjects;
};

} // namespace mloadc
