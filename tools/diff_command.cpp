#include "runtime/inspect/diff/compare.h"
#include "runtime/inspect/diff/print_diff.h"
#include "runtime/inspect/diff/sources/extract.h"
#include "runtime/inspect/diff/sources/table_rows.h"
#include "runtime/query/snapshot.h"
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
#include <set>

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

/// A mistyped name would leave a column in that the user believes to be out.
void checkIgnoredColumns(const DiffSettings &settings, std::span<const Table> tables) {
  for (const std::string &name : settings.compare.ignored)
    if (std::ranges::none_of(tables, [&](const Table &table) { return table.findColumn(name).has_value(); }))
      throw JobError(fmt::format("--ignore names {}, but neither side has such a column", name), UserError);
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

/// By `TableName::key`: the names that PostgreSQL has in several letter cases. A store reads only one table by each.
std::set<std::string> ambiguousNamesOf(Store &store) {
  std::set<std::string> seen, ambiguous;
  for (const Table &table : store.allTables())
    if (!seen.insert(table.name.key()).second)
      ambiguous.insert(table.name.key());
  return ambiguous;
}

constexpr std::string_view ambiguousName =
    "several tables of the database have this name, in different letter cases; rename all but one";

void checkUnambiguous(Store &store, const TableName &name) {
  if (ambiguousNamesOf(store).contains(name.key()))
    throw JobError(fmt::format("cannot compare {}: {}", name.text(), ambiguousName), UserError);
}

/// A table or view, for as long as it is compared.
struct OpenSide {
  OpenSide(Store &store, const TableName &name, const DiffSettings &settings)
      : reader(openForReading(store, name, compileStoredView)),
        rows(diff::rowsOfTable(*reader, settings.extract.spelling.rules)) {}

  std::shared_ptr<TableReader> reader;
  std::unique_ptr<diff::RowSource> rows;
};

int compareOneTable(const DiffSettings &settings, diff::RowSource &left, diff::RowSource &right,
                    const diff::SideNames &sides) {
  checkIgnoredColumns(settings, std::vector{left.table(), right.table()});
  const auto isIgnored = [&](const Column &column) {
    return std::ranges::any_of(settings.compare.ignored, [&](const auto &name) { return sameName(name, column.name); });
  };
  if (std::ranges::all_of(left.table().columns, isIgnored))
    throw JobError(fmt::format("--ignore leaves no column of {} to compare", left.table().name.text()), UserError);
  const diff::TableDiff result = diff::compareRows(left, right, settings.compare);
  fmt::print("{}", settings.json ? diff::diffsAsJson({&result, 1}) : diff::diffAsText(result, sides));
  return result.isSame() ? Success : sidesDiffer;
}

/// Those that users made, by `TableName::key`. A load's own tables, such as its error tables, are left out.
/// An ambiguous name stays in, whatever it reaches, since it may hide a table.
std::map<std::string, Table> userTablesOf(Store &store, const std::set<std::string> &ambiguous) {
  std::map<std::string, Table> tables;
  for (const Table &table : store.allTables())
    if ((table.kind == ObjectKind::Table && table.role == TableRole::User && !table.serverView) ||
        ambiguous.contains(table.name.key()))
      tables[table.name.key()] = table;
  return tables;
}

const diff::SideNames storeSides{"this store", "the other store"};

/// A table that cannot be read raises `status`, and does not stop the others.
diff::TableDiff compareInBoth(const DiffSettings &settings, const TableName &name, Store &store, Store &other,
                              int &status) {
  const auto failed = [&](const std::exception &error, int code) {
    status = std::max(status, code);
    return diff::TableDiff{.table = name.text(), .state = diff::TableDiff::State::Failed, .error = error.what()};
  };
  try {
    const OpenSide left(store, name, settings);
    const OpenSide right(other, name, settings);
    return diff::compareRows(*left.rows, *right.rows, settings.compare);
  } catch (const JobError &error) {
    return failed(error, std::max<int>(error.returnCode, UserError));
  } catch (const DatabaseError &error) {
    return failed(error, UserError);
  }
}

int compareStores(const DiffSettings &settings, Store &store, Store &other) {
  std::set<std::string> ambiguous = ambiguousNamesOf(store);
  ambiguous.merge(ambiguousNamesOf(other));
  const std::map<std::string, Table> left = userTablesOf(store, ambiguous);
  const std::map<std::string, Table> right = userTablesOf(other, ambiguous);
  std::vector<Table> tables;
  std::map<std::string, TableName> names;
  for (const auto *side : {&left, &right})
    for (const auto &[key, table] : *side) {
      tables.push_back(table);
      names.emplace(key, table.name);
    }
  if (names.empty())
    throw JobError("neither store has a table to compare; name a view or an error table as TABLE", UserError);
  checkIgnoredColumns(settings, tables);

  int status = ambiguous.empty() ? Success : UserError;
  std::vector<diff::TableDiff> results;
  for (const auto &[key, name] : names) {
    using enum diff::TableDiff::State;
    if (ambiguous.contains(key))
      results.push_back({.table = name.text(), .state = Failed, .error = std::string(ambiguousName)});
    else if (left.contains(key) && right.contains(key))
      results.push_back(compareInBoth(settings, name, store, other, status));
    else
      results.push_back({.table = name.text(), .state = left.contains(key) ? OnlyLeft : OnlyRight});
    const bool isLong = results.back().state == Compared && !results.back().isSame();
    if (!settings.json)
      fmt::print("{}{}", diff::diffAsText(results.back(), storeSides), isLong ? "\n" : "");
  }
  const size_t same = std::ranges::count_if(results, &diff::TableDiff::isSame);
  fmt::print("{}", settings.json ? diff::diffsAsJson(results)
                                 : fmt::format("{} of {} table(s) are the same.\n", same, results.size()));
  return std::max(status, same == results.size() ? Success : sidesDiffer);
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
  checkUnambiguous(*store, name);
  const OpenSide left(*store, name, settings);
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
  checkUnambiguous(other, otherName);
  const OpenSide right(other, otherName, settings);
  return compareOneTable(settings, *left.rows, *right.rows,
                         otherStore ? storeSides : diff::SideNames{"this table", "the other table"});
}

void addColumnListOption(Command &command, const std::string &flag, const std::string &help,
                         std::vector<std::string> &names) {
  command.option(flag, "COLUMN,...", help, [&names](const std::string &list) {
    const std::string ended = list + ",";
    for (size_t start = 0, end = 0; (end = ended.find(',', start)) != std::string::npos; start = end + 1) {
      const std::string_view name = withoutOuterSpace(std::string_view(ended).substr(start, end - start));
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
