// The bodies of the five kinds of kernel. Their signatures are in runtime/kernel/abi.h.
#pragma once

#include "codegen/emit/expressions.h"

namespace mloadc::emit {

void emitBody(llvm::Function &function, const Source &source, const ir::Acquire &acquire);
void emitBody(llvm::Function &function, const Source &source, const ir::Match &match);
void emitBody(llvm::Function &function, const Source &source, const ir::Update &update);
void emitBody(llvm::Function &function, const Source &source, const ir::Purge &purge);
void emitBody(llvm::Function &function, const Source &source, const ir::Scalar &scalar);

/// Adds a function for each of the source's kernels, and returns them in order.
std::vector<llvm::Function *> emitKernels(llvm::Module &module, const Source &source);

} // namespace mloadc::emit
