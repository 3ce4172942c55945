#include "runtime/values/rules.h"

#include "runtime/support/text.h"
#include "runtime/values/charset.h"

#include <algorithm>

namespace mloadc {
namespace {

using CharsetFamily = ClientCharset::Family;

struct KnownCharset {
  std::string_view name;
  CharsetFamily family;
  Repertoire repertoire;
  const char *iconvName;
  std::string_view aliases; ///< upper case, without punctuation, each between blanks
};

constexpr KnownCharset knownCharsets[] = {
    {"ASCII", CharsetFamily::Latin, Repertoire::Latin, "ISO-8859-1", " USASCII "},
    {"LATIN1_0A", CharsetFamily::Latin, Repertoire::Latin, "ISO-8859-1", " LATIN LATIN1 ISO88591 "},
    {"LATIN9_0A", CharsetFamily::CodePage, Repertoire::Unicode, "ISO-8859-15", " LATIN9 ISO885915 "},
    {"LATIN1252_0A", CharsetFamily::CodePage, Repertoire::Unicode, "CP1252", " LATIN12523A0 CP1252 WINDOWS1252 "},
    {"UTF8", CharsetFamily::Utf8, Repertoire::Unicode, "", ""},
    {"UTF16", CharsetFamily::Utf16, Repertoire::Unicode, "", " UTF16LE "},
    {"EBCDIC", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM037", ""},
    {"EBCDIC037_0E", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM037", " EBCDIC037 IBM037 CP037 "},
    {"EBCDIC273_0E", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM273", " EBCDIC273 IBM273 CP273 "},
    {"EBCDIC277_0E", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM277", " EBCDIC277 IBM277 CP277 "},
    {"EBCDIC500_0E", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM500", " EBCDIC500 IBM500 CP500 "},
    {"EBCDIC1047_0E", CharsetFamily::Ebcdic, Repertoire::Latin, "IBM1047", " EBCDIC1047 IBM1047 CP1047 "},
    {"EBCDIC1140_0E", CharsetFamily::Ebcdic, Repertoire::Unicode, "IBM1140", " EBCDIC1140 IBM1140 CP1140 "},
};

std::string charsetKey(std::string_view name) {
  std::string key = upperCased(name);
  std::erase_if(key, [](char character) { return character == '-' || character == '_' || character == ' '; });
  return key;
}

const KnownCharset &knownCharset(const ClientCharset &charset) {
  const auto *found = std::ranges::find_if(knownCharsets, [&](const KnownCharset &known) {
    return known.family == charset.family && known.name == charset.name;
  });
  return found != std::end(knownCharsets) ? *found
                                          : *std::ranges::find(knownCharsets, charset.family, &KnownCharset::family);
}

} // namespace

Repertoire ClientCharset::repertoire() const { return knownCharset(*this).repertoire; }

const char *iconvNameOf(const ClientCharset &charset) { return knownCharset(charset).iconvName; }

std::optional<ClientCharset> findCharset(std::string_view name) {
  const std::string key = charsetKey(name);
  for (const KnownCharset &known : knownCharsets)
    if (key == charsetKey(known.name) || known.aliases.find(" " + key + " ") != std::string_view::npos)
      return ClientCharset{known.family, std::string(known.name), true};
  return std::nullopt;
}

std::string charsetNames() {
  std::string names;
  for (const KnownCharset &known : knownCharsets)
    names.append(names.empty() ? "" : ", ").append(known.name);
  return names;
}

} // namespace mloadc
