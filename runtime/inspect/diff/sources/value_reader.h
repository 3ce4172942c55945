// Reads a value of a column's type from text, exactly or not at all.
//
// A load rounds `0.504` to 0.50, cuts text to its column, and takes `1/2` for 12. Each of those would make a file
// that differs from its table look the same. So this reader changes no value, and guesses at no spelling.
#pragma once

#include "runtime/kernel/fast_paths.h"
#include "runtime/support/text.h"
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/formatting/text_form.h"
#include "runtime/values/operation.h"

namespace mloadc::diff {

/// How an extract spells its values, where that is not as `export` does.
struct Spelling {
  DataRules rules;        ///< for the time zone and the century break
  std::string dateFormat; ///< as a FORMAT phrase; empty if the user gave none
  bool hasCenturyBreak = false;
  bool decimalComma = false;
};

enum class Reading : uint8_t {
  Exact,
  Misfit, ///< a sound value that the type cannot hold, so no row of the table has it
  Unreadable,
  TwoDigitYear, ///< of an unknown century
};

/// Threads may share it.
class ValueReader {
public:
  /// Throws a DatabaseError for a bad date format.
  ValueReader(const Type &type, const Spelling &spelling);

  /// From well-formed UTF-8 with `bufferSlack`. Text in `result` lies in `text` or in `scratch`.
  Reading read(std::string_view text, bool knownAscii, Value &result, Scratch &scratch) const {
    return readUsualSpelling(text, knownAscii, result) ? Reading::Exact : readAnySpelling(text, result, scratch);
  }
  /// For a BYTE or VARBYTE, from the bytes themselves.
  Reading readRawBytes(std::string_view bytes, Value &result, Scratch &scratch) const;

  const Type type;

private:
  enum class Shortcut : uint8_t { None, Text, Integer, Decimal, Date };

  bool readUsualSpelling(std::string_view text, bool knownAscii, Value &result) const;
  Reading readAnySpelling(std::string_view text, Value &result, Scratch &scratch) const;
  Reading readCharacters(std::string_view text, Value &result, Scratch &scratch) const;
  Reading readHexadecimal(std::string_view text, Value &result, Scratch &scratch) const;
  std::optional<std::string> withPoint(std::string_view number) const;
  Reading readNumber(std::string_view text, Value &result) const;
  Reading readServerValue(std::string_view text, Value &result, Scratch &scratch) const;
  Reading readDay(std::string_view text, int64_t &day) const;
  Reading readMoment(std::string_view text, Value &result) const;
  Reading readByFormat(const DateFormat &format, std::string_view text, Moment &moment) const;
  Reading readInterval(std::string_view text, Value &result) const;

  Spelling spelling;
  Shortcut shortcut = Shortcut::None;
  int64_t largestInteger = 0;
  std::optional<MomentType> moments;
  std::optional<DateFormat> givenDateFormat, columnFormat;
  std::unique_ptr<const TextForm> periodForm;
  std::unique_ptr<const Routine> toServerType;
};

// A load's fast paths neither round nor skip, but they take a point alone for 0, and any separator in a date.
inline bool ValueReader::readUsualSpelling(std::string_view text, bool knownAscii, Value &result) const {
  if (shortcut == Shortcut::Text) {
    result = Value::ofText(text);
    return knownAscii && text.size() <= type.length;
  }
  if (text.empty() || !isDigit(text.back()))
    return false;
  int64_t word = notRecognised;
  if (shortcut == Shortcut::Integer)
    word = mloadc_parse_integer(text.data(), text.size(), largestInteger);
  else if (shortcut == Shortcut::Decimal)
    word = mloadc_parse_decimal(text.data(), text.size(), std::min<int64_t>(type.precision, wordDigits), type.scale);
  else if (shortcut == Shortcut::Date && text.size() == isoDateShape.width && text[4] == '-' && text[7] == '-')
    word = mloadc_parse_date(text.data(), text.size(), &isoDateShape);
  result = Value::ofInteger(word);
  return word != notRecognised;
}

} // namespace mloadc::diff
