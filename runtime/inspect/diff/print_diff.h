#pragma once

#include "runtime/inspect/diff/table_diff.h"

#include <span>

namespace mloadc::diff {

/// What the text calls the sides, such as `the table` and `the file`.
struct SideNames {
  std::string left, right;
};

/// For people. Control characters in users' text are spelt out.
std::string diffAsText(const TableDiff &diff, const SideNames &sides);
/// For programs. docs/reference/comparing.md lists the fields, which are never renamed.
std::string diffsAsJson(std::span<const TableDiff> diffs);

} // namespace mloadc::diff
