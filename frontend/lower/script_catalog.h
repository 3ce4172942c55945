// The definitions that a statement is compiled for: what the script's own DDL has made so far, else what the schema
// files define, else what the store has. While a job runs, the store alone is asked.
#pragma once

#include "frontend/sema/visitable_catalog.h"
#include "runtime/plan/step.h"

#include <map>
#include <memory>

namespace mloadc {

class ScriptCatalog final : public VisitableCatalog {
public:
  /// By `TableName::key`. Null stands for an object that was dropped.
  using Definitions = std::map<std::string, std::shared_ptr<const Table>>;

  /// Where either database is known only at run time, a table is found by its name, provided that only one has it.
  /// The program checks the definition when it runs.
  std::optional<Table> findTable(const TableName &name) override;
  void visitTables(const TableVisitor &visit) override;
  bool hasVolatileTable(const TableName &name) override;

  /// Changes `own` as the step will change the store.
  void apply(const StepAction &action);

  Definitions own;
  Definitions schema;
  Catalog *store = nullptr;

private:
  std::optional<Table> findExactly(const TableName &name);
  std::optional<Table> findInAnyDatabase(const TableName &name);
  void define(Table table);
  void defineErrorTables(const TaskPlan &task);
};

} // namespace mloadc
