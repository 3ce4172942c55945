// Arithmetic on numbers. Exact operands are combined in 256 bits, so that a result is rounded only once.
#include "runtime/values/numbers/number_target.h"
#include "runtime/values/operations/operands.h"
#include "runtime/values/operations/routines.h"

#include <algorithm>
#include <cmath>

namespace mloadc {
namespace {

/// The smallest of 15, 18 and 38 that is at least MaxDecimal and each decimal operand's precision.
int largestPrecision(const Type &left, const Type &right, const DataRules &rules) {
  const unsigned needed =
      std::max({rules.maxDecimal, left.isDecimal() ? left.precision : 0U, right.isDecimal() ? right.precision : 0U});
  if (needed <= 15)
    return 15;
  return needed <= 18 ? 18 : maxDigits;
}

Type decimalResult(Opcode opcode, const Type &left, const Type &right, const DataRules &rules) {
  const int largest = largestPrecision(left, right, rules);
  const int scale = std::max(scaleOf(left), scaleOf(right));
  if (opcode == Opcode::Divide || opcode == Opcode::Modulo)
    return Type::decimal(right.isInteger() ? left.precision : largest, scale);
  if (left.isInteger() || right.isInteger())
    return Type::decimal(largest, scale);
  if (opcode == Opcode::Multiply)
    return Type::decimal(std::min(largest, left.precision + right.precision),
                         std::min(largest, left.scale + right.scale));
  const int whole = std::max(left.precision - left.scale, right.precision - right.scale);
  return Type::decimal(std::min(largest, 1 + scale + whole), scale);
}

Type arithmeticResult(Opcode opcode, const Type &left, const Type &right, const DataRules &rules) {
  const auto either = [&](TypeKind kind) { return left.kind == kind || right.kind == kind; };
  if (opcode == Opcode::Power || either(TypeKind::Float))
    return Type::of(TypeKind::Float);
  if (left.isInteger() && right.isInteger())
    return Type::of(either(TypeKind::BigInt) ? TypeKind::BigInt : TypeKind::Integer);
  if (opcode == Opcode::Negate)
    return plainType(left);
  return either(TypeKind::Number) ? Type::floatingNumber() : decimalResult(opcode, left, right, rules);
}

ErrorCode calculateFloat(Opcode opcode, double left, double right, Value &result) {
  switch (opcode) {
  case Opcode::Negate:
    return finiteFloat(-left, result);
  case Opcode::Add:
    return finiteFloat(left + right, result);
  case Opcode::Subtract:
    return finiteFloat(left - right, result);
  case Opcode::Multiply:
    return finiteFloat(left * right, result);
  case Opcode::Divide:
    return right == 0 ? ErrorCode::DivisionByZero : finiteFloat(left / right, result);
  case Opcode::Modulo:
    return right == 0 ? ErrorCode::DivisionByZero : finiteFloat(std::fmod(left, right), result);
  default:
    if (left == 0 && right < 0)
      return ErrorCode::DivisionByZero;
    return left < 0 && right != std::trunc(right) ? ErrorCode::BadArgument : finiteFloat(std::pow(left, right), result);
  }
}

class ExactArithmetic final : public Routine {
public:
  ExactArithmetic(const Operation &operation, const DataRules &rules)
      : opcode(operation.opcode), leftType(operation.arguments.front()), rightType(operation.arguments.back()),
        target(operation.result, rules), leftScale(scaleOf(leftType)), rightScale(scaleOf(rightType)),
        resultScale(scaleOf(operation.result)) {}

  ErrorCode run(const Value *arguments, Value &result, Scratch &) const override {
    const Int256 left = unitsOf(leftType, arguments[0]);
    if (opcode == Opcode::Negate)
      return target.fromUnits(-left, leftScale, result);
    const Int256 right = unitsOf(rightType, arguments[1]);
    if (opcode == Opcode::Multiply)
      return target.fromUnits(left * right, leftScale + rightScale, result);
    if (right == 0 && (opcode == Opcode::Divide || opcode == Opcode::Modulo))
      return ErrorCode::DivisionByZero;
    if (opcode == Opcode::Divide)
      return divide(left, right, result);
    const int scale = std::max(leftScale, rightScale);
    return target.fromUnits(combine(left * powersOfTen[scale - leftScale], right * powersOfTen[scale - rightScale]),
                            scale, result);
  }

private:
  Int256 combine(Int256 left, Int256 right) const {
    if (opcode == Opcode::Modulo)
      return left - right * divideRounded(left, right, Rounding::Truncate);
    return opcode == Opcode::Add ? left + right : left - right;
  }

  ErrorCode divide(Int256 left, Int256 right, Value &result) const {
    const int shift = resultScale + rightScale - leftScale;
    if (shift < 0)
      return target.fromQuotient(left, right * widePowerOfTen(-shift), result);
    // A dividend of more than 76 digits has a quotient of more than 38.
    if ((left < 0 ? -left : left) >= widePowerOfTen(2 * static_cast<int>(maxDigits) - shift))
      return ErrorCode::Overflow;
    return target.fromQuotient(left * widePowerOfTen(shift), right, result);
  }

  Opcode opcode;
  Type leftType;
  Type rightType;
  NumberTarget target;
  int leftScale;
  int rightScale;
  int resultScale;
};

} // namespace

void resolveArithmetic(Operation &operation, const DataRules &rules) {
  if (resolveDateArithmetic(operation))
    return;
  for (Type &operand : operation.arguments)
    operand = asNumber(operand);
  operation.result = arithmeticResult(operation.opcode, operation.arguments.front(), operation.arguments.back(), rules);
  if (operation.result.kind == TypeKind::Float)
    for (Type &operand : operation.arguments)
      if (operand.kind != TypeKind::Float)
        operand = operation.result;
}

RoutinePtr prepareArithmetic(const Operation &operation, const DataRules &rules) {
  if (!std::ranges::all_of(operation.arguments, &Type::isNumeric))
    return prepareDateArithmetic(operation, rules);
  if (operation.result.kind != TypeKind::Float)
    return std::make_unique<ExactArithmetic>(operation, rules);
  return makeRoutine([opcode = operation.opcode, last = operation.arguments.size() - 1](const Value *arguments,
                                                                                        Value &result, Scratch &) {
    return calculateFloat(opcode, arguments[0].real(), arguments[last].real(), result);
  });
}

} // namespace mloadc
