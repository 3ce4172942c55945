// Parallel Transporter's VARDATE: text in one format becomes text in another. No time zone or session has a say.
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/functions/format_argument.h"
#include "runtime/values/functions/function.h"
#include "runtime/values/operations/text_shape.h"

namespace mloadc {
namespace {

ErrorCode errorOfReading(const DateFormat &format) {
  if (!std::ranges::any_of(format.elements(), &DateElement::isOfDate))
    return ErrorCode::BadTime;
  const bool hasTime = format.has(DateElement::Hour) || format.has(DateElement::Hour12);
  return hasTime ? ErrorCode::BadTimestamp : ErrorCode::BadDate;
}

void resolveVarDate(Operation &operation, const DataRules &rules) {
  wantTextsThenIntegers(operation, 3, rules);
  // `Z` grows the most, sixfold.
  operation.result = varyingLike(operation.arguments[0], 6 * operation.arguments[2].length);
}

RoutinePtr prepareVarDate(const Operation &operation, const DataRules &) {
  using Formats = FormatArgument<DateFormat::ofVarDate>;
  return makeRoutine([formatsIn = Formats(), formatsOut = Formats(),
                      target = TextShape(operation.result)](const Value *arguments, Value &result, Scratch &scratch) {
    return formatsIn.with(arguments[1].text(), [&](const DateFormat &formatIn) {
      const std::optional<Moment> moment = formatIn.read(arguments[0].text());
      if (!moment)
        return errorOfReading(formatIn);
      return formatsOut.with(arguments[2].text(), [&](const DateFormat &formatOut) {
        char *start = scratch.allocate(formatOut.width());
        return target.fit({start, formatOut.write(*moment, start)}, result, scratch);
      });
    });
  });
}

constexpr Function varDateFunctionTable[] = {{"REFORMAT VARDATE", 3, 3, resolveVarDate, prepareVarDate}};

} // namespace

std::span<const Function> varDateFunctions() { return varDateFunctionTable; }

} // namespace mloadc
