// The quick way through the VARTEXT that line_scanner.h cannot take: with a long delimiter, TRIM, escapes, unlike
// quotes, or text that must be decoded.
//
// Vector compares find the characters that may end an item, and each item is then trimmed and copied behind the piece.
// As there, a line that is not plainly regular is left to item_splitter.h, which is the definition.
#pragma once

#include "runtime/input/format/batch_builder.h"

#include <optional>
#include <string>
#include <vector>

namespace mloadc {

struct InputShape;

class ItemScanner {
public:
  /// Nothing unless each of the quotes, the escapes and the padding is one unit, and has no second role.
  /// It borrows `shape`.
  static std::optional<ItemScanner> forShape(const InputShape &shape);

  /// Adds the lines of the batch's text from `at` on, up to one that is irregular or does not end within `size`.
  /// Gives where that one starts. Lines whose items were decoded are added to `undecoded`.
  size_t takeRegularLines(size_t at, size_t size, BatchBuilder &batch, std::vector<std::string_view> &undecoded) const;

private:
  template <typename Unit> friend class LineWalk;

  /// A unit as the input spells it, or `absent`, which no unit equals.
  using Mark = uint32_t;
  static constexpr Mark absent = 1U << 16;

  struct Field {
    uint32_t limit;
    bool decoded;
  };

  const InputShape *shape = nullptr;
  std::vector<Field> fields;
  std::string delimiter;
  Mark delimiterStart = absent;
  Mark lineEnd = absent;
  Mark carriageReturn = absent;
  Mark markStart = absent; ///< of a byte order mark
  Mark blank = absent;
  Mark leadingPadding = absent;
  Mark trailingPadding = absent;
  Mark openQuote = absent;
  Mark closeQuote = absent;
  Mark delimiterEscape = absent;
  Mark quoteEscape = absent;
  bool needsQuotes = false;
  bool takesSurplus = false;
};

} // namespace mloadc
