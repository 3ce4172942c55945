// The values in one of FastExport's records: the inverse of output/record_writer.h.
#pragma once

#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/inspect/diff/sources/extract_file.h"
#include "runtime/inspect/diff/sources/value_reader.h"

#include <atomic>

namespace mloadc::diff {

/// How the columns of a SELECT lie in a file.
struct RecordLayout {
  Table table;     ///< a column for each field
  InputSpec spec;  ///< the fields, the format and the mode
  DataRules rules; ///< of the session that wrote it
  Framing framing;
  std::string rival = {}; ///< describes another layout that fits the file as well, and gives other values
  bool mayBeUtf8 = false; ///< it is ASCII, but the first records fit UTF8 too, so text that could be either is refused

  bool isNull(std::string_view record, size_t field) const {
    return spec.indicators && (record[field / 8] & 0x80 >> field % 8) != 0;
  }
};

/// Threads may share it. It borrows the layout.
class RecordDecoder {
public:
  RecordDecoder(const RecordLayout &layout, std::span<const WantedColumn> wanted);

  /// Adds a row. Throws BrokenRecord if the record does not fit the layout.
  void decode(std::string_view record, BatchBuilder &builder) const;
  /// The first column, if any, in which a file without indicators has had what it also writes for NULL.
  std::optional<size_t> columnWithPossibleNull() const;

private:
  struct Field {
    size_t position;
    ValueReader reader;
    std::unique_ptr<const Routine> binary; ///< null for one that is read as text or as bytes
  };

  std::string_view textOf(const Field &field, std::string_view bytes, Scratch &scratch) const;
  void notePossibleNull(size_t position, std::string_view bytes) const;
  void decodeField(size_t column, std::string_view bytes, BatchBuilder &builder) const;
  [[noreturn]] void failField(const Field &field) const;

  const RecordLayout &layout;
  ExtractText text;
  std::vector<Field> fields;
  mutable std::vector<std::atomic<bool>> hadPossibleNull; ///< by position
};

} // namespace mloadc::diff
