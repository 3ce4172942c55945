#include "runtime/inspect/diff/unmatched_rows.h"

#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/support/digest.h"
#include "runtime/support/parallel.h"
#include "runtime/values/display.h"
#include "runtime/values/exact.h"

#include <numeric>

namespace mloadc::diff {
namespace {

/// The columns that follow a row's own while it is sorted. The first two are kept.
enum AddedColumn : uint8_t { LeftCopies, RightCopies, SurplusSide, RowDigest };

query::SortOrder orderOfUnmatched(const ColumnPairs &pairs, std::vector<Type> types) {
  const size_t width = types.size();
  const Type count = Type::of(TypeKind::BigInt);
  types.insert(types.end(), 2, count);
  query::SortOrder order{.layout = RowLayout(types), .kept = std::vector<size_t>(types.size())};
  std::iota(order.kept.begin(), order.kept.end(), 0);
  // Keys pair as an index finds them equal, so a key that differs only in letter case shows as a changed row.
  for (const size_t column : pairs.key) {
    const auto likeness = types[column].caseSpecific ? relation::Likeness::CaseSpecific : relation::Likeness::CaseBlind;
    order.partition.push_back({{.likeness = likeness}, types[column], column});
  }
  // Without a key, a few columns are enough to put the samples of both sides in a like order.
  constexpr size_t columnsThatOrderSamples = 3;
  for (size_t column = 0; pairs.key.empty() && column < std::min(columnsThatOrderSamples, pairs.names.size()); ++column)
    order.order.push_back({{}, types[column], column});
  for (const AddedColumn added : {SurplusSide, RowDigest})
    order.order.push_back({{}, count, width + added});
  return order;
}

/// A row as the sorter gives it.
class SortedRow {
public:
  SortedRow(const ColumnPairs &pairs, const RowLayout &layout, const char *bytes)
      : pairs(pairs), layout(layout), bytes(bytes), misfits(layout.get(bytes, pairs.names.size()).text()) {}

  uint64_t copies(Side side) const { return layout.get(bytes, pairs.names.size() + 1 + side).low; }
  Side side() const { return copies(Left) > copies(Right) ? Left : Right; }
  uint64_t surplus() const { return copies(side()) - std::min(copies(Left), copies(Right)); }

  bool sameIn(size_t column, const SortedRow &other) const {
    const Value mine = layout.get(bytes, column);
    const Value theirs = layout.get(other.bytes, column);
    if (mine.null || theirs.null)
      return mine.null == theirs.null && findMisfit(misfits, column) == findMisfit(other.misfits, column);
    return isText(column) ? mine.text() == theirs.text() : mine.low == theirs.low && mine.high == theirs.high;
  }

  uint64_t digestIn(size_t column) const {
    const Value value = layout.get(bytes, column);
    if (value.null)
      return ~digestOf(findMisfit(misfits, column).value_or(""));
    return isText(column) ? digestOf(value.text()) : mixHash(mixHash(mixHash(hashSeed, value.low), value.high), 0);
  }

  ShownValue shown(size_t column) const {
    const Type &type = layout.types()[column];
    ShownValue result{.column = pairs.names[column], .isText = type.isCharacter() && !type.isServerNumber()};
    const Value value = layout.get(bytes, column);
    if (const std::optional<std::string_view> misfit = findMisfit(misfits, column))
      result.text = *misfit;
    else if (!value.null)
      result.text = displayed(withAllDigits(type, value), value);
    return result;
  }

  SurplusRow asSample() const {
    SurplusRow sample{.leftCopies = copies(Left), .rightCopies = copies(Right)};
    for (size_t column = 0; column < pairs.names.size(); ++column)
      sample.values.push_back(shown(column));
    return sample;
  }

private:
  bool isText(size_t column) const { return layout.slots()[column].storage == Storage::Text; }

  /// A file's time may have more digits of a second than its column.
  static Type withAllDigits(Type type, const Value &value) {
    constexpr int mostDigits = 6;
    const bool hasSeconds = type.kind == TypeKind::Time || type.kind == TypeKind::Timestamp ||
                            (type.kind == TypeKind::Interval && type.lastField == IntervalField::Second);
    while (hasSeconds && value.low % powersOfTen[mostDigits - type.scale] != 0)
      ++type.scale;
    return type;
  }

  const ColumnPairs &pairs;
  const RowLayout &layout;
  const char *bytes;
  std::string_view misfits;
};

/// Takes the sorted rows in turn. Those of one key come together, the left side's first.
class Explanation {
public:
  Explanation(const ColumnPairs &pairs, const RowLayout &layout, size_t samples, TableDiff &result)
      : pairs(pairs), layout(layout), samples(samples), result(result), changedRows(pairs.names.size()),
        digestBalances(pairs.key.empty() && result.leftRows == result.rightRows ? pairs.names.size() : 0) {}

  void take(const query::SortRecord &record) {
    const SortedRow row(pairs, layout, record.row().data());
    if (heldCopies != 0 && (record.partition() != heldKey || row.side() == Left))
      releaseHeld();
    if (!pairs.key.empty() && row.side() == Left) {
      held = record.row();
      heldKey = record.partition();
      heldCopies = row.surplus();
      return;
    }
    const uint64_t paired = std::min(heldCopies, row.surplus());
    if (paired != 0)
      addChanged({pairs, layout, held.data()}, row, paired);
    heldCopies -= paired;
    addSurplus(row, row.surplus() - paired);
  }

  void finish() {
    releaseHeld();
    for (size_t column = 0; column < pairs.names.size(); ++column)
      if (changedRows[column] != 0)
        result.differingColumns.push_back({pairs.names[column], changedRows[column]});
      else if (!digestBalances.empty() && digestBalances[column] != 0)
        result.differingColumns.push_back({pairs.names[column], std::nullopt});
  }

private:
  void releaseHeld() {
    if (heldCopies != 0)
      addSurplus({pairs, layout, held.data()}, std::exchange(heldCopies, 0));
  }

  void addChanged(const SortedRow &left, const SortedRow &right, uint64_t rows) {
    result.changed += rows;
    ChangedRow *sample = result.changedSamples.size() < samples ? &result.changedSamples.emplace_back() : nullptr;
    for (size_t column = 0; column < pairs.names.size(); ++column) {
      if (left.sameIn(column, right))
        continue;
      changedRows[column] += rows;
      if (sample) {
        sample->left.push_back(left.shown(column));
        sample->right.push_back(right.shown(column));
      }
    }
    if (sample)
      for (const size_t column : pairs.key)
        sample->key.push_back(left.shown(column));
  }

  void addSurplus(const SortedRow &row, uint64_t rows) {
    if (rows == 0)
      return;
    const bool left = row.side() == Left;
    (left ? result.onlyLeft : result.onlyRight) += rows;
    if (std::vector<SurplusRow> &kept = left ? result.leftSamples : result.rightSamples; kept.size() < samples)
      kept.push_back(row.asSample());
    for (size_t column = 0; column < digestBalances.size(); ++column)
      digestBalances[column] += row.digestIn(column) * (left ? rows : -rows);
  }

  const ColumnPairs &pairs;
  const RowLayout &layout;
  size_t samples;
  TableDiff &result;
  std::vector<uint64_t> changedRows; ///< by column
  /// Without a key, a column is seen to differ if the digests of its values do not cancel. That tells something only
  /// if the sides have as many rows.
  std::vector<uint64_t> digestBalances;
  // A left row that waits for a right one with its key.
  std::string held, heldKey;
  uint64_t heldCopies = 0;
};

} // namespace

UnmatchedRows::UnmatchedRows(const ColumnPairs &pairs, const RowLayout &layout, const Resources &resources)
    : pairs(pairs), layout(layout), order(orderOfUnmatched(pairs, layout.types())) {
  while (collectors.size() < resources.threads)
    collectors.emplace_back(layout, order, resources.memoryBytes / 4 / resources.threads);
}

void UnmatchedRows::Collector::sortBatch(const ColumnBatch &batch, size_t width) {
  std::vector<ColumnVector> columns(batch.columns, batch.columns + width);
  for (const std::vector<int64_t> &added : counts)
    columns.push_back({.low = added.data()});
  sorter.add({columns.data(), batch.rows});
  for (std::vector<int64_t> &added : counts)
    added.erase(added.begin(), added.begin() + batch.rows);
}

void UnmatchedRows::add(unsigned thread, RowView row, Copies copies) {
  Collector &collector = collectors[thread];
  collector.counts[LeftCopies].push_back(static_cast<int64_t>(copies[Left]));
  collector.counts[RightCopies].push_back(static_cast<int64_t>(copies[Right]));
  collector.counts[SurplusSide].push_back(copies[Left] > copies[Right] ? Left : Right);
  collector.counts[RowDigest].push_back(static_cast<int64_t>(digestOf(row)));
  collector.rows.add(row, [&](const ColumnBatch &batch) { collector.sortBatch(batch, layout.types().size()); });
}

void UnmatchedRows::explain(size_t samples, TableDiff &result) {
  std::vector<query::RowSorter *> sorters(collectors.size());
  forEachInParallel(collectors.size(), collectors.size(), [&](size_t at, unsigned) {
    Collector &collector = collectors[at];
    collector.rows.flush([&](const ColumnBatch &batch) { collector.sortBatch(batch, layout.types().size()); });
    collector.sorter.sort();
    sorters[at] = &collector.sorter;
  });
  Explanation explanation(pairs, order.layout, samples, result);
  query::RowSorter::merge(sorters, [&](const query::SortRecord &record) {
    explanation.take(record);
    return true;
  });
  explanation.finish();
}

} // namespace mloadc::diff
