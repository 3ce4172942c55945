// Intermediate rows, which SQLite indexes and sorts by keys that mean nothing to it. What does not fit in the given
// memory goes to a temporary file.
#pragma once

#include "runtime/support/sqlite.h"
#include "runtime/values/row.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

/// All rows are added before any is read.
class Spool {
public:
  Spool(std::vector<Type> types, uint64_t memoryBytes);

  void add(std::string_view key, std::span<const Value> values);

  /// Any number may be open at once, but none may outlive the spool.
  class Reader {
  public:
    /// Starts again, at the rows with this key. Only for `Spool::byKey`.
    void seek(std::string_view key);
    /// Starts again, at the first row.
    void rewind() { query.reset(); }
    bool next();
    /// These last until `next`.
    std::string_view key() const { return query.bytes(0); }
    Value at(size_t column) const { return layout->get(row.data(), column); }

  private:
    friend class Spool;
    Reader(SqliteStatement query, const RowLayout &layout) : query(std::move(query)), layout(&layout) {}

    SqliteStatement query;
    const RowLayout *layout;
    std::string sought;
    ByteBuffer row;
  };

  Reader byKey();
  Reader inKeyOrder();
  Reader inAnyOrder();

private:
  RowLayout layout;
  SqliteDatabase database;
  SqliteStatement insert;
  ByteBuffer row;
};

class KeySet {
public:
  explicit KeySet(uint64_t memoryBytes);

  /// False if it was there already.
  bool add(std::string_view key);

private:
  SqliteDatabase database;
  SqliteStatement insert;
};

} // namespace mloadc
