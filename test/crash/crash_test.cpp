// Fails the disk under a job, submits the job again, and demands the result of an undisturbed run.
//
//   crash_test JOB                  each fault at every write and sync; some restarts are crashed as well
//   crash_test JOB --crashes 10000  that many faults at random places, several to a job
//   crash_test JOB --beside OTHER   no fault, but another job in its midst: see race.h
#include "test/crash/faulty_disk.h"
#include "test/crash/job_site.h"
#include "test/crash/race.h"
#include "tools/command_line.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc::crash {
namespace {

constexpr Fault allFaults[] = {Fault::PowerLoss, Fault::IoError, Fault::FullDisk};
constexpr const char *faultNames[] = {"power-loss", "io-error", "full-disk"};

std::string_view nameOf(Fault fault) { return faultNames[static_cast<size_t>(fault)]; }

class CrashTest {
public:
  CrashTest(const std::string &jobs, std::string job, FaultyDisk &disk) : site(jobs), job(std::move(job)), disk(disk) {
    disk.root = site.store();
    startAfresh();
    before = site.snapshot();
    if (this->job == "statements")
      noteStatesBetweenStatements();
    disk.plan(Fault::PowerLoss, UINT64_MAX);
    const JobResult undisturbed = site.run(this->job);
    operations = disk.operations();
    require(undisturbed.returnCode == 0, "the undisturbed job failed:\n" + undisturbed.log);
    statistics = undisturbed.statistics();
    after = site.snapshot();
    require(after != before, "the job changes nothing");
    wholeStates.insert(targetsIn(before));
    wholeStates.insert(targetsIn(after));
  }

  /// The first fault is given. Up to `further` more strike the restarts, at random.
  void trial(Fault fault, uint64_t operation, unsigned further, uint64_t seed) {
    std::mt19937_64 random(seed);
    std::string history = fmt::format("seed {}", seed);
    try {
      startAfresh();
      for (unsigned attempt = 0;; ++attempt) {
        if (operation != UINT64_MAX)
          history += fmt::format(", {} at {}", nameOf(fault), operation);
        if (submit(fault, operation, random))
          break;
        fault = allFaults[random() % std::size(allFaults)];
        operation = attempt < further ? random() % (1 + (operations >> random() % 4)) : UINT64_MAX;
      }
    } catch (const std::exception &failure) {
      throw std::runtime_error(fmt::format("FAILED: {}: {}: {}", job, history, failure.what()));
    }
  }

  uint64_t operations = 0; ///< of the undisturbed job
  uint64_t faults = 0;

private:
  void startAfresh() {
    if (job == "setup")
      site.removeStore();
    else
      site.reset();
    disk.forget();
  }

  /// Each of the script's lines is a statement.
  void noteStatesBetweenStatements() {
    constexpr size_t linesOfLogon = 3;
    for (size_t lines = linesOfLogon + 1; lines < site.lineCount(job); ++lines) {
      const JobResult result = site.runStartOf(job, lines);
      require(result.returnCode == 0 && result.log.find("failure") == std::string::npos, result.log);
      wholeStates.insert(targetsIn(site.snapshot()));
      startAfresh();
    }
  }

  /// Those of the tables that the job found, but for the one in which it counts.
  Snapshot targetsIn(Snapshot tables) const {
    std::erase_if(tables, [&](const auto &table) { return table.first == "tally" || !before.contains(table.first); });
    return tables;
  }

  /// Gives whether the job is over.
  bool submit(Fault fault, uint64_t operation, std::mt19937_64 &random) {
    disk.plan(fault, operation);
    const JobResult result = site.run(job);
    const bool struck = disk.disarm();
    faults += struck ? 1 : 0;
    require(result.returnCode == 0 || (struck && result.returnCode == 12),
            fmt::format("the job ended with {}:\n{}", result.returnCode, result.log));
    // FastLoad's last step, which writes the fallback copy, includes such work.
    const bool harmless = fault == Fault::IoError && disk.struckUpkeep && job != "fastload";
    require(result.returnCode == 0 || !harmless, "a failure after the commit failed the job:\n" + result.log);
    // A job that succeeded must outlast a power loss too, and so must what a failed one left in the page cache.
    if (fault == Fault::PowerLoss || result.returnCode == 0 || random() % 3 == 0)
      disk.restorePower(random);

    const Snapshot now = site.snapshot();
    // Where the fault hid the outcome of the very last commit, there is nothing left to restart.
    if (result.returnCode != 0 && now != after) {
      require(job == "tpump" || job == "setup" || job == "transporter" || wholeStates.contains(targetsIn(now)),
              "the targets show a part of a task or statement");
      return false;
    }
    require(now == after, firstDifferenceOf(now, after) + "\n" + result.log);
    for (const std::string &line : result.statistics())
      require(std::ranges::count(statistics, line) != 0, "wrong statistics: " + line);
    site.verify();
    return true;
  }

  JobSite site;
  std::string job;
  FaultyDisk &disk;
  Snapshot before;
  Snapshot after;
  std::set<Snapshot> wholeStates; ///< what the targets may hold after a fault
  std::vector<std::string> statistics;
};

struct Options {
  std::string job;
  std::string fault;
  std::string ignoredSyncs;
  std::string beside;
  uint64_t crashes = 0;
  uint64_t firstOperation = 0;
  uint64_t seed = 1;
};

void runTrials(const Options &options) {
  FaultyDisk &disk = FaultyDisk::install();
  CrashTest test(MLOADC_CRASH_JOBS, options.job, disk);
  disk.ignoredSyncs = options.ignoredSyncs;
  std::vector<Fault> faults;
  std::ranges::copy_if(allFaults, std::back_inserter(faults),
                       [&](Fault fault) { return options.fault.empty() || options.fault == nameOf(fault); });
  std::mt19937_64 random(options.seed);
  while (test.faults < options.crashes) {
    const Fault fault = faults[random() % faults.size()];
    const uint64_t operation = random() % test.operations;
    test.trial(fault, operation, 6, random());
  }
  if (options.crashes == 0)
    for (const Fault fault : faults)
      for (uint64_t operation = options.firstOperation; operation < test.operations; ++operation)
        test.trial(fault, operation, operation % 3 == 0 ? 2 : 0, random());
  fmt::print("{}: {} writes and syncs; {} faults survived\n", options.job, test.operations, test.faults);
}

void declareOptions(Command &program) {
  auto &options = program.state<Options>();
  program.positional("JOB", "A script of test/crash/jobs, without its extension", options.job);
  program.choice("--fault", "Only this one", {std::begin(faultNames), std::end(faultNames)}, options.fault);
  program.number("--crashes", "This many at random, in place of the sweep", 1, UINT32_MAX,
                 [&](uint64_t count) { options.crashes = count; });
  program.number("--from", "Start the sweep at this write or sync", 0, UINT32_MAX,
                 [&](uint64_t first) { options.firstOperation = first; });
  program.number("--seed", "For the random choices", 0, UINT32_MAX, [&](uint64_t seed) { options.seed = seed; });
  program.option("--ignore-syncs", "TEXT", "Of files with this in their path; a folder's ends in `/.`",
                 options.ignoredSyncs);
  program.option("--beside", "OTHER", "Run this job at each moment of JOB, in place of any fault", options.beside);
  program.action([&] {
    if (options.beside.empty())
      runTrials(options);
    else
      runRaces(JobSite(MLOADC_CRASH_JOBS), options.job, options.beside);
    return 0;
  });
}

} // namespace
} // namespace mloadc::crash

int main(int argc, char **argv) {
  return mloadc::runCommandLine("crash_test", "Fails the disk under a job, and checks its restart", argc, argv,
                                mloadc::crash::declareOptions);
}
