// Parallel Transporter's jobs.
#include "frontend/syntax/antlr/tree_builder.h"

#include "runtime/script/characters.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

constexpr size_t maxGroups = 10'000;
/// Each group under a CASE gets its own copy of the conditions before it.
constexpr size_t maxCopiedTokens = 200'000;

ast::Expression numberOf(size_t value, SourceRange range) {
  return {.kind = ast::ExpressionKind::Number, .range = range, .text = std::to_string(value)};
}

/// That none of the `passed` conditions is true, and that `last` is, if there is one.
ast::Expression firstTrueIs(const std::vector<ast::Expression> &passed, const ast::Expression *last,
                            SourceRange range) {
  ast::Expression anyPassed{.kind = ast::ExpressionKind::Case, .range = range};
  for (const ast::Expression &condition : passed)
    anyPassed.operands.insert(anyPassed.operands.end(), {condition, numberOf(1, range)});
  anyPassed.operands.push_back(numberOf(0, range));
  ast::Expression nonePassed{.kind = ast::ExpressionKind::Operator,
                             .opcode = Opcode::Equal,
                             .range = range,
                             .operands = {std::move(anyPassed), numberOf(0, range)}};
  if (!last)
    return nonePassed;
  if (passed.empty())
    return *last;
  return {.kind = ast::ExpressionKind::And, .range = range, .operands = {std::move(nonePassed), *last}};
}

ast::job::Text selectOf(const ast::Name &producer, const std::vector<ast::job::Operator> &operators) {
  for (const ast::job::Operator &definition : operators)
    for (const auto &[name, value] : definition.attributes)
      if (sameName(definition.name.text, producer.text) && sameName(name.text, "SelectStmt") && value &&
          value->items.size() == 1)
        return value->items.front();
  throw SyntaxError{producer.range,
                    fmt::format("the job defines no operator `{}` with a SelectStmt", producer.text),
                    {},
                    Problem::UnknownOperator};
}

std::string variableNamedBy(std::string_view use) { return std::string(use.substr(use.rfind('@') + 1)); }

} // namespace

ast::Name TreeBuilder::jobLabel(G::JobLabelContext *tree) const {
  if (tree->Variable())
    return {Placeholder{variableNamedBy(lexer.spelling(tree->start))}.text(), range(tree)};
  ast::Name label{"", range(tree)};
  for (size_t index = tree->start->getTokenIndex(); index <= tree->stop->getTokenIndex(); ++index)
    label.text += text(tokens.get(index));
  return label;
}

ast::job::Text TreeBuilder::jobText(G::JobTextContext *tree) const {
  const std::vector<G::TextPartContext *> parts = tree->textPart();
  ast::job::Text joined{.range = range(tree), .isNumber = parts.size() == 1 && parts.front()->Digits()};
  for (G::TextPartContext *part : parts) {
    const std::string_view spelling = lexer.spelling(part->stop);
    const bool isQuoted = part->String() || part->QuotedName();
    const uint32_t position = lexer.rangeOf(part->stop).begin;
    const auto noteOrigin = [&](size_t at) {
      joined.origins.push_back({static_cast<uint32_t>(joined.text.size()), static_cast<uint32_t>(position + at)});
    };
    noteOrigin(isQuoted ? 1 : 0);
    if (part->Variable()) {
      joined.unsetVariable = parts.size() == 1 ? variableNamedBy(spelling) : "";
      joined.text += Placeholder{variableNamedBy(spelling)}.text();
    } else if (!isQuoted) {
      joined.text.append(part->Dash() ? "-" : "").append(spelling);
    }
    for (size_t at = 1; isQuoted && at + 1 < spelling.size(); ++at) {
      joined.text += spelling[at];
      if (spelling[at] == spelling.front())
        noteOrigin(++at + 1);
    }
  }
  return joined;
}

ast::job::Value TreeBuilder::jobValue(G::JobValueContext *tree) const {
  ast::job::Value value{.isArray = tree->LeftBracket() != nullptr, .range = range(tree)};
  for (G::JobTextContext *item : tree->jobText())
    value.items.push_back(jobText(item));
  return value;
}

std::vector<ast::job::Attribute> TreeBuilder::jobVariables(G::JobVariablesContext *tree) const {
  std::vector<ast::job::Attribute> assignments;
  for (G::JobAssignmentContext *assignment : tree->jobAssignment())
    assignments.push_back({name(assignment->word()), jobValue(assignment->jobValue())});
  return assignments;
}

std::vector<ast::job::Attribute> TreeBuilder::attributes(G::AttributeListContext *tree) const {
  std::vector<ast::job::Attribute> list;
  for (G::AttributeContext *item : tree ? tree->attribute() : std::vector<G::AttributeContext *>())
    list.push_back({name(item->word()), item->jobValue() ? std::optional(jobValue(item->jobValue())) : std::nullopt});
  return list;
}

ast::job::Column TreeBuilder::schemaColumn(G::SchemaColumnContext *tree) const {
  using Form = ast::job::Column::Form;
  G::SchemaTypeContext *type = tree->schemaType();
  ast::job::Column column{.name = name(tree->word()), .type = {.kind = TypeKind::Date, .range = range(type)}};
  if (type->typeName()) {
    column.type = typeName(type->typeName());
  } else if (type->VARDATE()) {
    column.form = Form::VarDate;
    column.type.kind = TypeKind::VarChar;
    column.type.size = count(type->typeSize()->Digits(), INT32_MAX).value;
    column.formatIn = jobText(type->jobText(0)).text;
    column.formatOut = jobText(type->jobText(1)).text;
  } else {
    column.form = type->other ? Form::Other : type->ANSIDATE() ? Form::AnsiDate : Form::IntDate;
    column.otherType = type->other ? name(type->other) : ast::Name();
  }
  return column;
}

void TreeBuilder::addSchemaColumns(ast::job::Schema &schema, G::SchemaColumnsContext *tree) const {
  for (G::SchemaColumnContext *column : tree->schemaColumn()) {
    schema.columns.push_back(schemaColumn(column));
    schema.spelling += sqlText(column, true) + ",";
  }
}

ast::job::Schema TreeBuilder::schemaDefinition(G::SchemaDefinitionContext *tree) const {
  ast::job::Schema schema{.name = jobLabel(tree->title),
                          .sourceIsQuery = tree->SELECT() != nullptr,
                          .delimited = !tree->DELIMITED().empty(),
                          .adjustsUnicode = !tree->ADJUST().empty()};
  if (tree->schemaColumns())
    addSchemaColumns(schema, tree->schemaColumns());
  if (tree->jobText())
    schema.spelling = schema.source.emplace(jobText(tree->jobText())).text;
  return schema;
}

ast::job::OperatorUse TreeBuilder::operatorUse(G::OperatorUseContext *tree) const {
  ast::job::OperatorUse use{.name = jobLabel(tree->jobLabel()),
                            .delimited = tree->DELIMITED() != nullptr,
                            .attributes = attributes(tree->attributeList())};
  if (tree->table)
    use.schema = jobText(tree->table);
  if (tree->schemaName)
    use.schema = {name(tree->schemaName).text, range(tree->schemaName)};
  if (tree->instances)
    use.instances = jobText(tree->instances);
  return use;
}

void TreeBuilder::addGroupOptions(ast::DmlLabel &label, const std::vector<G::GroupOptionContext *> &options) const {
  for (G::GroupOptionContext *option : options) {
    if (option->dmlOption())
      addDmlOption(label, option->dmlOption());
    label.upsert |= option->INSERT() != nullptr;
    for (G::WordContext *field : option->word())
      label.namedFields.push_back(name(field));
  }
}

void TreeBuilder::addGroups(ast::job::Apply &apply, G::DmlChoiceContext *tree,
                            const std::vector<Expression> &conditions) {
  for (G::DmlGroupContext *written : tree->dmlGroup()) {
    if (apply.groups.size() == maxGroups)
      throw SyntaxError{
          range(written), fmt::format("an APPLY is past the limit of {} groups", maxGroups), {}, Problem::PastLimit};
    ast::job::Group &group = apply.groups.emplace_back();
    group.options = {.name = {fmt::format("group {}", apply.groups.size()), range(written)}, .range = range(written)};
    addGroupOptions(group.options, written->groupOption());
    for (G::GroupStatementContext *statement : written->groupStatement())
      group.statements.push_back({statement->GeneratedInsert() != nullptr,
                                  statement->jobText() ? std::optional(jobText(statement->jobText())) : std::nullopt,
                                  range(statement)});
    if (conditions.size() == 1)
      group.condition = conditions.front();
    else if (!conditions.empty())
      group.condition = {.kind = ast::ExpressionKind::And, .range = range(written), .operands = conditions};
  }

  const std::vector<G::DmlChoiceContext *> branches = tree->dmlChoice();
  const std::vector<G::ExpressionContext *> tests = tree->expression();
  std::vector<Expression> passed;
  size_t testTokens = 0;
  for (size_t index = 0; index < branches.size(); ++index) {
    const Nesting nesting(*this, tree, 3);
    const std::optional<Expression> test =
        index < tests.size() ? std::optional(expression(tests[index])) : std::nullopt;
    testTokens += test ? tests[index]->getSourceInterval().length() : 0;
    copiedTokens += testTokens * branches[index]->getSourceInterval().length() / 3;
    if (copiedTokens > maxCopiedTokens)
      throw SyntaxError{range(branches[index]), "this CASE has too many branches, or too long conditions",
                        "give each kind of record a short code in the SELECT, and choose by that", Problem::PastLimit};
    std::vector<Expression> inner = conditions;
    inner.push_back(firstTrueIs(passed, test ? &*test : nullptr, range(branches[index])));
    addGroups(apply, branches[index], inner);
    if (test)
      passed.push_back(*test);
  }
}

ast::job::Step TreeBuilder::jobStep(ast::Name stepName, G::ApplicationContext *tree) {
  ast::job::Step step{std::move(stepName)};
  // A schema's columns may have any names.
  namesAreFields = true;
  for (G::ApplyClauseContext *clause : tree->applyClause()) {
    ast::job::Apply &apply = step.applies.emplace_back();
    apply.consumer = operatorUse(clause->operatorUse());
    apply.range = range(clause);
    copiedTokens = 0;
    if (clause->dmlChoice()) {
      addGroups(apply, clause->dmlChoice(), {});
      apply.spelling = sqlText(clause->dmlChoice(), true);
    }
    for (ast::job::Group &group : apply.groups)
      addGroupOptions(group.options, clause->groupOption());
  }
  for (G::JobSelectContext *written : tree->jobSelect()) {
    ast::job::Select &select = step.selects.emplace_back();
    select.producer = operatorUse(written->operatorUse());
    select.range = range(written);
    for (G::SelectedColumnContext *column : written->selectedColumn()) {
      select.items.push_back(
          {.value = expression(column->expression()), .alias = name(column->word()), .range = range(column)});
      select.spelling += sqlText(column, true) + ",";
    }
    select.where = where(written->where());
    select.spelling += written->where() ? sqlText(written->where(), true) : "";
  }
  return step;
}

ast::job::Job TreeBuilder::job(G::JobContext *tree) {
  ast::job::Job job{jobLabel(tree->title)};
  if (tree->charset)
    job.charset = jobLabel(tree->charset);
  std::vector<std::pair<size_t, ast::Name>> schemasOfProducers;
  for (G::JobItemContext *item : tree->jobItem()) {
    if (G::SchemaDefinitionContext *schema = item->schemaDefinition()) {
      if (schema->producer)
        schemasOfProducers.emplace_back(job.schemas.size(), jobLabel(schema->producer));
      job.schemas.push_back(schemaDefinition(schema));
    } else if (G::OperatorDefinitionContext *definition = item->operatorDefinition()) {
      ast::Name kind{keyword(definition->kind->start), range(definition->kind)};
      if (definition->role)
        kind = {kind.text + " " + keyword(definition->role), lexer.rangeOf(definition->kind->start, definition->role)};
      job.operators.push_back({jobLabel(definition->jobLabel(0)), std::move(kind),
                               definition->schema ? std::optional(jobLabel(definition->schema)) : std::nullopt,
                               attributes(definition->attributeList())});
      if (G::SchemaColumnsContext *columns = definition->schemaColumns()) {
        ast::job::Operator &owner = job.operators.back();
        const ast::Name label{fmt::format("the schema of {}", owner.name.text), range(columns)};
        addSchemaColumns(job.schemas.emplace_back(label), columns);
        owner.schema = label;
      }
    } else if (G::JobStepContext *step = item->jobStep()) {
      job.steps.push_back(jobStep(jobLabel(step->jobLabel()), step->application()));
    } else {
      job.steps.push_back(jobStep({"MAIN_STEP", lexer.rangeOf(item->start)}, item->application()));
    }
  }
  for (const auto &[index, producer] : schemasOfProducers)
    job.schemas[index].spelling = job.schemas[index].source.emplace(selectOf(producer, job.operators)).text;
  return job;
}

} // namespace mloadc
