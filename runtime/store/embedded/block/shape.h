#pragma once

#include "runtime/store/embedded/dictionary/contents.h"

#include <optional>
#include <string>
#include <vector>

namespace mloadc::embedded {

inline constexpr size_t mostBlockRows = 4096;
inline constexpr int64_t firstFormatWithWords = 3;
// A patch may add an eighth of its base's rows, and delete a third of them.
inline constexpr size_t patchAddsOneIn = 8;
inline constexpr size_t patchDeletesOneIn = 3;

/// What it takes to read and write the blocks of a part.
struct Shape {
  std::string name; ///< for messages
  RowLayout layout;
  std::vector<uint32_t> numbers;              ///< of the columns, by position
  std::vector<uint16_t> storedOrder;          ///< the positions, by ascending number
  std::vector<std::optional<Constant>> added; ///< by position: the value in blocks that lack the column
  uint32_t schemaVersion = 1;
  uint32_t blockBytes = 0; ///< of a full block's rows, when they are not packed
  bool fallback = false;

  Storage storage(size_t position) const { return layout.slots()[position].storage; }
};

/// Part 0 is the table's rows. The others are its secondary indexes, whose one column is the indexed row's hash.
Shape shapeOf(const Table &table, const Contents &contents, size_t part);

} // namespace mloadc::embedded
