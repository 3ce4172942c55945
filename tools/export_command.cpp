#include "runtime/query/export.h"
#include "runtime/query/open_table.h"
#include "tools/commands.h"
#include "tools/options.h"

namespace mloadc {
namespace {

struct ExportSettings {
  std::string table;
  std::string nullMarker;
  StoreOptions store;
  Resources resources;
};

int exportTable(ExportSettings &settings) {
  settings.store.create = false;
  const auto store = openStore(settings.store);
  const auto reader = openForReading(*store, requireReadable(*store, settings.table));
  exportCsv(*reader, settings.nullMarker, settings.resources.threads, stdout);
  return 0;
}

} // namespace

void addExportCommand(Command &program) {
  Command command = program.subcommand("export", "Write a table to standard output as CSV, exactly");
  auto &settings = command.state<ExportSettings>();
  command.positional("TABLE", "The table, as database.table", settings.table);
  command.option("--null", "TEXT", "What stands for NULL (default: nothing)", settings.nullMarker);
  addStoreOption(command, settings.store);
  addResourceOptions(command, settings.resources);
  command.footer("Example:\n  mloadc export shop.item --null '?' > item.csv");
  command.action([&] { return exportTable(settings); });
}

} // namespace mloadc
