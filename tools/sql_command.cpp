#include "runtime/inspect/sqlite/select.h"
#include "runtime/output/visible_text.h"
#include "runtime/support/errors.h"
#include "runtime/support/warning.h"
#include "tools/commands.h"
#include "tools/csv_options.h"
#include "tools/named_table.h"
#include "tools/options.h"
#include "tools/views.h"

#include <fmt/core.h>
#include <regex>

namespace mloadc {
namespace {

struct SqlSettings {
  std::string query;
  TableOutputOptions output;
  std::set<std::string> silencedWarnings;
  StoreOptions store;
};

/// Whether it has a word that Teradata's SQL has and SQLite's has not.
bool isPlainlyTeradata(const std::string &sql) {
  static const std::regex words(
      R"(^\s*(SEL|SHOW|HELP|LOCKING|MERGE|INS|INSERT|UPD|UPDATE|DEL|DELETE|CREATE|DROP|EXEC)\b|)"
      R"(\b(QUALIFY|TOP\s+\d|SAMPLE\s+[.\d]|MINUS|DATE\s*'|INTERVAL\s*'|EXTRACT\s*\(|FORMAT\s*'|)"
      R"(ADD_MONTHS|ZEROIFNULL|OREPLACE|TO_CHAR|LIKE\s+(ANY|ALL)|SYS_CALENDAR))",
      std::regex::icase);
  return std::regex_search(sql, words);
}

int answerSql(SqlSettings &settings) {
  settings.store.create = false;
  const auto printer = settings.output.printer();
  WarningCollector warnings;
  try {
    answerSelect(*openStore(settings.store), compileStoredView, settings.query, *printer);
  } catch (const DatabaseError &error) {
    throw withTableAdvice(error);
  } catch (const JobError &error) {
    if (!isPlainlyTeradata(settings.query))
      throw;
    throw JobError(
        fmt::format("{}. `mloadc sql` takes SQLite's dialect; for Teradata's, use `mloadc query`", error.what()),
        error.returnCode);
  }
  for (const JobWarning &warning : warnings.take("the query"))
    if (!settings.silencedWarnings.contains(warning.kind))
      fmt::print(stderr, "mloadc: warning: {} [{}]\n", withVisibleControls(warning.message), warning.kind);
  return 0;
}

} // namespace

void addSqlCommand(Command &program) {
  Command command = program.subcommand("sql", "Answer a SELECT, in SQLite's dialect, over any database.table");
  auto &settings = command.state<SqlSettings>();
  command.positional("QUERY", "One SELECT", settings.query);
  addTableOutputOptions(command, settings.output);
  addWarningOption(command, settings.silencedWarnings);
  addStoreOption(command, settings.store);
  command.footer("Examples:\n"
                 "  mloadc sql 'SELECT ErrorCode, count(*) FROM shop.ET_item GROUP BY 1'\n"
                 "  mloadc sql --csv \"SELECT TableName FROM DBC.TablesV WHERE DatabaseName = 'shop'\"");
  command.action([&] { return answerSql(settings); });
}

} // namespace mloadc
