// TO_DATE, TO_TIMESTAMP, TO_NUMBER and TO_CHAR, whose format is an argument.
#include "runtime/values/display.h"
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/formatting/number_picture.h"
#include "runtime/values/formatting/oracle_number.h"
#include "runtime/values/functions/format_argument.h"
#include "runtime/values/functions/function.h"
#include "runtime/values/numbers/number_target.h"
#include "runtime/values/operations/text_shape.h"

namespace mloadc {
namespace {

OracleNumberFormat oracleNumberFormat(std::string_view text) { return OracleNumberFormat(text); }

template <TypeKind Kind, bool WithZone = false> void resolveToMoment(Operation &operation, const DataRules &rules) {
  const bool ofSeconds =
      Kind == TypeKind::Timestamp && operation.arguments.size() == 1 && operation.arguments[0].isNumeric();
  wantTextsThenIntegers(operation, ofSeconds ? 0 : 2, rules);
  operation.result = {.kind = Kind, .scale = Kind == TypeKind::Date ? 0 : 6, .withZone = WithZone};
}

RoutinePtr prepareToMoment(const Operation &operation, const DataRules &rules) {
  const MomentType moments(operation.result, rules);
  if (operation.arguments[0].isInteger())
    return makeRoutine([moments](const Value *arguments, Value &result, Scratch &) {
      const bool valid = isValidDay(arguments->low / (microsPerDay / microsPerSecond)) &&
                         moments.toValue({arguments->low * microsPerSecond, 0}, result);
      return valid ? ErrorCode::None : ErrorCode::DateTimeOverflow;
    });
  std::string_view usual = operation.result.withZone ? "YYYY-MM-DD HH24:MI:SS.FF6TZH:TZM" : "YYYY-MM-DD HH24:MI:SS.FF6";
  if (operation.result.kind == TypeKind::Date)
    usual = "YYYY-MM-DD";
  return makeRoutine(
      [moments, usual, given = operation.arguments.size() > 1,
       formats = FormatArgument<DateFormat::ofOracleForReading>()](const Value *arguments, Value &result, Scratch &) {
        return formats.with(given ? arguments[1].text() : usual, [&](const DateFormat &format) {
          const std::optional<Moment> moment = format.read(arguments[0].text());
          return moment && moments.toValue(*moment, result) ? ErrorCode::None : ErrorCode::BadOracleFormat;
        });
      });
}

void resolveToNumber(Operation &operation, const DataRules &rules) {
  wantTextsThenIntegers(operation, 2, rules);
  operation.result = Type::floatingNumber();
  operation.mayGiveNull = true;
}

RoutinePtr prepareToNumber(const Operation &operation, const DataRules &rules) {
  return makeRoutine([target = NumberTarget(operation.result, rules), given = operation.arguments.size() > 1,
                      formats = FormatArgument<oracleNumberFormat>()](const Value *arguments, Value &result,
                                                                      Scratch &) {
    const auto fit = [&](const std::optional<DecimalDigits> &number) {
      return number ? target.fromDigits(*number, result) : give(Value::ofNull(), result);
    };
    const std::string_view text = withoutOuterBlanks(arguments[0].text());
    if (!given)
      return fit(readStrictNumber(text));
    return formats.with(arguments[1].text(), [&](const OracleNumberFormat &format) { return fit(format.read(text)); });
  });
}

void resolveToText(Operation &operation, const DataRules &rules) {
  Type &source = operation.arguments[0];
  if (operation.arguments.size() > 1) {
    if (!isMoment(source))
      source = asNumber(source);
    const Type &format = operation.arguments[1] = asText(operation.arguments[1], rules);
    // `J` grows the most in a date, sevenfold, and `C` in a number, threefold. A number adds its sign.
    operation.result = varyingLike(format, isMoment(source) ? 7 * format.length : 3 * format.length + 2);
  } else if (source.isCharacter()) {
    operation.result = plainType(source);
  } else {
    operation.result =
        Type::text(TypeKind::VarChar, source.isNumeric() ? compactNumberWidth : maxDisplayedBytes(source));
  }
}

RoutinePtr prepareToPlainText(const Operation &operation) {
  return makeRoutine([source = operation.arguments[0],
                      room = operation.result.length](const Value *arguments, Value &result, Scratch &scratch) {
    char *start = scratch.allocate(room);
    const char *end = source.isNumeric() ? writeCompactNumber(DecimalDigits::of(source, *arguments), start)
                                         : writeDisplayed(source, *arguments, start);
    return give(Value::ofText({start, end}), result);
  });
}

/// `written` makes of the first argument what the format writes.
template <auto Parse, typename Written> RoutinePtr prepareToFormattedText(const Operation &operation, Written written) {
  return makeRoutine([written, formats = FormatArgument<Parse>(),
                      target = TextShape(operation.result)](const Value *arguments, Value &result, Scratch &scratch) {
    return formats.with(arguments[1].text(), [&](const auto &format) {
      char *start = scratch.allocate(format.width());
      return target.fit({start, format.write(written(arguments[0]), start)}, result, scratch);
    });
  });
}

RoutinePtr prepareToText(const Operation &operation, const DataRules &rules) {
  const Type &source = operation.arguments[0];
  if (operation.arguments.size() == 1)
    return source.isCharacter() ? identityRoutine() : prepareToPlainText(operation);
  if (isMoment(source))
    return prepareToFormattedText<DateFormat::ofOracle>(
        operation, [moments = MomentType(source, rules)](const Value &value) { return moments.momentOf(value); });
  return prepareToFormattedText<oracleNumberFormat>(
      operation, [source](const Value &value) { return DecimalDigits::of(source, value); });
}

constexpr Function oracleFunctionTable[] = {
    {"TO_DATE", 1, 2, resolveToMoment<TypeKind::Date>, prepareToMoment},
    {"TO_TIMESTAMP", 1, 2, resolveToMoment<TypeKind::Timestamp>, prepareToMoment},
    {"TO_TIMESTAMP_TZ", 1, 2, resolveToMoment<TypeKind::Timestamp, true>, prepareToMoment},
    {"TO_NUMBER", 1, 2, resolveToNumber, prepareToNumber},
    {"TO_CHAR", 1, 2, resolveToText, prepareToText},
};

} // namespace

void checkFormatArgument(const Operation &operation, std::string_view format) {
  if (std::ranges::find(oracleFunctionTable, operation.function, &Function::name) == std::end(oracleFunctionTable))
    return;
  if (isMoment(operation.result))
    DateFormat::ofOracleForReading(format);
  else if (isMoment(operation.arguments[0]))
    DateFormat::ofOracle(format);
  else
    oracleNumberFormat(format);
}

std::span<const Function> oracleFunctions() { return oracleFunctionTable; }

} // namespace mloadc
