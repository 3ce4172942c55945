#include "runtime/inspect/diff/print_diff.h"
#include "runtime/plan/archive.h"

#include <algorithm>

// Archive finds these beside their types. They only ever write.
namespace mloadc::diff {

static std::map<std::string, std::optional<std::string>> byColumn(const std::vector<ShownValue> &values) {
  std::map<std::string, std::optional<std::string>> object;
  for (const ShownValue &value : values)
    object[value.column] = value.text;
  return object;
}

static void members(Archive &archive, ChangedRow &row) {
  auto key = byColumn(row.key);
  auto left = byColumn(row.left);
  auto right = byColumn(row.right);
  archive("key", key)("left", left)("right", right);
}

static void members(Archive &archive, SurplusRow &row) {
  auto values = byColumn(row.values);
  archive("row", values)("left_copies", row.leftCopies)("right_copies", row.rightCopies);
}

static void members(Archive &archive, DifferingColumn &column) { archive("name", column.name)("rows", column.rows); }

static void members(Archive &archive, UnlikeColumn &column) {
  archive("name", column.name)("left_type", column.leftType)("right_type", column.rightType);
}

static void members(Archive &archive, TableDiff &diff) {
  constexpr const char *states[] = {"different", "only_left", "only_right", "error"};
  std::string result = diff.isSame() ? "same" : states[static_cast<size_t>(diff.state)];
  archive("table", diff.table)("result", result);
  if (diff.state == TableDiff::State::Failed)
    archive("error", diff.error);
  if (diff.state != TableDiff::State::Compared)
    return;
  archive("left_rows", diff.leftRows)("right_rows", diff.rightRows)("same_rows", diff.same);
  archive("changed_rows", diff.changed)("only_left_rows", diff.onlyLeft)("only_right_rows", diff.onlyRight);
  archive("key", diff.key)("ignored_columns", diff.ignored)("differing_columns", diff.differingColumns);
  archive("only_left_columns", diff.onlyLeftColumns)("only_right_columns", diff.onlyRightColumns);
  archive("unlike_columns", diff.unlikeColumns)("changed_samples", diff.changedSamples);
  archive("only_left_samples", diff.leftSamples)("only_right_samples", diff.rightSamples)("notes", diff.notes);
}

struct AllDiffs {
  bool same;
  std::vector<TableDiff> tables;
};

static void members(Archive &archive, AllDiffs &all) { archive("same", all.same)("tables", all.tables); }

std::string diffsAsJson(std::span<const TableDiff> diffs) {
  return toJson(AllDiffs{std::ranges::all_of(diffs, &TableDiff::isSame), {diffs.begin(), diffs.end()}});
}

} // namespace mloadc::diff
