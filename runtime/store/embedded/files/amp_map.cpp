#include "runtime/store/embedded/files/amp_map.h"

#include "runtime/support/errors.h"

#include <dirent.h>
#include <fmt/core.h>

#include <charconv>
#include <memory>

namespace mloadc::embedded {

void AmpMap::requireUp(unsigned amp, unsigned copies, const std::string &table) const {
  if (isUp(amp, 0) || (copies > 1 && isUp(amp, 1)))
    return;
  const std::string other = copies > 1
                                ? fmt::format("so is AMP {}, which has the fallback copy of {}", holder(amp, 1), table)
                                : fmt::format("{} has no fallback", table);
  throw JobError(fmt::format("AMP {0} is down, and {1}; bring it back with `mloadc amp up {0}`", amp, other));
}

std::string ampFolder(const std::string &root, unsigned amp) { return fmt::format("{}/amp-{}", root, amp); }

std::string AmpMap::folder(unsigned amp) const { return ampFolder(root, amp); }

std::string AmpMap::segmentPath(unsigned amp, unsigned copy, uint64_t file) const {
  return numberedPath(folder(holder(amp, copy)), segmentPrefix, file);
}

std::string AmpMap::workPath(unsigned amp, unsigned copy, uint64_t table) const {
  return numberedPath(folder(holder(amp, copy)), workPrefix, table);
}

std::string numberedPath(const std::string &folder, std::string_view prefix, uint64_t number) {
  return fmt::format("{}/{}{:x}", folder, prefix, number);
}

std::vector<NumberedFile> listNumbered(const std::string &folder, std::string_view prefix) {
  std::vector<NumberedFile> files;
  // A store of many tables has many files, and `directory_iterator` takes longer over each than the system does.
  const std::unique_ptr<DIR, int (*)(DIR *)> listing(opendir(folder.c_str()), closedir);
  while (const dirent *entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(prefix))
      continue;
    uint64_t number = 0;
    const char *end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + prefix.size(), end, number, 16);
    if (parsed.ec == std::errc() && parsed.ptr == end)
      files.push_back({number, fmt::format("{}/{}", folder, name)});
  }
  return files;
}

} // namespace mloadc::embedded
