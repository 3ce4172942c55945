#include "runtime/store/postgres/relation_writer.h"

#include "runtime/store/postgres/relation_reader.h"
#include "runtime/store/postgres/row_sets.h"
#include "runtime/support/interrupt.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::postgres {
namespace {

class RelationWriter final : public RangeWriter {
public:
  RelationWriter(unsigned range, std::unique_ptr<WriteBatch> given,
                 std::function<void(std::unique_ptr<WriteBatch>)> giveBack)
      : range(range), batch(std::move(given)), giveBack(std::move(giveBack)), relation(batch->relation),
        table(relation.table), key(table.primaryIndex.columns), layout(batch->layout),
        routedByKey(relation.routedByKey()), foundByKey(relation.foundByKey()) {}

  void expect(std::span<const Probe> probes, bool willFetch) override {
    stored.clear();
    storedBytes.clear();
    if (!willFetch)
      return;
    const std::vector<const char *> keys = distinctKeys(probes);
    const std::vector<size_t> homes =
        routedByKey ? leavesOf(batch->cluster, relation, layout, keys) : std::vector<size_t>();
    for (size_t leaf = 0; leaf < relation.leaves.size(); ++leaf) {
      // An index finds NULL by another operator, so keys are sought by which of their columns have values.
      std::map<std::vector<uint16_t>, ColumnArrays> byShape;
      std::vector<uint16_t> valued;
      for (size_t index = 0; index < keys.size(); ++index) {
        if (routedByKey && homes[index] != leaf)
          continue;
        valued.clear();
        std::ranges::copy_if(key, std::back_inserter(valued),
                             [&](uint16_t column) { return !RowLayout::isNull(keys[index], column); });
        byShape.try_emplace(valued, relation, layout, valued).first->second.add(keys[index]);
      }
      for (auto &[shape, arrays] : byShape)
        fetchFrom(leaf, arrays);
    }
    std::ranges::stable_sort(stored, {}, &StoredRow::hash);
  }

  void fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit) override {
    for (const StoredRow &row : std::ranges::equal_range(stored, hash, {}, &StoredRow::hash))
      visit(&row - stored.data(), viewOf(row));
  }

  void erase(RowHandle handle) override { batch->erase(viewOf(stored[handle]), stored[handle].place); }

  void replace(RowHandle handle, RowView row) override {
    if (routedByKey)
      return batch->replace(row, stored[handle].place);
    erase(handle);
    batch->insert(row);
  }

  void insert(uint32_t /*hash*/, RowView row) override { batch->insert(row); }

  // The server knows nothing of mloadc's hash, so the first range stands for the whole table.
  void purge(std::span<const uint16_t> columns, PurgeTest &test) override {
    for (size_t leaf = 0; range == 0 && leaf < relation.leaves.size(); ++leaf)
      purgeLeaf(leaf, columns, test);
  }

  void reject(RowView errorRow) override { batch->reject(errorRow); }

  void finish(const RowCounts &counts) override {
    batch->finishRange(range, counts);
    giveBack(std::move(batch));
  }

private:
  struct StoredRow {
    uint32_t hash;
    uint32_t size;
    size_t offset;
    RowPlace place;
  };

  RowView viewOf(const StoredRow &row) const { return {storedBytes.data() + row.offset, row.size}; }

  std::vector<const char *> distinctKeys(std::span<const Probe> probes) const {
    std::vector<const char *> keys;
    size_t firstOfHash = 0;
    for (size_t index = 0; index < probes.size(); ++index) {
      if (index == 0 || probes[index].hash != probes[index - 1].hash)
        firstOfHash = keys.size();
      const char *row = probes[index].row;
      // In another tool's table, text that differs only in trailing blanks is another key.
      const auto known = [&](const char *other) {
        return layout.equal(row, other, key) &&
               (relation.ownTable || std::ranges::all_of(key, [&](uint16_t column) {
                  return table.columns[column].type.kind != TypeKind::VarChar ||
                         layout.get(row, column).high == layout.get(other, column).high;
                }));
      };
      if (std::none_of(keys.begin() + firstOfHash, keys.end(), known))
        keys.push_back(row);
    }
    return keys;
  }

  void appendDecoded(const Result &result, size_t row, ByteBuffer &out) {
    scratch.reset();
    values.resize(table.columns.size());
    for (size_t column = 0; column < values.size(); ++column)
      values[column] = decodeField(table.columns[column], result.field(row, column), scratch);
    layout.append(values, out);
  }

  void fetchFrom(size_t leaf, ColumnArrays &keys) {
    std::vector<std::string> parameters;
    std::string from = relation.leaves[leaf].sql + " t";
    if (!keys.columns.empty())
      from += fmt::format(", unnest({}) AS k({})", keys.bind(parameters), relation.list(keys.columns));
    std::string condition = sameKeys(relation, keys.columns);
    for (const uint16_t column : key)
      if (std::ranges::count(keys.columns, column) == 0)
        condition += fmt::format(" AND {} IS NULL", relation.keyOf(column, "t." + relation.columns[column]));
    const Result result =
        batch->reading(*relation.leaves[leaf].server)
            .query(fmt::format("SELECT {}{} FROM {} WHERE {}", relation.list(relation.allColumns(), "t."),
                               foundByKey ? "" : ", t.ctid", from, condition),
                   parameters);
    for (size_t row = 0; row < result.rows(); ++row) {
      const size_t offset = storedBytes.size();
      appendDecoded(result, row, storedBytes);
      RowPlace place{static_cast<uint16_t>(leaf)};
      if (!foundByKey)
        result.field(row, table.columns.size()).value().copy(place.ctid.data(), place.ctid.size());
      stored.push_back({layout.hash(storedBytes.data() + offset, key),
                        static_cast<uint32_t>(storedBytes.size() - offset), offset, place});
    }
  }

  void purgeLeaf(size_t index, std::span<const uint16_t> columns, PurgeTest &test) {
    const Leaf &leaf = relation.leaves[index];
    // The scan shares the snapshot of the transaction that deletes, so a place still means the row that was tested.
    const std::string snapshot = batch->reading(*leaf.server).query("SELECT pg_export_snapshot()").text(0, 0);
    const Server::Lease scan = leaf.server->connect();
    scan->execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT " + literal(snapshot));
    scan->startCopyOut(
        fmt::format("SELECT {}{} ctid FROM {}", relation.list(columns), columns.empty() ? "" : ",", leaf.sql));
    BatchBuilder builder(table, {columns.begin(), columns.end()});
    std::vector<std::optional<std::string_view>> fields;
    std::vector<std::string> places;
    for (bool more = true; more;) {
      const std::optional<std::string_view> message = scan->readCopy();
      more = message.has_value();
      if (more && splitTuple(*message, fields)) {
        builder.add(fields);
        places.emplace_back(fields.back().value());
      }
      if (builder.full() || (!more && !places.empty())) {
        purgeBatch(leaf, builder.batch(), places, test);
        builder.clear();
        places.clear();
      }
    }
    scan->execute("COMMIT");
  }

  void purgeBatch(const Leaf &leaf, const ColumnBatch &rows, const std::vector<std::string> &places, PurgeTest &test) {
    throwIfInterrupted();
    std::vector<uint8_t> doomed(rows.rows);
    ByteBuffer whole;
    test.test(rows, doomed.data(), [&](uint32_t row) {
      const std::string select =
          fmt::format("SELECT {} FROM {} WHERE ctid = $1", relation.list(relation.allColumns()), leaf.sql);
      whole.clear();
      appendDecoded(batch->reading(*leaf.server).query(select, {places[row]}), 0, whole);
      return RowView(whole.data(), whole.size());
    });
    ArrayBuilder array(elementTypeOf("tid").oid);
    for (uint32_t row = 0; row < rows.rows; ++row)
      if (doomed[row])
        appendField(array.next(), places[row]);
    if (const uint64_t count = std::ranges::count(doomed, 1))
      batch->write(*leaf.server,
                   {fmt::format("DELETE FROM {} WHERE ctid = ANY($1::tid[])", leaf.sql), {array.take()}, {}, count},
                   true);
  }

  unsigned range;
  std::unique_ptr<WriteBatch> batch;
  std::function<void(std::unique_ptr<WriteBatch>)> giveBack;
  const Relation &relation;
  const Table &table;
  const std::vector<uint16_t> &key;
  const RowLayout &layout;
  bool routedByKey;
  bool foundByKey;

  std::vector<StoredRow> stored;
  ByteBuffer storedBytes;
  std::vector<Value> values;
  Scratch scratch;
};

} // namespace

std::unique_ptr<RangeWriter> makeRelationWriter(unsigned range, std::unique_ptr<WriteBatch> batch,
                                                std::function<void(std::unique_ptr<WriteBatch>)> giveBack) {
  return std::make_unique<RelationWriter>(range, std::move(batch), std::move(giveBack));
}

} // namespace mloadc::postgres
