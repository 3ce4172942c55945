#include "runtime/store/embedded/dictionary/mirror.h"

#include "runtime/store/embedded/files/checksum.h"
#include "runtime/store/embedded/files/vfs_file.h"
#include "runtime/support/bytes.h"

#include <algorithm>
#include <filesystem>
#include <iterator>

namespace mloadc::embedded {
namespace {

void writeWholeFile(const std::string &path, std::string_view bytes, std::string_view trailer = {}) {
  VfsFile file(path, VfsFile::Access::Write);
  file.write(0, bytes);
  file.write(bytes.size(), trailer);
  if (file.size() > bytes.size() + trailer.size())
    file.truncate(bytes.size() + trailer.size());
  file.sync();
}

std::optional<std::string> readMirror(const std::string &path) {
  VfsFile file(path, VfsFile::Access::Read);
  std::string bytes(file.size(), '\0');
  if (bytes.size() <= sizeof(uint32_t) || !file.read(0, bytes))
    return std::nullopt;
  const auto checksum = loadAs<uint32_t>(bytes.data() + bytes.size() - sizeof(uint32_t));
  bytes.resize(bytes.size() - sizeof checksum);
  return checksumOf(bytes) == checksum ? std::optional(std::move(bytes)) : std::nullopt;
}

} // namespace

void mirrorDictionary(StoreFolder &folder) {
  const auto locks = folder.newLocks();
  locks->take(namedLockByte(mirrorLockName));
  const AmpMap amps = folder.dictionary()->amps();
  const auto firstUp = std::ranges::find(amps.amps, false, &AmpMap::Amp::down);
  if (firstUp == amps.amps.end())
    return;
  const DictionaryImage image = folder.dictionary()->image();
  const uint32_t checksum = checksumOf(image.bytes);
  const std::string path = numberedPath(amps.folder(firstUp - amps.amps.begin()), mirrorPrefix, image.commits);
  writeWholeFile(path, image.bytes, {reinterpret_cast<const char *>(&checksum), sizeof checksum});
  folder.mirrorIsDue = false;
  for (unsigned amp = 0; amp < amps.count(); ++amp)
    for (const NumberedFile &older : listNumbered(amps.folder(amp), mirrorPrefix))
      if (older.path != path && !amps.amps[amp].down)
        removeFile(older.path);
}

std::optional<std::string> restoreDictionary(const std::string &root) {
  LockSet locks(locksPath(root));
  locks.take(namedLockByte(mirrorLockName));
  std::vector<NumberedFile> mirrors;
  for (unsigned amp = 0; amp < mostAmps; ++amp)
    std::ranges::move(listNumbered(ampFolder(root, amp), mirrorPrefix), std::back_inserter(mirrors));
  std::ranges::sort(mirrors, std::greater(), &NumberedFile::number);
  const std::string path = dictionaryPath(root);
  for (const NumberedFile &mirror : mirrors)
    if (const auto bytes = readMirror(mirror.path)) {
      if (fileExists(path))
        std::filesystem::rename(path, root + "/dictionary.damaged");
      removeFile(path + "-journal");
      writeWholeFile(path, *bytes);
      return mirror.path;
    }
  return std::nullopt;
}

} // namespace mloadc::embedded
