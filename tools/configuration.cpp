#include "tools/configuration.h"

#include "runtime/job/small_file.h"
#include "runtime/support/text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace mloadc {
namespace {

std::optional<std::string> findConfiguration(Utility utility) {
  constexpr std::pair<const char *, const char *> places[] = {
      {"mloadcfg.dat", "MLOADLIB"}, {"floadcfg.dat", "FLOADLIB"}, {"tpumpcfg.dat", "TPUMPLIB"}};
  const auto [file, variable] = places[static_cast<size_t>(utility)];
  if (access(file, F_OK) == 0)
    return file;
  const char *folder = std::getenv(variable);
  const std::string path = fmt::format("{}/{}", folder ? folder : ".", file);
  return access(path.c_str(), F_OK) == 0 ? std::optional(path) : std::nullopt;
}

std::string configuredValue(std::string_view text) {
  text = withoutOuterBlanks(text);
  const bool quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

} // namespace

std::vector<ConfigurationEntry> readConfiguration(Utility utility) {
  const std::optional<std::string> path = findConfiguration(utility);
  if (!path)
    return {};
  std::vector<ConfigurationEntry> entries;
  unsigned number = 0;
  for (const std::string &whole : linesOf(readSmallFile(*path, 1 << 20))) {
    ++number;
    const std::string_view line = withoutOuterBlanks(whole);
    if (line.empty() || line.starts_with('#'))
      continue;
    ConfigurationEntry &entry = entries.emplace_back(fmt::format("{}:{}", *path, number));
    if (const size_t equals = line.find('='); equals != std::string_view::npos) {
      entry.key = upperCased(withoutOuterBlanks(line.substr(0, equals)));
      entry.value = configuredValue(line.substr(equals + 1));
    }
  }
  return entries;
}

} // namespace mloadc
