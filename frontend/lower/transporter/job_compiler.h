// Compiles a Parallel Transporter job to steps (runtime/plan/transporter_command.h), a part at a time.
//
// A running job asks for each part when it reaches it, so that it is compiled for the tables as the earlier steps left
// them, and for the store that the Connect before it has opened. Ahead of time, all parts are compiled in turn.
#pragma once

#include "frontend/lower/script_catalog.h"
#include "frontend/lower/transporter/consumers.h"

#include <deque>

namespace mloadc::job {

/// An operator that several steps use is checked for each.
std::vector<Diagnostic> withoutRepeats(std::vector<Diagnostic> diagnostics);

/// The one step that stands for those of a part with an error.
std::vector<CompiledStep> inPlaceOfPart(std::vector<CompiledStep> steps, StepAction failure);

class JobCompiler {
public:
  /// Reads the script and outlines it. What is wrong is then in `diagnostics`.
  JobCompiler(const ScriptOptions &options, Purpose purpose);

  bool hasMore() const { return !parts.empty(); }
  /// The steps of the next part, with its faults in `diagnostics`. `isRequest` tells whether they are SQL whose
  /// failure an ErrorList may excuse.
  std::vector<CompiledStep> compileNext(bool &isRequest);
  /// The end of the job step in hand. The parts before it are never compiled.
  Step passToEndOfStep();

  SourceMap sources;
  Diagnostics diagnostics{&sources};
  ScriptCatalog catalog;
  SemaContext context;
  std::optional<ast::job::Job> job;
  /// If set, it is shown each statement before that is checked.
  std::function<void(const ast::Statement &, const SemaContext &)> onStatement;

private:
  using Steps = std::vector<CompiledStep>;
  struct Part {
    std::function<Steps()> compile;
    bool isRequest = false;
    bool endsStep = false;
  };

  void chooseCharset(const ScriptOptions &options);
  void planJob();
  void planApply(const StepOutline &step, const ApplyOutline &apply);
  void addCommand(transporter::Command command, SourceRange range, const std::string &identity = {});
  std::string withoutJobId(std::string identity) const;
  CompiledStep stepOf(LoweredAction lowered, SourceRange range, const std::string &identity = {}) const;
  transporter::BeginJob beginning() const;
  void enterSession(const Operator &use);

  Steps compileQuery(const SelectOutline &select);
  Steps compileRequest(const GroupOutline &group);
  Steps compileConsumer(const StepOutline &step, const ApplyOutline &apply);
  void refuseReadingTargets(const StepOutline &step, const Operator &consumer);
  std::optional<Rows> rowsOf(const StepOutline &step, size_t index, const ApplyOutline &apply);
  std::optional<std::vector<SchemaColumn>> columnsOfReader(const StepOutline &step, const Operator &reader,
                                                           const ApplyOutline &apply);
  std::optional<SchemaColumn> findSchemaColumn(const std::string &name, const Operator &consumer,
                                               const Operator &producer);

  std::string jobId;
  JobReader reader;
  JobEnvironment environment;
  std::vector<StepOutline> steps;
  std::deque<Part> parts;

  /// The queries of the APPLY in hand. One that could not be compiled is absent.
  struct Query {
    StatementPlan columns; ///< only their names and types
    std::optional<std::vector<SchemaColumn>> schema;
    std::vector<TableName> tables;
    bool ansiDate = false;
  };
  std::map<const SelectOutline *, Query> queries;
};

} // namespace mloadc::job
