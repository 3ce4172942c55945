#include "runtime/inspect/diff/sources/delimited_rows.h"

#include "runtime/input/likely_cause.h"
#include "runtime/inspect/diff/sources/batch_builder.h"
#include "runtime/inspect/diff/sources/csv_splitter.h"
#include "runtime/support/errors.h"
#include "runtime/values/characters.h"
#include "runtime/values/display.h"

#include <fmt/core.h>

#include <atomic>

namespace mloadc::diff {
namespace {

constexpr std::string_view usualCsvDelimiters = ",;\t|";
constexpr size_t shownValueBytes = 60;

std::string delimiterName(char delimiter) { return delimiter == '\t' ? "a tab" : quotedForMessage({&delimiter, 1}, 1); }

/// The flag that would have a value read, or else what it should look like.
std::string adviceOnValue(std::string_view text, const Type &type, Reading reading, bool decimalComma) {
  if (reading == Reading::TwoDigitYear)
    return "--century-break 50 reads the years below 50 as 20xx, and the others as 19xx";
  if (text == "?" || text == "\\N" || sameName(text, "NULL") || sameName(text, "NA"))
    return fmt::format("if that stands for NULL, add --null '{}'", text);
  if (text.size() > 1 && text.find_first_not_of('-') == std::string_view::npos)
    return "if that is the line below BTEQ's titles, remove it, or export under `.SET TITLEDASHES OFF`";
  if (hasDate(type) && text.size() == 8 && text[2] == '/' && text[5] == '/')
    return "give the order of its parts, as with --date-format YY/MM/DD, which is Teradata's, and a --century-break";
  if (hasDate(type))
    return "give the form of its dates, as with --date-format DD/MM/YYYY, and write times as 23:59:59";
  if (!type.isNumeric() && !type.isServerNumber())
    return "write it as `mloadc export` does";
  if (!decimalComma && text.find(',') != std::string_view::npos && text.find('.') == std::string_view::npos)
    return "if that is a decimal comma, add --decimal-comma, and otherwise write numbers without separators";
  return "write numbers without separators, currency or other marks";
}

class DelimitedRows final : public RowSource {
public:
  DelimitedRows(std::unique_ptr<ExtractFile> opened, const ExtractOptions &options, const Table &compared)
      : file(std::move(opened)), options(options), compared(compared), hasQuotes(!options.format),
        hasHeader(hasQuotes && options.hasHeader && options.columns.empty()), rules(options.spelling.rules) {
    chooseCharset();
    chooseFraming(options.delimiter.value_or(hasQuotes ? ',' : '|'), 0);
    file->skipBytes(framing.openingMark);
    skipOpeningRecords();
    std::vector<std::string> names = hasHeader ? takeHeader() : fieldNames(options, compared);
    if (!hasHeader)
      studyFirstRow(names.size());
    chooseFraming(delimiter, names.size());
    definition = tableOfExtract(compared, names);
  }

  const Table &table() const override { return definition; }

  void read(std::span<const WantedColumn> wanted, unsigned threads, ThreadConsumer consume) override {
    for (const WantedColumn &column : wanted)
      readers.push_back({column.position, ValueReader(column.type, options.spelling)});
    const auto addRow = [&](std::string_view record, BatchBuilder &builder) { addRecord(record, builder); };
    file->readRows(framing, wanted, threads, addRow, consume);
  }

  std::vector<std::string> notes() const override {
    if (emptyRecords == 0)
      return {};
    return {fmt::format("{} record(s) of the file are empty, and count as rows of NULLs.", emptyRecords.load())};
  }

private:
  struct FieldReader {
    size_t field;
    ValueReader reader;
  };

  void chooseCharset() {
    if (rules.charset.named)
      return;
    const bool wide = file->head().starts_with("\xFF\xFE") || file->head().starts_with("\xFE\xFF");
    rules.charset = *findCharset(wide ? "UTF16" : "UTF8");
  }

  /// A framing must know the delimiter and the number of fields to tell which line ends are inside quotes.
  void chooseFraming(char chosenDelimiter, size_t fieldCount) {
    delimiter = chosenDelimiter;
    spec = {.file = file->name(),
            .format = RecordFormat::VarText,
            .formatGiven = true,
            .fields = {fieldCount, {.type = Type::text(TypeKind::VarChar, maxRecordBytes / 4)}},
            .delimiter = {delimiter},
            .quote = hasQuotes ? QuoteMode::Optional : QuoteMode::No};
    framing = Framing::choose(spec, rules, start, true).value();
    if (const std::string cause = findCertainMisreading({spec, rules, framing}, start); !cause.empty())
      throw JobError(fmt::format("cannot read {}: {}", file->name(), cause), UserError);
    text.emplace(rules.charset, framing.bigEndian);
  }

  void skipOpeningRecords() {
    while (const std::optional<Frame> frame = file->peek(framing)) {
      if (file->nextNumber() > options.skippedRecords && !(hasHeader && frame->record.empty()))
        return;
      file->take(*frame);
    }
    if (file->nextNumber() <= options.skippedRecords)
      throw JobError(fmt::format("--skip {} passes the end of {}, which has {} record(s)", options.skippedRecords,
                                 file->name(), file->nextNumber() - 1),
                     UserError);
  }

  /// Nothing for a record that this delimiter cannot split.
  std::vector<std::string> trimmedFields(std::string_view record, char candidate) const {
    Scratch scratch;
    std::vector<CsvField> fields;
    try {
      splitCsv(text->utf8Of(record, scratch), candidate, hasQuotes, fields, scratch);
    } catch (const BrokenRecord &) {
      return {};
    }
    std::vector<std::string> trimmed;
    trimmed.reserve(fields.size());
    for (const CsvField &field : fields)
      trimmed.emplace_back(withoutOuterBlanks(field.text));
    return trimmed;
  }

  /// How many of the table's columns a record names, by the delimiter that gives the most.
  std::pair<size_t, char> namedColumns(std::string_view record) const {
    std::pair<size_t, char> best{0, delimiter};
    for (const char candidate : options.delimiter ? std::string_view(&delimiter, 1) : usualCsvDelimiters) {
      const size_t named = std::ranges::count_if(trimmedFields(record, candidate), [&](const std::string &name) {
        return compared.findColumn(name).has_value();
      });
      if (named > best.first)
        best = {named, candidate};
    }
    return best;
  }

  std::vector<std::string> takeHeader() {
    const std::optional<Frame> header = file->peek(framing);
    if (!header)
      throw JobError(fmt::format("{} has no header; if it is an extract of no rows, add --no-header", file->name()),
                     UserError);
    const auto [named, bestDelimiter] = namedColumns(header->record);
    if (named == 0)
      failWithoutHeader(*header);
    delimiter = bestDelimiter;
    std::vector<std::string> names = trimmedFields(header->record, delimiter);
    // Some programs end each line with the delimiter.
    while (names.back().empty())
      names.pop_back();
    for (auto name = names.begin(); name != names.end(); ++name)
      if (!name->empty() && std::any_of(names.begin(), name, [&](const auto &other) { return sameName(*name, other); }))
        file->failAt(file->nextNumber(),
                     fmt::format("the header has {} twice", quotedForMessage(*name, shownValueBytes)));
    spareFields = trimmedFields(header->record, delimiter).size() - names.size();
    file->take(*header);
    return names;
  }

  // What comes before a header may be a title, or may be rows. So it is skipped only if the user says so.
  [[noreturn]] void failWithoutHeader(const Frame &first) {
    constexpr uint64_t longestTitle = 50;
    const uint64_t number = file->nextNumber();
    Scratch scratch;
    std::string shown;
    try {
      shown = quotedForMessage(text->utf8Of(first.record, scratch), shownValueBytes);
    } catch (const BrokenRecord &broken) {
      file->failAt(number, broken.what());
    }
    std::optional<Frame> frame = first;
    while (frame && file->nextNumber() < number + longestTitle && namedColumns(frame->record).first == 0) {
      file->take(*frame);
      frame = file->peek(framing);
    }
    const std::string advice =
        frame && namedColumns(frame->record).first != 0
            ? fmt::format("the header seems to be record {}, so pass over the title with --skip {}", file->nextNumber(),
                          file->nextNumber() - 1)
            : "add --no-header if the file has none, --delimiter if it has an unusual one, or --format for records";
    throw JobError(fmt::format("record {} of {} should be a header, but names no column of {}: {}; {}", number,
                               file->name(), compared.name.text(), shown, advice),
                   UserError);
  }

  /// Finds the delimiter that gives it the right number of values, and whether its lines end with that.
  void studyFirstRow(size_t fieldCount) {
    const std::optional<Frame> first = file->peek(framing);
    const bool isSettled = options.delimiter || !hasQuotes || fieldCount == 1;
    for (const char candidate : isSettled ? std::string_view(&delimiter, 1) : usualCsvDelimiters) {
      const std::vector<std::string> fields = trimmedFields(first ? first->record : "", candidate);
      if (fields.size() == fieldCount || (fields.size() == fieldCount + 1 && fields.back().empty())) {
        spareFields = fields.size() - fieldCount;
        delimiter = candidate;
        return;
      }
    }
  }

  void checkFieldCount(std::span<const CsvField> fields) const {
    const size_t wanted = definition.columns.size();
    const auto isAbsent = [](const CsvField &field) { return field.text.empty(); };
    if (fields.size() == wanted + spareFields && std::ranges::all_of(fields.subspan(wanted), isAbsent))
      return;
    if (spareFields != 0 && fields.size() >= wanted)
      throw BrokenRecord(fmt::format("it does not end as the first line does, with {} and no value after it",
                                     delimiterName(delimiter)));
    const std::string_view advice = !hasHeader ? "check --delimiter, or name the file's columns with --columns"
                                    : fields.size() > wanted ? "a value that holds the delimiter must be in quotes"
                                                             : "remove any line that is not a row";
    throw BrokenRecord(fmt::format("it has {} value(s) with {} between them, but {} {} column(s); {}", fields.size(),
                                   delimiterName(delimiter), hasHeader ? "the header names" : "should have", wanted,
                                   advice));
  }

  bool isNull(const CsvField &field, const ValueReader &reader, Scratch &scratch) const {
    const Type &type = reader.type;
    // Most values are plainly not: the marker has another length, and there are no blanks to pass over.
    if (const std::string_view whole = field.text;
        whole.size() > options.nullMarker.size() && whole.front() != ' ' && whole.back() != ' ')
      return false;
    // Text may be empty, or may look like the marker, and is then in quotes.
    if (type.isCharacter() && (!type.isServerType() || type.repertoire == Repertoire::Unicode)) {
      // BTEQ pads the marker as it does a value.
      const bool mayBePadded = type.kind == TypeKind::Char && !options.nullMarker.empty();
      return (!field.quoted || options.nullMayBeQuoted) &&
             (mayBePadded ? withoutTrailing(field.text) : field.text) == options.nullMarker;
    }
    const std::string_view trimmed = withoutOuterBlanks(field.text);
    if (type.isBytes() && field.quoted && !options.nullMayBeQuoted)
      return false;
    if (trimmed.empty() || trimmed != options.nullMarker)
      return trimmed.empty();
    // A marker such as -1 is a value too, and quotes tell which is meant.
    Value value;
    return !field.quoted || options.nullMayBeQuoted ||
           reader.read(field.text, isAscii(field.text), value, scratch) != Reading::Exact;
  }

  void addRecord(std::string_view bytes, BatchBuilder &builder) {
    const bool ascii = rules.charset.needsNoDecoding() && isAscii(bytes);
    const std::string_view record = ascii ? bytes : text->utf8Of(bytes, builder.scratch);
    // With one column, an empty line is how a NULL is written.
    if (definition.columns.size() > 1 && withoutTrailing(record).empty() && (delimiter != ' ' || record.empty()))
      return;
    thread_local std::vector<CsvField> fields;
    splitCsv(record, delimiter, hasQuotes, fields, builder.scratch);
    checkFieldCount(fields);
    if (record.size() + 1 == fields.size())
      ++emptyRecords;
    for (size_t column = 0; column < readers.size(); ++column) {
      const auto &[position, reader] = readers[column];
      const CsvField &field = fields[position];
      Value value;
      value.null = isNull(field, reader, builder.scratch);
      const Reading reading = value.null ? Reading::Exact : reader.read(field.text, ascii, value, builder.scratch);
      if (reading == Reading::Exact)
        builder.set(column, value);
      else if (reading == Reading::Misfit)
        builder.setMisfit(column, reader.type.isCharacter() ? field.text : withoutOuterBlanks(field.text));
      else
        failValue(withoutOuterBlanks(field.text), definition.columns[position], reading);
    }
    builder.endRow();
  }

  [[noreturn]] void failValue(std::string_view value, const Column &column, Reading reading) const {
    const Type &type = column.type;
    const std::string problem =
        reading == Reading::TwoDigitYear
            ? "whose year has two digits"
            : fmt::format("which is no {}", type.isServerType() ? type.serverName : toSql(type));
    const std::string advice = sameName(value, column.name)
                                   ? "this record seems to be a header"
                                   : adviceOnValue(value, type, reading, options.spelling.decimalComma);
    throw BrokenRecord(fmt::format("column {} has {}, {}; {}", column.name, quotedForMessage(value, shownValueBytes),
                                   problem, advice));
  }

  const std::unique_ptr<ExtractFile> file;
  const std::string start{file->head().substr(0, headBytes)};
  const ExtractOptions options;
  const Table compared;
  const bool hasQuotes;
  const bool hasHeader;
  DataRules rules;
  char delimiter = ',';
  InputSpec spec; ///< the framing borrows it
  Framing framing;
  std::optional<ExtractText> text;
  Table definition;
  size_t spareFields = 0; ///< empty ones that follow the last column
  std::vector<FieldReader> readers;
  std::atomic<uint64_t> emptyRecords = 0;
};

} // namespace

std::unique_ptr<RowSource> rowsOfDelimitedText(std::unique_ptr<ExtractFile> file, const ExtractOptions &options,
                                               const Table &table) {
  return std::make_unique<DelimitedRows>(std::move(file), options, table);
}

} // namespace mloadc::diff
