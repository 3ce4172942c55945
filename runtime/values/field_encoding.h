// A value as a field of a client's record: the inverse of Opcode::DecodeField.
#pragma once

#include "runtime/support/error_code.h"
#include "runtime/values/charset.h"
#include "runtime/values/rules.h"
#include "runtime/values/type.h"
#include "runtime/values/value.h"

#include <memory>
#include <optional>
#include <string>

namespace mloadc {

class TextForm;

/// How many bytes of UTF-8 a field has for each LATIN character. Only `€` needs the third.
enum class LatinWidth : uint8_t { AsExportedByTeradata = 2, ForAnyText = 3 };

/// The field that carries a column of this type: its length counts the client's bytes, and a time, a timestamp or
/// an interval travels as CHAR. This is what `.TABLE` gives a layout.
Type fieldTypeFor(const Type &column, const DataRules &rules, LatinWidth latinWidth = LatinWidth::ForAnyText);

/// Writes values of one column's type as fields of `fieldTypeFor` it. Threads may share it.
class FieldEncoder {
public:
  FieldEncoder(const Type &column, const DataRules &rules, LatinWidth latinWidth = LatinWidth::ForAnyText);

  /// Appends the field, with any length prefix. A NULL keeps its space, as zeros or blanks. Fails, and appends
  /// nothing, if the client's character set lacks a character or the client's form cannot hold the value.
  ErrorCode append(const Value &value, std::string &record) const;

  /// Nothing if a length comes first.
  std::optional<uint32_t> fixedWidth() const { return width; }
  void setWidth(uint32_t bytes) { width = bytes; }

private:
  ErrorCode appendText(std::string_view text, Repertoire repertoire, std::string &bytes) const;
  ErrorCode appendContent(const Value &value, std::string &bytes) const;

  Type column;
  DataRules rules;
  ClientCodec codec;
  std::optional<uint32_t> width;        ///< nothing if a length comes first
  std::shared_ptr<const TextForm> form; ///< if it travels as CHAR
};

} // namespace mloadc
