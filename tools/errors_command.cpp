#include "runtime/inspect/errors/explain.h"
#include "runtime/support/errors.h"
#include "tools/commands.h"
#include "tools/named_table.h"
#include "tools/options.h"

namespace mloadc {
namespace {

struct ErrorsSettings {
  std::string table;
  bool all = false;
  std::string recordsFile;
  std::optional<size_t> import;
  StoreOptions store;
};

int explainErrors(ErrorsSettings &settings) {
  constexpr size_t usualRowsPerCause = 10;
  settings.store.create = false;
  const auto store = openStore(settings.store);
  const TableName target = tableNamed(*store, settings.table);
  Rejections rejections = findRejections(*store, target, settings.import);
  rereadInputs(rejections);
  printRejections(rejections, target, settings.all ? SIZE_MAX : usualRowsPerCause, stdout);
  return settings.recordsFile.empty() || writeRejectedRecords(rejections, settings.recordsFile, stdout) ? Success
                                                                                                        : Warning;
}

} // namespace

void addErrorsCommand(Command &program) {
  Command command = program.subcommand("errors", "Explain the rows that loads of a table rejected");
  auto &settings = command.state<ErrorsSettings>();
  command.positional("TARGET", "The table that was loaded, or one of its error tables", settings.table);
  command.flag("--all", "Show every row, not only the first ten of each cause", settings.all);
  command.option("--records", "FILE", "Write the rejected records to FILE, in their input format",
                 settings.recordsFile);
  command.number("--import", "Only the rows of the task's Nth IMPORT", 1, UINT8_MAX,
                 [&](uint64_t number) { settings.import = number - 1; });
  addStoreOption(command, settings.store);
  command.footer("Examples:\n  mloadc errors shop.item\n  mloadc errors shop.item --records again.txt");
  command.action([&] { return explainErrors(settings); });
}

} // namespace mloadc
