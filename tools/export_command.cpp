#include "runtime/inspect/export/export.h"
#include "runtime/inspect/export/export_records.h"
#include "runtime/inspect/export/standard_ddl.h"
#include "runtime/query/snapshot.h"
#include "runtime/support/errors.h"
#include "runtime/support/output_file.h"
#include "tools/commands.h"
#include "tools/csv_options.h"
#include "tools/named_table.h"
#include "tools/options.h"
#include "tools/plain_sql.h"
#include "tools/views.h"

#include <fmt/core.h>

#include <filesystem>

namespace mloadc {
namespace {

struct ExportSettings {
  std::string table;
  std::string format = "csv";
  std::string output;
  std::string ddlFile;
  bool sorted = false;
  CsvOptions text;
  PlainSqlSettings session;

  ExportScan scan() const { return {session.job.resources, sorted}; }
};

void checkExportOptions(const ExportSettings &settings) {
  if (settings.format != "csv" && !settings.text.nullMarker.value_or("").empty())
    throw JobError("--null goes only with --format csv", UserError);
  if (settings.format != "csv" && settings.text.spreadsheet)
    throw JobError("--spreadsheet goes only with --format csv", UserError);
  if (settings.format != "csv" && !settings.ddlFile.empty())
    throw JobError("--ddl goes only with --format csv; the other formats write Teradata's DDL beside their -o FILE",
                   UserError);
  if (settings.ddlFile == "-" && settings.output.empty())
    throw JobError("--ddl - and the rows would both go to standard output; send the rows to a file with -o", UserError);
  if (!settings.ddlFile.empty() && !settings.output.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(settings.ddlFile)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(settings.output)))
    throw JobError("--ddl and -o name the same file", UserError);
  if (settings.format == "fastload" && settings.text.delimiter)
    throw JobError("--delimiter goes only with --format csv or vartext", UserError);
}

void writeCsv(TableReader &reader, const ExportSettings &settings) {
  const CsvStyle style = settings.text.style();
  const Compression compression = compressionPromisedBy(settings.output);
  std::optional<OutputFile> file;
  if (!settings.output.empty())
    file.emplace(settings.output);
  RowStream out(file ? file->stream() : stdout, compression);
  exportCsv(reader, style, settings.scan(), out);
  if (file)
    file->commit();
}

void writeRows(TableReader &reader, const ExportSettings &settings) {
  std::optional<OutputFile> ddl;
  if (!settings.ddlFile.empty() && settings.ddlFile != "-")
    ddl.emplace(settings.ddlFile);
  if (settings.format == "csv")
    writeCsv(reader, settings);
  else
    exportRecords(reader, {.format = settings.format == "vartext" ? RecordFormat::VarText : RecordFormat::FastLoad,
                           .delimiter = settings.text.delimiter.value_or("|"),
                           .path = settings.output,
                           .scan = settings.scan()});
  if (ddl) {
    ddl->write(standardDdl(reader.table()));
    ddl->commit();
  } else if (settings.ddlFile == "-") {
    fmt::print("{}", standardDdl(reader.table()));
  }
}

class ExportedAnswer final : public AnswerSink {
public:
  explicit ExportedAnswer(const ExportSettings &settings) : settings(settings) {}

  void showRows(TableReader &rows) override { writeRows(rows, settings); }
  void showText(std::string_view) override { throw JobError("this statement has no rows to export", UserError); }

private:
  const ExportSettings &settings;
};

int exportTable(ExportSettings &settings) {
  checkExportOptions(settings);
  if (isOneQuery(settings.table)) {
    ExportedAnswer answer(settings);
    return runPlainSql(settings.table, settings.session, answer);
  }
  settings.session.job.store.create = false;
  const auto store = openStore(settings.session.job.store);
  writeRows(*openForReading(*store, tableNamed(*store, settings.table), compileStoredView), settings);
  return 0;
}

} // namespace

void addExportCommand(Command &program) {
  Command command = program.subcommand("export", "Write a table or a query exactly, as CSV or as the input of a load");
  auto &settings = command.state<ExportSettings>();
  command.positional("TABLE", "The table, as database.table; or a SELECT in Teradata's SQL", settings.table);
  command.choice("--format", "The form of the rows (default: csv)", {"csv", "vartext", "fastload"}, settings.format);
  command.option("-o,--output", "FILE",
                 "Write to FILE, not to standard output; compressed if it ends in .gz or .zst. With vartext and "
                 "fastload, also write the DDL to FILE.sql "
                 "and a script that loads the rows back to FILE.mload",
                 settings.output);
  command.flag("--sorted", "Order the rows by all columns, so that the same rows give the same bytes", settings.sorted);
  command.option("--ddl", "FILE",
                 "Also write the columns of the CSV as a CREATE TABLE in standard SQL; - is standard output",
                 settings.ddlFile);
  addCsvOptions(command, settings.text, "What stands for NULL in csv (default: nothing)",
                "The delimiter of csv (default: a comma; \\t is the tab) or of vartext (default: |)");
  addStoreOption(command, settings.session.job.store);
  addResourceOptions(command, settings.session.job.resources);
  command.group("For a query");
  addPlainSqlOptions(command, settings.session);
  command.footer("Examples:\n  mloadc export shop.item --null '?' > item.csv\n"
                 "  mloadc export shop.item --sorted --ddl item.sql -o item.csv\n"
                 "  mloadc export shop.item --format fastload -o item.dat");
  command.action([&] { return exportTable(settings); });
}

} // namespace mloadc
