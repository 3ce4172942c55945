// The fast paths come already optimised, and the emitters make good SSA themselves. What is left after inlining is
// to fold each field's constants, so a few passes give the code that all of -O2 would.
#include "codegen/machine/backend.h"

#include "runtime/support/errors.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>
#include <set>

// See inline_paths.S.
extern "C" const char mloadc_inline_paths[];
extern "C" const uint64_t mloadc_inline_paths_size;

namespace mloadc::machine {
namespace {

constexpr const char *targetTriple = "x86_64-pc-linux-gnu";
constexpr const char *dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

std::unique_ptr<llvm::TargetMachine> targetFor(const Processor &processor, bool optimise) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  });
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(targetTriple, problem);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      targetTriple, processor.name, processor.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      optimise ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::None));
}

void inlineFastPaths(llvm::Module &module) {
  std::vector<llvm::CallInst *> calls;
  std::set<const llvm::Function *> kernels;
  for (llvm::Function &function : module) {
    if (!function.isDeclaration())
      kernels.insert(&function);
    for (llvm::BasicBlock &block : function)
      for (llvm::Instruction &instruction : block)
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
          calls.push_back(call);
  }

  const llvm::MemoryBufferRef bitcode({mloadc_inline_paths, mloadc_inline_paths_size}, "inline_paths");
  llvm::Linker::linkModules(module, llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module.getContext())),
                            llvm::Linker::LinkOnlyNeeded);
  // Inlining splits the call's block and moves the rest of it, so the last call goes first.
  for (llvm::CallInst *call : llvm::reverse(calls)) {
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info);
  }
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.use_empty() && !kernels.contains(&function))
      function.eraseFromParent();
}

/// Beyond about 700 columns, the optimising back end's time grows much faster than a kernel does.
bool isQuickToOptimise(const llvm::Module &module) {
  constexpr unsigned mostInstructions = 25'000;
  return llvm::all_of(module,
                      [](const llvm::Function &kernel) { return kernel.getInstructionCount() <= mostInstructions; });
}

void addOptimisations(llvm::legacy::PassManager &passes) {
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createInstructionCombiningPass());
  passes.add(llvm::createCFGSimplificationPass());
}

} // namespace

Processor Processor::host() {
  std::set<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.insert((feature.second ? "+" : "-") + feature.first().str());
  const llvm::StringRef name = llvm::sys::getHostCPUName();
  return {name.str(), llvm::join(features, ",")};
}

Processor Processor::named(const std::string &name) {
  if (name.empty())
    return {};
  if (name == "native")
    return host();
  if (llvm::X86::parseArchX86(name, true) == llvm::X86::CK_None)
    throw JobError(
        fmt::format("no x86-64 processor is named `{}`; try `native`, `x86-64-v3`, `skylake` or `znver3`", name),
        UserError);
  return {.name = name};
}

std::unique_ptr<llvm::Module> newModule(llvm::LLVMContext &context) {
  auto module = std::make_unique<llvm::Module>("kernels", context);
  module->setTargetTriple(targetTriple);
  module->setDataLayout(dataLayout);
  return module;
}

std::string compile(llvm::Module &module, KernelTier tier, const Processor &processor, Output output) {
  std::string problems;
  if (llvm::raw_string_ostream stream(problems); llvm::verifyModule(module, &stream))
    throw JobError("mloadc generated malformed code: " + problems);

  const bool optimise = tier == KernelTier::Auto ? isQuickToOptimise(module) : tier != KernelTier::Calls;
  const auto target = targetFor(processor, optimise);
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  if (optimise) {
    inlineFastPaths(module);
    passes.add(llvm::createTargetTransformInfoWrapperPass(target->getTargetIRAnalysis()));
    addOptimisations(passes);
  }
  target->addPassesToEmitFile(passes, stream, nullptr,
                              output == Output::Object ? llvm::CodeGenFileType::ObjectFile
                                                       : llvm::CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(bytes);
}

} // namespace mloadc::machine
