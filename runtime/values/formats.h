// What a type's FORMAT means for those who read text without the general routines, or who warn about it.
#pragma once

#include "runtime/values/rules.h"
#include "runtime/values/type.h"

#include <optional>

namespace mloadc {

/// Whether a conversion from text to this DATE or TIMESTAMP type reads `YYYY-MM-DD`, or for a timestamp
/// `YYYY-MM-DD HH:MI:SS` with up to `scale` digits of fraction, as ISO 8601 does, with no shift of zone.
bool readsIsoText(const Type &type, const DataRules &rules);

/// Whether a conversion from text to this numeric type reads a sign, digits and a point as they stand.
bool readsPlainNumbers(const Type &type);

/// Whether the format that reads this type has a year of two digits, which the century break completes.
bool hasTwoDigitYear(const Type &type, const DataRules &rules);

/// The digits before the point that a number's FORMAT has room for, if the type can hold more.
std::optional<unsigned> wholeDigitsAllowed(const Type &type);

/// Whether this is text with the FORMAT of what it will be read as, as in `:sold (FORMAT 'YYYYMMDD')`.
bool carriesReadingFormat(const Type &type);

/// Throws a DatabaseError if the type cannot have its FORMAT.
void checkFormat(const Type &type, const DataRules &rules);

} // namespace mloadc
