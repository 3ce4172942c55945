// Lets a built program start under glibc 2.28, which is RHEL 8's, though it is linked against a newer one.
//
// A linker binds each function to its newest version, and an older glibc refuses a program that names a version which
// it lacks. So every such function is defined here, in the program itself. Most are a jump to their first version,
// which every glibc keeps. The few that 2.28 lacks altogether are written with what it has.
//
// The program stays dynamic, so exit routines, libpq and the code pages are loaded as ever.
// test/lit/program/glibc_versions.test names any function that the runtime comes to need, and that is missing here.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <span>

asm(R"(
  .macro bind_first_version name
    .symver mloadc_first_\name, \name@GLIBC_2.2.5
  .endm

  .macro begin_function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .hidden \name
    .type \name, @function
    \name:
  .endm

  .macro forward names:vararg
    .irp name, \names
      bind_first_version \name
      begin_function \name
      jmp mloadc_first_\name@PLT
    .endr
  .endm

  # Before 2.33, stat(file, status) was __xstat(1, file, status).
  .macro forward_stat name, old
    bind_first_version \old
    begin_function \name
    mov %rsi, %rdx
    mov %rdi, %rsi
    mov $1, %edi
    jmp mloadc_first_\old@PLT
  .endm

  .pushsection .text
  forward exp, exp2, log, log2, pow
  forward dlclose, dlerror, dlopen, dlsym
  forward pthread_create, pthread_detach, pthread_join, pthread_kill, pthread_once, pthread_sigmask
  forward __pthread_key_create, pthread_key_create, pthread_key_delete, pthread_getspecific, pthread_setspecific
  forward pthread_mutex_trylock, pthread_mutexattr_destroy, pthread_mutexattr_init, pthread_mutexattr_settype
  forward pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_trywrlock, pthread_rwlock_unlock
  forward pthread_rwlock_wrlock
  forward_stat stat, __xstat
  forward_stat stat64, __xstat64
  forward_stat lstat, __lxstat
  forward_stat lstat64, __lxstat64
  forward_stat fstat, __fxstat
  forward_stat fstat64, __fxstat64

  # Before 2.34, the fourth argument had to be a function that runs the program's constructors.
  bind_first_version __libc_start_main
  begin_function __libc_start_main
  lea mloadc_run_constructors(%rip), %rcx
  jmp mloadc_first___libc_start_main@PLT
  .popsection
)");

// The names are glibc's and the linker's.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, performance-no-int-to-ptr)
extern "C" {

using Constructor = void (*)(int, char **, char **);
extern const Constructor __init_array_start[], __init_array_end[];

void mloadc_run_constructors(int argc, char **argv, char **environment) {
  for (const Constructor constructor : std::span(__init_array_start, __init_array_end))
    constructor(argc, argv, environment);
}

/// Zero is always safe: the C++ library then counts references atomically.
char __libc_single_threaded = 0;

uint32_t arc4random() noexcept {
  uint32_t value = 0;
  if (getentropy(&value, sizeof value) != 0)
    std::abort();
  return value;
}

/// An exception's unwinding asks this for the frame tables of the code at `address`, and reads nothing else.
int _dl_find_object(void *address, dl_find_object *result) noexcept {
  struct Search {
    uintptr_t address;
    void *frameTables = nullptr;
  } search{reinterpret_cast<uintptr_t>(address)};
  const auto searchObject = [](dl_phdr_info *object, size_t, void *state) -> int {
    Search &search = *static_cast<Search *>(state);
    bool holdsAddress = false;
    search.frameTables = nullptr;
    for (const Elf64_Phdr &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      holdsAddress |= segment.p_type == PT_LOAD && search.address - start < segment.p_memsz;
      if (segment.p_type == PT_GNU_EH_FRAME)
        search.frameTables = reinterpret_cast<void *>(start);
    }
    return holdsAddress;
  };
  if (dl_iterate_phdr(searchObject, &search) == 0)
    return -1;
  *result = {.dlfo_eh_frame = search.frameTables};
  return 0;
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, performance-no-int-to-ptr)
