// One object with a fixed list of imports needs none of ORC's machinery, and RuntimeDyld needs no target set up.
#include "codegen/machine/loaded_object.h"

#include "runtime/kernel/abi.h"
#include "runtime/kernel/fast_paths.h"
#include "runtime/support/errors.h"

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Memory.h>

#include <cstring>

namespace mloadc::machine {
namespace {

uint64_t addressOfImport(llvm::StringRef name) {
#define MLOADC_IMPORT(function) {#function, reinterpret_cast<uint64_t>(&(function))}
  static const std::pair<llvm::StringRef, uint64_t> imports[] = {
      MLOADC_IMPORT(memcpy),
      MLOADC_IMPORT(mloadc_add),
      MLOADC_IMPORT(mloadc_allocate),
      MLOADC_IMPORT(mloadc_call),
      MLOADC_IMPORT(mloadc_compare_text),
      MLOADC_IMPORT(mloadc_copy_text),
      MLOADC_IMPORT(mloadc_decode_date),
      MLOADC_IMPORT(mloadc_decode_integer),
      MLOADC_IMPORT(mloadc_decode_packed),
      MLOADC_IMPORT(mloadc_differ_short),
      MLOADC_IMPORT(mloadc_finish_hash),
      MLOADC_IMPORT(mloadc_hash_text),
      MLOADC_IMPORT(mloadc_hash_value),
      MLOADC_IMPORT(mloadc_is_plain_ascii),
      MLOADC_IMPORT(mloadc_mix_hash),
      MLOADC_IMPORT(mloadc_multiply),
      MLOADC_IMPORT(mloadc_next_identity),
      MLOADC_IMPORT(mloadc_note_failure),
      MLOADC_IMPORT(mloadc_parse_date),
      MLOADC_IMPORT(mloadc_parse_decimal),
      MLOADC_IMPORT(mloadc_parse_integer),
      MLOADC_IMPORT(mloadc_parse_padded),
      MLOADC_IMPORT(mloadc_parse_timestamp),
      MLOADC_IMPORT(mloadc_parse_zoned),
      MLOADC_IMPORT(mloadc_reject),
      MLOADC_IMPORT(mloadc_reserve),
      MLOADC_IMPORT(mloadc_scale_down),
      MLOADC_IMPORT(mloadc_sql_twin),
      MLOADC_IMPORT(mloadc_subtract),
      MLOADC_IMPORT(mloadc_translate),
      MLOADC_IMPORT(mloadc_unpadded_length),
  };
#undef MLOADC_IMPORT
  for (const auto &[known, address] : imports)
    if (known == name)
      return address;
  return 0;
}

[[noreturn]] void failToLoad(const std::string &cause) { throw JobError("cannot load the compiled kernels: " + cause); }

} // namespace

/// All sections share one mapping, so that they reach each other with 32-bit offsets. Kernels write to none of them.
class LoadedObject::Memory : public llvm::RTDyldMemoryManager {
public:
  bool needsToReserveAllocationSpace() override { return true; }

  void reserveAllocationSpace(uintptr_t code, llvm::Align codeAlign, uintptr_t constants, llvm::Align constantsAlign,
                              uintptr_t data, llvm::Align dataAlign) override {
    const size_t bytes = code + constants + data + codeAlign.value() + constantsAlign.value() + dataAlign.value();
    std::error_code error;
    block = llvm::sys::OwningMemoryBlock(llvm::sys::Memory::allocateMappedMemory(
        bytes, nullptr, llvm::sys::Memory::MF_READ | llvm::sys::Memory::MF_WRITE, error));
  }

  uint8_t *allocateCodeSection(uintptr_t bytes, unsigned alignment, unsigned, llvm::StringRef) override {
    const size_t start = llvm::alignTo(used, std::max(alignment, 1U));
    used = start + bytes;
    return used <= block.allocatedSize() ? static_cast<uint8_t *>(block.base()) + start : nullptr;
  }

  uint8_t *allocateDataSection(uintptr_t bytes, unsigned alignment, unsigned id, llvm::StringRef name, bool) override {
    return allocateCodeSection(bytes, alignment, id, name);
  }

  bool finalizeMemory(std::string *problem) override {
    const std::error_code error = llvm::sys::Memory::protectMappedMemory(
        block.getMemoryBlock(), llvm::sys::Memory::MF_READ | llvm::sys::Memory::MF_EXEC);
    *problem = error.message();
    return static_cast<bool>(error);
  }

  uint64_t getSymbolAddress(const std::string &name) override { return addressOfImport(name); }

private:
  llvm::sys::OwningMemoryBlock block;
  size_t used = 0;
};

LoadedObject::LoadedObject(std::string_view object, std::span<const std::string> names)
    : memory(std::make_unique<Memory>()) {
  auto file = llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(object, "kernels"));
  if (!file)
    failToLoad(llvm::toString(file.takeError()));
  llvm::RuntimeDyld linker(*memory, *memory);
  linker.loadObject(**file);
  linker.resolveRelocations();
  if (linker.hasError())
    failToLoad(linker.getErrorString().str());
  if (std::string problem; memory->finalizeMemory(&problem))
    failToLoad(problem);
  for (const std::string &name : names)
    addresses.push_back(linker.getSymbolLocalAddress(name));
}

LoadedObject::~LoadedObject() = default;

} // namespace mloadc::machine
