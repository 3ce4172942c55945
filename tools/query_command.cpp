#include "runtime/inspect/export/export.h"
#include "runtime/inspect/export/result_printer.h"
#include "tools/commands.h"
#include "tools/csv_options.h"
#include "tools/plain_sql.h"

namespace mloadc {
namespace {

struct QuerySettings {
  std::string sql = "-";
  TableOutputOptions output;
  PlainSqlSettings session;
};

class TerminalAnswers final : public AnswerSink {
public:
  explicit TerminalAnswers(const QuerySettings &settings) : settings(settings) {}

  void showRows(TableReader &rows) override {
    if (settings.output.csv) {
      RowStream out(stdout);
      exportCsv(rows, settings.output.text.style(), {.resources = settings.session.job.resources}, out);
    } else {
      printRows(rows, *settings.output.printer());
    }
  }

  void showText(std::string_view text) override {
    ByteBuffer bytes;
    bytes.append(text.data(), text.size());
    RowStream(stdout).write(bytes);
  }

private:
  const QuerySettings &settings;
};

} // namespace

void addQueryCommand(Command &program) {
  Command command = program.subcommand("query", "Run Teradata SQL: SELECT, DML or DDL");
  auto &settings = command.state<QuerySettings>();
  command.positional("SQL", "The statements (default: those on standard input)", settings.sql, false);
  addTableOutputOptions(command, settings.output);
  addStoreOption(command, settings.session.job.store);
  addResourceOptions(command, settings.session.job.resources);
  addPlainSqlOptions(command, settings.session);
  command.footer("It stops at the first statement that fails, with the status 12; or 8 if mloadc cannot take it.\n\n"
                 "Examples:\n"
                 "  mloadc query 'SEL TOP 10 * FROM shop.item ORDER BY price DESC'\n"
                 "  mloadc query --database shop < merge.sql");
  command.action([&] {
    TerminalAnswers answers(settings);
    return runPlainSql(settings.sql, settings.session, answers);
  });
}

} // namespace mloadc
