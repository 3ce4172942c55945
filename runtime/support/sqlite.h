// Owning handles for SQLite's connections and statements. Every failure is a SqliteError.
#pragma once

#include "runtime/support/errors.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace mloadc {

class SqliteError : public JobError {
public:
  /// `place` is the file, `detail` SQLite's own words.
  SqliteError(int code, std::string_view place, std::string_view detail);
  /// The file's content is at fault, or cannot be read.
  bool meansDamage() const;
  bool meansFullDisk() const;

  int code; ///< SQLite's extended result code
};

/// Marks bytes that are bound as a BLOB; a plain string is bound as TEXT.
struct SqliteBlob {
  std::string_view bytes;
};

class SqliteStatement {
public:
  explicit SqliteStatement(sqlite3_stmt *statement) : statement(statement) {}

  /// Rewinds, and binds the parameters in order. Text and blobs are borrowed until the last `step`.
  template <typename... Values> SqliteStatement &with(const Values &...values) {
    reset();
    [[maybe_unused]] int position = 0;
    (bind(++position, values), ...);
    return *this;
  }
  /// False after the last row.
  bool step();
  /// Steps to the end.
  void run();
  /// Ends a query before its last row, so that it holds no lock.
  void reset();

  /// Columns count from 0. Bytes last until the next `step` or `reset`.
  int64_t integer(int column) const;
  std::string_view bytes(int column) const;
  bool isNull(int column) const;
  sqlite3_stmt *handle() const { return statement.get(); }

private:
  void bind(int position, int64_t value);
  void bind(int position, std::string_view text);
  void bind(int position, SqliteBlob blob);

  struct Finalize {
    void operator()(sqlite3_stmt *statement) const;
  };
  std::unique_ptr<sqlite3_stmt, Finalize> statement;
};

/// For one thread at a time. It waits for other connections' locks until an interrupt comes.
class SqliteDatabase {
public:
  enum class Mode : uint8_t { Existing, Create };

  /// The path ":memory:" is a database in memory, and "" one that spills to a temporary file.
  explicit SqliteDatabase(const std::string &path, Mode mode = Mode::Create, const char *vfs = nullptr);

  /// Runs any number of statements.
  void execute(const std::string &sql);
  SqliteStatement prepare(std::string_view sql);
  /// Throws unless `code` is SQLITE_OK.
  void check(int code) const;
  sqlite3 *handle() const { return connection.get(); }

private:
  struct Close {
    void operator()(sqlite3 *connection) const;
  };
  std::unique_ptr<sqlite3, Close> connection;
};

} // namespace mloadc
