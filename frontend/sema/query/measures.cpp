#include "frontend/sema/query/measures.h"

#include "runtime/script/characters.h"
#include "runtime/support/text.h"
#include "runtime/values/exact.h"
#include "runtime/values/query_functions.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

using relation::Frame;
using relation::Measure;

static_assert(Frame::unbounded == ast::Window::unbounded);

constexpr std::string_view rankingFunctions = "ROW_NUMBER RANK DENSE_RANK PERCENT_RANK";
constexpr std::string_view shiftingFunctions = "LAG LEAD";
constexpr std::string_view pickingFunctions = "FIRST_VALUE LAST_VALUE";

/// The type of a SUM, by Teradata's rules.
Type typeOfSum(const Type &argument, const DataRules &rules) {
  if (argument.isInteger())
    return Type::of(argument.kind == TypeKind::BigInt ? TypeKind::BigInt : TypeKind::Integer);
  Type sum = argument;
  sum.format.clear();
  const unsigned digits = std::max<unsigned>(argument.precision, rules.maxDecimal);
  if (argument.isDecimal())
    sum.precision = digits > 18 || argument.kind == TypeKind::Number ? maxDigits : digits > 15 ? 18 : 15;
  return sum;
}

} // namespace

bool refusesWindowFunction(const ast::Expression &call, const SemaContext &context) {
  const std::string &name = call.text;
  if (isOneOf(name, rankingFunctions) || isOneOf(name, shiftingFunctions) || isOneOf(name, pickingFunctions) ||
      isOneOf(name, "COUNT SUM AVG MIN MAX VAR_POP VAR_SAMP STDDEV_POP STDDEV_SAMP"))
    return false;
  context.diagnostics.error(Problem::UnsupportedFunction, call.range,
                            fmt::format("mloadc has no window function named `{}`", name));
  return true;
}

bool Measures::usesAny(ir::NodeId value, const std::vector<MeasureUse> &uses) const {
  const SlotSet slots = uses.empty() ? SlotSet() : relations.dependencies(value);
  return std::ranges::any_of(uses, [&](const MeasureUse &use) { return slots.contains(use.result); });
}

bool Measures::refusesWindow(ir::NodeId value, SourceRange range, std::string_view place) const {
  if (!usesAny(value, windows))
    return false;
  context
      .refuse(Problem::MisplacedAggregate, range, fmt::format("a window function is not allowed in {}", place),
              ErrorCode::MisplacedWindow)
      .hint("QUALIFY can test one");
  return true;
}

bool Measures::refusesAggregate(ir::NodeId value, SourceRange range, std::string_view place) const {
  if (!usesAny(value, aggregates) && !usesAny(value, groupings))
    return refusesWindow(value, range, place);
  context.refuse(Problem::MisplacedAggregate, range, fmt::format("an aggregate is not allowed in {}", place),
                 ErrorCode::MisplacedAggregate);
  return true;
}

Checked Measures::argumentOf(const ast::Expression &expression, bool ofWindow, ExpressionChecker &checker) const {
  const Checked value = checker.value(expression);
  const bool refused = value && (ofWindow ? refusesWindow(*value, expression.range, "another window function")
                                          : refusesAggregate(*value, expression.range, "another aggregate"));
  return refused ? std::nullopt : value;
}

ir::NodeId Measures::measured(MeasureUse use, Measure measure, Checked argument) {
  use.measure = measure;
  use.argument = argument;
  // The least of the rows from here on would have to remember them all. Backwards, it is a running minimum.
  if (use.window && (measure == Measure::Minimum || measure == Measure::Maximum) && !use.window->order.empty() &&
      use.frame.first != -Frame::unbounded && use.frame.last == Frame::unbounded) {
    use.frame = {-Frame::unbounded, -use.frame.first};
    for (relation::Key &direction : use.window->directions)
      direction.descending = !direction.descending;
  }
  std::vector<MeasureUse> &uses = use.window ? windows : aggregates;
  for (const MeasureUse &made : uses)
    if (std::tie(made.measure, made.argument, made.distinct, made.window, made.frame) ==
        std::tie(use.measure, use.argument, use.distinct, use.window, use.frame))
      return relations.read(made.result);

  Type type = measure == Measure::Count ? Type::of(TypeKind::BigInt)
              : argument                ? nodes.typeOf(*argument)
                                        : Type::of(TypeKind::Integer);
  if ((measure == Measure::Sum && isExact(type)) || measure == Measure::PreciseSum ||
      measure == Measure::PreciseSumOfSquares)
    type = Type::decimal(maxDigits, scaleOf(type));
  use.result = relations.newSlot(type);
  return relations.read(uses.emplace_back(std::move(use)).result);
}

Checked Measures::check(const ast::Expression &call, ExpressionChecker &checker) {
  if (call.window)
    return windowFunction(call, checker);
  if (call.text != "GROUPING")
    return aggregate(call, {.distinct = call.distinct, .range = call.range}, checker);
  const Checked key = argumentOf(call.operands[0], false, checker);
  if (!key)
    return std::nullopt;
  groupings.push_back({.argument = key, .result = relations.newSlot(Type::of(TypeKind::Integer)), .range = call.range});
  return relations.read(groupings.back().result);
}

Checked Measures::aggregate(const ast::Expression &call, MeasureUse use, ExpressionChecker &checker) {
  const Checked argument =
      call.operands.empty() ? std::nullopt : argumentOf(call.operands[0], use.window.has_value(), checker);
  if (!argument && !call.operands.empty())
    return std::nullopt;
  if (call.text == "COUNT")
    return nodes.convert(measured(use, Measure::Count, argument), Type::of(TypeKind::Integer));
  if (call.text == "MIN" || call.text == "MAX") {
    use.distinct = false;
    return measured(use, call.text == "MIN" ? Measure::Minimum : Measure::Maximum, argument);
  }

  const Type type = nodes.typeOf(*argument);
  if (!type.isNumeric() && !type.isCharacter()) {
    context.diagnostics.error(Problem::UnsupportedFunction, call.range,
                              fmt::format("{} of {} is not supported", call.text, toSql(type)));
    return std::nullopt;
  }
  const Type real = Type::of(TypeKind::Float);
  const bool sums = call.text == "SUM" || call.text == "AVG";
  const ir::NodeId number = type.isNumeric() && sums ? *argument : nodes.convert(*argument, real);
  if (call.text == "SUM")
    return nodes.convert(measured(use, Measure::Sum, number), typeOfSum(nodes.typeOf(number), context.rules));
  const ir::NodeId count = measured(use, Measure::Count, number);
  if (call.text == "AVG")
    return nodes.operate(Opcode::Divide,
                         {nodes.convert(measured(use, Measure::Sum, number), real), nodes.convert(count, real)});

  const ir::NodeId variance = *nodes.function(varianceOfSums, {count, measured(use, Measure::PreciseSum, number),
                                                               measured(use, Measure::PreciseSumOfSquares, number),
                                                               nodes.integer(call.text.ends_with("_SAMP"))});
  return call.text.starts_with("VAR_") ? variance : nodes.function("SQRT", {variance});
}

/// LAG and LEAD: the first value of a frame of one row. The default is for an empty frame, and not for a NULL.
Checked Measures::shiftedValue(const ast::Expression &call, MeasureUse use, ExpressionChecker &checker) {
  const Checked value = argumentOf(call.operands[0], true, checker);
  const Checked offset = call.operands.size() > 1 ? checker.value(call.operands[1]) : nodes.integer(1);
  const Checked fallback = call.operands.size() > 2 ? argumentOf(call.operands[2], true, checker) : value;
  if (!value || !offset || !fallback)
    return std::nullopt;
  const std::optional<Constant> rows = nodes.constantOf(*offset);
  if (!rows || rows->null || !rows->type.isInteger() || rows->low < 0 || rows->low > INT32_MAX ||
      (call.window->ignoreNulls && rows->low != 1)) {
    context.diagnostics.error(Problem::UnsupportedSql, call.operands[1].range,
                              "mloadc needs a whole number as the offset here; with IGNORE NULLS it must be 1");
    return std::nullopt;
  }

  const bool lags = call.text == "LAG";
  const int64_t distance = lags ? -rows->low : rows->low;
  use.frame = {distance, distance};
  if (call.window->ignoreNulls)
    (lags ? use.frame.first : use.frame.last) = distance * Frame::unbounded;
  const Measure nearest = lags ? Measure::LastNotNull : Measure::FirstNotNull;
  const ir::NodeId shifted = measured(use, call.window->ignoreNulls ? nearest : Measure::First, value);
  if (call.operands.size() < 3)
    return shifted;
  const ir::NodeId rowsThere = measured(use, Measure::Count, call.window->ignoreNulls ? value : std::nullopt);
  const Checked converted = checker.assign(fallback, nodes.typeOf(shifted), call.operands[2].range);
  return converted
             ? Checked(nodes.choice({nodes.operate(Opcode::Equal, {rowsThere, nodes.integer(0)}), *converted, shifted}))
             : std::nullopt;
}

Checked Measures::windowFunction(const ast::Expression &call, ExpressionChecker &checker) {
  const ast::Window &given = *call.window;
  MeasureUse use{.window = CheckedWindow{.partitionsByGroups = given.partitionsByGroups}, .range = call.range};
  bool valid = true;
  const auto addChecked = [&](const ast::Expression &expression, Nodes &list) {
    const Checked value = argumentOf(expression, true, checker);
    valid = valid && value;
    list.push_back(value.value_or(0));
  };
  for (const ast::Expression &key : given.partitionBy)
    addChecked(key, use.window->partition);
  for (const ast::OrderItem &item : given.orderBy) {
    addChecked(item.value, use.window->order);
    use.window->directions.push_back(orderedKey({}, item));
  }
  if (!valid)
    return std::nullopt;

  const std::string &name = call.text;
  const bool ranks = isOneOf(name, rankingFunctions), shifts = isOneOf(name, shiftingFunctions);
  const bool picks = isOneOf(name, pickingFunctions);
  if (refusesWindowFunction(call, context))
    return std::nullopt;
  const size_t count = call.operands.size();
  const std::string_view fault = (ranks && count != 0) || (picks && count != 1) || (shifts && (count == 0 || count > 3))
                                     ? "has a wrong number of arguments"
                                 : (ranks || shifts) && given.orderBy.empty() ? "needs an ORDER BY"
                                 : (ranks || shifts) && given.first           ? "takes no ROWS"
                                 : call.distinct                              ? "takes no DISTINCT over a window"
                                 : given.ignoreNulls && !shifts && !picks     ? "takes no IGNORE NULLS"
                                                                              : "";
  if (!fault.empty()) {
    context.refuse(Problem::InvalidQuery, call.range, fmt::format("{} {}", name, fault), ErrorCode::Syntax);
    return std::nullopt;
  }

  // Without ROWS, an aggregate has its whole partition, even under ORDER BY.
  if (given.first)
    use.frame = {*given.first, *given.last};
  else if (picks && !given.orderBy.empty())
    use.frame.last = 0;
  if (shifts)
    return shiftedValue(call, use, checker);
  if (picks) {
    const Checked value = argumentOf(call.operands[0], true, checker);
    const Measure first = given.ignoreNulls ? Measure::FirstNotNull : Measure::First;
    const Measure last = given.ignoreNulls ? Measure::LastNotNull : Measure::Last;
    return value ? Checked(measured(use, name == "FIRST_VALUE" ? first : last, value)) : std::nullopt;
  }
  if (!ranks)
    return aggregate(call, use, checker);

  const ir::NodeId rank = measured(use,
                                   name == "ROW_NUMBER"   ? Measure::RowNumber
                                   : name == "DENSE_RANK" ? Measure::DenseRank
                                                          : Measure::Rank,
                                   {});
  if (name != "PERCENT_RANK")
    return rank;
  const Type real = Type::of(TypeKind::Float);
  const auto lessOne = [&](ir::NodeId number) {
    return nodes.convert(nodes.operate(Opcode::Subtract, {number, nodes.integer(1)}), real);
  };
  return nodes.choice({nodes.operate(Opcode::Equal, {rank, nodes.integer(1)}), nodes.constant({.type = real}),
                       nodes.operate(Opcode::Divide, {lessOne(rank), lessOne(measured(use, Measure::Count, {}))})});
}

} // namespace mloadc
