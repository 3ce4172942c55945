#include "runtime/kernel/bound_kernels.h"

#include "runtime/support/errors.h"
#include "runtime/values/calendar.h"
#include "runtime/values/time_zone.h"

#include <fmt/core.h>

#include <array>
#include <exception>
#include <unistd.h>

namespace mloadc {
namespace {

Constant assigned(const Constant &value, const Type &type, const DataRules &rules) {
  return evaluate(resolveConversion(Opcode::Assign, value.type, type, rules), {&value, 1}, rules);
}

std::optional<Constant> heldExactly(const Constant &number, const Type &type, const DataRules &rules) {
  try {
    const std::array pair{number, assigned(number, type, rules)};
    const std::array types{number.type, type};
    if (evaluate(resolveOperator(Opcode::Equal, types, rules), pair, rules).low != 0)
      return pair[1];
    return std::nullopt;
  } catch (const DatabaseError &) {
    return std::nullopt;
  }
}

Constant numberParameter(const Parameter &parameter, const DataRules &rules) {
  const auto literal = numberLiteral(parameter.text);
  if (const auto number = literal ? heldExactly(*literal, parameter.type, rules) : std::nullopt)
    return *number;
  throw JobError(fmt::format("&{0} is `{1}`, but this program takes only a number that {2} holds exactly; "
                             "for any other value, build it again with -D {0}=VALUE",
                             parameter.variable, parameter.text, toSql(parameter.type)),
                 UserError);
}

/// The code relies on the type's length, and cutting the text would change a comparison in silence.
Constant textParameter(const Parameter &parameter, const std::string &text, const DataRules &rules) {
  const Constant literal = textLiteral(text, rules);
  if (literal.type.length > parameter.type.length)
    throw JobError(fmt::format("the text of &{} has {} characters, but this program takes at most {}",
                               parameter.variable, literal.type.length, parameter.type.length),
                   UserError);
  return assigned(literal, parameter.type, rules);
}

Constant valueOfParameter(const Parameter &parameter, const SessionValues &session, const DataRules &rules) {
  switch (parameter.kind) {
  case Parameter::Kind::Text:
    return textParameter(parameter, parameter.text, rules);
  case Parameter::Kind::Number:
    return numberParameter(parameter, rules);
  case Parameter::Kind::User:
    return assigned(textLiteral(session.user, rules), parameter.type, rules);
  case Parameter::Kind::Session:
    return {.type = parameter.type, .low = getpid()};
  case Parameter::Kind::Field:
    return Constant::from(parameter.type, session.fields[std::stoul(parameter.text)]);
  case Parameter::Kind::Clock:
    break;
  }
  int64_t tick = 1;
  for (unsigned digits = parameter.type.scale; digits < 6; ++digits)
    tick *= 10;
  return {.type = parameter.type,
          .low = floorDivide(session.clockMicros, tick) * tick,
          .high = SessionZone(rules).atInstant(session.clockMicros)};
}

[[noreturn]] void missingCallback() { std::terminate(); }

} // namespace

BoundKernels::BoundKernels(const KernelSet &kernels, const SessionValues &session, uint64_t expectedBytes)
    : code(kernels.code) {
  for (const Operation &operation : kernels.operations)
    routines.push_back(Routine::prepare(operation, kernels.rules));
  for (const Parameter &parameter : kernels.parameters) {
    const Constant constant = valueOfParameter(parameter, session, kernels.rules);
    const bool isText = storageOf(constant.type) == Storage::Text && !constant.null;
    parameters.push_back(isText ? Value::ofText(parameterText.keep(constant.text)) : constant.value());
  }
  if (code)
    entries = code->entries(expectedBytes);
}

KernelThread::KernelThread(const BoundKernels &kernels) : kernels(kernels) {
  context.parameters = kernels.parameters.data();
  context.thread = this;
}

ErrorCode KernelThread::call(uint32_t operation, const Value *arguments, Value &result) {
  scratch.warnings.place = context.record;
  result = {};
  return kernels.routines[operation]->run(arguments, result, scratch);
}

void KernelThread::reserve(uint32_t, uint64_t) noexcept { missingCallback(); }
void KernelThread::reject(uint32_t, uint32_t, ErrorCode, uint16_t) noexcept { missingCallback(); }
ErrorCode KernelThread::nextIdentity(uint32_t, int64_t &) noexcept { missingCallback(); }

uint32_t mloadc_call(KernelContext *context, uint32_t operation, const Value *arguments, Value *result) {
  return static_cast<uint32_t>(context->thread->call(operation, arguments, *result));
}

char *mloadc_allocate(KernelContext *context, uint64_t bytes) { return context->thread->scratch.allocate(bytes); }

void mloadc_reserve(KernelContext *context, uint32_t target, uint64_t bytes) {
  context->thread->reserve(target, bytes);
}

void mloadc_reject(KernelContext *context, uint32_t index, uint32_t action, uint32_t code, uint32_t column) {
  context->thread->reject(index, action, static_cast<ErrorCode>(code), static_cast<uint16_t>(column));
}

uint32_t mloadc_next_identity(KernelContext *context, uint32_t target, int64_t *result) {
  return static_cast<uint32_t>(context->thread->nextIdentity(target, *result));
}

uint32_t mloadc_sql_twin(uint32_t code) { return static_cast<uint32_t>(sqlTwin(static_cast<ErrorCode>(code))); }

void mloadc_note_failure(WorkFailure *failure, uint32_t code, uint32_t column) {
  if (failure->code == 0)
    *failure = {static_cast<uint16_t>(mloadc_sql_twin(code)), static_cast<uint16_t>(column)};
}

} // namespace mloadc
