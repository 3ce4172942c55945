#include "runtime/inspect/diff/compare.h"
#include "runtime/inspect/diff/print_diff.h"
#include "runtime/inspect/diff/sources/extract.h"
#include "runtime/inspect/diff/store_diff.h"
#include "runtime/store/location.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "tools/commands.h"
#include "tools/csv_options.h"
#include "tools/named_table.h"
#include "tools/options.h"
#include "tools/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <ranges>

namespace mloadc {
namespace {

/// The exit status for sides that differ, as that of diff(1).
constexpr int sidesDiffer = 1;

struct DiffSettings {
  std::string table;
  std::string otherTable;
  StoreOptions store{.create = false};
  StoreOptions otherStore{.create = false};
  diff::CompareOptions compare;
  bool json = false;

  diff::ExtractOptions extract;
  std::string format;
  std::string mode;
  CsvOptions text;
  bool noHeader = false;

  diff::StoreReading reading() const { return {extract.spelling.rules, compileStoredView}; }
  bool hasFile() const { return !extract.path.empty(); }
  bool describesText() const {
    return text.delimiter || text.nullMarker || noHeader || extract.skippedRecords != 0 ||
           extract.spelling.decimalComma || extract.spelling.hasCenturyBreak || !extract.spelling.dateFormat.empty();
  }
};

void checkDiffSettings(const DiffSettings &settings) {
  const bool hasOther = !settings.otherStore.location.empty() || !settings.otherTable.empty();
  if (settings.hasFile() == hasOther)
    throw JobError("diff needs one thing to compare with; give TABLE FILE, or --with-store STORE", UserError);
  if (settings.table.empty() && (!settings.otherTable.empty() || !settings.compare.key.empty()))
    throw JobError("--with-table and --key go only with a TABLE", UserError);
  if (hasOther && (settings.describesText() || !settings.format.empty() || !settings.mode.empty() ||
                   !settings.extract.columns.empty() || settings.extract.spelling.rules.charset.named))
    throw JobError("the options that describe a file go only with a FILE", UserError);
  const bool text = settings.format == "csv" || settings.format == "vartext";
  if ((text || settings.describesText()) && (!settings.mode.empty() || (!text && !settings.format.empty())))
    throw JobError("some of these options describe text and some FastExport's records; give only one kind", UserError);
}

diff::ExtractOptions extractOptionsOf(const DiffSettings &settings) {
  diff::ExtractOptions options = settings.extract;
  if (options.path == "-")
    options.path = standardInputPath;
  for (const RecordFormatTraits &traits : recordFormats)
    if (!traits.name.empty() && sameName(traits.name, settings.format))
      options.format = traits.format;
  options.csv = !options.format && (settings.format == "csv" || settings.describesText());
  if (settings.text.delimiter)
    options.delimiter = settings.text.style().delimiter;
  if (options.delimiter && std::string_view("\"\r\n").find(*options.delimiter) != std::string_view::npos)
    throw JobError("the delimiter cannot be a quote or a line end", UserError);
  const std::string marker = settings.text.nullMarker.value_or("");
  options.nullMayBeQuoted = marker.size() >= 2 && marker.starts_with('"') && marker.ends_with('"');
  options.nullMarker = options.nullMayBeQuoted ? marker.substr(1, marker.size() - 2) : marker;
  options.hasHeader = !settings.noHeader;
  if (!settings.mode.empty())
    options.indicators = settings.mode == "indicator";
  return options;
}

/// A store that is missing reads as an empty one, and two of those would be the same.
std::unique_ptr<Store> openFilledStore(const StoreOptions &options, std::string_view flag) {
  std::unique_ptr<Store> store = openStore(options);
  // A connection string may hold a password.
  if (store->allTables().empty())
    throw JobError(fmt::format("{} is missing or has no tables; check {}",
                               isConnectionString(options.location) ? "the database" : "the store " + options.location,
                               flag),
                   UserError);
  return store;
}

/// A database has many spellings, but only one holder of each lock.
bool isOneStore(const DiffSettings &settings, Store &store, Store &other) {
  if (!store.isServer() || !other.isServer()) {
    std::error_code absent;
    return std::filesystem::equivalent(settings.store.location, settings.otherStore.location, absent);
  }
  const std::string name = fmt::format("diff {}", std::random_device()());
  const std::unique_ptr<Lock> held = store.tryLock(name);
  return held && !other.tryLock(name);
}

int compareOneTable(const DiffSettings &settings, diff::RowSource &left, diff::RowSource &right,
                    const diff::SideNames &sides) {
  diff::checkIgnoredColumns(settings.compare, std::vector{left.table(), right.table()});
  const auto isIgnored = [&](const Column &column) {
    return std::ranges::any_of(settings.compare.ignored, [&](const auto &name) { return sameName(name, column.name); });
  };
  if (std::ranges::all_of(left.table().columns, isIgnored))
    throw JobError(fmt::format("--ignore leaves no column of {} to compare", left.table().name.text()), UserError);
  const diff::TableDiff result = diff::compareRows(left, right, settings.compare);
  fmt::print("{}", settings.json ? diff::diffsAsJson({&result, 1}) : diff::diffAsText(result, sides));
  return result.isSame() ? Success : sidesDiffer;
}

const diff::SideNames storeSides{"this store", "the other store"};

int compareStores(const DiffSettings &settings, Store &store, Store &other) {
  const auto show = [&](const diff::TableDiff &table) {
    const bool isLong = table.state == diff::TableDiff::State::Compared && !table.isSame();
    if (!settings.json)
      fmt::print("{}{}", diff::diffAsText(table, storeSides), isLong ? "\n" : "");
  };
  const auto [tables, failure] = diff::compareStores(store, other, settings.reading(), settings.compare, show);
  const size_t same = std::ranges::count_if(tables, &diff::TableDiff::isSame);
  fmt::print("{}", settings.json ? diff::diffsAsJson(tables)
                                 : fmt::format("{} of {} table(s) are the same.\n", same, tables.size()));
  return std::max(failure, same == tables.size() ? Success : sidesDiffer);
}

int runDiff(const DiffSettings &settings) {
  checkDiffSettings(settings);
  const std::unique_ptr<Store> store = openFilledStore(settings.store, "--store");
  const std::unique_ptr<Store> otherStore =
      settings.otherStore.location.empty() ? nullptr : openFilledStore(settings.otherStore, "--with-store");
  const bool hasOneStore = !otherStore || isOneStore(settings, *store, *otherStore);
  if (otherStore && hasOneStore && settings.otherTable.empty())
    throw JobError("--with-store names the very store that it is to be compared with; name the first with --store, "
                   "which is otherwise $MLOADC_STORE or ./mloadc.store",
                   UserError);
  if (settings.table.empty())
    return compareStores(settings, *store, *otherStore);

  const TableName name = tableNamed(*store, settings.table);
  diff::checkUnambiguous(*store, name);
  const diff::OpenSide left(*store, name, settings.reading());
  if (settings.hasFile())
    return compareOneTable(settings, *left.rows, *diff::openExtract(extractOptionsOf(settings), left.rows->table()),
                           {"the table", "the file"});
  Store &other = otherStore ? *otherStore : *store;
  if (settings.otherTable.empty() && !other.findTable(name))
    throw JobError(fmt::format("the other store has no table {}; if it has another name there, give that with "
                               "--with-table",
                               name.text()),
                   UserError);
  const TableName otherName = settings.otherTable.empty() ? name : tableNamed(other, settings.otherTable);
  if (hasOneStore && otherName == name)
    throw JobError(fmt::format("--with-table names {} itself", name.text()), UserError);
  diff::checkUnambiguous(other, otherName);
  const diff::OpenSide right(other, otherName, settings.reading());
  return compareOneTable(settings, *left.rows, *right.rows,
                         otherStore ? storeSides : diff::SideNames{"this table", "the other table"});
}

void addColumnListOption(Command &command, const std::string &flag, const std::string &help,
                         std::vector<std::string> &names) {
  command.option(flag, "COLUMN,...", help, [&names](const std::string &list) {
    // The comma makes an empty list one empty name.
    for (const auto part : std::views::split(list.empty() ? "," : std::string_view(list), ',')) {
      const std::string_view name = withoutOuterSpace({part.begin(), part.end()});
      if (name.empty())
        throw JobError("a column's name is empty", UserError);
      names.emplace_back(name);
    }
  });
}

void addExtractOptions(Command &command, DiffSettings &settings) {
  diff::ExtractOptions &extract = settings.extract;
  diff::Spelling &spelling = extract.spelling;
  command.group("For a file");
  command.choice("--format", "Its form (default: csv, fastload or binary, as its first bytes tell)",
                 {"csv", "vartext", "fastload", "binary", "unformat"}, settings.format);
  addColumnListOption(command, "--columns", "Its columns in their order, if it has no header (default: the table's)",
                      extract.columns);
  command.option("--charset", "NAME", "Its character set (default: UTF8 for text)",
                 [&](const std::string &name) { spelling.rules.charset = charsetNamed(name); });
  command.choice("--mode", "FastExport's MODE (default: whichever fits)", {"indicator", "record"}, settings.mode);
  command.group("For CSV and vartext");
  command.option("--delimiter", "TEXT", "One character, or \\t (default: that of the header; | for vartext)",
                 [&](const std::string &text) { settings.text.delimiter = text; });
  command.option("--null", "TEXT", "What stands for NULL (default: nothing); '\"\"' if that is in quotes too",
                 [&](const std::string &text) { settings.text.nullMarker = text; });
  command.flag("--no-header", "The CSV starts with a row, and has the table's columns in their order",
               settings.noHeader);
  command.number("--skip", "Pass over so many lines first, such as a title", 0, UINT32_MAX,
                 [&](uint64_t count) { extract.skippedRecords = count; });
  command.flag("--decimal-comma", "Numbers are written as 2,5", spelling.decimalComma);
  command.option("--date-format", "FORMAT", "Of dates that are not YYYY-MM-DD (default: each column's FORMAT)",
                 spelling.dateFormat);
  command.number("--century-break", "Two-digit years below this are 20xx (default: they are refused)", 0, 100,
                 [&](uint64_t year) {
                   spelling.rules.centuryBreak = year;
                   spelling.hasCenturyBreak = true;
                 });
}

} // namespace

void addDiffCommand(Command &program) {
  Command command = program.subcommand("diff", "Compare a table's rows with a file's, or with another store's");
  auto &settings = command.state<DiffSettings>();
  command.positional("TABLE", "The table or view, as database.table (default: every table, with --with-store)",
                     settings.table, false);
  command.positional("FILE", "CSV or FastExport's records; - is standard input", settings.extract.path, false);
  addStoreOption(command, settings.store);
  command.option("--with-store", "STORE", "Compare with this folder or PostgreSQL database",
                 [&](const std::string &location) {
                   if (location.empty())
                     throw JobError("the store's name is empty", UserError);
                   settings.otherStore.location = location;
                 });
  command.option("--with-table", "TABLE", "Compare with a table of another name", settings.otherTable);
  addColumnListOption(command, "--ignore", "Leave out these columns; may be repeated", settings.compare.ignored);
  addColumnListOption(command, "--key", "Pair rows by these columns (default: a unique index)", settings.compare.key);
  command.number("--samples", "How many rows to show of each kind of difference (default: 10)", 0, 1000,
                 [&](uint64_t count) { settings.compare.samples = count; });
  command.flag("--json", "Write the result as JSON", settings.json);
  addTimeZoneOption(command, settings.extract.spelling.rules);
  addResourceOptions(command, settings.compare.resources);
  addExtractOptions(command, settings);
  command.footer("The exit status is 0 if the rows are the same, 1 if they differ, and 8 or 12 if they could not be "
                 "compared.\n\n"
                 "Examples:\n"
                 "  mloadc diff shop.item from_teradata.csv --ignore loaded_at\n"
                 "  mloadc diff shop.item from_fastexport.dat --json\n"
                 "  mloadc diff --with-store postgresql:///warehouse");
  command.action([&] { return runDiff(settings); });
}

} // namespace mloadc
