#include "runtime/support/sqlite.h"

#include "runtime/support/interrupt.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

namespace mloadc {
namespace {

int primaryCode(int code) { return code & 0xff; }

std::string describeSqliteFailure(int code, std::string_view place, std::string_view detail) {
  if (primaryCode(code) == SQLITE_FULL)
    return fmt::format("the disk is full: cannot write {}; free some space, then run the command again",
                       place.empty() ? "a temporary file" : place);
  return place.empty() ? std::string(detail) : fmt::format("{}: {}", place, detail);
}

void checkSqlite(sqlite3 *connection, int code) {
  if (code == SQLITE_OK)
    return;
  if (primaryCode(code) == SQLITE_BUSY)
    throwIfInterrupted();
  const int cause = primaryCode(code) == SQLITE_IOERR ? sqlite3_system_errno(connection) : 0;
  const char *file = sqlite3_db_filename(connection, "main");
  const std::string detail = cause == 0 ? "" : " (" + std::generic_category().message(cause) + ")";
  throw SqliteError(cause == ENOSPC || cause == EDQUOT ? SQLITE_FULL : code, file ? file : "",
                    sqlite3_errmsg(connection) + detail);
}

int waitUnlessInterrupted(void * /*context*/, int attempts) {
  try {
    throwIfInterrupted();
  } catch (const JobError &) {
    return 0; // The call fails as busy, and checkSqlite throws the interrupt again.
  }
  std::this_thread::sleep_for(std::chrono::microseconds(200 * std::min(attempts + 1, 50)));
  return 1;
}

// SQLite binds a null pointer as NULL.
const char *bindable(std::string_view bytes) { return bytes.data() ? bytes.data() : ""; }

} // namespace

SqliteError::SqliteError(int code, std::string_view place, std::string_view detail)
    : JobError(describeSqliteFailure(code, place, detail)), code(code) {}

bool SqliteError::meansDamage() const {
  return primaryCode(code) == SQLITE_CORRUPT || primaryCode(code) == SQLITE_NOTADB || code == SQLITE_IOERR_READ ||
         code == SQLITE_IOERR_SHORT_READ || code == SQLITE_IOERR_CORRUPTFS;
}

bool SqliteError::meansFullDisk() const { return primaryCode(code) == SQLITE_FULL; }

void SqliteStatement::Finalize::operator()(sqlite3_stmt *statement) const { sqlite3_finalize(statement); }

void SqliteStatement::bind(int position, int64_t value) {
  checkSqlite(sqlite3_db_handle(handle()), sqlite3_bind_int64(handle(), position, value));
}

void SqliteStatement::bind(int position, std::string_view text) {
  checkSqlite(sqlite3_db_handle(handle()),
              sqlite3_bind_text64(handle(), position, bindable(text), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void SqliteStatement::bind(int position, SqliteBlob blob) {
  checkSqlite(sqlite3_db_handle(handle()),
              sqlite3_bind_blob64(handle(), position, bindable(blob.bytes), blob.bytes.size(), SQLITE_STATIC));
}

bool SqliteStatement::step() {
  const int code = sqlite3_step(handle());
  if (code != SQLITE_ROW && code != SQLITE_DONE)
    checkSqlite(sqlite3_db_handle(handle()), code);
  return code == SQLITE_ROW;
}

void SqliteStatement::run() {
  while (step()) {
  }
}

void SqliteStatement::reset() { sqlite3_reset(handle()); }

int64_t SqliteStatement::integer(int column) const { return sqlite3_column_int64(handle(), column); }

std::string_view SqliteStatement::bytes(int column) const {
  const auto *start = static_cast<const char *>(sqlite3_column_blob(handle(), column));
  return {start, static_cast<size_t>(sqlite3_column_bytes(handle(), column))};
}

bool SqliteStatement::isNull(int column) const { return sqlite3_column_type(handle(), column) == SQLITE_NULL; }

void SqliteDatabase::Close::operator()(sqlite3 *connection) const { sqlite3_close_v2(connection); }

SqliteDatabase::SqliteDatabase(const std::string &path, Mode mode, const char *vfs) {
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE |
                    (mode == Mode::Create ? SQLITE_OPEN_CREATE : 0);
  sqlite3 *opened = nullptr;
  const int code = sqlite3_open_v2(path.c_str(), &opened, flags, vfs);
  connection.reset(opened);
  if (code != SQLITE_OK)
    throw SqliteError(code, path, sqlite3_errstr(code));
  sqlite3_busy_handler(opened, waitUnlessInterrupted, nullptr);
}

void SqliteDatabase::execute(const std::string &sql) {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

SqliteStatement SqliteDatabase::prepare(std::string_view sql) {
  sqlite3_stmt *statement = nullptr;
  check(sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
  return SqliteStatement(statement);
}

void SqliteDatabase::check(int code) const { checkSqlite(handle(), code); }

} // namespace mloadc
