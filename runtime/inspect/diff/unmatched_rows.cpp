#include "runtime/inspect/diff/unmatched_rows.h"

namespace mloadc::diff {

UnmatchedRows::UnmatchedRows(const ColumnPairs &pairs, const RowLayout &layout, size_t samples)
    : pairs(pairs), layout(layout), mostSamples(samples), changedByColumn(pairs.names.size()),
      digestBalances(pairs.key.empty() ? pairs.names.size() : 0) {}

void UnmatchedRows::add(std::span<const CountedRow> rows, bool mayPair) {
  keyed.resize(rows.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    valuesOf(rows[at].bytes).writeSortKey(keyed[at].key);
    keyed[at].row = rows[at];
    keyed[at].unpaired = rows[at].surplus();
  }
  // If a key repeats, which of its rows pair must not depend on the order in which they came.
  if (keyed.size() > 2)
    std::ranges::sort(keyed, {}, [](const KeyedRow &one) { return one.row.bytes; });
  for (KeyedRow &left : keyed)
    for (KeyedRow &right : keyed) {
      const uint64_t paired = std::min(left.unpaired, right.unpaired);
      if (!mayPair || paired == 0 || left.row.side() != Left || right.row.side() != Right || left.key != right.key)
        continue;
      addChanged(left, right, paired);
      left.unpaired -= paired;
      right.unpaired -= paired;
    }
  for (const KeyedRow &one : keyed)
    if (one.unpaired != 0)
      addSurplus(one);
}

void UnmatchedRows::addChanged(const KeyedRow &left, const KeyedRow &right, uint64_t rows) {
  changed += rows;
  const ComparedRow before = valuesOf(left.row.bytes);
  const ComparedRow after = valuesOf(right.row.bytes);
  for (size_t column = 0; column < changedByColumn.size(); ++column)
    changedByColumn[column] += before.sameIn(column, after) ? 0 : rows;
  offerSample(changedSamples, left, right.row.bytes);
}

void UnmatchedRows::addSurplus(const KeyedRow &one) {
  const Side side = one.row.side();
  surplus[side] += one.unpaired;
  const ComparedRow values = valuesOf(one.row.bytes);
  for (size_t column = 0; column < digestBalances.size(); ++column)
    digestBalances[column] += values.digestIn(column) * (side == Left ? one.unpaired : -one.unpaired);
  offerSample(surplusSamples[side], one, {});
}

void UnmatchedRows::offerSample(Samples &kept, const KeyedRow &one, RowView changedRow) const {
  if (kept.size() == mostSamples && (kept.empty() || one.key > kept.rbegin()->first))
    return;
  Sample sample{std::string(one.row.bytes), std::string(changedRow), one.row.copies};
  kept[one.key + sample.row + sample.changedRow] = sample;
  trim(kept);
}

void UnmatchedRows::trim(Samples &kept) const {
  while (kept.size() > mostSamples)
    kept.erase(std::prev(kept.end()));
}

void UnmatchedRows::merge(UnmatchedRows &other) {
  changed += other.changed;
  changedSamples.merge(other.changedSamples);
  trim(changedSamples);
  for (const Side side : {Left, Right}) {
    surplus[side] += other.surplus[side];
    surplusSamples[side].merge(other.surplusSamples[side]);
    trim(surplusSamples[side]);
  }
  std::ranges::transform(changedByColumn, other.changedByColumn, changedByColumn.begin(), std::plus());
  std::ranges::transform(digestBalances, other.digestBalances, digestBalances.begin(), std::plus());
}

ChangedRow UnmatchedRows::shownChange(const Sample &sample) const {
  const ComparedRow left = valuesOf(sample.row);
  const ComparedRow right = valuesOf(sample.changedRow);
  ChangedRow shown;
  for (const size_t column : pairs.key)
    shown.key.push_back(left.shown(column));
  for (size_t column = 0; column < pairs.names.size(); ++column)
    if (!left.sameIn(column, right)) {
      shown.left.push_back(left.shown(column));
      shown.right.push_back(right.shown(column));
    }
  return shown;
}

std::vector<SurplusRow> UnmatchedRows::shownSurplus(Side side) const {
  std::vector<SurplusRow> rows;
  for (const auto &[order, sample] : surplusSamples[side]) {
    SurplusRow shown{.leftCopies = sample.copies[Left], .rightCopies = sample.copies[Right]};
    for (size_t column = 0; column < pairs.names.size(); ++column)
      shown.values.push_back(valuesOf(sample.row).shown(column));
    rows.push_back(std::move(shown));
  }
  return rows;
}

void UnmatchedRows::explain(TableDiff &result) const {
  result.changed = changed;
  result.onlyLeft = surplus[Left];
  result.onlyRight = surplus[Right];
  // If one side has more rows, the digests of every column differ.
  const bool digestsTell = !digestBalances.empty() && result.leftRows == result.rightRows;
  for (size_t column = 0; column < pairs.names.size(); ++column)
    if (changedByColumn[column] != 0)
      result.differingColumns.push_back({pairs.names[column], changedByColumn[column]});
    else if (digestsTell && digestBalances[column] != 0)
      result.differingColumns.push_back({pairs.names[column], std::nullopt});
  for (const auto &[order, sample] : changedSamples)
    result.changedSamples.push_back(shownChange(sample));
  result.leftSamples = shownSurplus(Left);
  result.rightSamples = shownSurplus(Right);
}

} // namespace mloadc::diff
