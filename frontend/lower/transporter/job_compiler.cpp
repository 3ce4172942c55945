#include "frontend/lower/transporter/job_compiler.h"

#include "frontend/lower/sql_lowering.h"
#include "frontend/lower/transporter/secrets.h"
#include "frontend/sema/query/statements.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::job {

std::vector<Diagnostic> withoutRepeats(std::vector<Diagnostic> diagnostics) {
  std::set<std::string> seen;
  std::erase_if(diagnostics,
                [&](const Diagnostic &one) { return !seen.insert(one.place.text() + one.message).second; });
  return diagnostics;
}

std::vector<CompiledStep> inPlaceOfPart(std::vector<CompiledStep> steps, StepAction failure) {
  steps.resize(1);
  Step &first = steps.front().step;
  steps.front() = {{.place = first.place, .identity = first.identity, .action = std::move(failure)}};
  return steps;
}

JobCompiler::JobCompiler(const ScriptOptions &options, Purpose purpose)
    : context{catalog, diagnostics, options.rules, Placeholder{std::string(logonUserVariable)}.text()},
      jobId(options.jobVariables.jobId), reader(options, sources, diagnostics),
      environment{purpose, sources, diagnostics, reader.variables, options.rules} {
  context.user = context.database;
  context.skippedCalls = options.skippedCalls;
  reader.variables.withholdsSecrets = purpose == Purpose::Build;
  job = reader.readJob();
  if (!job)
    return;
  chooseCharset(options);
  steps = outlineOf(*job, environment);
  planJob();
}

void JobCompiler::chooseCharset(const ScriptOptions &options) {
  if (!job->charset || options.rules.charset.named)
    return;
  const ast::Name &name = *job->charset;
  if (const std::vector<Placeholder> unset = placeholdersIn(name.text); !unset.empty())
    environment.takenAsUnset.insert(upperCased(unset.front().variable));
  else if (const std::optional<ClientCharset> charset = findCharset(name.text))
    context.rules.charset = environment.rules.charset = *charset;
  else
    diagnostics
        .error(Problem::UnsupportedCharset, name.range, fmt::format("mloadc has no character set `{}`", name.text))
        .hint("it has ASCII, LATIN, UTF8, UTF16 and EBCDIC sets such as EBCDIC037_0E");
}

// The order of the parts.

/// Each run has another id, and a restart must still know its steps.
std::string JobCompiler::withoutJobId(std::string identity) const {
  for (size_t at = 0; !jobId.empty() && (at = identity.find(jobId, at)) != std::string::npos; ++at)
    identity.replace(at, jobId.size(), "$");
  return identity;
}

CompiledStep JobCompiler::stepOf(LoweredAction lowered, SourceRange range, const std::string &identity) const {
  if (auto *task = std::get_if<TaskPlan>(&lowered.action)) {
    task->source.identity = withoutJobId(std::move(task->source.identity));
    for (ImportPlan &import : task->imports)
      import.identity = withoutJobId(std::move(import.identity));
  }
  return {{.place = sources.placeText(range.hasPlace() ? range : job->name.range),
           .identity = withoutJobId(identity),
           .action = std::move(lowered.action)},
          std::move(lowered.module)};
}

void JobCompiler::addCommand(transporter::Command command, SourceRange range, const std::string &identity) {
  const bool endsStep = std::holds_alternative<transporter::EndStep>(command);
  const Step step = stepOf({step::Transporter{std::move(command)}}, range, identity).step;
  parts.push_back({[step] { return Steps{{step}}; }, false, endsStep});
}

transporter::BeginJob JobCompiler::beginning() const {
  transporter::BeginJob begin;
  for (const StepOutline &step : steps) {
    begin.steps.push_back(step.name.text);
    for (const ApplyOutline &apply : step.applies) {
      const Operator &consumer = apply.consumer;
      if (consumer.changesTables() && !begin.home)
        begin.home = consumer.logon;
      // Where the job keeps its log or its rows, it may make a table.
      if (!consumer.changesTables() || !begin.checkpointDatabase.empty() || consumer.logon.system != begin.home->system)
        continue;
      const std::string named = consumer.logTable          ? consumer.logTable->database
                                : consumer.targets.empty() ? ""
                                                           : consumer.targets.front().database;
      begin.checkpointDatabase = named.empty() ? consumer.workingDatabase : named;
    }
  }

  const JobVariables &variables = reader.variables;
  begin.secretVariables.assign(variables.secrets.begin(), variables.secrets.end());
  for (const auto &[name, value] : variables.given)
    if (isNamedLikePassword(name))
      begin.secretVariables.push_back(name);
  std::ranges::copy_if(environment.takenAsUnset, std::back_inserter(begin.secretVariables), isNamedLikePassword);
  if (environment.purpose != Purpose::Build)
    return begin;
  for (const std::string &name : environment.takenAsUnset)
    if (!variables.isSecret(name))
      begin.fixedVariables[name];
  for (const std::string &name : variables.used) {
    const ast::job::Value &value = (variables.given.contains(name) ? variables.given : variables.setByScript).at(name);
    begin.fixedVariables[name] = value.items.size() == 1 && value.items.front().unsetVariable.empty() &&
                                         placeholdersIn(value.items.front().text).empty()
                                     ? value.items.front().text
                                     : "";
  }
  return begin;
}

void JobCompiler::planJob() {
  std::string identity = job->name.text;
  for (const StepOutline &step : steps)
    identity += " " + step.identityAcrossRuns;
  addCommand(beginning(), job->name.range, identity);
  for (const StepOutline &step : steps) {
    transporter::BeginStep begin{step.name.text};
    for (const SelectOutline &select : step.selects)
      if (!select.producer.file.errorFile.empty())
        begin.errorFiles.push_back(select.producer.file.errorFile);
    addCommand(std::move(begin), step.name.range);
    for (const ApplyOutline &apply : step.applies)
      if (step.isComplete)
        planApply(step, apply);
    addCommand(transporter::EndStep{}, step.name.range, step.identity);
  }
}

void JobCompiler::planApply(const StepOutline &step, const ApplyOutline &apply) {
  const Operator &consumer = apply.consumer;
  for (const SelectOutline &select : step.selects)
    if (select.producer.isQuery()) {
      addCommand(transporter::Connect{select.producer.logon, false}, select.producer.name.range);
      parts.push_back({[this, &select] { return compileQuery(select); }});
    }
  if (consumer.changesTables())
    addCommand(transporter::Connect{consumer.logon, true}, consumer.name.range);
  parts.push_back({[this, &step, &apply] { return compileConsumer(step, apply); }});
  if (consumer.kind == OperatorKind::Ddl)
    for (const GroupOutline &group : apply.groups)
      parts.push_back({[this, &group] { return compileRequest(group); }, true});
}

std::vector<CompiledStep> JobCompiler::compileNext(bool &isRequest) {
  const Part part = std::move(parts.front());
  parts.pop_front();
  isRequest = part.isRequest;
  return part.compile();
}

Step JobCompiler::passToEndOfStep() {
  while (!parts.front().endsStep)
    parts.pop_front();
  bool isRequest = false;
  return compileNext(isRequest).front().step;
}

// The parts that need tables.

/// Each operator logs on anew. A running job has already said who the user is, in case the operator does not.
void JobCompiler::enterSession(const Operator &use) {
  if (!use.logon.user.empty())
    context.user = use.logon.user;
  else if (environment.purpose != Purpose::Run)
    context.user = Placeholder{"SYSUSER"}.text();
  context.database = use.workingDatabase.empty() ? context.user : use.workingDatabase;
  context.rules = environment.rules;
  context.rules.ansiDate = use.ansiDate;
  context.rules.unicodePassThrough = use.unicodePassThrough;
  diagnostics.setFallback(use.name.range);
}

JobCompiler::Steps JobCompiler::compileQuery(const SelectOutline &select) {
  const Operator &producer = select.producer;
  const ast::Statement &statement = select.query.value().tree;
  enterSession(producer);
  queries.erase(&select);
  if (onStatement)
    onStatement(statement, context);
  Query query{.ansiDate = producer.ansiDate};
  if (producer.schema())
    query.schema = columnsOfSchema(*producer.schema(), false, environment, context);
  std::optional<CompiledStatement> compiled =
      context
          .attempt<std::optional<CompiledStatement>>(
              statement.range, [&] { return compileStatement(std::get<ast::Query>(statement.body), context); })
          .value_or(std::nullopt);
  if (!compiled || (producer.schema() && !query.schema))
    return {{}};
  query.columns = {.columnNames = compiled->plan.columnNames, .columnTypes = compiled->plan.columnTypes};
  for (const Table &table : compiled->plan.kernels.assumed)
    query.tables.push_back(table.name);
  queries[&select] = std::move(query);
  Steps result;
  result.push_back(stepOf({std::move(compiled->plan), std::move(compiled->module)}, statement.range));
  return result;
}

JobCompiler::Steps JobCompiler::compileRequest(const GroupOutline &group) {
  std::string identity;
  for (const Sql &sql : group.statements)
    identity += sql.text + ";";
  Steps request;
  for (const Sql &sql : group.statements) {
    diagnostics.setFallback(sql.tree.range);
    if (onStatement)
      onStatement(sql.tree, context);
    LoweredAction lowered = context.attempt<LoweredAction>(sql.tree.range, [&] { return lowerSql(sql.tree, context); })
                                .value_or(LoweredAction());
    std::vector<LoweredAction> following = std::exchange(lowered.following, {});
    request.push_back(stepOf(std::move(lowered), sql.tree.range, identity));
    for (LoweredAction &next : following)
      request.push_back(stepOf(std::move(next), sql.tree.range, identity));
  }
  for (CompiledStep &compiled : request)
    compiled.step.joinsNext = &compiled != &request.back();
  return request;
}

std::optional<SchemaColumn> JobCompiler::findSchemaColumn(const std::string &name, const Operator &consumer,
                                                          const Operator &producer) {
  std::vector<const ast::job::Schema *> schemas{consumer.schema(), producer.schema()};
  for (const ast::job::Schema &schema : job->schemas)
    schemas.push_back(&schema);
  for (const ast::job::Schema *schema : schemas)
    for (const ast::job::Column &column : schema ? std::span(schema->columns) : std::span<const ast::job::Column>())
      if (sameName(column.name.text, name)) {
        const ast::job::Schema alone{.columns = {column}, .adjustsUnicode = schema->adjustsUnicode};
        const auto columns = columnsOfSchema(alone, false, environment, context);
        return columns ? std::optional(columns->front()) : std::nullopt;
      }
  return std::nullopt;
}

/// Without a schema of its own it has a partner's, or the consumer's, or that of the table that it fills.
std::optional<std::vector<SchemaColumn>> JobCompiler::columnsOfReader(const StepOutline &step, const Operator &reader,
                                                                      const ApplyOutline &apply) {
  const bool forText = isDelimited(reader.file.format);
  const ast::job::Schema *schema = reader.schema();
  for (const SelectOutline &partner : step.selects)
    schema = schema ? schema : partner.producer.schema();
  schema = schema ? schema : apply.consumer.schema();
  if (schema)
    return columnsOfSchema(*schema, forText, environment, context);
  const auto load =
      std::ranges::find_if(step.applies, [](const auto &one) { return one.consumer.targets.size() == 1; });
  if (load != step.applies.end())
    return columnsOfTable((apply.consumer.targets.size() == 1 ? apply : *load).consumer.targets.front(), forText,
                          context);
  diagnostics
      .error(Problem::IncompleteTask, reader.name.range,
             fmt::format("`{}` has no schema, and the step has no one target table to give it one", reader.name.text))
      .hint(fmt::format("write `{}(name)`, with the name of a schema", reader.name.text));
  return std::nullopt;
}

std::optional<Rows> JobCompiler::rowsOf(const StepOutline &step, size_t index, const ApplyOutline &apply) {
  const SelectOutline &select = step.selects[index];
  const Operator &producer = select.producer;
  const size_t errorsBefore = diagnostics.errorCount();
  std::optional<Rows> rows;
  if (const auto query = queries.find(&select); query != queries.end()) {
    SemaContext own = context;
    // A load reads the records by its own rules.
    own.rules.ansiDate = apply.consumer.isLoad() ? context.rules.ansiDate : query->second.ansiDate;
    rows = rowsOfQuery(select, query->second.columns, query->second.schema, own);
    if (rows) {
      rows->producer.input.file = step.selects.size() == 1
                                      ? fmt::format("the rows of {}", producer.name.text)
                                      : fmt::format("the rows of {} (SELECT {})", producer.name.text, index + 1);
      rows->producer.hasNextQuery = index + 1 < step.selects.size() && step.selects[index + 1].syntax == select.syntax;
    }
  } else if (const auto columns = producer.isQuery() ? std::nullopt : columnsOfReader(step, producer, apply)) {
    rows = rowsOfFile(producer, *columns, context);
  }
  if (rows)
    applySelect(
        *rows, *select.syntax,
        [&](const std::string &name) { return findSchemaColumn(name, apply.consumer, producer); }, context);
  return diagnostics.errorCount() == errorsBefore ? rows : std::nullopt;
}

JobCompiler::Steps JobCompiler::compileConsumer(const StepOutline &step, const ApplyOutline &apply) {
  const Operator &consumer = apply.consumer;
  const SourceRange range = apply.syntax->range;
  enterSession(consumer);

  std::vector<Rows> producers;
  for (size_t index = 0; index < step.selects.size(); ++index)
    if (std::optional<Rows> rows = rowsOf(step, index, apply))
      producers.push_back(std::move(*rows));
  std::optional<std::vector<SchemaColumn>> columns;
  if (consumer.schema() && !step.selects.empty())
    columns = columnsOfSchema(*consumer.schema(), false, environment, context);
  const bool rowsAreKnown = producers.size() == step.selects.size() && nameAlike(producers, columns, step, context);

  std::vector<LoweredAction> actions;
  if (consumer.isLoad()) {
    for (const GroupOutline &group : apply.groups)
      for (const Sql &sql : onStatement ? std::span(group.statements) : std::span<const Sql>())
        onStatement(sql.tree, context);
    if (&apply != &step.applies.back())
      refuseReadingTargets(step, consumer);
    actions.push_back(lowerLoad(apply, producers, rowsAreKnown, context));
  } else if (consumer.kind == OperatorKind::Writer && rowsAreKnown) {
    actions = lowerWrite(consumer, columns, producers, context);
  }

  transporter::Apply command{.consumer = consumer.name.text,
                             .kind = consumer.kind,
                             .ignoredErrors = consumer.ignoredErrors,
                             .number = static_cast<uint32_t>(&apply - step.applies.data()),
                             .count = static_cast<uint32_t>(step.applies.size())};
  for (Rows &rows : producers)
    command.producers.push_back(std::move(rows.producer));
  Steps result;
  result.push_back(stepOf({step::Transporter{std::move(command)}}, range));
  for (LoweredAction &action : actions)
    result.push_back(stepOf(std::move(action), range, apply.identity));

  std::vector<std::string> commands;
  for (const GroupOutline &group : apply.groups)
    commands.insert(commands.end(), group.commands.begin(), group.commands.end());
  if (commands.empty() && !consumer.command.empty())
    commands.push_back(consumer.command);
  for (const std::string &text : commands)
    result.push_back(stepOf({step::System{text, !consumer.ignoresFailure}}, range, "SYSTEM " + text));
  return result;
}

/// Each APPLY runs the queries anew, and all must get the same rows.
void JobCompiler::refuseReadingTargets(const StepOutline &step, const Operator &consumer) {
  for (const SelectOutline &select : step.selects)
    for (const ast::ObjectName &target : consumer.targets)
      if (const auto query = queries.find(&select);
          query != queries.end() && sameName(select.producer.logon.system, consumer.logon.system) &&
          std::ranges::count(query->second.tables, context.qualified(target)) != 0)
        diagnostics
            .error(Problem::ConflictingOptions, consumer.name.range,
                   fmt::format("this APPLY changes `{}`, which `{}` must still read for the next", target.name,
                               select.producer.name.text))
            .hint("make it the last APPLY of the step");
}

} // namespace mloadc::job
