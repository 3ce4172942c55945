// The result of comparing two sides. The *left* is the table of `--store`, and the *right* a file or another table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mloadc::diff {

/// As `export` writes it.
struct ShownValue {
  std::string column;
  std::optional<std::string> text; ///< nothing for NULL
  bool isText = false;
};

struct ChangedRow {
  std::vector<ShownValue> key;
  std::vector<ShownValue> left, right; ///< of the columns that differ
};

/// A row that one side has more often than the other.
struct SurplusRow {
  std::vector<ShownValue> values;
  uint64_t leftCopies = 0;
  uint64_t rightCopies = 0;
};

struct DifferingColumn {
  std::string name;
  std::optional<uint64_t> rows; ///< unknown without a key
};

/// Their values cannot be compared.
struct UnlikeColumn {
  std::string name;
  std::string leftType, rightType;
};

struct TableDiff {
  enum class State : uint8_t { Compared, OnlyLeft, OnlyRight, Failed };

  std::string table;
  State state = State::Compared;
  std::string error;

  std::vector<std::string> key, ignored, onlyLeftColumns, onlyRightColumns;
  std::vector<UnlikeColumn> unlikeColumns;

  // Each side's rows are the sum of `same`, `changed`, and those that only it has.
  uint64_t leftRows = 0, rightRows = 0;
  uint64_t same = 0, changed = 0, onlyLeft = 0, onlyRight = 0;
  std::vector<DifferingColumn> differingColumns;
  std::vector<ChangedRow> changedSamples;
  std::vector<SurplusRow> leftSamples, rightSamples;
  std::vector<std::string> notes;

  bool isSame() const {
    return state == State::Compared && same == leftRows && same == rightRows && onlyLeftColumns.empty() &&
           onlyRightColumns.empty() && unlikeColumns.empty();
  }
};

} // namespace mloadc::diff
