// Rows as a client's binary records: `[length] [NULL bits] fields [line end]`. A format only frames the fields.
#pragma once

#include "runtime/catalog/table.h"
#include "runtime/plan/record_format.h"
#include "runtime/support/bytes.h"
#include "runtime/values/field_encoding.h"

namespace mloadc {

/// Threads may share it.
class RecordWriter {
public:
  RecordWriter(std::vector<Column> columns, const DataRules &rules, RecordFormat format, bool indicators,
               LatinWidth latinWidth = LatinWidth::AsExportedByTeradata);

  /// Gives a CHAR column's field this many bytes, whatever its length in characters.
  void setWidth(size_t column, uint32_t bytes);

  /// A value that no field can carry, and a row too long for its format, are a JobError. It gives the size of the
  /// record without its frame.
  size_t append(const ColumnBatch &batch, uint32_t row, ByteBuffer &out) const;

  /// How many bytes of the frame come before the record.
  size_t lengthBytes() const { return countBytes; }
  /// For a record that was not made here.
  void appendFramed(std::string_view record, ByteBuffer &out) const;

private:
  /// The common fields are written here, and the others by their encoder.
  enum class Shortcut : uint8_t { None, Word, Date, PaddedText, CountedText };

  struct Field {
    FieldEncoder encoder;
    Shortcut shortcut = Shortcut::None;
    uint32_t width = 0;
  };

  void appendByEncoder(size_t column, const Value &value, ByteBuffer &out) const;
  size_t closeFrame(size_t start, ByteBuffer &out) const;

  std::vector<Column> columns;
  std::vector<Field> fields;
  size_t indicatorBytes;
  bool bigEndian;
  size_t countBytes = 0;
  std::string lineEnd;
};

} // namespace mloadc
