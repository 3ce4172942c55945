#include "frontend/lower/macros.h"

#include "frontend/lower/sql_lowering.h"
#include "frontend/sema/types.h"
#include "frontend/syntax/parser.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"

#include <fmt/core.h>
#include <fnmatch.h>

namespace mloadc {
namespace {

constexpr unsigned maxNestedMacros = 16;
constexpr size_t maxStatementsOfCall = 4096;

std::optional<Table> findMacro(const ast::ObjectName &name, const SemaContext &context) {
  const TableName wanted = context.qualified(name);
  std::optional<Table> macro = context.catalog.findTable(wanted);
  if (macro && macro->kind == ObjectKind::Macro)
    return macro;
  if (macro)
    context.refuse(Problem::WrongObjectKind, name.range, fmt::format("`{}` is not a macro", wanted.text()),
                   ErrorCode::NoSuchObject);
  else if (!context.refusesUnusable(wanted, name.range) && !context.refusesVariable(name, "a macro's name"))
    context.diagnostics
        .error(Problem::MissingTable, name.range, fmt::format("macro `{}` does not exist", wanted.text()))
        .missing(wanted.database, wanted.name);
  return std::nullopt;
}

/// A parameter that is given no value has its default, or else is NULL.
std::optional<MacroCall> bindArguments(const ast::ExecuteMacro &call, const ast::Macro &macro,
                                       const SemaContext &context) {
  MacroCall bound{.caller = context};
  for (const ast::ColumnDefinition &parameter : macro.parameters) {
    if (!parameter.type.name)
      context.refuse(Problem::BadDefinition, call.macro.range,
                     fmt::format("the parameter `{}` has no type", parameter.name.text));
    const std::optional<Type> type = parameter.type.name ? resolveType(parameter.type, context) : std::nullopt;
    if (!type)
      return std::nullopt;
    bound.arguments.push_back(
        {parameter.name.text, *type, parameter.defaultValue ? parameter.defaultValue->tree : ast::Expression()});
  }

  for (size_t position = 0; position < call.arguments.size(); ++position) {
    const auto &[name, value] = call.arguments[position];
    const auto isNamed = [&](const MacroCall::Argument &argument) { return sameName(argument.name, name.text); };
    const size_t at =
        name.text.empty() ? position : std::ranges::find_if(bound.arguments, isNamed) - bound.arguments.begin();
    if (at >= bound.arguments.size()) {
      context.refuse(Problem::WrongArgumentCount, value.range,
                     name.text.empty() ? fmt::format("the macro has only {} parameters", bound.arguments.size())
                                       : fmt::format("the macro has no parameter `{}`", name.text),
                     ErrorCode::TooManyValues);
      return std::nullopt;
    }
    if (value.kind != ast::ExpressionKind::Default)
      bound.arguments[at].value = value;
  }
  const bool byPosition = !call.arguments.empty() && call.arguments.front().column.text.empty();
  if (byPosition && call.arguments.size() < bound.arguments.size() &&
      !std::ranges::all_of(std::span(macro.parameters).subspan(call.arguments.size()),
                           [](const auto &parameter) { return parameter.defaultValue.has_value(); })) {
    context.refuse(Problem::WrongArgumentCount, call.macro.range,
                   fmt::format("the macro has {} parameters", bound.arguments.size()), ErrorCode::TooFewValues);
    return std::nullopt;
  }
  return bound;
}

unsigned depthOf(const SemaContext &context) { return context.macroCall ? depthOf(context.macroCall->caller) + 1 : 0; }

bool isSkipped(const TableName &procedure, const SemaContext &context) {
  return std::ranges::any_of(context.skippedCalls, [&](const std::string &pattern) {
    const std::string name = pattern.find('.') == std::string::npos ? procedure.name : procedure.text();
    return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
}

/// A procedure is not in the script, so a macro of its name may stand in for it.
std::optional<LoweredAction> inPlaceOfProcedure(const ast::ObjectName &name, const SemaContext &context) {
  const TableName procedure = context.qualified(name);
  if (isSkipped(procedure, context)) {
    context.diagnostics
        .warning(Problem::IgnoredFeature, name.range,
                 fmt::format("--skip-call passes over this call of `{}`", procedure.text()))
        .countsAs(WarningKind::CallSkipped);
    return LoweredAction{step::InertSql{}};
  }
  if (const std::optional<Table> macro = context.catalog.findTable(procedure);
      macro && macro->kind == ObjectKind::Macro)
    return std::nullopt;
  context.diagnostics
      .error(Problem::UnsupportedStatement, name.range,
             fmt::format("mloadc does not support CALL of a stored procedure, such as `{}`", procedure.text()))
      .hint(fmt::format("create a macro of that name to do its work; or, if it changes no table that matters, use "
                        "`--skip-call {}`",
                        procedure.name));
  return LoweredAction{};
}

} // namespace

LoweredAction lowerMacroCall(const ast::ExecuteMacro &call, const SemaContext &context) {
  if (std::optional<LoweredAction> instead = call.isCall ? inPlaceOfProcedure(call.macro, context) : std::nullopt)
    return std::move(*instead);
  const std::optional<Table> definition = findMacro(call.macro, context);
  if (!definition)
    return {};
  const auto failLimit = [&] {
    context.diagnostics.error(
        Problem::PastLimit, call.macro.range,
        fmt::format("macro `{}` runs itself, or is past the limit of {} nested macros or {} statements",
                    definition->name.text(), maxNestedMacros, maxStatementsOfCall));
    return LoweredAction{};
  };
  if (depthOf(context) == maxNestedMacros)
    return failLimit();
  ast::Macro macro;
  try {
    macro = parseMacro(definition->definitionSql);
  } catch (const DatabaseError &error) {
    context.diagnostics.error(Problem::UnsupportedSql, call.macro.range,
                              fmt::format("mloadc cannot run the macro: {}", error.what()));
    return {};
  }
  const std::optional<MacroCall> bound = bindArguments(call, macro, context);
  if (!bound)
    return {};

  SemaContext inner = context;
  inner.database = definition->definitionDatabase;
  inner.macroCall = &*bound;
  // A macro is one transaction anyway.
  std::erase_if(macro.statements, [](const ast::Statement &statement) {
    return std::holds_alternative<ast::TransactionControl>(statement.body) ||
           std::holds_alternative<ast::InertSql>(statement.body);
  });
  std::vector<LoweredAction> actions;
  for (const ast::Statement &statement : macro.statements) {
    LoweredAction lowered = lowerSql(statement, inner);
    auto *plan = std::get_if<StatementPlan>(&lowered.action);
    if (std::holds_alternative<step::Declaration>(lowered.action))
      return {};
    if (!plan && macro.statements.size() > 1) {
      context.refuse(Problem::InvalidTransaction, call.macro.range, "a macro that has DDL can have nothing else",
                     ErrorCode::StatementAfterDdl);
      return {};
    }
    if (plan)
      plan->kernels.assumed.push_back(*definition);
    std::vector<LoweredAction> following = std::exchange(lowered.following, {});
    actions.push_back(std::move(lowered));
    std::ranges::move(following, std::back_inserter(actions));
    if (actions.size() > maxStatementsOfCall)
      return failLimit();
  }
  if (actions.empty())
    return {step::InertSql{{definition->name}}};
  LoweredAction first = std::move(actions.front());
  first.following.assign(std::make_move_iterator(actions.begin() + 1), std::make_move_iterator(actions.end()));
  return first;
}

} // namespace mloadc
