// Rows as lines of delimited text in a client's character set, as Parallel Transporter's writer makes them.
//
// NULL is an empty item, a CHAR keeps its padding, and any other value is spelt as in display.h.
#pragma once

#include "runtime/catalog/table.h"
#include "runtime/plan/input_spec.h"
#include "runtime/support/bytes.h"
#include "runtime/values/charset.h"
#include "runtime/values/row.h"

#include <bitset>

namespace mloadc {

/// Threads may share it.
class DelimitedWriter {
public:
  /// `form` is how a reader would describe the file.
  DelimitedWriter(std::vector<Column> columns, const InputSpec &form, const DataRules &rules);

  /// Gives how many of the row's values a reader would misread, because no quote or escape sets them apart.
  /// A character that the client's set lacks is a JobError.
  size_t append(const ColumnBatch &batch, uint32_t row, ByteBuffer &out) const;

private:
  void appendValue(const Column &column, const Value &value, ByteBuffer &out) const;
  /// These rewrite the item that starts at `start` and ends `out`.
  void trim(size_t start, ByteBuffer &out) const;
  bool protect(size_t start, ByteBuffer &out) const;
  void encodeLine(size_t start, ByteBuffer &out) const;

  std::vector<Column> columns;
  InputSpec form;
  ConnectorRules escapes;
  ClientCharset charset;
  /// A line is put together in the client's own bytes if those extend ASCII, and otherwise in UTF-8.
  ClientCodec lineCodec;
  ClientCodec clientCodec;
  std::bitset<256> isSpecial;  ///< the bytes that make an item worth a closer look
  bool numbersArePlain = true; ///< no value but a text can hold such a byte
};

} // namespace mloadc
