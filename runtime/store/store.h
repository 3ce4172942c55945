// All that jobs know of a store. The embedded store and PostgreSQL both stand behind it.
//
// A store keeps definitions, rows, and *notes*: named bytes that belong to a table and go when it is dropped.
// Utility locks, restart logs and a task's progress are notes, so their rules are written once, above this
// interface. Failures are a JobError, or a DatabaseError where Teradata has a code for them.
#pragma once

#include "runtime/catalog/table.h"
#include "runtime/plan/statement_plan.h"
#include "runtime/spool/work_file.h"
#include "runtime/values/hash.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace mloadc {

struct RowCounts {
  uint64_t inserts = 0;
  uint64_t updates = 0;
  uint64_t deletes = 0;
  uint64_t duplicates = 0;             ///< rows dropped without an error row
  std::map<uint16_t, uint64_t> errors; ///< error rows, by code

  RowCounts &operator+=(const RowCounts &other);
  uint64_t errorRows() const;
};

struct BlockCounts {
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t untouched = 0;
};

/// Names a fetched row until the writer moves on to a higher hash.
using RowHandle = uint64_t;

/// A key that is about to be changed: a row of the table's layout with at least its primary index filled in.
struct Probe {
  uint32_t hash;
  const char *row;
};

struct HashedRow {
  uint32_t hash;
  RowView row;
};

struct ChangeUnit;
class LiveTable;

/// Decides which of some stored rows a DELETE removes.
class PurgeTest {
public:
  virtual ~PurgeTest() = default;
  /// Sets `erase[i]` to 0 or 1. `wholeRow(i)` is slow, and its result lasts until its next call.
  virtual void test(const ColumnBatch &batch, uint8_t *erase, const std::function<RowView(uint32_t)> &wholeRow) = 0;
};

/// Changes the rows of one hash range, on one thread, in bounded memory however many rows one hash has.
/// Hashes come in ascending order, and `fetch` comes first for its hash, if at all. Rows are copied at once.
class RangeWriter {
public:
  virtual ~RangeWriter() = default;

  /// Announces, in ascending order, the keys of the calls up to the next `expect`. They stay valid until then.
  /// Not called for a table that starts empty. `willFetch` is false if rows will only be inserted.
  virtual void expect(std::span<const Probe> probes, bool willFetch) = 0;
  /// Gives the stored rows of a hash: at least those with an announced key. Each lasts for its call.
  virtual void fetch(uint32_t hash, const std::function<void(RowHandle, RowView)> &visit) = 0;
  virtual void erase(RowHandle handle) = 0;
  /// The new row has the same primary index.
  virtual void replace(RowHandle handle, RowView row) = 0;
  virtual void insert(uint32_t hash, RowView row) = 0;
  /// The same for many, but it may borrow the rows until `returnBorrowedRows`. They have `bufferSlack`.
  virtual void insertBorrowing(std::span<const HashedRow> rows) {
    for (const HashedRow &each : rows)
      insert(each.hash, each.row);
  }
  virtual void returnBorrowedRows() {}

  /// Instead of the calls above: shows `columns` of every row in the range to `test`.
  virtual void purge(std::span<const uint16_t> columns, PurgeTest &test) = 0;

  /// Adds a row to the change's error table, at any time before `finish`.
  virtual void reject(RowView errorRow) = 0;

  /// Only if the change `mayLeaveOut`: the calls since the last one belong to this unit.
  virtual void endUnit(const ChangeUnit & /*unit*/) {}

  /// Without this, nothing that the writer did counts.
  virtual void finish(const RowCounts &counts) = 0;
};

struct ChangeRequest {
  TableName table;
  /// A table without a primary index, which gains the rejected rows when the change is published.
  std::optional<TableName> errorTable;
  /// Makes the change resumable: its checkpoints belong to this work table, and go when that is dropped.
  /// If it has one, the change goes on from there.
  std::optional<TableName> workTable;
  bool dropOldRows = false;   ///< start from an empty table
  bool fallbackLater = false; ///< publish the primary copy alone; `Store::tidy` writes the other
  bool oneStatement = false;  ///< if it both erases and inserts rows, it is an UPDATE of them
  bool canApplyAgain = false; ///< the caller will take up what `publish` leaves out; otherwise that is a failure
  uint64_t expectedRows = 0;  ///< how many changes will come, roughly; 0 for a purge
  uint64_t memoryBytes = 0;   ///< what all its writers together may hold
  unsigned threads = 1;
};

/// The next generation of a table, unseen until it is published. It holds the table's write lock.
class Change {
public:
  virtual ~Change() = default;

  /// The definition, as of the lock.
  virtual const Table &table() const = 0;
  virtual bool startsEmpty() const = 0;
  /// The ranges that are finished, in this process or before a restart. They are not opened again.
  virtual std::map<unsigned, RowCounts> finishedRanges() const = 0;
  /// Threads may each have another range open. A range that is never opened keeps its rows.
  virtual std::unique_ptr<RangeWriter> openRange(unsigned range) = 0;
  /// With no range open: makes the finished ones durable, with their fallback copies, indexes and journal.
  /// Throws ErrorCode::SecondaryIndexViolation if a unique secondary index would repeat a value.
  virtual void flush() = 0;
  virtual BlockCounts blockCounts() const = 0;

  /// For a statement, before its ranges: where its new rows are NULL in these columns, a server fills them.
  virtual void leaveToServer(std::span<const uint16_t> /*columns*/) {}
  /// Whether `publish` may leave some changes out: see live_table.h.
  virtual bool mayLeaveOut() const { return false; }
  /// Between `publish` and `commit`; null if nothing was left out. `finishedRanges` no longer counts what was.
  virtual LiveTable *leftOut() { return nullptr; }
};

/// Rows whose `columns` may equal `values`; the caller still tests them. Values have the columns' types.
struct Lookup {
  std::vector<uint16_t> columns; ///< those of the primary index or of a secondary index, in its order
  std::vector<Value> values;     ///< one for each column; or several such sets, if the reader `looksUpSeveral`
};

/// A `relation::ServerSql::filter`, in which column 0 is the slot `firstSlot`. The caller still tests the rows.
struct ServerFilter {
  std::string_view sql;
  std::span<const Constant> values;
  uint32_t firstSlot = 0;
};

struct ScanRequest {
  /// If the reader `isInHashRanges`, the last may be the number after the table's last column, for the row's hash.
  std::vector<uint16_t> columns;
  std::optional<Lookup> lookup;
  /// Which of `parts` disjoint shares of the table to read, so that threads can read it together.
  unsigned part = 0;
  unsigned parts = 1;
  std::optional<ServerFilter> filter = {};
};

class Cursor {
public:
  virtual ~Cursor() = default;
  /// Null at the end. The batch lasts until the next call.
  virtual const ColumnBatch *next() = 0;
  /// Turns to another part of the same request with the buffers that it has, if it can.
  virtual bool restartAt(unsigned /*part*/) { return false; }
};

/// One generation of a table, whatever is published meanwhile. Threads may each have a cursor on it.
class TableReader {
public:
  virtual ~TableReader() = default;
  virtual const Table &table() const = 0;
  virtual uint64_t rowCount() = 0;
  /// It takes no time.
  virtual uint64_t roughRowCount() { return rowCount(); }
  /// The most parts that a scan has any use for.
  virtual unsigned shares() const { return 1; }
  /// Whether each of those shares is the hash range of its number.
  virtual bool isInHashRanges() const { return false; }
  /// With its indexes and other copies.
  virtual uint64_t storedBytes() { return 0; }
  virtual bool looksUpSeveral() const { return false; }
  virtual bool takesFilters() const { return false; }
  virtual bool isEmpty() { return rowCount() == 0; }
  virtual std::unique_ptr<Cursor> scan(const ScanRequest &request) = 0;
};

class NoteReader {
public:
  virtual ~NoteReader() = default;
  /// Nothing if the table or the note does not exist.
  virtual std::optional<std::string> note(const TableName &table, std::string_view key) = 0;
  virtual std::map<std::string, std::string> notes(const TableName &table) = 0;
  /// Whether some changes from this work table have taken effect unpublished, as mloadc 0.1 let them on a server.
  virtual bool isPartlyApplied(const TableName & /*workTable*/) { return false; }
};

/// One atomic, durable commit of the dictionary; without `commit`, nothing. Only one is open on a store at a
/// time, so keep it short, and use it in place of the Store until it ends.
class Transaction : public Catalog, public NoteReader {
public:
  /// Throws ErrorCode::TableExists. Creates the table's journal table if that is missing.
  virtual void createTable(Table table) = 0;
  /// These three throw ErrorCode::NoSuchObject. The caller holds `Store::lockTable` of a user's table.
  virtual void dropTable(const TableName &name) = 0;
  virtual void renameTable(const TableName &from, const TableName &to) = 0;
  /// Columns keep their `number`; a new one has 0, and its value for the existing rows is in `added`, in order.
  /// A kept column keeps its Storage and meaning. Indexes and fallback copies are built or dropped to match.
  virtual void alterTable(Table table, const std::vector<Constant> &added) = 0;

  virtual void setNote(const TableName &table, std::string_view key, std::string_view value) = 0;
  virtual void eraseNote(const TableName &table, std::string_view key) = 0;

  /// Both take a change that was flushed after its last range.
  virtual void checkpoint(Change &change) = 0;
  virtual void publish(Change &change) = 0;
  /// Forgets the checkpoints that belong to a work table.
  virtual void discardChange(const TableName &workTable) = 0;

  virtual void commit() = 0;
};

/// A transaction of SQL: changes that this store's own reads and later changes see, and nobody else yet. It holds their
/// tables' write locks, and without `close` it is undone. Other commits go on beside it, and take none of it along.
class UnitOfWork {
public:
  virtual ~UnitOfWork() = default;

  /// In place of `Transaction::publish`.
  virtual void keep(Change &change) = 0;
  /// The commit that publishes what was kept. It can take more, and must end before the unit is destroyed.
  virtual std::unique_ptr<Transaction> close() = 0;
};

/// Held until it is destroyed or its process dies.
class Lock {
public:
  virtual ~Lock() = default;
};

struct AmpStatus {
  unsigned count = 1;
  std::vector<unsigned> down;
};

/// One that another tool made, and that mloadc cannot take.
struct RefusedTable {
  TableName name;
  std::string reason;
};

class Store : public Catalog, public NoteReader {
public:
  /// Those that `allTables` leaves out.
  virtual std::vector<RefusedTable> refusedTables() { return {}; }

  virtual std::unique_ptr<Transaction> begin() = 0;

  /// One at a time.
  virtual std::unique_ptr<UnitOfWork> beginWork() = 0;
  /// Waits for the table's write lock, or throws ErrorCode::Deadlock. Throws if rows would be out of reach because an
  /// AMP is down.
  virtual std::unique_ptr<Change> beginChange(const ChangeRequest &request) = 0;
  /// The same write lock, for DDL.
  virtual std::unique_ptr<Lock> lockTable(const TableName &name) = 0;
  /// A lock by any name; null if another holder has it.
  virtual std::unique_ptr<Lock> tryLock(std::string_view name) = 0;

  /// For a caller that holds the table's write lock, or looks just once: PostgreSQL may show each scan another moment.
  virtual std::unique_ptr<TableReader> read(const TableName &name) = 0;
  /// The tables as they all were at one moment: of any commit, every scan sees all or nothing. There is a reader for
  /// each name, null if the table is missing. Let go of them before dropping or altering one of the tables.
  virtual std::vector<std::unique_ptr<TableReader>> readTogether(std::span<const TableName> names) = 0;
  /// Of a table whose role is Work. It has two copies if that table has fallback.
  virtual std::unique_ptr<WorkFile> openWorkFile(const TableName &workTable) = 0;

  virtual AmpStatus amps() = 0;
  /// True of a server that has constraints and clients of its own. It may leave changes out as it publishes. It takes
  /// no checkpoint of a change, and no other transaction may commit between a change's first range and its `publish`.
  virtual bool isServer() const { return false; }
  /// Has the server make a statement's change by itself, in place of the change's ranges, and gives the activity count.
  /// Nothing, and no change, unless it can do exactly what mloadc would. `values` are the plan's `serverValues`.
  virtual std::optional<ActivityCount> runWhole(const StatementPlan & /*plan*/, std::span<const Constant> /*values*/,
                                                Change & /*change*/) {
    return std::nullopt;
  }
  /// Names a table that lasts as long as this job does. Throws if a crash has since taken rows that the job published.
  virtual void followJob(const TableName & /*logTable*/) {}
  /// These two tell how to describe native tables from now on: see NativeTables.
  virtual void assume(std::span<const Table> /*tables*/) {}
  virtual void restore(std::span<const Table> /*tables*/) {}
  /// Throws if no row with values in these columns would fit.
  virtual void checkRowsFit(const Table & /*table*/, std::span<const uint16_t> /*filled*/) {}
  /// After a JobError that may pass, with nothing open and no Lock held: gives up all connections, and makes a new one.
  virtual void reconnect() {}
  /// How many commits this process has made, where failures may pass.
  virtual uint64_t commitCount() const { return 0; }
  /// With no Change open on them: frees what these tables, and dropped ones, no longer need, and brings their
  /// missing or stale copies up to date. A crash in it loses nothing, and a later call does the rest.
  virtual void tidy(std::span<const TableName> tables) = 0;
};

struct StoreOptions {
  std::string location;         ///< a folder, or a PostgreSQL connection string
  std::optional<unsigned> amps; ///< for a new store; an existing one with another number is refused
  bool create = true;           ///< if false, a missing store reads as an empty one and nothing is written
  bool temporary = false;       ///< a folder for one session, of which nothing is synced
  std::string user;             ///< from the logon, where the store checks them
  std::string password;
};

std::unique_ptr<Store> openStore(const StoreOptions &options);

} // namespace mloadc
