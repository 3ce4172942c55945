#include "runtime/store/maintenance.h"

#include "runtime/store/embedded/dictionary/mirror.h"
#include "runtime/store/embedded/files/vfs_file.h"
#include "runtime/store/embedded/files/wire.h"
#include "runtime/store/embedded/table/secondary_index.h"
#include "runtime/store/embedded/table/table_check.h"
#include "runtime/store/embedded/table/upkeep.h"
#include "runtime/store/embedded/table/work_file.h"
#include "runtime/store/location.h"

#include <fmt/core.h>

#include <utility>

namespace mloadc {
namespace embedded {
namespace {

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::shared_ptr<StoreFolder> openExisting(const std::string &location) {
  // The text is not repeated, since it may hold a password.
  if (isConnectionString(location) || location.find("://") != std::string::npos)
    throw JobError("this command is for a store in a folder, not for a database server", UserError);
  auto folder = std::make_shared<StoreFolder>(StoreOptions{.location = location, .create = false});
  if (!folder->exists())
    throw JobError(fmt::format("there is no store at {}", location), UserError);
  return folder;
}

std::shared_ptr<StoreFolder> openWithAmp(const std::string &location, unsigned amp) {
  auto folder = openExisting(location);
  if (const unsigned count = folder->dictionary()->amps().count(); amp >= count)
    throw JobError(fmt::format("there is no AMP {}: the store's AMPs are 0 to {}", amp, count - 1), UserError);
  return folder;
}

/// Calls `visit` for each table that is still there when its turn comes.
void forEachTable(StoreFolder &folder, const std::function<void(const Table &)> &visit) {
  for (const Object &object : folder.dictionary()->all())
    try {
      if (object.table.kind == ObjectKind::Table)
        visit(object.table);
    } catch (const DatabaseError &error) {
      if (error.code != ErrorCode::NoSuchObject)
        throw;
    }
}

std::shared_ptr<StoreFolder> openAndCheckDictionary(const std::string &location) try {
  auto folder = openExisting(location);
  const auto dictionary = folder->dictionary();
  if (dictionary->structuralFault())
    failDamagedDictionary(location);
  dictionary->all();
  dictionary->numbersInUse();
  return folder;
} catch (const SqliteError &error) {
  if (!error.meansDamage())
    throw;
  failDamagedDictionary(location);
}

std::shared_ptr<StoreFolder> openAndRestoreDictionary(const std::string &location, MaintenanceReport &report) try {
  return openAndCheckDictionary(location);
} catch (const Damage &) {
  const std::optional<std::string> mirror = restoreDictionary(location);
  if (!mirror)
    throw JobError(
        fmt::format("the dictionary of {} is lost or damaged, and no AMP has an intact mirror of it", location));
  report.notes.push_back(fmt::format("Restored the dictionary from {}.", *mirror));
  return openAndCheckDictionary(location);
}

/// False if a job is changing the table.
bool repairTable(StoreFolder &folder, const TableName &name, const TableFaults &faults) {
  std::optional<HeldTable> held = folder.tryLock(name);
  if (!held)
    return false;
  const std::vector<Part> before = held->contents.parts;
  restoreCopies(*held, held->amps, *held->locks, faults.badFiles);
  for (const size_t index : faults.badIndexes)
    if (faults.rowsAreSound && held->contents.schemaVersion == faults.schemaVersion)
      held->contents.parts[index + 1] = buildIndex(held->table, held->contents, index, held->amps, *held->locks);
  // An unfinished job's checkpoint would bring the damaged files back. Without it, the job applies its rows again.
  folder.transact([&](Dictionary &dictionary) { dictionary.eraseCheckpointsOfTarget(held->table.id); });
  commitMoves(folder, *held, before);
  return true;
}

void verifyTable(StoreFolder &folder, const TableName &name, bool repair, MaintenanceReport &report) {
  TableFaults faults = checkTable(folder.pin(name));
  if (repair && !faults.problems.empty()) {
    if (repairTable(folder, name, faults)) {
      const TableFaults found = std::exchange(faults, checkTable(folder.pin(name)));
      for (const std::string &problem : found.problems)
        if (!faults.problems.contains(problem))
          report.notes.push_back("Repaired: " + problem);
    } else {
      faults.problems.insert(fmt::format("{} cannot be repaired while a job is changing it", name.text()));
    }
  }
  report.problems.insert(report.problems.end(), faults.problems.begin(), faults.problems.end());
}

} // namespace
} // namespace embedded

MaintenanceReport takeAmpDown(const std::string &location, unsigned amp) {
  const auto folder = embedded::openWithAmp(location, amp);
  folder->transact([&](embedded::Dictionary &dictionary) { dictionary.setDown(amp, true); });
  embedded::mirrorDictionary(*folder);
  return {.notes = {fmt::format("AMP {} is down.", amp)}};
}

MaintenanceReport bringAmpUp(const std::string &location, unsigned amp) {
  using namespace embedded;
  const auto folder = openWithAmp(location, amp);
  makeFolder(folder->dictionary()->amps().folder(amp));
  syncFolder(folder->dictionary()->amps().root);
  folder->transact([&](Dictionary &dictionary) { dictionary.setDown(amp, false); });
  MaintenanceReport report;
  forEachTable(*folder, [&](const Table &table) {
    if (table.role == TableRole::Work)
      refreshWorkFile(*folder, table.name);
    const std::optional<Restoration> restored = tidyTable(*folder, table.name);
    if (!restored)
      report.notes.push_back(fmt::format("{} is being changed; that job's cleanup rebuilds it.", table.name.text()));
    else if (!restored->failures.empty())
      report.problems.push_back(restored->failures.front());
    else if (restored->filesWritten > 0)
      report.notes.push_back(
          fmt::format("Rebuilt {} of {}.", counted(restored->filesWritten, "file"), table.name.text()));
  });
  collectGarbage(*folder, Mirror::Always);
  report.notes.push_back(fmt::format("AMP {} is up.", amp));
  return report;
}

MaintenanceReport verifyStore(const std::string &location, bool repair,
                              const std::function<uint64_t(const TableName &)> &durableWorkBytes) {
  using namespace embedded;
  MaintenanceReport report;
  const auto folder = repair ? openAndRestoreDictionary(location, report) : openAndCheckDictionary(location);
  const AmpMap amps = folder->dictionary()->amps();
  for (unsigned amp = 0; amp < amps.count(); ++amp)
    if (amps.amps[amp].down)
      report.problems.push_back(
          fmt::format("AMP {0} is down, so its files were not checked; bring it back with `mloadc amp up {0}`", amp));
  uint64_t tables = 0;
  forEachTable(*folder, [&](const Table &table) {
    verifyTable(*folder, table.name, repair, report);
    if (table.role == TableRole::Work && durableWorkBytes)
      verifyWorkFile(*folder, table.name, durableWorkBytes, repair, report);
    ++tables;
  });
  if (repair)
    collectGarbage(*folder, Mirror::Always);
  report.notes.push_back(
      fmt::format("Checked {} on {}: {}.", counted(tables, "table"), counted(amps.count(), "AMP"),
                  report.problems.empty() ? "no problems" : counted(report.problems.size(), "problem")));
  return report;
}

} // namespace mloadc
