// Where rows come from: a table, several other nodes, or nowhere.
#include "runtime/query/operators/operators.h"

#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/values/hash.h"

#include <fmt/core.h>

#include <unordered_map>

namespace mloadc::query {
namespace {

class SingleNode final : public Node {
public:
  using Node::Node;

  void produce(unsigned, unsigned, Consumer consume) override { consume({nullptr, 1}); }
  std::string description() const override { return ""; }
};

class ScanNode final : public Node {
public:
  ScanNode(Execution &execution, const relation::Scan &scan, Slots wanted)
      : Node(execution, std::move(wanted)), scan(scan), reader(execution.tables.open(scan.table)), cursors(execution) {
    for (const Slot slot : slots)
      request.columns.push_back(columnOf(slot));
    lacksHashes = !reader.isInHashRanges() && !slots.empty() && request.columns.back() == reader.table().columns.size();
    if (lacksHashes)
      request.columns.pop_back();
    constexpr double rowsOfIndexValue = 4;
    expectedRows = scan.lookupRow ? rowsOfIndexValue : static_cast<double>(reader.roughRowCount());
  }

  void produce(unsigned part, unsigned thread, Consumer consume) override {
    // It is given back only at its end. One that is left half way may hold a connection.
    std::unique_ptr<Cursor> cursor = std::move(cursors.of(thread));
    if (!cursor || !cursor->restartAt(part)) {
      ScanRequest share = request;
      share.part = part;
      cursor = reader.scan(share);
    }
    while (const ColumnBatch *batch = cursor->next()) {
      throwIfInterrupted();
      execution.noteRowsRead(batch->rows);
      if (batch->rows != 0)
        lacksHashes ? consumeWithZeros(*batch, consume) : consume(*batch);
    }
    cursors.of(thread) = std::move(cursor);
  }

  std::string description() const override {
    return fmt::format("Read {}{}", scan.table.text(), scan.lookupRow ? " by an index" : "");
  }

  void offerFilter(const std::string &serverSql) override {
    if (const std::vector<Constant> *values = reader.takesFilters() ? execution.serverValues() : nullptr)
      request.filter = ServerFilter{serverSql, *values, scan.slots.front()};
  }

  double distinctValues(Slot slot) override {
    const auto [known, isNew] = distinct.emplace(slot, expectedRows);
    const Index &index = reader.table().primaryIndex;
    const bool isIndex = index.columns == std::vector{columnOf(slot)};
    if (isNew && !scan.lookupRow && columnOf(slot) < reader.table().columns.size() && !(isIndex && index.unique))
      known->second = distinctBySample(slot, isIndex && reader.isInHashRanges());
    return known->second;
  }

private:
  uint16_t columnOf(Slot slot) const { return slot - scan.slots.front(); }

  /// Zeros stand for the hashes that a server does not keep.
  void consumeWithZeros(const ColumnBatch &batch, Consumer consume) const {
    const std::vector<int64_t> zeros(batch.rows);
    std::vector<ColumnVector> columns(batch.columns, batch.columns + request.columns.size());
    columns.push_back({zeros.data()});
    consume({columns.data(), batch.rows});
  }

  /// From the first few thousand rows, by the estimator of Haas and Stokes. Rows that are stored by this column's hash
  /// come with all their like.
  double distinctBySample(Slot slot, bool comeTogether) {
    constexpr double enoughRows = 4000;
    std::unordered_map<uint64_t, unsigned> counts;
    double rows = 0;
    const std::unique_ptr<Cursor> cursor = reader.scan({.columns = {columnOf(slot)}});
    for (const ColumnBatch *batch = nullptr; rows < enoughRows && (batch = cursor->next()); rows += batch->rows)
      for (uint32_t row = 0; row < batch->rows; ++row)
        ++counts[hashWord(execution.plan.slots[slot], batch->columns[0].at(row))];
    if (rows == 0)
      return 1;
    const double share = std::min(rows / expectedRows, 1.0);
    const double seenOnce = std::ranges::count_if(counts, [](const auto &entry) { return entry.second == 1; });
    return static_cast<double>(counts.size()) / (comeTogether ? share : 1 - seenOnce / rows * (1 - share));
  }

  /// A value that does not convert is left to the filter, which decides what that means.
  void findLookupValues() {
    const NodePtr row = execution.node(*scan.lookupRow, {scan.lookupSlots});
    try {
      row->drain([&](unsigned, const ColumnBatch &batch) {
        request.lookup = Lookup{scan.lookupColumns};
        for (const size_t position : positionsIn(row->slots, scan.lookupSlots)) {
          const Value value = batch.columns[position].at(0);
          const bool isText = !value.null && storageOf(execution.plan.slots[row->slots[position]]) == Storage::Text;
          request.lookup->values.push_back(isText ? Value::ofText(lookupTexts.keep(value.text())) : value);
        }
      });
    } catch (const DatabaseError &) {
      request.lookup.reset();
    }
  }

  void makeReady() override {
    if (scan.lookupRow)
      findLookupValues();
    constexpr double leastRowsForThreads = 8192;
    const bool inRanges = reader.isInHashRanges();
    const bool isSmall = request.lookup ||
                         expectedRows < std::min(leastRowsForThreads, static_cast<double>(execution.shareBytes) / 1024);
    request.parts = parts = inRanges && isSmall ? 1 : reader.shares();
    if (inRanges && !isSmall)
      for (const uint16_t column : reader.table().primaryIndex.columns)
        hashedOn.push_back({scan.slots[column]});
  }

  const relation::Scan &scan;
  TableReader &reader;
  ScanRequest request;
  bool lacksHashes = false;
  Scratch lookupTexts;
  PerThread<std::unique_ptr<Cursor>> cursors;
  std::map<Slot, double> distinct;
};

class UnionNode final : public Node {
public:
  UnionNode(Execution &execution, const relation::Union &both, Slots wanted) : Node(execution, std::move(wanted)) {
    double rows = 0;
    for (const relation::Id input : both.inputs)
      rows += addInput(execution.node(input, {slots})).expectedRows;
    expectedRows = rows;
  }

  void produce(unsigned part, unsigned thread, Consumer consume) override {
    for (const NodePtr &input : inputs) {
      if (part < input->parts)
        return input->produce(part, thread, consume);
      part -= input->parts;
    }
  }

  std::string description() const override { return "Put the rows together"; }

private:
  void makeReady() override {
    parts = 0;
    for (const NodePtr &input : inputs) {
      input->prepare();
      parts += input->parts;
    }
  }
};

} // namespace

NodePtr makeNode(Execution &execution, const relation::Single &, Slots wanted) {
  return std::make_shared<SingleNode>(execution, std::move(wanted));
}

NodePtr makeNode(Execution &execution, const relation::Scan &scan, Slots wanted) {
  return std::make_shared<ScanNode>(execution, scan, std::move(wanted));
}

NodePtr makeNode(Execution &execution, const relation::Union &both, Slots wanted) {
  return std::make_shared<UnionNode>(execution, both, std::move(wanted));
}

} // namespace mloadc::query
