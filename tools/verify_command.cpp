#include "runtime/load/state/work_length.h"
#include "tools/commands.h"
#include "tools/maintenance_report.h"
#include "tools/options.h"

namespace mloadc {

void addVerifyCommand(Command &program) {
  Command command = program.subcommand("verify", "Check a store's checksums, order, fallback copies and indexes");
  auto &store = command.state<StoreOptions>();
  auto &repair = command.state<bool>();
  command.flag("--repair", "Restore blocks from fallback, indexes from their rows, the dictionary from its mirror",
               repair);
  addStoreOption(command, store);
  command.footer("The exit status is 0 if no problem is left, else 12. Jobs may run meanwhile.\n\n"
                 "Example:\n  mloadc verify --store /data/warehouse");
  command.action([&] {
    const auto workBytes = [&](const TableName &workTable) {
      return durableWorkBytes(*openStore({.location = store.location, .create = false}), workTable);
    };
    return printMaintenanceReport(verifyStore(store.location, repair, workBytes));
  });
}

} // namespace mloadc
