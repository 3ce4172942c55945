#include "runtime/values/formats.h"

#include "runtime/values/exact.h"
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/formatting/number_picture.h"
#include "runtime/values/formatting/text_form.h"

#include <algorithm>
#include <span>

namespace mloadc {

bool readsIsoText(const Type &type, const DataRules &rules) {
  if (!hasDate(type) || type.withZone)
    return false;
  using enum DateElement::Kind;
  static constexpr DateElement::Kind iso[] = {Year, Separator, Month,  Separator, Day,    Separator,
                                              Hour, Separator, Minute, Separator, Second, Fraction};
  const DateFormat format = DateFormat::of(type, rules);
  std::span<const DateElement> elements = format.elements();
  if (elements.back().kind == Zone)
    elements = elements.first(elements.size() - 1);
  size_t length = 5;
  if (type.kind == TypeKind::Timestamp)
    length = std::size(iso) - (type.scale == 0 && !format.has(Fraction));
  return std::ranges::equal(elements, std::span(iso).first(length), [](const DateElement &element, auto kind) {
    return (element.kind == ShortYear ? Year : element.kind) == kind && (kind != Fraction || element.symbol == '.');
  });
}

bool readsPlainNumbers(const Type &type) {
  return type.format.empty() || NumberPicture(type).spelling().impliedScale == 0;
}

bool hasTwoDigitYear(const Type &type, const DataRules &rules) {
  return hasDate(type) && DateFormat::of(type, rules).has(DateElement::ShortYear);
}

std::optional<unsigned> wholeDigitsAllowed(const Type &type) {
  if (!type.isNumeric() || type.format.empty())
    return std::nullopt;
  const std::optional<unsigned> digits = NumberPicture(type).wholeDigits();
  const unsigned held = type.kind == TypeKind::Float ? maxDigits : wholeDigitsOf(type);
  return digits && *digits < held ? digits : std::nullopt;
}

void checkFormat(const Type &type, const DataRules &rules) {
  // The format of a text either is for display alone, or is checked against the type that the text is read as.
  if (!type.isCharacter() && !type.isBytes() && type.kind != TypeKind::Boolean)
    TextForm::of(type, rules);
}

} // namespace mloadc
