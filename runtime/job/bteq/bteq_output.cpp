#include "runtime/job/bteq/bteq_output.h"

#include "runtime/output/record_writer.h"
#include "runtime/support/clock.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/warning_kinds.h"
#include "runtime/values/characters.h"

#include <numeric>

namespace mloadc {

constexpr size_t bytesWorthWriting = 256 << 10;

void BteqOutput::redirect(const bteq::Export &command) {
  if (destination)
    settings.report.width = command.file.empty() ? destination->widthBefore : settings.report.width;
  const size_t widthBefore = destination ? destination->widthBefore : settings.report.width;
  destination.reset();
  const bteq::DataMode mode = command.mode.value_or(bteq::DataMode::Report);
  settings.recordMode = mode == bteq::DataMode::Data;
  settings.indicData = mode == bteq::DataMode::IndicData;
  if (command.file.empty())
    return log.say("Output returned to console.");
  if (!command.mode)
    log.say("Warning: No data format given. Assuming REPORT carries over.");
  destination = {MessageFile::open(paths.resolve(command.file), false), mode,
                 command.limit == 0 ? UINT64_MAX : command.limit, widthBefore};
  log.say("To reset export, type .EXPORT RESET");
}

void BteqOutput::forEachRow(TableReader &rows, FunctionRef<void(const ColumnBatch &, uint32_t)> take) const {
  std::vector<uint16_t> columns(rows.table().columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  uint64_t left = destination ? destination->limit : UINT64_MAX;
  const std::unique_ptr<Cursor> cursor = rows.scan({.columns = columns});
  for (const ColumnBatch *batch = nullptr; left != 0 && (batch = cursor->next());) {
    throwIfInterrupted();
    for (uint32_t row = 0; row < batch->rows && left != 0; ++row, --left)
      take(*batch, row);
  }
}

void BteqOutput::showRows(TableReader &rows, const StatementPlan *plan, const DataRules &rules) {
  if (destination && (settings.recordMode || settings.indicData))
    return writeRecords(rows, rules);
  std::vector<std::string> titles;
  for (const Column &column : rows.table().columns)
    titles.push_back(plan && !plan->explainOnly ? plan->columnTitles[titles.size()] : column.name);
  if (destination && destination->mode != bteq::DataMode::Report)
    titles.assign(titles.size(), "");
  if (rows.rowCount() != 0 && (destination || !settings.quiet))
    writeReport(rows, titles, rules);
}

void BteqOutput::showText(std::string_view text, const DataRules &rules) {
  std::string lines(text);
  writeText(lines, rules);
}

void BteqOutput::writeRecords(TableReader &rows, const DataRules &rules) {
  const RecordWriter writer(rows.table().columns, rules, RecordFormat::FastLoad, settings.indicData);
  ByteBuffer records;
  forEachRow(rows, [&](const ColumnBatch &batch, uint32_t row) {
    writer.append(batch, row, records);
    if (records.size() < bytesWorthWriting)
      return;
    destination->file.write({records.data(), records.size()});
    records.clear();
  });
  destination->file.write({records.data(), records.size()});
}

std::string BteqOutput::pageHeading(uint64_t page) const {
  const std::string date = jobClockText(jobClockMicros(), "%y/%m/%d"), number = fmt::format("Page {:4}", page);
  const size_t room = settings.report.width - date.size() - number.size();
  return fmt::format("{}{:^{}}{}\n\n", date, settings.heading, room, number);
}

void BteqOutput::writeReport(TableReader &rows, std::span<const std::string> titles, const DataRules &rules) {
  ReportWriter report(rows.table().columns, titles, settings.report, rules);
  const std::vector<std::string> heading = report.heading();
  const bool paged = settings.paged && (!destination || destination->mode == bteq::DataMode::Report);
  const std::string footing = paged && !settings.footing.empty() ? settings.footing + "\n" : "";
  const size_t otherLines = heading.size() + 2 + !footing.empty();
  const uint64_t rowsOnPage = paged ? std::max(settings.pageLength, otherLines + 1) - otherLines : UINT64_MAX;
  std::string text;
  uint64_t count = 0;
  forEachRow(rows, [&](const ColumnBatch &batch, uint32_t row) {
    if (count % rowsOnPage == 0) {
      text += (count == 0 ? "" : footing) + (paged ? pageHeading(count / rowsOnPage + 1) : "");
      for (const std::string &line : heading)
        text += line + "\n";
    }
    ++count;
    text.append(report.line(batch, row)).append("\n");
    if (text.size() >= bytesWorthWriting)
      writeText(text, rules);
  });
  writeText(text += footing, rules);
  if (report.cutLines != 0)
    warn(WarningKind::ReportCut,
         fmt::format("{} line(s) of a report were cut at {} characters. .SET WIDTH gives them more.", report.cutLines,
                     settings.report.width));
}

// The log itself is recoded only if `-e` asks for that.
void BteqOutput::writeText(std::string &text, const DataRules &rules) {
  const bool staysUtf8 = !destination && rules.charset.family != ClientCharset::Family::Latin;
  const ClientCodec codec(rules.charset);
  std::optional<std::string> bytes = staysUtf8 ? text : codec.encode(text, Repertoire::Unicode);
  if (!bytes) {
    warn(
        WarningKind::ReportCharacters,
        fmt::format(
            "A report has characters that {} lacks, which were written as `?`. .SET SESSION CHARSET 'UTF8' keeps them.",
            rules.charset.name));
    bytes.emplace();
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view character = firstCharacters(rest, 1, Repertoire::Unicode);
      *bytes += codec.encode(character, Repertoire::Unicode).value_or(*codec.encode("?", Repertoire::Unicode));
      rest.remove_prefix(character.size());
    }
  }
  destination ? destination->file.write(*bytes) : log.writeAnswer(*bytes);
  text.clear();
}

} // namespace mloadc
