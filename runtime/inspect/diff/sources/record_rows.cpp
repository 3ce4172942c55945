#include "runtime/inspect/diff/sources/record_rows.h"

#include "runtime/query/batch/row_codec.h"
#include "runtime/support/errors.h"
#include "runtime/values/field_encoding.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::diff {
namespace {

std::string describeLayout(const RecordLayout &layout) {
  return fmt::format("FORMAT {}, MODE {}, {}{}", traitsOf(layout.spec.format).name,
                     layout.spec.indicators ? "INDICATOR" : "RECORD", layout.rules.ansiDate ? "ANSIDATE, " : "",
                     layout.rules.charset.name);
}

/// Of a session's character set, and the room that it gives a LATIN character.
std::vector<std::pair<ClientCharset, LatinWidth>> likelyCharsets(const ClientCharset &given) {
  const std::vector<ClientCharset> charsets =
      given.named ? std::vector{given} : std::vector{ClientCharset(), *findCharset("UTF8")};
  std::vector<std::pair<ClientCharset, LatinWidth>> likely;
  for (const ClientCharset &charset : charsets) {
    likely.emplace_back(charset, LatinWidth::AsExportedByTeradata);
    if (charset.family == ClientCharset::Family::Utf8)
      likely.emplace_back(charset, LatinWidth::ForAnyText);
  }
  return likely;
}

std::vector<FieldSpec> fieldsFor(const Table &table, const DataRules &rules, LatinWidth latinWidth) {
  std::vector<FieldSpec> fields;
  for (const Column &column : table.columns) {
    Type type = fieldTypeFor(withoutServerKind(column.type), rules, latinWidth);
    // A value that is too long for its column is a difference, and no fault of the file.
    if (type.kind == TypeKind::VarChar || type.kind == TypeKind::VarByte)
      type.length = 0;
    fields.push_back({.name = column.name, .type = type});
  }
  return fields;
}

/// The most usual first.
std::vector<RecordLayout> likelyLayouts(const ExtractFile &file, const ExtractOptions &options, const Table &table) {
  const std::vector<RecordFormat> formats =
      options.format ? std::vector{*options.format} : std::vector{RecordFormat::FastLoad, RecordFormat::Binary};
  const std::vector<bool> modes = options.indicators ? std::vector{*options.indicators} : std::vector{true, false};
  std::vector<RecordLayout> layouts;
  for (const RecordFormat format : formats)
    for (const bool indicators : modes)
      for (const bool ansiDate : {false, true})
        for (const auto &[charset, latinWidth] : likelyCharsets(options.spelling.rules.charset)) {
          DataRules rules = options.spelling.rules;
          rules.charset = charset;
          rules.ansiDate = ansiDate;
          const InputSpec spec{.file = file.name(),
                               .format = format,
                               .formatGiven = true,
                               .fields = fieldsFor(table, rules, latinWidth),
                               .indicators = indicators};
          layouts.push_back({table, spec, rules, Framing::choose(spec, rules, file.head(), true).value()});
        }
  return layouts;
}

/// How a layout fares with a file's first records.
struct Trial {
  /// The lower, the better.
  std::tuple<bool, int64_t, uint64_t> rank() const {
    return {!problem.empty(), problem.empty() ? 0 : -static_cast<int64_t>(soundRecords), oddRecords};
  }

  uint64_t soundRecords = 0;
  uint64_t oddRecords = 0;
  std::string problem; ///< of the next record
  std::string rows;    ///< what it read
};

/// Whether a sound record seems to be read at the wrong places: a NULL's field holds a value, or text has a zero byte.
bool looksOdd(const RecordLayout &layout, std::string_view record) {
  // Zeros, a blank in ASCII and in EBCDIC, and the sign of a packed zero.
  constexpr std::string_view fillOfNull{"\0 \x40\x0C", 4};
  std::vector<std::string_view> fields;
  layout.framing.fields.walk(record, &fields);
  for (size_t at = 0; at < fields.size(); ++at) {
    const Type &type = layout.spec.fields[at].type;
    const bool narrowText =
        type.isCharacter() && !type.graphic && layout.rules.charset.family != ClientCharset::Family::Utf16;
    if (layout.isNull(record, at) ? fields[at].find_first_not_of(fillOfNull) != std::string_view::npos
                                  : narrowText && fields[at].find('\0') != std::string_view::npos)
      return true;
  }
  return false;
}

Trial tryLayout(const RecordLayout &layout, const ExtractFile &file) {
  std::vector<WantedColumn> wanted;
  wanted.reserve(layout.table.columns.size());
  for (const Column &column : layout.table.columns)
    wanted.push_back({wanted.size(), column.type});
  const RecordDecoder decoder(layout, wanted);
  const RowLayout rowLayout(batchTypesOf(wanted));
  query::RowEncoder encoder(rowLayout);
  BatchBuilder builder(wanted);
  ByteBuffer rows;
  Trial trial;
  try {
    std::string_view rest = file.head();
    while (const std::optional<Frame> frame = layout.framing.next(rest, file.headIsAll())) {
      decoder.decode(frame->record, builder);
      builder.flush(0, [&](unsigned, const ColumnBatch &batch) { encoder.encode(batch, nullptr, 0, rows); });
      rest.remove_prefix(frame->bytes.size());
      ++trial.soundRecords;
      trial.oddRecords += looksOdd(layout, frame->record);
    }
  } catch (const BrokenRecord &broken) {
    trial.problem = broken.what();
  }
  trial.rows.assign(rows.data(), rows.size());
  return trial;
}

/// Text has no control characters below the tab, and records nearly always do.
bool seemsToBeRecords(const ExtractFile &file, uint64_t soundRecords) {
  const bool framed = startsWithRecords({.kind = Framing::Kind::Marked}, file.head(), file.headIsAll()) == true;
  return (framed || soundRecords != 0) &&
         std::ranges::any_of(file.head(), [](char byte) { return static_cast<uint8_t>(byte) < '\t'; });
}

class RecordRows final : public RowSource {
public:
  RecordRows(std::unique_ptr<ExtractFile> file, RecordLayout layout, bool modeIsGiven)
      : file(std::move(file)), layout(std::move(layout)), modeIsGiven(modeIsGiven) {}

  const Table &table() const override { return layout.table; }

  void read(std::span<const WantedColumn> wanted, unsigned threads, ThreadConsumer consume) override {
    const RecordDecoder decoder(layout, wanted);
    const auto addRow = [&](std::string_view record, BatchBuilder &builder) { decoder.decode(record, builder); };
    file->readRows(layout.framing, wanted, threads, addRow, consume);
    possibleNull = decoder.columnWithPossibleNull();
  }

  void confirmSame() const override {
    if (possibleNull && !modeIsGiven)
      throw JobError(
          fmt::format("the rows seem the same, but {} is in MODE RECORD, so a zero or blank in its column {} "
                      "may have been NULL; export it in MODE INDICATOR, or accept that with --mode record",
                      file->name(), layout.table.columns[*possibleNull].name),
          UserError);
  }

  std::vector<std::string> notes() const override {
    if (file->nextNumber() == 1)
      return {"The file is empty."};
    std::vector<std::string> notes{fmt::format("The file was read as {}.", describeLayout(layout))};
    if (!layout.rival.empty())
      notes.push_back(fmt::format("It also fits {}; --mode and --charset choose.", layout.rival));
    if (!layout.spec.indicators)
      notes.emplace_back("MODE RECORD writes a NULL as zero or blanks, so it cannot show which values were NULL.");
    return notes;
  }

private:
  std::unique_ptr<ExtractFile> file;
  RecordLayout layout;
  bool modeIsGiven;
  std::optional<size_t> possibleNull;
};

} // namespace

std::optional<RecordLayout> findRecordLayout(const ExtractFile &file, const ExtractOptions &options,
                                             const Table &table) {
  const bool mustBeRecords = options.format || options.indicators;
  const std::vector<std::string> names = fieldNames(options, table);
  const auto stranger = std::ranges::find_if(names, [&](const std::string &name) { return !table.findColumn(name); });
  if (stranger != names.end() && mustBeRecords)
    throw JobError(fmt::format("--columns names {}, which {} lacks, so its field has no known type; export only the "
                               "table's columns",
                               *stranger, table.name.text()),
                   UserError);
  if (stranger != names.end())
    return std::nullopt;

  std::optional<RecordLayout> best;
  Trial bestTrial;
  for (RecordLayout &layout : likelyLayouts(file, options, tableOfExtract(table, names))) {
    Trial trial = tryLayout(layout, file);
    if (!best || trial.rank() < bestTrial.rank()) {
      best = std::move(layout);
      bestTrial = std::move(trial);
    } else if (trial.rank() == bestTrial.rank()) {
      best->mayBeUtf8 |= layout.spec.format == best->spec.format && layout.spec.indicators == best->spec.indicators &&
                         layout.rules.charset.family != best->rules.charset.family;
      if (trial.rows != bestTrial.rows && best->rival.empty())
        best->rival = describeLayout(layout);
    }
  }
  if (bestTrial.problem.empty())
    return best;
  if (!mustBeRecords && !seemsToBeRecords(file, bestTrial.soundRecords))
    return std::nullopt;
  file.failAt(
      bestTrial.soundRecords + 1,
      fmt::format("read as {}, {}; the file must hold the table's columns, with their types and in their order, "
                  "unless --columns gives another",
                  describeLayout(*best), bestTrial.problem));
}

std::unique_ptr<RowSource> rowsOfRecords(std::unique_ptr<ExtractFile> file, RecordLayout layout,
                                         const ExtractOptions &options) {
  return std::make_unique<RecordRows>(std::move(file), std::move(layout), options.indicators.has_value());
}

} // namespace mloadc::diff
