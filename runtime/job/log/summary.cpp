#include "runtime/job/log/summary.h"

#include "runtime/job/log/task_log.h"
#include "runtime/values/characters.h"

#include <algorithm>
#include <array>

namespace mloadc {
namespace {

/// A line of the closing table. What belongs to a whole task stands on the line of its first table.
struct SummaryLine {
  std::string table;
  std::optional<uint64_t> read = {};
  RowCounts rows = {};
  uint64_t rejected = 0;
  std::optional<double> seconds = {};
  std::string remark = {};
};

void addLinesOf(const TaskReport &task, std::vector<SummaryLine> &lines) {
  std::vector<TargetStatistics> targets = task.statistics.targets;
  targets.resize(task.targets.size());
  for (size_t index = 0; index < targets.size(); ++index) {
    const TargetStatistics &counts = targets[index];
    SummaryLine line{.table = task.targets[index].name.text(),
                     .rows = counts.rows,
                     .rejected = counts.acquisitionErrorRows() + counts.rows.errorRows()};
    if (task.state != "finished")
      line.remark = task.state == "skipped" ? "by an earlier run" : task.state;
    if (index == 0) {
      const ImportStatistics records = totalOf(task.statistics.imports);
      line.read = records.read;
      line.rejected += records.rejected;
      line.seconds = 0;
      for (const double ofPhase : task.statistics.seconds)
        *line.seconds += ofPhase;
    }
    lines.push_back(std::move(line));
  }
}

std::vector<SummaryLine> linesOfTables(const JobReport &report) {
  std::vector<SummaryLine> lines;
  for (const TaskReport &task : report.tasks)
    addLinesOf(task, lines);
  for (const SqlTally::TableChanges &changes : report.sql.changes())
    lines.push_back(
        {.table = changes.table.text(), .rows = changes.rows, .rejected = changes.rejected, .remark = "by SQL"});
  return lines;
}

SummaryLine totalLine(const std::vector<SummaryLine> &lines) {
  SummaryLine total{.table = "total"};
  for (const SummaryLine &line : lines) {
    if (line.read)
      total.read = total.read.value_or(0) + *line.read;
    total.rows += line.rows;
    total.rejected += line.rejected;
  }
  return total;
}

/// The table's name, seven numbers, and the remark.
using SummaryCells = std::array<std::string, 9>;

SummaryCells cellsOf(const SummaryLine &line) {
  return {line.table,
          line.read ? std::to_string(*line.read) : "",
          std::to_string(line.rows.inserts),
          std::to_string(line.rows.updates),
          std::to_string(line.rows.deletes),
          std::to_string(line.rows.duplicates),
          std::to_string(line.rejected),
          line.seconds ? fmt::format("{:.2f}", *line.seconds) : "",
          line.remark};
}

std::string closingTable(const std::vector<SummaryLine> &lines, double seconds) {
  SummaryLine total = totalLine(lines);
  total.seconds = seconds;
  std::vector<SummaryCells> rows{{"table", "read", "inserted", "updated", "deleted", "dropped", "rejected", "seconds"}};
  for (const SummaryLine &line : lines)
    rows.push_back(cellsOf(line));
  rows.push_back(cellsOf(total));

  std::array<size_t, std::tuple_size_v<SummaryCells> - 1> widths{};
  SummaryCells rule;
  for (size_t column = 0; column < widths.size(); ++column) {
    for (const SummaryCells &row : rows)
      widths[column] = std::max(widths[column], countCharacters(row[column], Repertoire::Unicode));
    rule[column].assign(widths[column], '-');
  }
  rows.insert(rows.end() - 1, rule);
  rows.insert(rows.begin() + 1, rule);

  std::string text;
  for (const SummaryCells &row : rows) {
    text += fmt::format("{:<{}}", row.front(), widths.front());
    for (size_t column = 1; column < widths.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    text += row.back().empty() ? "\n" : fmt::format("  {}\n", row.back());
  }
  return text;
}

std::string describeFailure(const SqlTally::Failure &failure) {
  return fmt::format("{}: the statement failed{}: {}{}", failure.place,
                     failure.count == 1 ? "" : fmt::format(" {} times", failure.count), failure.message,
                     failure.code == 0 ? "" : fmt::format(" ({})", failure.code));
}

} // namespace

std::string summaryOf(const JobReport &report) {
  std::string text;
  for (const SqlTally::Failure &failure : report.sql.failures())
    text += describeFailure(failure) + "\n";
  for (const StatementReport &statement : report.statements)
    if (statement.verb == "EXPORT")
      text += fmt::format("{}: exported {} record(s)\n", statement.place, statement.rows.value_or(0));
  if (const std::vector<SummaryLine> lines = linesOfTables(report); !lines.empty())
    text += "\n" + closingTable(lines, report.seconds) + "\n";
  return text + fmt::format("The job {} with return code {}.\n", report.state, report.returnCode);
}

std::vector<std::string> reasonsToFail(const JobReport &report, const FailOn &failOn) {
  std::vector<std::string> reasons;
  const uint64_t rejected = totalLine(linesOfTables(report)).rejected;
  if (failOn.rejects && rejected != 0)
    reasons.push_back(fmt::format("--fail-on rejects: {} record(s) were rejected", rejected));
  if (failOn.warnings && !report.warnings.empty())
    reasons.push_back(fmt::format("--fail-on warnings: the job gave {} warning(s)", report.warnings.size()));
  if (const auto &failures = report.sql.failures(); failOn.sql && !failures.empty())
    reasons.push_back(fmt::format("--fail-on sql: {}{}", describeFailure(failures.front()),
                                  failures.size() == 1 ? "" : fmt::format(", and {} more", failures.size() - 1)));
  return reasons;
}

} // namespace mloadc
