// From an LLVM module to machine code.
#pragma once

#include "codegen/codegen.h"

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace mloadc::machine {

struct Processor {
  std::string name = "x86-64";
  std::string features;

  static Processor host();
  /// See CodegenOptions::cpu. An unknown name is a JobError.
  static Processor named(const std::string &name);
};

/// An empty module for x86-64. Making it sets up no target.
std::unique_ptr<llvm::Module> newModule(llvm::LLVMContext &context);

enum class Output : uint8_t { Object, Assembly };

/// Uses the module up. Auto is Inlined here, unless a kernel is huge.
std::string compile(llvm::Module &module, KernelTier tier, const Processor &processor, Output output);

} // namespace mloadc::machine
