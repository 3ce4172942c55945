#include "tools/commands.h"
#include "tools/maintenance_report.h"
#include "tools/options.h"

#include <charconv>

namespace mloadc {
namespace {

unsigned ampNumberFrom(const std::string &text) {
  unsigned number = 0;
  const char *end = text.data() + text.size();
  if (const auto parsed = std::from_chars(text.data(), end, number); parsed.ec != std::errc() || parsed.ptr != end)
    throw JobError(fmt::format("`{}` is not the number of an AMP", text), UserError);
  return number;
}

} // namespace

void addAmpCommand(Command &program) {
  Command command = program.subcommand("amp", "Take an AMP down, or bring it up and rebuild it");
  auto &store = command.state<StoreOptions>();
  auto &state = command.state<std::string>();
  auto &number = command.state<std::string>();
  command.positional("STATE", "down or up", state);
  command.positional("N", "The AMP's number, from 0", number);
  addStoreOption(command, store);
  command.footer("While an AMP is down, only FALLBACK tables can be read and changed. An AMP whose folder is missing\n"
                 "is down too; `up` makes the folder again and fills it from the fallback copies.\n\n"
                 "Example:\n  mloadc amp up 1");
  command.action([&] {
    if (state != "down" && state != "up")
      throw JobError(fmt::format("expected `down` or `up`, not `{}`", state), UserError);
    return printMaintenanceReport((state == "up" ? bringAmpUp : takeAmpDown)(store.location, ampNumberFrom(number)));
  });
}

} // namespace mloadc
