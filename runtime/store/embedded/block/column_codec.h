// One column of one block, to bytes and back. docs/internals/store-format.md gives the encodings.
//
// Everything rests on packed integers: a list is kept as its least value, and each one's distance from that in as few
// bits as the largest needs. Text becomes such lists too. If it has few distinct values, or few distinct words, it is a
// list of codes (coded_texts.h). Otherwise it is a list of lengths, and the bytes, through LZ4 if there are enough.
#pragma once

#include "runtime/store/embedded/block/coded_texts.h"

#include <optional>

namespace mloadc::embedded {

class ColumnEncoder {
public:
  /// Stores before format 3 cannot have text in words.
  explicit ColumnEncoder(bool mayCodeWords = true) : mayCodeWords(mayCodeWords) {}

  /// Returns the bytes of text in the column.
  size_t encode(const ColumnValues &values, Storage storage, ByteBuffer &out);
  /// The same for the rows at `positions`, of which the first `storedRows` are those of a column that `isCoded`. Of
  /// those, `values` need only have the NULLs. Nothing, and no bytes, if the result should not be coded.
  std::optional<size_t> encodeOnto(const ColumnReader &stored, size_t storedRows, const ColumnValues &values,
                                   std::span<const uint32_t> positions, ByteBuffer &out);
  void encodeHashes(std::span<const uint32_t> ascending, ByteBuffer &out);

private:
  void putNulls(std::span<const uint8_t> flags, ByteBuffer &out);
  std::optional<size_t> putCoded(size_t start, ByteBuffer &out);
  size_t putText(const ColumnValues &values, size_t start, ByteBuffer &out);

  bool mayCodeWords;
  CodedTexts coded;
  std::vector<int64_t> numbers;
  std::vector<uint8_t> nulls;
  ByteBuffer joined;
};

/// The bytes that it is given must stay, and need `bufferSlack`.
class ColumnReader {
public:
  void open(std::string_view bytes, size_t rows);
  /// For a column that was added after the block was written.
  void openConstant(const Value &value, Storage storage);

  bool hasNulls() const { return nullable; }
  /// Whether it is stored as codes.
  bool isCoded() const { return kind == Kind::Coded || kind == Kind::Words; }
  /// Of all its values together; a repeated one may count once.
  size_t textBytes() const { return kind == Kind::Numbers ? 0 : kind == Kind::Words ? wordedBytes : starts.back(); }

  bool isNull(size_t row) const { return nullable && nulls.at(row) != 0; }
  int64_t lowAt(size_t row) const { return low.at(row); }
  int64_t highAt(size_t row) const { return high.at(row); }
  /// Copies a row's text to where there is `bufferSlack`, and gives its end.
  char *copyTextAt(size_t row, char *to) {
    return kind == Kind::Words ? copyWordsAt(row, to) : copyText(piece(kind == Kind::Coded ? low.at(row) : row), to);
  }
  /// These fill `rows` values of `out`, from position `first`. Text lasts until the next `open`.
  void decode(Storage storage, ColumnValues &out, size_t first, size_t rows);
  void decodeNulls(ColumnValues &out, size_t first, size_t rows) const;

private:
  friend class CodedTexts;
  enum class Kind : uint8_t { Numbers, Coded, Texts, Words };

  void readLengths(WireReader &in, size_t count);
  std::string_view piece(size_t index) const {
    return {text + starts[index], static_cast<size_t>(starts[index + 1] - starts[index])};
  }
  char *copyWordsAt(size_t row, char *to);
  void decodeWords(std::span<int64_t> addresses, std::span<int64_t> lengths);

  Kind kind = Kind::Numbers;
  bool nullable = false;
  PackedInts nulls;
  PackedInts low;  ///< or the codes of text
  PackedInts high; ///< or each row's count of words
  const char *text = nullptr;
  std::vector<int64_t> starts; ///< of the pieces of `text`: rows, distinct values or distinct words
  ByteBuffer ownText;

  // Only for words.
  size_t wordCount = 0;
  size_t wordedBytes = 0;
  size_t cursorRow = 0; ///< rows are mostly asked for in order, so their first words are counted up from here
  size_t cursorWord = 0;
  std::vector<int64_t> wordEnds;
};

void decodeHashes(std::string_view bytes, std::span<uint32_t> out);

} // namespace mloadc::embedded
