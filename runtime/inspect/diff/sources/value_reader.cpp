#include "runtime/inspect/diff/sources/value_reader.h"

#include "runtime/support/warning_kinds.h"
#include "runtime/values/charset.h"
#include "runtime/values/formatting/number_reader.h"
#include "runtime/values/interval.h"
#include "runtime/values/numbers/number_target.h"
#include "runtime/values/text_scanner.h"

#include <charconv>

namespace mloadc::diff {
namespace {

constexpr int secondDigits = 6;

/// Without a second chance for another order: the year has four digits, and comes first.
std::optional<int64_t> yearFirstDay(std::string_view text, char separator) {
  TextScanner scanner{text};
  CivilDate date;
  const bool complete = scanner.takeNumber(4, 4, date.year) && scanner.take(separator) &&
                        scanner.takeNumber(1, 2, date.month) && scanner.take(separator) &&
                        scanner.takeNumber(1, 2, date.day) && scanner.atEnd();
  return complete && isValidDate(date) ? std::optional(daysFromCivil(date)) : std::nullopt;
}

/// `Z`, `+01`, `+0100` or `+01:00`, if anything is left.
bool takeZone(TextScanner &scanner, Moment &moment) {
  scanner.skipBlanks();
  moment.onSessionClock = scanner.atEnd();
  if (scanner.atEnd() || scanner.takeWord("Z") || scanner.takeWord("UTC"))
    return true;
  const bool west = scanner.take('-');
  int hours = 0;
  int minutes = 0;
  if (!(west || scanner.take('+')) || !scanner.takeNumber(2, 2, hours))
    return false;
  if ((scanner.take(':') || !scanner.atEnd()) && !scanner.takeNumber(2, 2, minutes))
    return false;
  moment.zone = (west ? -1 : 1) * (60 * hours + minutes);
  return minutes < 60 && isValidZone(moment.zone);
}

/// `HH:MI[:SS[.fraction]][zone]`, as a moment of the first day.
Reading readClock(std::string_view text, Moment &moment) {
  TextScanner scanner{text};
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (!scanner.takeNumber(1, 2, hour) || !scanner.take(':') || !scanner.takeNumber(2, 2, minute) ||
      (scanner.take(':') && !scanner.takeNumber(2, 2, second)) || hour > 23 || minute > 59 || second > 61)
    return Reading::Unreadable;
  moment.micros = hour * microsPerHour + minute * microsPerMinute + second * microsPerSecond;
  bool tooFine = false;
  if (scanner.take('.')) {
    moment.micros += scanner.takeMicros(secondDigits);
    while (isDigit(scanner.peek()))
      tooFine |= scanner.takeAny() != '0';
  }
  if (!takeZone(scanner, moment) || !scanner.atEnd())
    return Reading::Unreadable;
  return tooFine || second > 59 ? Reading::Misfit : Reading::Exact;
}

/// A format carries the seconds 60 and 61 into the next minute. They are the digits that, as 58 or 59, give a moment
/// two seconds earlier.
bool hasLeapSecond(const DateFormat &format, std::string_view text, const Moment &moment) {
  for (size_t at = 0; (at = text.find('6', at)) != std::string_view::npos; ++at) {
    const std::string_view digits = text.substr(at, 2);
    if (digits != "60" && digits != "61")
      continue;
    const std::optional<Moment> earlier = format.read(std::string(text).replace(at, 2, digits == "60" ? "58" : "59"));
    if (earlier && (moment.micros - earlier->micros - 2 * microsPerSecond) % microsPerDay == 0)
      return true;
  }
  return false;
}

/// Where the time of day starts in a date or timestamp, or the text's end if it has none.
size_t startOfClock(std::string_view text) {
  const size_t colon = text.find(':');
  const size_t gap = colon == std::string_view::npos ? colon : text.find_last_of(" T", colon);
  return gap == std::string_view::npos ? text.size() : gap + 1;
}

} // namespace

ValueReader::ValueReader(const Type &type, const Spelling &spelling) : type(type), spelling(spelling) {
  const DataRules &rules = spelling.rules;
  if (type.isServerType()) {
    // 1.50 and 1.5 are one number.
    Type held = type;
    held.floating = type.isServerNumber();
    const Type text = Type::text(TypeKind::VarChar, type.length, Repertoire::Unicode);
    toServerType = Routine::prepare({.result = held, .arguments = {text}}, rules);
  } else if (type.isCharacter()) {
    shortcut = Shortcut::Text;
  } else if (type.isInteger()) {
    shortcut = spelling.decimalComma ? Shortcut::None : Shortcut::Integer;
    largestInteger = static_cast<int64_t>(UINT64_MAX >> (65 - (8 << static_cast<int>(storageOf(type)))));
  } else if (type.isDecimal()) {
    shortcut = type.scale <= wordDigits && !spelling.decimalComma ? Shortcut::Decimal : Shortcut::None;
  } else if (isMoment(type)) {
    moments.emplace(type, rules);
    if (type.kind == TypeKind::Date && spelling.dateFormat.empty())
      shortcut = Shortcut::Date;
    if (!spelling.dateFormat.empty()) {
      givenDateFormat = DateFormat::of({.kind = TypeKind::Date, .format = spelling.dateFormat}, rules);
      givenDateFormat->allowShortNumbers();
    }
    if (!type.format.empty() && (spelling.dateFormat.empty() || !hasDate(type)))
      columnFormat = DateFormat::of(type, rules);
  } else if (type.kind == TypeKind::Period) {
    Type iso = type;
    iso.format = type.element == TypeKind::Date ? "YYYY-MM-DD" : "";
    periodForm = TextForm::of(iso, rules);
  }
}

Reading ValueReader::readAnySpelling(std::string_view text, Value &result, Scratch &scratch) const {
  if (type.isCharacter())
    return toServerType ? readServerValue(text, result, scratch) : readCharacters(text, result, scratch);
  text = withoutOuterBlanks(text);
  if (type.isNumeric())
    return readNumber(text, result);
  if (moments)
    return readMoment(text, result);
  if (type.isBytes())
    return readHexadecimal(text, result, scratch);
  if (periodForm)
    return periodForm->read(text, result, nullptr) == ErrorCode::None ? Reading::Exact : Reading::Unreadable;
  return readInterval(text, result);
}

Reading ValueReader::readCharacters(std::string_view text, Value &result, Scratch &scratch) const {
  if (type.kind == TypeKind::Char)
    text = withoutTrailing(text);
  if (type.repertoire == Repertoire::Latin && !isAscii(text)) {
    char *start = scratch.allocate(text.size());
    const char *end = utf8ToLatin(text, start);
    if (!end)
      return Reading::Misfit;
    text = {start, end};
  }
  result = Value::ofText(text);
  return text.size() <= maxTextBytes(type) ? Reading::Exact : Reading::Misfit;
}

Reading ValueReader::readRawBytes(std::string_view bytes, Value &result, Scratch &scratch) const {
  if (bytes.size() > type.length)
    return Reading::Misfit;
  if (type.kind == TypeKind::Byte && bytes.size() < type.length) {
    char *padded = scratch.allocate(type.length);
    std::fill(std::ranges::copy(bytes, padded).out, padded + type.length, '\0');
    bytes = {padded, type.length};
  }
  result = Value::ofText(bytes);
  return Reading::Exact;
}

Reading ValueReader::readHexadecimal(std::string_view text, Value &result, Scratch &scratch) const {
  if (text.starts_with("\\x") || text.starts_with("0x"))
    text.remove_prefix(2);
  if (text.size() % 2 != 0)
    return Reading::Unreadable;
  char *bytes = scratch.allocate(text.size() / 2);
  for (size_t at = 0; at < text.size(); at += 2) {
    const char *pair = text.data() + at;
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2)
      return Reading::Unreadable;
    bytes[at / 2] = static_cast<char>(byte);
  }
  return readRawBytes({bytes, text.size() / 2}, result, scratch);
}

/// Nothing if it has the mark that is not the decimal one, which might separate thousands.
std::optional<std::string> ValueReader::withPoint(std::string_view number) const {
  if (number.find(spelling.decimalComma ? '.' : ',') != std::string_view::npos)
    return std::nullopt;
  std::string plain(number);
  std::ranges::replace(plain, ',', '.');
  // Teradata writes a blank for the plus of an exponent.
  if (const size_t exponent = plain.find("E "); exponent != std::string::npos)
    plain[exponent + 1] = '+';
  return plain;
}

Reading ValueReader::readNumber(std::string_view text, Value &result) const {
  const std::optional<std::string> plain = withPoint(text);
  const std::optional<DecimalDigits> number = plain ? readStrictNumber(*plain) : std::nullopt;
  if (!number)
    return Reading::Unreadable;
  if (NumberTarget(type, spelling.rules).fromDigits(*number, result) != ErrorCode::None)
    return Reading::Misfit;
  const bool rounded =
      type.kind == TypeKind::Float ? result.real() == 0 && !number->isZero() : number->fractionDigits() > scaleOf(type);
  return rounded ? Reading::Misfit : Reading::Exact;
}

Reading ValueReader::readServerValue(std::string_view text, Value &result, Scratch &scratch) const {
  if (type.isServerNumber()) {
    const std::optional<std::string> plain = withPoint(withoutOuterBlanks(text));
    const bool isWord =
        plain && !plain->empty() && isAsciiLetter(plain->back()) && std::ranges::none_of(*plain, isDigit);
    if (!plain || !(isWord || readStrictNumber(*plain)))
      return Reading::Unreadable;
    text = scratch.keep(*plain);
  } else if (type.repertoire == Repertoire::Unicode) {
    return readCharacters(text, result, scratch);
  }
  const Value argument = Value::ofText(text);
  const ErrorCode code = toServerType->run(&argument, result, scratch);
  return code == ErrorCode::None ? Reading::Exact : code == ErrorCode::Overflow ? Reading::Misfit : Reading::Unreadable;
}

Reading ValueReader::readByFormat(const DateFormat &format, std::string_view text, Moment &moment) const {
  WarningTally surprises;
  const std::optional<Moment> found = format.read(text, &surprises);
  if (!found)
    return Reading::Unreadable;
  moment = *found;
  if (moment.timeOfDay() % microsPerMinute < 2 * microsPerSecond && hasClock(type) &&
      hasLeapSecond(format, text, moment))
    return Reading::Misfit;
  const bool guessed = !spelling.hasCenturyBreak && surprises.of(WarningKind::TwoDigitYear).count != 0;
  return guessed ? Reading::TwoDigitYear : Reading::Exact;
}

// The user's format comes first, then ISO 8601, then the column's own format.
Reading ValueReader::readDay(std::string_view text, int64_t &day) const {
  Moment moment;
  Reading reading = givenDateFormat ? readByFormat(*givenDateFormat, text, moment) : Reading::Unreadable;
  std::optional<int64_t> iso = reading == Reading::Unreadable ? yearFirstDay(text, '-') : std::nullopt;
  if (reading == Reading::Unreadable && !iso && columnFormat && type.kind == TypeKind::Date)
    reading = readByFormat(*columnFormat, text, moment);
  if (reading == Reading::Unreadable && !iso)
    iso = yearFirstDay(text, '/');
  day = iso ? *iso : moment.day();
  return iso ? Reading::Exact : reading;
}

Reading ValueReader::readMoment(std::string_view text, Value &result) const {
  const size_t clock = hasDate(type) ? startOfClock(text) : 0;
  const bool hasTime = clock < text.size();
  int64_t day = 0;
  Reading reading = hasDate(type) ? readDay(withoutTrailing(text.substr(0, clock - hasTime)), day) : Reading::Exact;
  if (reading == Reading::Exact && !hasTime && type.kind == TypeKind::Date) {
    result = Value::ofInteger(day);
    return reading;
  }
  Moment moment{.onSessionClock = true};
  if (reading == Reading::Exact && hasTime)
    reading = readClock(text.substr(clock), moment);
  moment.micros += day * microsPerDay;
  if (reading == Reading::Unreadable && columnFormat && hasClock(type))
    reading = readByFormat(*columnFormat, text, moment);
  if (reading != Reading::Exact)
    return reading;

  // A time has room for six digits of a second, whatever its type says. A DATE has none for the time of day.
  if (type.kind == TypeKind::Date && moment.timeOfDay() != 0)
    return Reading::Misfit;
  moment.onSessionClock |= type.kind == TypeKind::Date;
  if (!moments->toValue(moment, result))
    return Reading::Misfit;
  return Reading::Exact;
}

Reading ValueReader::readInterval(std::string_view text, Value &result) const {
  Type widest = type;
  widest.precision = maxIntervalDigits;
  widest.scale = secondDigits;
  const ErrorCode code = parseInterval(widest, text, result);
  return code == ErrorCode::None               ? Reading::Exact
         : code == ErrorCode::IntervalOverflow ? Reading::Misfit
                                               : Reading::Unreadable;
}

} // namespace mloadc::diff
