#include "runtime/support/nearest_name.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace mloadc {
namespace {

constexpr size_t longestComparedName = 128;

/// Insertions, deletions, replacements and swaps of neighbours.
size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> older(to.size() + 1), previous(to.size() + 1), row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (from[i - 1] != to[j - 1])});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

} // namespace

std::optional<std::string> nearestName(std::string_view name, std::span<const std::string> candidates) {
  if (name.size() < 2 || name.size() > longestComparedName)
    return std::nullopt;
  const std::string wanted = upperCased(name);
  size_t best = std::max<size_t>(name.size() / 3, 1) + 1;
  std::optional<std::string> nearest;
  for (const std::string &candidate : candidates) {
    if (candidate.size() >= name.size() + best || name.size() >= candidate.size() + best)
      continue;
    if (const size_t distance = editDistance(wanted, upperCased(candidate)); distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

} // namespace mloadc
