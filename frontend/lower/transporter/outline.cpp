#include "frontend/lower/transporter/outline.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::job {
namespace {

// An error row numbers its import, group and statement in a BYTEINT each.
constexpr size_t maxLoadStatements = 100;
constexpr size_t maxProducers = 100;

const ast::ObjectName *tableOf(const ast::Statement &statement) {
  if (const auto *insert = std::get_if<ast::Insert>(&statement.body))
    return &insert->table;
  if (const auto *update = std::get_if<ast::Update>(&statement.body))
    return &update->table;
  const auto *erase = std::get_if<ast::Delete>(&statement.body);
  return erase ? &erase->table : nullptr;
}

class Outliner {
public:
  Outliner(const ast::job::Job &job, JobEnvironment &environment)
      : job(job), environment(environment), diagnostics(environment.diagnostics) {}

  StepOutline outline(const ast::job::Step &step) {
    const size_t errorsBefore = diagnostics.errorCount();
    StepOutline result{step.name};
    std::string producers, producersOfAnyFile;
    for (const ast::job::Select &select : step.selects)
      if (std::optional<Operator> producer = resolveOperator(select.producer, job, environment)) {
        if (!producer->isProducer())
          error(producer->name.range, fmt::format("`{}` gives no rows, so no SELECT can read it", producer->name.text));
        producers += fmt::format(" SELECT {} FROM {}", select.spelling, producer->identity);
        producersOfAnyFile += fmt::format(" SELECT {} FROM {}", select.spelling, producer->identityForAnyFile);
        // Each SELECT of a SelectStmt is read in turn, like a producer of its own.
        std::vector<Sql> queries = std::exchange(producer->queries, {});
        if (queries.empty())
          result.selects.push_back({&select, *producer});
        // One past the limit is enough to be refused below.
        for (Sql &query : std::span(queries).first(std::min(queries.size(), maxProducers + 1)))
          result.selects.push_back({&select, *producer, std::move(query)});
      }
    if (result.selects.size() > maxProducers)
      diagnostics.error(Problem::PastLimit, result.selects[maxProducers].syntax->range,
                        fmt::format("a step is past the limit of {} producers", maxProducers));
    result.identityAcrossRuns = result.identity = "STEP " + step.name.text;
    for (const ast::job::Apply &apply : step.applies)
      if (std::optional<ApplyOutline> made = outline(apply, step)) {
        made->identityAcrossRuns =
            made->identity + (made->consumer.kind == OperatorKind::Load ? producersOfAnyFile : producers);
        made->identity += producers;
        result.identityAcrossRuns += " " + made->identityAcrossRuns;
        result.identity += " " + result.applies.emplace_back(std::move(*made)).identity;
      }
    result.isComplete = diagnostics.errorCount() == errorsBefore;
    return result;
  }

  template <typename Definition> void refuseRepeatedNames(const std::vector<Definition> &all, std::string_view what) {
    std::set<std::string> seen;
    for (const Definition &one : all)
      if (!seen.insert(upperCased(one.name.text)).second)
        diagnostics.error(Problem::DuplicateName, one.name.range,
                          fmt::format("the job already has {} named `{}`", what, one.name.text));
  }

private:
  Diagnostic &error(SourceRange range, std::string message) {
    return diagnostics.error(Problem::MisplacedCommand, range, std::move(message));
  }

  std::optional<ApplyOutline> outline(const ast::job::Apply &apply, const ast::job::Step &step) {
    std::optional<Operator> consumer = resolveOperator(apply.consumer, job, environment);
    if (!consumer)
      return std::nullopt;
    ApplyOutline result{&apply, std::move(*consumer)};
    const size_t errorsBefore = diagnostics.errorCount();
    result.identity = fmt::format("APPLY {} TO {}", apply.spelling, result.consumer.identity);
    for (const ast::job::Group &group : apply.groups) {
      result.groups.push_back(outline(group, result.consumer));
      // The spelling has a late variable's name, and only the text gets its value.
      for (const ast::job::GroupStatement &statement : group.statements)
        if (statement.text && !placeholdersIn(statement.text->text).empty())
          result.identity += statement.text->text;
    }
    if (diagnostics.errorCount() == errorsBefore)
      checkShape(result, step);
    return result;
  }

  GroupOutline outline(const ast::job::Group &group, const Operator &consumer) {
    GroupOutline result{&group};
    for (const auto &[isGenerated, text, range] : group.statements) {
      if (isGenerated && !consumer.isLoad()) {
        error(range, "$INSERT is only for an operator that loads rows");
      } else if (isGenerated) {
        const bool namesTable = text && text->unsetVariable.empty();
        const std::optional<ast::ObjectName> table = namesTable ? parseTableName(*text, environment) : std::nullopt;
        result.statements.push_back(
            {{range, ast::Insert{.table = table.value_or(ast::ObjectName{.range = range}), .range = range}}});
      } else if (consumer.kind == OperatorKind::Command) {
        if (environment.requireValues(*text))
          result.commands.push_back(text->text);
      } else if (std::optional<std::vector<Sql>> statements = parseSql(*text, environment, consumer.isLoad())) {
        std::ranges::move(*statements, std::back_inserter(result.statements));
      }
    }
    // Left to its own step, this would end the job after the earlier ones had changed tables.
    for (const Sql &sql : result.statements)
      if (const auto *unsupported = std::get_if<ast::UnsupportedSql>(&sql.tree.body))
        diagnostics.error(Problem::UnsupportedStatement,
                          sql.tree.range.hasPlace() ? sql.tree.range : group.options.range,
                          fmt::format("mloadc does not support {}", unsupported->what));
    return result;
  }

  void checkShape(ApplyOutline &apply, const ast::job::Step &step) {
    const Operator &consumer = apply.consumer;
    const auto &[name, range] = consumer.name;
    const bool takesRows = consumer.isLoad() || consumer.kind == OperatorKind::Writer;
    const bool mayStandAlone = consumer.taskKind == TaskKind::Delete || (consumer.isLoad() && apply.groups.empty());
    if (consumer.isProducer())
      error(range, fmt::format("`{}` gives rows, so it belongs after SELECT ... FROM", name));
    else if (!takesRows && !step.selects.empty())
      error(step.selects.front().range, fmt::format("`{}` takes no rows, so its step has no SELECT", name));
    else if (takesRows && step.selects.empty() && !mayStandAlone)
      error(range, fmt::format("`{}` has no rows to take", name)).hint("add `SELECT * FROM OPERATOR (...)`");
    else if (consumer.kind == OperatorKind::Writer && !apply.groups.empty())
      error(apply.syntax->range, fmt::format("`{}` writes files, so its APPLY has no SQL", name));
    else if (consumer.kind == OperatorKind::Command && apply.groups.empty() && consumer.command.empty())
      diagnostics.error(Problem::IncompleteTask, range,
                        fmt::format("the operator `{}` needs the attribute OsCmd", name));
    else if (consumer.isLoad())
      checkLoad(apply, step);
    else if (std::ranges::any_of(apply.syntax->groups, [](const auto &group) { return group.condition.has_value(); }))
      error(apply.syntax->range, fmt::format("`{}` takes no rows, so CASE has nothing to choose by", name));
  }

  void checkLoad(ApplyOutline &apply, const ast::job::Step &step) {
    Operator &consumer = apply.consumer;
    const bool onlyInserts = consumer.kind == OperatorKind::Load || consumer.kind == OperatorKind::Inserter;
    const bool isDelete = consumer.taskKind == TaskKind::Delete;
    const bool findsTargets = consumer.targets.empty();
    size_t count = 0;
    for (GroupOutline &group : apply.groups)
      for (Sql &sql : group.statements) {
        nameGeneratedInsert(sql.tree, consumer);
        const ast::ObjectName *table = tableOf(sql.tree);
        const auto isIt = [&](const ast::ObjectName &target) {
          return sameName(target.name, table->name) && sameName(target.database, table->database);
        };
        if (!table || (onlyInserts && !std::holds_alternative<ast::Insert>(sql.tree.body)))
          diagnostics.error(Problem::NotAllowedInLoad, sql.tree.range,
                            fmt::format("`{}` takes only {}", consumer.name.text,
                                        onlyInserts ? "an INSERT" : "INSERT, UPDATE and DELETE"));
        else if (isDelete && (count != 0 || !std::holds_alternative<ast::Delete>(sql.tree.body)))
          diagnostics.error(Problem::BadDeleteTask, sql.tree.range,
                            "a delete task has one DELETE, and no other statement");
        else if (consumer.kind == OperatorKind::Load && count != 0)
          diagnostics.error(Problem::NotAllowedInLoad, sql.tree.range, "the Load operator takes only one INSERT")
              .hint("the Update operator takes several statements");
        else if (findsTargets && std::ranges::none_of(consumer.targets, isIt))
          consumer.targets.push_back(*table);
        if (++count == maxLoadStatements + 1)
          diagnostics.error(Problem::PastLimit, sql.tree.range,
                            fmt::format("a load is past the limit of {} statements", maxLoadStatements));
      }
    // Without SQL and rows, Load ends a load that was paused.
    if (count == 0 && (consumer.kind != OperatorKind::Load || !step.selects.empty() || findsTargets))
      diagnostics.error(Problem::IncompleteTask, apply.syntax->range, "this APPLY has no SQL, so it would load nothing")
          .hint("write the statements after APPLY, or $INSERT");
    if (isDelete && step.selects.size() > 1)
      diagnostics.error(Problem::BadDeleteTask, step.selects[1].range, "a delete task has at most one producer");
  }

  void nameGeneratedInsert(ast::Statement &statement, const Operator &consumer) {
    auto *insert = std::get_if<ast::Insert>(&statement.body);
    if (!insert || !insert->table.name.empty())
      return;
    if (consumer.targets.size() == 1) {
      insert->table = consumer.targets.front();
      return;
    }
    Diagnostic &missing = diagnostics.error(Problem::IncompleteTask, insert->range, "$INSERT does not know its table");
    missing.hint("write `$INSERT 'table'`, or give the operator one TargetTable");
    missing.neededVariable = consumer.targets.empty() ? "TargetTable" : "";
  }

  const ast::job::Job &job;
  JobEnvironment &environment;
  Diagnostics &diagnostics;
};

} // namespace

bool isGeneratedInsert(const ast::Statement &statement) {
  const auto *insert = std::get_if<ast::Insert>(&statement.body);
  return insert && insert->values.empty() && !insert->query && !insert->allFields && !insert->defaultValues;
}

std::vector<StepOutline> outlineOf(const ast::job::Job &job, JobEnvironment &environment) {
  Outliner outliner(job, environment);
  outliner.refuseRepeatedNames(job.schemas, "a schema");
  outliner.refuseRepeatedNames(job.operators, "an operator");
  std::vector<StepOutline> steps;
  steps.reserve(job.steps.size());
  for (const ast::job::Step &step : job.steps)
    steps.push_back(outliner.outline(step));
  if (steps.empty())
    environment.diagnostics.error(Problem::EmptyScript, job.name.range, "the job has no APPLY, so it would do nothing");
  return steps;
}

} // namespace mloadc::job
