#include "runtime/values/interval.h"

#include "runtime/values/calendar.h"
#include "runtime/values/digits.h"
#include "runtime/values/text_scanner.h"

#include <span>

namespace mloadc {
namespace {

struct IntervalFieldRule {
  int64_t unit;
  char separator; ///< before it, unless it leads
  int largest;    ///< unless it leads
};

constexpr IntervalFieldRule intervalFieldRules[] = {{12, 0, 0},
                                                    {1, '-', 12},
                                                    {microsPerDay, 0, 0},
                                                    {microsPerHour, ' ', 23},
                                                    {microsPerMinute, ':', 59},
                                                    {microsPerSecond, ':', 59}};

std::span<const IntervalFieldRule> trailingFields(const Type &type) {
  const int first = static_cast<int>(type.firstField);
  return std::span(intervalFieldRules).subspan(first + 1, static_cast<int>(type.lastField) - first);
}

unsigned intervalFractionDigits(const Type &type) { return type.lastField == IntervalField::Second ? type.scale : 0; }

} // namespace

int64_t unitOf(IntervalField field) { return intervalFieldRules[static_cast<int>(field)].unit; }

ErrorCode fitInterval(const Type &type, Int128 amount, Value &result) {
  if (magnitudeOf(amount) >= static_cast<UInt128>(unitOf(type.firstField) * powersOfTen[type.precision]))
    return ErrorCode::IntervalOverflow;
  const int64_t step = unitOf(type.lastField) / static_cast<int64_t>(powersOfTen[intervalFractionDigits(type)]);
  result = Value::ofInteger(static_cast<int64_t>(amount) / step * step);
  return ErrorCode::None;
}

ErrorCode parseInterval(const Type &type, std::string_view text, Value &result) {
  TextScanner scanner{withoutOuterBlanks(text)};
  const bool negative = scanner.take('-');
  if (!negative)
    scanner.take('+');
  scanner.skipBlanks();
  int number = 0;
  if (!scanner.takeNumber(1, 9, number))
    return ErrorCode::BadInterval;
  Int128 amount = Int128{number} * unitOf(type.firstField);
  for (const IntervalFieldRule &field : trailingFields(type)) {
    if (!scanner.take(field.separator) || !scanner.takeNumber(1, 2, number) || number > field.largest)
      return ErrorCode::BadInterval;
    amount += number * field.unit;
  }
  if (type.lastField == IntervalField::Second && scanner.take('.'))
    amount += scanner.takeMicros(type.scale);
  return scanner.atEnd() ? fitInterval(type, negative ? -amount : amount, result) : ErrorCode::BadInterval;
}

char *writeInterval(const Type &type, int64_t amount, char *out) {
  if (amount < 0) {
    *out++ = '-';
    amount = -amount;
  }
  out = putNumber(amount / unitOf(type.firstField), out);
  amount %= unitOf(type.firstField);
  for (const IntervalFieldRule &field : trailingFields(type)) {
    *out++ = field.separator;
    out = putDigits(amount / field.unit, 2, out);
    amount %= field.unit;
  }
  return putFraction(amount, intervalFractionDigits(type), out);
}

uint32_t intervalWidth(const Type &type) {
  const unsigned fraction = intervalFractionDigits(type);
  return 1 + type.precision + 3 * trailingFields(type).size() + (fraction != 0 ? 1 + fraction : 0);
}

} // namespace mloadc
