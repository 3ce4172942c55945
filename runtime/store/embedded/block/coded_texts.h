// A column of text as codes in a dictionary: one for each row, or one for each of its words.
//
//   Rome | Oslo | Rome           codes 0 1 0                      of "Rome", "Oslo"
//   red box | big red box | box  codes 0 1 2 0 1 1, counts 2 3 1  of "red", "box", "big"
//
// A word is what lies between single blanks, so it may be empty, and every text has at least one. When a block is
// written again its rows keep their codes, and only the new rows are looked up.
#pragma once

#include "runtime/store/embedded/block/column_values.h"
#include "runtime/store/embedded/block/packed_ints.h"
#include "runtime/store/embedded/block/text_dictionary.h"

namespace mloadc::embedded {

class ColumnReader;

class CodedTexts {
public:
  /// With no rows.
  void start(bool inWords);
  /// With the rows of a column that `isCoded`.
  void start(const ColumnReader &stored, size_t rows);
  /// Adds the rows of `values` from `first`. False if they repeat too little to be worth coding.
  bool append(const ColumnValues &values, size_t first);
  /// Keeps the rows at these positions, in that order.
  void select(std::span<const uint32_t> positions);

  bool isInWords() const { return inWords; }
  /// Appends what follows the NULL flags of the column's section, and gives the size of the rows' text.
  size_t write(ByteBuffer &out);

private:
  bool appendWords(std::span<const int64_t> addresses, const int64_t *lengths);
  size_t dropUnusedTexts();

  /// Unlike a vector it does not clear what it gains, and it has `bufferSlack`.
  class Numbers {
  public:
    int64_t *data() { return reinterpret_cast<int64_t *>(bytes.data()); }
    size_t size() const { return bytes.size() / sizeof(int64_t); }
    std::span<int64_t> all() { return {data(), size()}; }
    int64_t *resize(size_t count) { return bytes.resize(count * sizeof(int64_t)), data(); }
    int64_t *extend(size_t count) { return reinterpret_cast<int64_t *>(bytes.extend(count * sizeof(int64_t))); }

  private:
    ByteBuffer bytes;
  };

  bool inWords = false;
  TextDictionary dictionary;
  Numbers codes;
  Numbers counts; ///< of each row's words
  std::vector<uint16_t> usedCodes;
  ByteBuffer joined;
  Numbers addressRoom, lengthRoom, spareRoom;
};

} // namespace mloadc::embedded
