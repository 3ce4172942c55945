#include "runtime/support/output_file.h"

#include "runtime/support/errors.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace mloadc {

OutputFile::OutputFile(std::string target) : path(std::move(target)) {
  if (struct stat status{}; lstat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode))
    draft = fmt::format("{}.{}.partial", path, getpid());
  file = draft.empty() ? std::fopen(path.c_str(), "we") : std::fopen(draft.c_str(), "wxe");
  if (!file)
    fail();
}

OutputFile::~OutputFile() {
  if (file)
    std::fclose(file);
  if (!draft.empty())
    std::remove(draft.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size())
    fail();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file, nullptr)) != 0 ||
      (!draft.empty() && std::rename(draft.c_str(), path.c_str()) != 0))
    fail();
  draft.clear();
}

void OutputFile::fail() const { throw JobError(fmt::format("cannot write {}: {}", path, std::strerror(errno))); }

} // namespace mloadc
