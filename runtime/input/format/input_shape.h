// The script says what a record holds, and the input's first bytes settle the rest. An InputShape is the result: the
// framing, the character set as this input spells it, and which of the splitters its records can take.
#pragma once

#include "runtime/input/format/client_text.h"
#include "runtime/input/format/framing.h"
#include "runtime/input/format/item_splitter.h"
#include "runtime/input/format/line_scanner.h"

#include <optional>

namespace mloadc {

/// All that splitting needs to know of one input. It borrows `spec` and `rules`, and threads may share it.
struct InputShape {
  InputShape(const InputSpec &spec, const DataRules &rules, Framing framing);

  /// An empty or blank line, where the layout could never take one.
  bool skips(std::string_view record) const {
    if (!skipsEmptyLines)
      return false;
    return items ? items->isBlank(record) : record.size() < shortestText && isBlankText(record);
  }
  bool isBlankText(std::string_view record) const;
  /// Why a record that is not delimited does not hold just its fields; empty if it does. Text may end in blanks.
  std::string lengthProblem(std::string_view record) const;

  /// See Chunk::appendHostData. Nothing for a bad record.
  std::optional<std::string> hostDataOf(std::string_view record) const;
  /// The bytes of each field, as far as they are there.
  std::vector<std::string_view> fieldsOf(std::string_view hostData) const;
  void appendHostItem(std::string_view item, ByteBuffer &hostData) const;

  const InputSpec &spec;
  const DataRules &rules;
  Framing framing;
  ClientText text;
  std::optional<ItemSplitter> items; ///< for VARTEXT
  std::optional<ScanRules> scan;     ///< where a LineScanner can do most of its work
  size_t shortestText = 1;           ///< that fits a layout of FORMAT TEXT
  std::string firstLine;             ///< under FORMAT TEXT, as a model of the others; the reader sets it
  bool skipsEmptyLines;
  bool watchesHighBytes;
  /// The DataConnector refuses a record of the wrong length, which the older utilities send on to the database.
  bool checksLengths;
};

} // namespace mloadc
