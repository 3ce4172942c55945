// The site settings and client settings that change what a value becomes.
#pragma once

#include "runtime/values/type.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mloadc {

/// The character set of a client's files. An EBCDIC one stands for a mainframe, with its binary forms too.
struct ClientCharset {
  enum class Family : uint8_t { Latin, Utf8, Utf16, Ebcdic };
  Family family = Family::Latin;
  std::string name = "ASCII";
  bool named = false; ///< the user chose it

  bool operator==(const ClientCharset &) const = default;
  bool mainframe() const { return family == Family::Ebcdic; }
  /// What its text is once decoded.
  Repertoire repertoire() const;
};

std::optional<ClientCharset> findCharset(std::string_view name);

struct DataRules {
  ClientCharset charset;
  bool ansiDate = false; ///< DATEFORM ANSIDATE
  bool strict = false;   ///< `--strict`: none of mloadc's allowances for ordinary files and loose spellings
  unsigned centuryBreak = 0;
  bool roundHalfAway = false; ///< RoundHalfwayMagUp
  std::string dateFormat = "YY/MM/DD";
  bool discardDuplicateKeys = false; ///< MLoadDiscardDupRowUPI
  unsigned maxDecimal = 38;
  int zoneMinutes = 0;
  Repertoire defaultRepertoire = Repertoire::Latin;

  bool operator==(const DataRules &) const = default;
};

} // namespace mloadc
