// Line breaks inside quoted VARTEXT items, as a spreadsheet writes a cell of several lines.
//
// A line that ends inside quotes may be the start of such a record, or may just have a stray quote. The lines after
// it decide: they are joined to it only if the item then closes, fits its field, and leaves a sound record.
// Otherwise the line stands alone, as a bad record, and the next line starts a record.
//
//   1,"Mill Lane        record 1, of two lines
//   Upper Floor"
//   2,"open             record 2 is bad: the next quote would close its item, but `c` follows that quote
//   3,"c"               record 3
//
// So a line end does not say by itself whether a record ends there. But the last quote before it nearly always does:
// inside an item quotes come in pairs, so an item can be open only if the last unpaired quote stands where an item
// may start. That test needs no knowledge of the records before, which lets threads read a file from the middle.
#pragma once

#include "runtime/input/format/framing.h"
#include "runtime/input/format/item_splitter.h"

#include <bitset>

namespace mloadc {

class QuotedLines {
public:
  /// It borrows `spec`.
  QuotedLines(const InputSpec &spec, const ClientText &text, const Framing &framing);

  /// Whether the records of this input may hold line breaks.
  static bool areAllowed(const InputSpec &spec, const DataRules &rules);

  /// What the quotes of a text say about its end.
  struct Ending {
    enum State : uint8_t {
      Closed,    ///< no item is open there
      MayBeOpen, ///< the quote at `opener` may have opened one
      AsItBegan, ///< an item is open only if it was open before the text
    };
    State state;
    size_t opener = 0;
  };
  Ending endingOf(std::string_view text) const;
  bool mayGoOn(std::string_view line) const { return endingOf(line).state == Ending::MayBeOpen; }
  /// No quoted item takes more of the input than this.
  size_t longestItemBytes() const { return longestItem; }

  /// The record whose first line is `line`, at the start of `bytes`. Nothing if it takes more bytes to tell.
  /// A header, which is skipped, has titles that need not fit the fields.
  std::optional<Frame> join(const Framing &framing, const Frame &line, std::string_view bytes, bool atEnd,
                            bool isHeader) const;

private:
  uint32_t limitOfItem(size_t index) const;
  size_t findClosingQuote(std::string_view bytes, size_t from, size_t until) const;

  const InputSpec &spec;
  ItemSplitter items;
  size_t longestItem = 0;
  bool hasOneByteQuote = false;      ///< which both opens and closes, and has no other role
  std::bitset<256> precedesAnItem{}; ///< the bytes that can come just before an item
};

} // namespace mloadc
