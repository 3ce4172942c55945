// One column of one block, to bytes and back. docs/internals/store-format.md gives the encodings.
//
// Everything rests on packed integers: a list is kept as its least value, and each one's distance from that in as few
// bits as the largest needs. Text becomes such lists too. With few distinct values it is a list of codes:
//
//   Rome Oslo Rome Rome   becomes   codes 0 1 0 0, lengths 4 4, "RomeOslo"
//
// Otherwise it is a list of lengths, and the bytes, through LZ4 if there are enough of them.
#pragma once

#include "runtime/store/embedded/block/packed_ints.h"
#include "runtime/values/row.h"

#include <span>
#include <vector>

namespace mloadc::embedded {

/// Room for a column's values. A NULL is zero or empty text, and text has `bufferSlack`.
struct ColumnValues {
  std::vector<int64_t> low;
  std::vector<int64_t> high;
  std::vector<uint8_t> nulls; ///< meaningless unless `anyNull`
  bool anyNull = false;

  /// Starts afresh, with no NULL.
  void reset(size_t rows);
  /// The flags, all clear when it is first called.
  uint8_t *markNulls();
  /// Takes the rows of `from` at these positions.
  void gather(const ColumnValues &from, Storage storage, std::span<const uint32_t> positions);
  ColumnVector vector(Storage storage) const;

  size_t rows = 0;
};

class ColumnEncoder {
public:
  /// Returns the bytes of text in the column.
  size_t encode(const ColumnValues &values, Storage storage, ByteBuffer &out);
  void encodeHashes(std::span<const uint32_t> ascending, ByteBuffer &out);

private:
  /// Text of up to 24 bytes is told apart by its key alone.
  struct TextKey {
    uint64_t first, second, last, length;
    bool operator==(const TextKey &other) const {
      return ((first ^ other.first) | (second ^ other.second) | (last ^ other.last) | (length ^ other.length)) == 0;
    }
  };

  static TextKey keyOf(const char *text, size_t length);
  bool findDistinctTexts(const ColumnValues &values);
  void putDictionary(const ColumnValues &values, ByteBuffer &out);
  void putText(const ColumnValues &values, size_t bytes, ByteBuffer &out);

  std::vector<int64_t> numbers;
  std::vector<uint32_t> distinctRows;
  ByteBuffer joined;
};

/// The bytes that it is given must stay, and need `bufferSlack`.
class ColumnReader {
public:
  void open(std::string_view bytes, size_t rows);
  /// For a column that was added after the block was written.
  void openConstant(const Value &value, Storage storage);

  bool hasNulls() const { return nullable; }
  /// Of all its values together; a repeated one may count once.
  size_t textBytes() const { return kind == Kind::Numbers ? 0 : starts.back(); }

  bool isNull(size_t row) const { return nullable && nulls.at(row) != 0; }
  int64_t lowAt(size_t row) const { return low.at(row); }
  int64_t highAt(size_t row) const { return high.at(row); }
  std::string_view textAt(size_t row) const {
    const size_t index = kind == Kind::Coded ? low.at(row) : row;
    return {text + starts[index], static_cast<size_t>(starts[index + 1] - starts[index])};
  }
  /// Fills `rows` values of `out`, from position `first`.
  void decode(Storage storage, ColumnValues &out, size_t first, size_t rows) const;

private:
  enum class Kind : uint8_t { Numbers, Coded, Texts };

  void readLengths(WireReader &in, size_t count);

  Kind kind = Kind::Numbers;
  bool nullable = false;
  PackedInts nulls;
  PackedInts low; ///< or the codes of text
  PackedInts high;
  const char *text = nullptr;
  std::vector<int64_t> starts;
  ByteBuffer ownText;
};

void decodeHashes(std::string_view bytes, std::span<uint32_t> out);

} // namespace mloadc::embedded
