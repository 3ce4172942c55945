#include "runtime/job/log/message_file.h"

#include "runtime/output/visible_text.h"
#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

namespace mloadc {
namespace {

constexpr std::string_view harmlessControls = "\t\n";

} // namespace

MessageFile::MessageFile(int descriptor, std::string name)
    : descriptor(descriptor), isTerminal(isatty(descriptor) != 0), name(std::move(name)) {}

MessageFile MessageFile::open(const std::string &path, bool truncate) {
  // Opening these anew would empty the file that the shell sent them to.
  if (path == "*" || path == "/dev/stdout")
    return standardOutput();
  if (path == "/dev/stderr")
    return standardError();
  const int descriptor =
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (truncate ? O_TRUNC : 0), 0666);
  if (descriptor < 0)
    throw JobError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  return {descriptor, path};
}

MessageFile::MessageFile(MessageFile &&other) noexcept
    : descriptor(std::exchange(other.descriptor, -1)), isTerminal(other.isTerminal), name(std::move(other.name)) {}

MessageFile &MessageFile::operator=(MessageFile &&other) noexcept {
  std::swap(descriptor, other.descriptor);
  std::swap(isTerminal, other.isTerminal);
  std::swap(name, other.name);
  return *this;
}

MessageFile::~MessageFile() {
  if (descriptor > STDERR_FILENO)
    close(descriptor);
}

void MessageFile::write(std::string_view bytes) const {
  const std::string visible = isTerminal ? withVisibleControls(bytes, harmlessControls) : "";
  bytes = isTerminal ? visible : bytes;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0)
      bytes.remove_prefix(static_cast<size_t>(written));
    else if (errno == EINTR)
      throwIfInterrupted();
    else
      throw JobError(fmt::format("cannot write {}: {}", name, std::strerror(errno)));
  }
}

MessageFile MessageFiles::open(std::string_view fileId) {
  const std::string path = paths.resolve(fileId);
  return MessageFile::open(path, begun.insert(path).second);
}

void MessageFiles::emptyIfThere(std::string_view fileId) {
  if (std::error_code absent; std::filesystem::is_regular_file(paths.resolve(fileId), absent))
    open(fileId);
}

void MessageFiles::keep(std::string_view fileId) { begun.insert(paths.resolve(fileId)); }

void writeToStandardError(std::string_view text) noexcept {
  const std::string shown = isatty(STDERR_FILENO) ? withVisibleControls(text, harmlessControls) : std::string(text);
  std::fwrite(shown.data(), 1, shown.size(), stderr);
}

void guardStandardStreams() {
  // A handler, because the commands of SYSTEM would inherit SIG_IGN.
  for (const int signal : {SIGPIPE, SIGXFSZ})
    std::signal(signal, [](int) {});
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", O_RDONLY);
}

} // namespace mloadc
