// CAST, conversion phrases and assignment.
#include "frontend/sema/expression.h"
#include "frontend/sema/types.h"
#include "runtime/values/formats.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

constexpr std::string_view isoDateFormat = "YYYY-MM-DD";

} // namespace

Checked ExpressionChecker::conversion(const ast::Expression &expression) {
  const ast::TypeSpec &spec = *expression.type;
  std::optional<Type> type = spec.name ? resolveType(*spec.name, context) : std::nullopt;
  const Checked operand = value(expression.operands[0], type ? &*type : nullptr);
  if (operand && !spec.name)
    type = builder.typeOf(*operand);
  else if (operand && type && type->isCharacter() && !type->graphic && builder.typeOf(*operand).isCharacter())
    type->repertoire = builder.typeOf(*operand).repertoire;
  if (type)
    type = withAttributes(*type, spec, context);
  if (!operand || !type)
    return std::nullopt;

  if (!spec.name && !spec.characterSet && !spec.upperCase)
    return builder.retype(*operand, *type);
  const Opcode opcode = expression.kind == ast::ExpressionKind::Cast ? Opcode::Cast : Opcode::Assign;
  if (opcode == Opcode::Assign && type->isCharacter() && refusesAsText(*operand, expression.range))
    return std::nullopt;
  return context.attempt<ir::NodeId>(
      expression.range, [&] { return converted(*operand, *type, opcode, expression.range, spec.format.has_value()); });
}

Checked ExpressionChecker::assign(Checked value, const Type &type, SourceRange range) {
  if (!value || (type.isCharacter() && refusesAsText(*value, range)))
    return std::nullopt;
  return context.attempt<ir::NodeId>(range, [&] { return converted(*value, type, Opcode::Assign, range); });
}

/// Text is read by the format in the statement, else as ANSIDATE demands, else by the type's.
ir::NodeId ExpressionChecker::converted(ir::NodeId value, const Type &type, Opcode opcode, SourceRange range,
                                        bool formatInStatement) {
  Type from = builder.typeOf(value);
  if (!from.isCharacter() || type.isCharacter())
    return builder.convert(value, type, opcode);
  Type readAs = type;
  if (!formatInStatement && carriesReadingFormat(from))
    readAs.format = from.format;
  else if (!formatInStatement && type.kind == TypeKind::Date && context.rules.ansiDate)
    readAs.format = isoDateFormat;
  from.format.clear();
  const ir::NodeId result = builder.convert(builder.retype(value, from), readAs, opcode);
  if (builder.kindOf(result) != ir::NodeKind::Constant)
    warnOfTwoDigitYear(from, readAs, range);
  return builder.retype(result, type);
}

void ExpressionChecker::warnOfTwoDigitYear(const Type &from, const Type &to, SourceRange range) const {
  if (!range.hasPlace() || (to.kind != TypeKind::Date && to.kind != TypeKind::Timestamp) ||
      !hasTwoDigitYear(to, context.rules))
    return;
  // Most dates with no format at all are ISO ones, which the default format reads too.
  if (to.format.empty() && from.length >= isoDateFormat.size())
    return;
  const unsigned firstYear = 1900 + context.rules.centuryBreak;
  context.diagnostics
      .warning(range, fmt::format("the format '{}' takes a two-digit year to be from {} to {}",
                                  to.format.empty() ? context.rules.dateFormat : to.format, firstYear, firstYear + 99))
      .hint("send years of four digits, or move the century break");
}

/// A literal's type, and so the blanks before it as text, follow from its size, which a variable does not yet have.
bool ExpressionChecker::refusesAsText(ir::NodeId value, SourceRange range) const {
  const std::optional<Parameter> parameter = builder.parameterOf(value);
  if (!parameter || parameter->kind != Parameter::Kind::Number)
    return false;
  context.diagnostics
      .error(range, fmt::format("`&{}` has no value yet, and without quotes it can stand only for a number",
                                parameter->variable))
      .hint(fmt::format("write '&{0}', or give it now, with `-D {0}=VALUE`", parameter->variable));
  return true;
}

} // namespace mloadc
