#include "runtime/inspect/diff/print_diff.h"

#include "runtime/output/visible_text.h"
#include "runtime/values/characters.h"
#include "runtime/values/display.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc::diff {
namespace {

constexpr size_t sampleValueBytes = 60;

/// Spells out the characters that let two texts look alike: a no-break space, combining accents, and those of no width.
std::string withVisibleLookalikes(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const char *const start = text.data();
    const uint32_t code = takeCharacter(text, Repertoire::Unicode);
    const bool hidden = code == 0xA0 || code == 0xAD || (code >= 0x300 && code <= 0x36F) ||
                        (code >= 0x200B && code <= 0x200F) || code == 0xFEFF;
    shown += hidden ? fmt::format("\\u{:04X}", code) : std::string(start, text.data());
  }
  return shown;
}

/// Text is in quotes, so that blanks show, and so that 'NULL' is told from NULL.
std::string valueText(const ShownValue &value, size_t from = 0) {
  if (!value.text)
    return "NULL";
  const std::string quoted = quotedForMessage(std::string_view(*value.text).substr(from), sampleValueBytes);
  const bool bare = !value.isText && !value.text->empty() && value.text->size() <= sampleValueBytes;
  return bare ? withVisibleControls(*value.text) : (from == 0 ? "" : "...") + withVisibleLookalikes(quoted);
}

/// Where to start showing two long values, so that their first difference is seen.
size_t startNearDifference(const ShownValue &left, const ShownValue &right) {
  constexpr size_t context = 20;
  if (!left.text || !right.text || std::min(left.text->size(), right.text->size()) < sampleValueBytes)
    return 0;
  const size_t common = std::ranges::mismatch(*left.text, *right.text).in1 - left.text->begin();
  size_t start = common + context < sampleValueBytes ? 0 : common - context;
  while (start != 0 && ((*left.text)[start] & 0xC0) == 0x80)
    --start;
  return start;
}

std::string rowText(std::span<const ShownValue> values) {
  std::string text;
  for (const ShownValue &value : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", value.column, valueText(value));
  return text;
}

std::string countsText(const TableDiff &diff, const SideNames &sides) {
  std::vector<std::pair<std::string, uint64_t>> lines{
      {"rows in " + sides.left, diff.leftRows}, {"rows in " + sides.right, diff.rightRows}, {"the same", diff.same}};
  if (!diff.key.empty())
    lines.emplace_back("changed", diff.changed);
  lines.emplace_back("only in " + sides.left, diff.onlyLeft);
  lines.emplace_back("only in " + sides.right, diff.onlyRight);
  const size_t labelWidth = std::max(lines[0].first.size(), lines[1].first.size());
  const size_t countWidth = std::to_string(std::max(diff.leftRows, diff.rightRows)).size();
  std::string text;
  for (const auto &[label, count] : lines)
    text += fmt::format("  {:<{}}  {:>{}}\n", label, labelWidth, count, countWidth);
  return text;
}

std::string columnsText(const TableDiff &diff, const SideNames &sides) {
  std::string text;
  for (const std::string &name : diff.onlyLeftColumns)
    text += fmt::format("  {}: only in {}\n", name, sides.left);
  for (const std::string &name : diff.onlyRightColumns)
    text += fmt::format("  {}: only in {}\n", name.empty() ? "one without a name" : name, sides.right);
  for (const auto &[name, leftType, rightType] : diff.unlikeColumns)
    text += fmt::format("  {}: {} in {}, {} in {}\n", name, leftType, sides.left, rightType, sides.right);
  for (const auto &[name, rows] : diff.differingColumns)
    text += rows ? fmt::format("  {}: in {} row(s)\n", name, *rows) : fmt::format("  {}\n", name);
  return text.empty() ? "" : "\nColumns that differ:\n" + text;
}

std::string samplesHeading(std::string_view title, uint64_t shown, uint64_t all) {
  return shown < all ? fmt::format("\n{} ({} of {}):\n", title, shown, all) : fmt::format("\n{}:\n", title);
}

std::string changedText(const TableDiff &diff, const SideNames &sides) {
  std::string text;
  for (const ChangedRow &row : diff.changedSamples)
    for (size_t at = 0; at < row.left.size(); ++at) {
      const size_t from = startNearDifference(row.left[at], row.right[at]);
      text += fmt::format("  {}: {} is {} in {}, {} in {}\n", rowText(row.key), row.left[at].column,
                          valueText(row.left[at], from), sides.left, valueText(row.right[at], from), sides.right);
    }
  return text.empty() ? "" : samplesHeading("Changed", diff.changedSamples.size(), diff.changed) + text;
}

std::string surplusText(std::span<const SurplusRow> samples, uint64_t all, std::string_view side,
                        const SideNames &sides) {
  std::string text;
  uint64_t shown = 0;
  for (const auto &[values, leftCopies, rightCopies] : samples) {
    shown += std::max(leftCopies, rightCopies) - std::min(leftCopies, rightCopies);
    text += "  " + rowText(values);
    if (leftCopies + rightCopies > 1)
      text += fmt::format("  ({} time(s) in {}, {} in {})", leftCopies, sides.left, rightCopies, sides.right);
    text += "\n";
  }
  return text.empty() ? "" : samplesHeading(fmt::format("Only in {}", side), shown, all) + text;
}

std::string comparedText(const TableDiff &diff, const SideNames &sides) {
  std::string notes;
  if (!diff.ignored.empty())
    notes += fmt::format("Ignored: {}.\n", fmt::join(diff.ignored, ", "));
  for (const std::string &note : diff.notes)
    notes += note + "\n";
  if (diff.isSame())
    return fmt::format("{}: the same {} row(s) as in {}.\n{}", diff.table, diff.same, sides.right, notes);
  const std::string pairing = diff.key.empty() ? "Rows are compared whole, as there is no key; --key names one."
                                               : fmt::format("Rows are paired by {}.", fmt::join(diff.key, ", "));
  return fmt::format("{}: differs from {}.\n{}\n{}\n", diff.table, sides.right, pairing, notes) +
         countsText(diff, sides) + columnsText(diff, sides) + changedText(diff, sides) +
         surplusText(diff.leftSamples, diff.onlyLeft, sides.left, sides) +
         surplusText(diff.rightSamples, diff.onlyRight, sides.right, sides);
}

} // namespace

std::string diffAsText(const TableDiff &diff, const SideNames &sides) {
  using enum TableDiff::State;
  const std::string text = diff.state == Compared ? comparedText(diff, sides)
                           : diff.state == Failed ? fmt::format("{}: not compared: {}\n", diff.table, diff.error)
                                                  : fmt::format("{}: only in {}.\n", diff.table,
                                                                diff.state == OnlyLeft ? sides.left : sides.right);
  return withVisibleControls(text, "\n");
}

} // namespace mloadc::diff
