#include "runtime/support/error_code.h"

namespace mloadc {

std::string_view describe(ErrorCode code) {
  struct Entry {
    ErrorCode code;
    std::string_view text;
  };
  static constexpr Entry entries[] = {
#define MLOADC_ENTRY(name, number, text) {ErrorCode::name, text},
      MLOADC_ERROR_CODES(MLOADC_ENTRY)
#undef MLOADC_ENTRY
  };
  for (const Entry &entry : entries)
    if (entry.code == code)
      return entry.text;
  return "unknown error";
}

ErrorCode sqlTwin(ErrorCode code) {
  switch (code) {
  case ErrorCode::BadCharacter:
    return ErrorCode::SqlBadCharacter;
  case ErrorCode::Overflow:
    return ErrorCode::SqlOverflow;
  case ErrorCode::DivisionByZero:
    return ErrorCode::SqlDivisionByZero;
  default:
    return code;
  }
}

} // namespace mloadc
