// Functions of numbers, and GREATEST and LEAST.
#include "runtime/values/compare.h"
#include "runtime/values/formatting/moment.h"
#include "runtime/values/functions/function.h"
#include "runtime/values/numbers/number_target.h"

#include <cmath>

namespace mloadc {
namespace {

void resolveSameNumber(Operation &operation, const DataRules &) {
  operation.arguments[0] = asNumber(operation.arguments[0]);
  operation.result = plainType(operation.arguments[0]);
}

int signOf(const Type &type, const Value &value) { return compareValues(type, value, Value{}); }

void resolveNullIfZero(Operation &operation, const DataRules &rules) {
  resolveSameNumber(operation, rules);
  operation.mayGiveNull = true;
}

RoutinePtr prepareNullIfZero(const Operation &operation, const DataRules &) {
  return makeRoutine([type = operation.result](const Value *arguments, Value &result, Scratch &) {
    return give(signOf(type, *arguments) == 0 ? Value::ofNull() : *arguments, result);
  });
}

void resolveZeroIfNull(Operation &operation, const DataRules &rules) {
  resolveSameNumber(operation, rules);
  operation.strict = false;
}

RoutinePtr prepareZeroIfNull(const Operation &, const DataRules &) {
  return makeRoutine([](const Value *arguments, Value &result, Scratch &) {
    return give(arguments->null ? Value{} : *arguments, result);
  });
}

/// An integer's result is at least an INTEGER, so that ABS(-128) and ROUND(127, -1) fit.
void resolveWidenedNumber(Operation &operation, const DataRules &rules) {
  resolveSameNumber(operation, rules);
  if (operation.result.isInteger())
    operation.result.kind = std::max(operation.result.kind, TypeKind::Integer);
}

RoutinePtr prepareAbsolute(const Operation &operation, const DataRules &rules) {
  return makeRoutine([type = operation.arguments[0], target = NumberTarget(operation.result, rules)](
                         const Value *arguments, Value &result, Scratch &) {
    if (type.kind == TypeKind::Float)
      return finiteFloat(std::abs(arguments->real()), result);
    return target.fromUnits(magnitudeOf(unitsOf(type, *arguments)), scaleOf(type), result);
  });
}

void resolveSign(Operation &operation, const DataRules &rules) {
  resolveSameNumber(operation, rules);
  operation.result = Type::of(TypeKind::Integer);
}

RoutinePtr prepareSign(const Operation &operation, const DataRules &) {
  return makeRoutine([type = operation.arguments[0]](const Value *arguments, Value &result, Scratch &) {
    return give(Value::ofInteger(signOf(type, *arguments)), result);
  });
}

/// The scale stays, and a decimal gains a digit for the carry.
void resolveRounding(Operation &operation, const DataRules &rules) {
  resolveWidenedNumber(operation, rules);
  if (operation.result.isDecimal() && operation.result.precision < maxDigits)
    ++operation.result.precision;
  if (operation.arguments.size() > 1)
    operation.arguments[1] = asInteger(operation.arguments[1]);
}

template <Rounding How> RoutinePtr prepareRounding(const Operation &operation, const DataRules &rules) {
  return makeRoutine([type = operation.arguments[0], hasPlaces = operation.arguments.size() > 1,
                      target = NumberTarget(operation.result, rules)](const Value *arguments, Value &result,
                                                                      Scratch &) {
    constexpr int64_t beyondEveryFloat = 400;
    DecimalDigits number = DecimalDigits::of(type, arguments[0]);
    number.round(hasPlaces ? static_cast<int>(std::clamp(arguments[1].low, -beyondEveryFloat, beyondEveryFloat)) : 0,
                 How);
    return target.fromDigits(number, result);
  });
}

void resolveTruncation(Operation &operation, const DataRules &rules) {
  (hasDate(operation.arguments[0]) ? resolveDateTruncation : resolveRounding)(operation, rules);
}

RoutinePtr prepareTruncation(const Operation &operation, const DataRules &rules) {
  return (hasDate(operation.result) ? prepareDateTruncation : prepareRounding<Rounding::Truncate>)(operation, rules);
}

/// `Direction` is -1 for FLOOR and 1 for CEILING.
template <int Direction> RoutinePtr prepareWholeNumber(const Operation &operation, const DataRules &rules) {
  return makeRoutine([type = operation.arguments[0], target = NumberTarget(operation.result, rules)](
                         const Value *arguments, Value &result, Scratch &) {
    if (type.kind == TypeKind::Float)
      return finiteFloat(Direction * std::ceil(Direction * arguments->real()), result);
    const Int128 units = unitsOf(type, *arguments);
    const Int128 one = powersOfTen[scaleOf(type)];
    return target.fromUnits(units / one + (units % one * Direction > 0 ? Direction : 0), 0, result);
  });
}

void resolveOfFloat(Operation &operation, const DataRules &) {
  operation.arguments[0] = operation.result = Type::of(TypeKind::Float);
}

// Each gives something that is not a number for an argument outside its domain.
double squareRoot(double real) { return std::sqrt(real); }
double exponential(double real) { return std::exp(real); }
double naturalLogarithm(double real) { return real > 0 ? std::log(real) : NAN; }
double commonLogarithm(double real) { return real > 0 ? std::log10(real) : NAN; }

template <double (*Calculate)(double)> RoutinePtr prepareOfFloat(const Operation &, const DataRules &) {
  return makeRoutine([](const Value *arguments, Value &result, Scratch &) {
    const double real = Calculate(arguments->real());
    return std::isnan(real) ? ErrorCode::BadArgument : finiteFloat(real, result);
  });
}

void resolveExtreme(Operation &operation, const DataRules &rules) {
  // Numbers that meet text are compared as numbers.
  if (std::ranges::any_of(operation.arguments, &Type::isNumeric))
    for (Type &argument : operation.arguments)
      argument = asNumber(argument);
  operation.result = commonType(operation.arguments, rules);
  std::ranges::fill(operation.arguments, operation.result);
}

template <int Direction> RoutinePtr prepareExtreme(const Operation &operation, const DataRules &) {
  return makeRoutine(
      [type = operation.result, count = operation.arguments.size()](const Value *arguments, Value &result, Scratch &) {
        return give(*std::max_element(arguments, arguments + count,
                                      [&](const Value &left, const Value &right) {
                                        return Direction * compareValues(type, left, right) < 0;
                                      }),
                    result);
      });
}

constexpr Function numberFunctionTable[] = {
    {"NULLIFZERO", 1, 1, resolveNullIfZero, prepareNullIfZero},
    {"ZEROIFNULL", 1, 1, resolveZeroIfNull, prepareZeroIfNull},
    {"ABS", 1, 1, resolveWidenedNumber, prepareAbsolute},
    {"SIGN", 1, 1, resolveSign, prepareSign},
    {"ROUND", 1, 2, resolveRounding, prepareRounding<Rounding::HalfAway>},
    {"TRUNC", 1, 2, resolveTruncation, prepareTruncation},
    {"FLOOR", 1, 1, resolveRounding, prepareWholeNumber<-1>},
    {"CEILING", 1, 1, resolveRounding, prepareWholeNumber<1>},
    {"SQRT", 1, 1, resolveOfFloat, prepareOfFloat<squareRoot>},
    {"EXP", 1, 1, resolveOfFloat, prepareOfFloat<exponential>},
    {"LN", 1, 1, resolveOfFloat, prepareOfFloat<naturalLogarithm>},
    {"LOG", 1, 1, resolveOfFloat, prepareOfFloat<commonLogarithm>},
    {"GREATEST", 1, UINT8_MAX, resolveExtreme, prepareExtreme<1>},
    {"LEAST", 1, UINT8_MAX, resolveExtreme, prepareExtreme<-1>},
};

} // namespace

std::span<const Function> numberFunctions() { return numberFunctionTable; }

} // namespace mloadc
