#include "runtime/store/postgres/relation_writer.h"

#include "runtime/store/postgres/relation_reader.h"
#include "runtime/store/postgres/row_sets.h"
#include "runtime/support/interrupt.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace mloadc::postgres {
namespace {

constexpr size_t mostPendingBytes = 4 << 20;

bool isSubset(std::span<const uint16_t> part, std::span<const uint16_t> whole) {
  return std::ranges::all_of(part, [&](uint16_t column) { return std::ranges::count(whole, column) != 0; });
}

/// Rows, one after another.
class RowList {
public:
  void add(RowView row) {
    offsets.push_back(buffer.size());
    buffer.append(row.data(), row.size());
  }
  std::vector<const char *> rows() const {
    std::vector<const char *> starts;
    starts.reserve(offsets.size());
    for (const size_t offset : offsets)
      starts.push_back(buffer.data() + offset);
    return starts;
  }
  void clear() {
    buffer.clear();
    offsets.clear();
  }

private:
  ByteBuffer buffer;
  std::vector<size_t> offsets;
};

class RelationWriter final : public RangeWriter {
public:
  RelationWriter(const WriterSetup &setup, unsigned range, std::unique_ptr<RangeChannel> channel)
      : setup(setup), relation(setup.relation), table(relation.table), key(table.primaryIndex.columns),
        layout(table.rowLayout()), range(range), channel(std::move(channel)),
        routedByKey(isSubset(relation.partitionColumns, key)),
        foundByKey(table.primaryIndex.unique &&
                   std::ranges::all_of(key, [&](uint16_t column) { return table.columns[column].notNull; })) {
    for (size_t leaf = 0; leaf < relation.leaves.size(); ++leaf)
      pending.push_back({rowSet(foundByKey ? key : std::vector<uint16_t>()), rowSet(relation.allColumns())});
    if (setup.errorTable)
      errorLayout = setup.errorTable->table.rowLayout();
  }

  void expect(std::span<const Probe> probes, bool willFetch) override {
    stored.clear();
    storedBytes.clear();
    if (!willFetch)
      return;
    const std::vector<const char *> keys = distinctKeys(probes);
    const std::vector<size_t> homes =
        routedByKey ? leavesOf(setup.cluster, relation, layout, keys) : std::vector<size_t>();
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
      visit(&row - stored.data(), {storedBytes.data() + row.offset, row.size});
  }

  void erase(RowHandle handle) override {
    const StoredRow &row = stored[handle];
    add(pending[row.leaf].erased, storedBytes.data() + row.offset, row.size, row.place);
  }

  void replace(RowHandle handle, RowView row) override {
    if (routedByKey)
      return add(pending[stored[handle].leaf].replaced, row.data(), row.size(), stored[handle].place);
    erase(handle);
    insert(0, row);
  }

  void insert(uint32_t /*hash*/, RowView row) override {
    inserted.add(row);
    notePending(row.size());
  }

  // The server knows nothing of mloadc's hash, so the first range stands for the whole table.
  void purge(std::span<const uint16_t> columns, PurgeTest &test) override {
    for (size_t leaf = 0; range == 0 && leaf < relation.leaves.size(); ++leaf)
      purgeLeaf(leaf, columns, test);
  }

  void reject(RowView errorRow) override {
    appendTuple(rejected, setup.errorTable->table, *errorLayout, errorRow.data());
    notePending(errorRow.size());
  }

  void finish(const RowCounts &counts) override {
    sendPending();
    channel->finish(counts);
  }

private:
  using Place = std::array<char, 6>; ///< a ctid

  struct StoredRow {
    uint32_t hash;
    uint32_t leaf;
    size_t offset;
    uint32_t size;
    Place place;
  };
  /// Rows to find again: by their key if it is unique, which any PostgreSQL can do, and otherwise by their place.
  struct RowSet {
    ColumnArrays values;
    ArrayBuilder places{elementTypeOf("tid").oid};
  };
  struct LeafChanges {
    RowSet erased;
    RowSet replaced;
  };

  RowSet rowSet(std::vector<uint16_t> columns) const { return {{relation, layout, std::move(columns)}}; }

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

  static Place placeOf(std::string_view field) { return loadAs<Place>(field.data()); }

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
        channel->reading(*relation.leaves[leaf].server)
            .query(fmt::format("SELECT {}{} FROM {} WHERE {}", relation.list(relation.allColumns(), "t."),
                               foundByKey ? "" : ", t.ctid", from, condition),
                   parameters);
    for (size_t row = 0; row < result.rows(); ++row) {
      const size_t offset = storedBytes.size();
      appendDecoded(result, row, storedBytes);
      stored.push_back({layout.hash(storedBytes.data() + offset, key), static_cast<uint32_t>(leaf), offset,
                        static_cast<uint32_t>(storedBytes.size() - offset),
                        foundByKey ? Place() : placeOf(result.field(row, table.columns.size()).value())});
    }
  }

  void add(RowSet &set, const char *row, size_t bytes, const Place &place) {
    set.values.add(row);
    if (!foundByKey)
      appendField(set.places.next(), std::string_view(place.data(), place.size()));
    notePending(bytes + place.size());
  }

  void notePending(size_t bytes) {
    pendingBytes += bytes;
    if (pendingBytes >= mostPendingBytes)
      sendPending();
  }

  /// `action` is the statement up to its FROM or USING.
  void sendSet(const Leaf &leaf, RowSet &set, const std::string &action, bool erases) {
    if (set.values.rows == 0)
      return;
    Command command{.expectedRows = set.values.rows};
    std::string arrays = set.values.bind(command.parameters);
    std::string names = relation.list(set.values.columns);
    if (!foundByKey) {
      command.parameters.push_back(set.places.take());
      const char *comma = names.empty() ? "" : ", ";
      arrays += fmt::format("{}${}::tid[]", comma, command.parameters.size());
      names += fmt::format("{}ctid", comma);
    }
    command.sql = fmt::format("{} unnest({}) AS k({}) WHERE {}", action, arrays, names,
                              foundByKey ? sameKeys(relation, key) : "t.ctid = k.ctid");
    channel->write(*leaf.server, command, erases);
  }

  void sendCopy(const Relation &target, const Leaf &leaf, const std::string &tuples) {
    if (!tuples.empty())
      channel->write(
          *leaf.server,
          {.sql = fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", leaf.sql, target.list(target.allColumns())),
           .copyData = copyDataOf(tuples)},
          false);
  }

  std::string assignments() const {
    std::string text;
    for (const uint16_t column : relation.allColumns())
      if (std::ranges::count(key, column) == 0 || key.size() == table.columns.size())
        text += fmt::format("{0}{1} = k.{1}", text.empty() ? "" : ", ", relation.columns[column]);
    return text;
  }

  void sendPending() {
    throwIfInterrupted();
    const std::vector<const char *> rows = inserted.rows();
    const std::vector<size_t> homes = leavesOf(setup.cluster, relation, layout, rows);
    std::vector<std::string> tuples(relation.leaves.size());
    for (size_t index = 0; index < rows.size(); ++index) {
      if (homes[index] >= tuples.size())
        throw JobError(
            fmt::format("{} has no PostgreSQL partition for one of the new rows. Add one, and submit the job "
                        "again",
                        table.name.text()));
      appendTuple(tuples[homes[index]], table, layout, rows[index]);
    }
    for (size_t index = 0; index < relation.leaves.size(); ++index) {
      const Leaf &leaf = relation.leaves[index];
      sendSet(leaf, pending[index].erased, fmt::format("DELETE FROM {} t USING", leaf.sql), true);
      sendSet(leaf, pending[index].replaced, fmt::format("UPDATE {} t SET {} FROM", leaf.sql, assignments()), false);
      sendCopy(relation, leaf, tuples[index]);
    }
    if (setup.errorTable)
      sendCopy(*setup.errorTable, setup.errorTable->leaves.front(), rejected);
    inserted.clear();
    rejected.clear();
    pendingBytes = 0;
  }

  void purgeLeaf(size_t index, std::span<const uint16_t> columns, PurgeTest &test) {
    const Leaf &leaf = relation.leaves[index];
    // The scan shares the snapshot of the transaction that deletes, so a place still means the row that was tested.
    const std::string snapshot = channel->reading(*leaf.server).query("SELECT pg_export_snapshot()").text(0, 0);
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

  void purgeBatch(const Leaf &leaf, const ColumnBatch &batch, const std::vector<std::string> &places, PurgeTest &test) {
    throwIfInterrupted();
    std::vector<uint8_t> doomed(batch.rows);
    ByteBuffer whole;
    test.test(batch, doomed.data(), [&](uint32_t row) {
      const std::string select =
          fmt::format("SELECT {} FROM {} WHERE ctid = $1", relation.list(relation.allColumns()), leaf.sql);
      whole.clear();
      appendDecoded(channel->reading(*leaf.server).query(select, {places[row]}), 0, whole);
      return RowView(whole.data(), whole.size());
    });
    ArrayBuilder array(elementTypeOf("tid").oid);
    for (uint32_t row = 0; row < batch.rows; ++row)
      if (doomed[row])
        appendField(array.next(), places[row]);
    if (const uint64_t count = std::ranges::count(doomed, 1))
      channel->write(*leaf.server,
                     {fmt::format("DELETE FROM {} WHERE ctid = ANY($1::tid[])", leaf.sql), {array.take()}, {}, count},
                     true);
  }

  WriterSetup setup;
  const Relation &relation;
  const Table &table;
  const std::vector<uint16_t> &key;
  RowLayout layout;
  std::optional<RowLayout> errorLayout;
  unsigned range;
  std::unique_ptr<RangeChannel> channel;
  bool routedByKey;
  bool foundByKey;

  std::vector<StoredRow> stored;
  ByteBuffer storedBytes;
  std::vector<Value> values;
  Scratch scratch;

  std::deque<LeafChanges> pending;
  RowList inserted;
  std::string rejected;
  size_t pendingBytes = 0;
};

} // namespace

std::unique_ptr<RangeWriter> makeRelationWriter(const WriterSetup &setup, unsigned range,
                                                std::unique_ptr<RangeChannel> channel) {
  return std::make_unique<RelationWriter>(setup, range, std::move(channel));
}

} // namespace mloadc::postgres
