#include "test/crash/job_site.h"

#include "codegen/codegen.h"
#include "frontend/lower/script_compiler.h"
#include "runtime/catalog/show_table.h"
#include "runtime/job/job.h"
#include "runtime/store/maintenance.h"
#include "runtime/support/small_file.h"
#include "runtime/values/display.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <sstream>

namespace mloadc::crash {
namespace {

std::string wholeFile(const std::filesystem::path &path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

/// Sends standard output and standard error to a file for as long as it lives.
class Redirection {
public:
  explicit Redirection(const char *path) {
    std::fflush(nullptr);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
  }
  Redirection(const Redirection &) = delete;
  Redirection &operator=(const Redirection &) = delete;
  ~Redirection() {
    std::fflush(nullptr);
    dup2(output, STDOUT_FILENO);
    dup2(error, STDERR_FILENO);
    close(output);
    close(error);
  }

private:
  int output = dup(STDOUT_FILENO);
  int error = dup(STDERR_FILENO);
};

/// Seven keys, so that they repeat; some bad numbers, and some too large for a BYTEINT.
void writeFeed() {
  std::ofstream feed("feed.txt");
  for (int record = 1; record <= 70; ++record)
    feed << "ABC"[record % 3] << '|' << record % 7 << '|'
         << (record % 17 == 0 ? "bad" : std::to_string(record % 14 * 11)) << '\n';
}

/// From 8 MiB on, a first load keeps its work rows in memory. These few records get there by a filler.
void writeLargeFeed() {
  constexpr int records = 300;
  const std::string filler((size_t{9} << 20) / records, 'x');
  std::ofstream feed("large.txt");
  for (int record = 1; record <= records; ++record)
    feed << record % 23 << '|' << (record == 150 ? "bad" : std::to_string(record % 46)) << '|' << filler << '\n';
}

std::vector<std::string> rowsOf(TableReader &reader) {
  const std::vector<Column> &columns = reader.table().columns;
  ScanRequest request{.columns = std::vector<uint16_t>(columns.size())};
  std::iota(request.columns.begin(), request.columns.end(), 0);
  std::vector<std::string> rows;
  const auto cursor = reader.scan(request);
  while (const ColumnBatch *batch = cursor->next())
    for (uint32_t row = 0; row < batch->rows; ++row) {
      std::string &text = rows.emplace_back();
      for (size_t column = 0; column < columns.size(); ++column)
        if (const Value value = batch->columns[column].at(row); columns[column].type.kind != TypeKind::Timestamp)
          text += (value.null ? "?" : displayed(columns[column].type, value)) + "|";
    }
  std::ranges::sort(rows);
  rows.insert(rows.begin(), showTable(reader.table()));
  return rows;
}

} // namespace

void require(bool condition, const std::string &complaint) {
  if (!condition)
    throw std::runtime_error(complaint);
}

std::string firstDifferenceOf(const Snapshot &found, const Snapshot &wanted) {
  for (const auto &[table, rows] : found)
    if (!wanted.contains(table))
      return table + " is left over";
  for (const auto &[table, rows] : wanted)
    if (!found.contains(table) || found.at(table) != rows)
      return fmt::format("{} should be {}\nbut is {}", table, fmt::join(rows, " "),
                         found.contains(table) ? fmt::format("{}", fmt::join(found.at(table), " ")) : "missing");
  return "";
}

std::vector<std::string> JobResult::statistics() const {
  constexpr std::string_view labels[] = {"Inserts:",         "Updates:",      "Deletes:",     "Candidate records",
                                         "Apply conditions", "Total Records", "Total Error",  "Total Inserts",
                                         "Total Duplicate",  "Rows Inserted", "Rows Updated", "Total Rows"};
  std::vector<std::string> lines;
  std::istringstream text(log);
  for (std::string line; std::getline(text, line);)
    if (std::ranges::any_of(labels, [&](std::string_view label) { return line.find(label) != std::string::npos; }))
      lines.push_back(line);
  return lines;
}

JobSite::JobSite(std::filesystem::path jobs) : jobs(std::move(jobs)) {
  // The faulty disk never syncs, so memory will do.
  std::string name = (access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp") + std::string("/mloadc-crash-XXXXXX");
  folder = mkdtemp(name.data());
  std::filesystem::current_path(folder);
  setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  writeFeed();
  writeLargeFeed();
  if (const JobResult setup = run("setup"); setup.returnCode != 0)
    throw std::runtime_error("the setup failed:\n" + setup.log);
  std::filesystem::rename("store", "prepared");
}

JobSite::~JobSite() { std::filesystem::remove_all(folder); }

void JobSite::removeStore() const { std::filesystem::remove_all(folder / "store"); }

void JobSite::reset() const {
  removeStore();
  std::filesystem::copy(folder / "prepared", folder / "store", std::filesystem::copy_options::recursive);
}

JobResult JobSite::run(const std::string &job) const { return runText(job, wholeFile(scriptPath(job))); }

size_t JobSite::lineCount(const std::string &job) const { return linesOf(wholeFile(scriptPath(job))).size(); }

JobResult JobSite::runStartOf(const std::string &job, size_t lines) const {
  std::vector<std::string> start = linesOf(wholeFile(scriptPath(job)));
  start.resize(lines);
  return runText(job, fmt::format("{}\n.LOGOFF;\n", fmt::join(start, "\n")));
}

JobResult JobSite::runText(const std::string &job, const std::string &text) const {
  const std::string script = job + ".mload";
  const auto attachCode = [](ir::Module module, const KernelSet &kernels) {
    return compileLazily(std::move(module), kernels, {});
  };
  JobResult result;
  {
    const Redirection toFile("job.log");
    result.returnCode = runJob(*openScript({.script = {script, text}}, attachCode),
                               {.store = {.location = folder / "store", .amps = 2},
                                .resources = {.threads = job == "first_load" ? 2U : 1U},
                                .command = {"mloadc", "run", script}});
  }
  result.log = wholeFile("job.log");
  return result;
}

Snapshot JobSite::snapshot() const {
  const auto store = openStore({.location = folder / "store", .create = false});
  Snapshot tables;
  for (const Table &table : store->allTables())
    tables[table.name.name] = rowsOf(*store->read(table.name));
  return tables;
}

void JobSite::verify() const {
  if (const MaintenanceReport report = verifyStore(folder / "store", false); !report.problems.empty())
    throw std::runtime_error("verify finds: " + report.problems.front());
}

} // namespace mloadc::crash
