// The quick way through VARTEXT whose delimiter, quote and line end are single bytes.
#pragma once

#include "runtime/input/format/batch_builder.h"
#include "runtime/support/bytes.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace mloadc {

enum class VectorUnit : uint8_t { Sse2, Avx2 };

/// The best that this processor has.
VectorUnit bestVectorUnit();

struct ScanRules {
  char delimiter = '|';
  char lineEnd = '\n';
  bool dropsCarriageReturn = true;
  std::optional<char> quote;
  bool needsQuotes = false;
  bool takesSurplus = true;
  std::vector<uint32_t> limits; ///< the most bytes in each item
};

class LineScanner {
public:
  static constexpr size_t maxPieceBytes = UINT16_MAX;

  explicit LineScanner(const ScanRules &rules, VectorUnit unit = bestVectorUnit());

  /// Finds the lines of a piece of text that has `bufferSlack`.
  void index(std::string_view piece);
  /// Adds lines to the batch, whose text is the piece, up to one that is not plainly regular. Gives where that
  /// one starts; nothing when no whole line is left.
  std::optional<size_t> takeRegularLines(BatchBuilder &batch);
  /// Passes over the lines that start before this offset in the piece.
  void skipTo(size_t offset);
  /// The bytes in the piece's whole lines.
  size_t indexedBytes() const;

private:
  friend struct ScanLoops;

  ScanRules rules;
  VectorUnit unit;
  std::vector<int32_t> widestSteps; ///< from one item's start to the next's; the last item's is not tested here
  ByteBuffer startSpace;
  ByteBuffer lineSpace;
  ByteBuffer oddSpace;
  uint16_t *starts = nullptr;   ///< of every item in the piece, and after its last line
  uint32_t *lines = nullptr;    ///< for each line, and one more, its first entry in `starts`
  uint32_t *oddities = nullptr; ///< where quotes are not as usual, ascending, and then UINT32_MAX
  uint32_t lineCount = 0;
  uint32_t nextLine = 0;
};

} // namespace mloadc
