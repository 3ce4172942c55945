#include "codegen/machine/link.h"

#include "runtime/support/errors.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/VersionTuple.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace mloadc::machine {
namespace {

namespace fs = std::filesystem;

/// The build tree has it in the same place as an installation.
fs::path runtimeArchive() {
  fs::path archive = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/mloadc/libprogram.a";
  if (!fs::exists(archive))
    throw JobError(fmt::format("the runtime library {} is missing; install mloadc again", archive.string()));
  return archive;
}

void runLinker(const std::string &object, const std::string &program) {
  const auto driver = llvm::sys::findProgramByName("c++");
  if (!driver)
    throw JobError("building a program needs `c++` on PATH to link it; on Debian, install the package g++");
  const std::string archive = runtimeArchive();
  const llvm::StringRef arguments[] = {*driver, "-o", program, object, archive, "-s", "-static-libstdc++",
                                       "-static-libgcc", "-Wl,--gc-sections,-z,relro,-z,now",
                                       // Before glibc 2.34, threads and dlopen are in libraries of their own.
                                       "-Wl,--push-state,--no-as-needed", "-l:libpthread.so.0", "-l:libdl.so.2",
                                       "-Wl,--pop-state"};
  if (llvm::sys::ExecuteAndWait(*driver, arguments) != 0)
    throw JobError(fmt::format("{} could not link the program", *driver));
}

/// A C library or a compiler newer than Debian 12's may bind what tools/old_glibc.cpp does not provide for.
void warnOfNewerGlibc(const std::string &program) {
  const llvm::VersionTuple promised(2, 28);
  auto binary = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(program));
  const auto *elf = binary ? llvm::dyn_cast<llvm::object::ELFObjectFileBase>(binary->getBinary()) : nullptr;
  const auto versions = elf ? llvm::expectedToOptional(elf->readDynsymVersions()) : std::nullopt;
  if (!versions)
    return;
  llvm::VersionTuple needed = promised;
  for (const llvm::object::VersionEntry &entry : *versions) {
    llvm::StringRef name = entry.Name;
    llvm::VersionTuple version;
    if (name.consume_front("GLIBC_") && !version.tryParse(name))
      needed = std::max(needed, version);
  }
  if (needed > promised)
    fmt::print(stderr,
               "mloadc: warning: this program needs glibc {}, so it will not start on RHEL 8\n"
               "hint: build it on Debian 12, where it needs only glibc {}\n",
               needed.getAsString(), promised.getAsString());
}

} // namespace

void linkProgram(std::string_view object, const fs::path &output) {
  const auto cannotWrite = [&](std::string_view cause) {
    return JobError(fmt::format("cannot write {}: {}", output.string(), cause), UserError);
  };
  if (fs::exists(output) && !fs::is_regular_file(output))
    throw cannotWrite("it is not a regular file");
  // Beside the output, so that renaming puts the program in place.
  std::string folder = fs::absolute(output).parent_path() / ".mloadc-XXXXXX";
  if (!::mkdtemp(folder.data()))
    throw cannotWrite(std::strerror(errno));
  const auto tidyUp = llvm::make_scope_exit([&] {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  });

  if (!(std::ofstream(folder + "/program.o", std::ios::binary) << object << std::flush))
    throw cannotWrite(std::strerror(errno));
  runLinker(folder + "/program.o", folder + "/program");
  warnOfNewerGlibc(folder + "/program");
  fs::rename(folder + "/program", output);
}

} // namespace mloadc::machine
