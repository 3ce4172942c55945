// Turns the typed IR into machine code. No header that other folders include mentions LLVM.
#pragma once

#include "frontend/ir/ir.h"

#include <memory>
#include <string>

namespace mloadc {

/// `--kernels`: how much of the conversions is compiled into the kernels.
enum class KernelTier : uint8_t {
  Auto,    ///< Inlined for a large input, a built program and `dump`; otherwise Calls
  Inlined, ///< the fast paths are inlined, and the code is optimised
  Calls,   ///< the fast paths are called, and nothing is optimised
  General, ///< optimised, but every operation runs its general routine
};

struct CodegenOptions {
  KernelTier tier = KernelTier::Auto;
  /// `--cpu`: an LLVM processor name, or `native`. Empty for any x86-64. Code that runs at once is always native.
  std::string cpu;
};

/// Code for `KernelSet::code`. Nothing is compiled until its entries are asked for.
std::shared_ptr<KernelCode> compileLazily(ir::Module module, const KernelSet &kernels, const CodegenOptions &options);

/// For `dump`. The LLVM IR is as it was generated, before any pass; the assembly is final.
std::string printLlvm(const ir::Module &module, const KernelSet &kernels, const CodegenOptions &options);
std::string printAssembly(const ir::Module &module, const KernelSet &kernels, const CodegenOptions &options);

} // namespace mloadc
