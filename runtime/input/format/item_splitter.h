// Splits a VARTEXT record into its items, whatever its delimiter, quotes, TRIM and character set. This is the
// definition: line_scanner.h is quicker, and leaves to it every line that is not plainly regular.
#pragma once

#include "runtime/input/format/client_text.h"
#include "runtime/plan/input_spec.h"

#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

struct SplitRecord {
  std::vector<std::string_view> items; ///< one for each field, unquoted and trimmed, but not decoded
  bool surplus = false;                ///< more followed them
  size_t added = 0;                    ///< empty ones, for those that the record lacked
  bool cut = false;                    ///< one was too long, and lost its end
  bool logged = false;                 ///< it was mended, and its original belongs in the error file
  std::string problem;
  std::string undoubled; ///< holds the items that had doubled quotes or escapes

  void clear() {
    items.clear();
    undoubled.clear();
    added = 0;
    cut = logged = false;
  }
};

/// What VARCHAR(0) takes.
inline constexpr uint32_t longestItemLimit = 64000;
/// The most bytes that an item may have.
uint32_t itemLimit(const FieldSpec &field);

class ItemSplitter {
public:
  /// It borrows `spec`.
  ItemSplitter(const InputSpec &spec, const ClientText &text);

  /// False for a bad record, with its `problem`.
  bool split(std::string_view record, SplitRecord &out) const;
  /// It has nothing but blanks, and none of them is a delimiter.
  bool isBlank(std::string_view record) const;
  /// The record that has these items.
  std::string join(const std::vector<std::string_view> &items) const;

private:
  friend class ItemScanner;
  friend class QuotedLines;

  enum class Fault : uint8_t { None, NotQuoted, NotClosed, TextAfterQuote };

  std::string describe(Fault fault, const FieldSpec &field) const;
  /// These leave `rest` at the delimiter after the item, or empty.
  Fault takeItem(std::string_view &rest, SplitRecord &out) const;
  Fault takeQuoted(std::string_view &rest, SplitRecord &out) const;
  std::string_view takeEscaped(std::string_view &rest, SplitRecord &out) const;
  std::string_view cutToFit(std::string_view item, const FieldSpec &field) const;
  void skipPadding(std::string_view &rest) const;

  const InputSpec &spec;
  ConnectorRules connector;
  ClientText text;
  size_t unit;
  std::string delimiter;
  std::string openQuote;
  std::string closeQuote;
  std::string padding;
  std::string blank;
  std::string delimiterEscape;
  std::string quoteEscape;
  bool trimsLeading;
  bool trimsTrailing;
};

} // namespace mloadc
