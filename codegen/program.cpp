#include "codegen/program.h"

#include "codegen/emit/kernels.h"
#include "codegen/machine/backend.h"
#include "codegen/machine/link.h"
#include "runtime/program/program_image.h"
#include "runtime/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace mloadc {
namespace {

bool mentionsVariable(const CompiledStep &compiled, const std::string &name) {
  const std::string text = upperCased(compiled.step.written);
  const std::string use = "&" + name;
  for (size_t at = text.find(use); at != std::string::npos; at = text.find(use, at + 1))
    if (const char next = text[at + use.size()]; !llvm::isAlnum(next) && next != '_')
      return true;
  return false;
}

ProgramImage imageOf(const CompiledScript &script, const ProgramOptions &options) {
  ProgramImage image{.scriptName = options.scriptName,
                     .utility = script.utility,
                     .rules = script.rules,
                     .schemaTables = script.schemaTables,
                     .runTimeVariables = script.runTimeVariables};
  for (const CompiledStep &compiled : script.steps)
    image.add(compiled.step, compiled.module.kernels.size());
  // A step as written has no password, so a variable that only gives one is not kept.
  for (const auto &[name, value] : options.variables)
    if (std::ranges::any_of(script.steps, [&](const CompiledStep &step) { return mentionsVariable(step, name); }))
      image.fixedVariables.emplace(name, value);
  return image;
}

void defineGlobal(llvm::Module &module, const char *name, llvm::Constant *value) {
  module.insertGlobalVariable(
      new llvm::GlobalVariable(value->getType(), true, llvm::GlobalValue::ExternalLinkage, value, name));
}

void defineKernelTable(llvm::Module &module, CompiledScript &script, KernelTier tier) {
  std::vector<llvm::Constant *> entries;
  for (CompiledStep &compiled : script.steps) {
    if (compiled.module.kernels.empty())
      continue;
    const emit::Source source(compiled.module, *kernelsOf(compiled.step), tier != KernelTier::General);
    for (llvm::Function *kernel : emit::emitKernels(module, source)) {
      kernel->setLinkage(llvm::GlobalValue::InternalLinkage);
      entries.push_back(kernel);
    }
  }
  auto *type = llvm::ArrayType::get(llvm::PointerType::getUnqual(module.getContext()), entries.size());
  defineGlobal(module, "mloadc_program_kernels", llvm::ConstantArray::get(type, entries));
}

} // namespace

void buildProgram(CompiledScript script, const ProgramOptions &options) {
  const auto processor = machine::Processor::named(options.codegen.cpu);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const auto module = machine::newModule(context);
  defineKernelTable(*module, script, options.codegen.tier);
  const std::string image = encodeProgram(imageOf(script, options));
  defineGlobal(*module, "mloadc_program_image", llvm::ConstantDataArray::getString(context, image, false));
  defineGlobal(*module, "mloadc_program_image_size",
               llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), image.size()));
  machine::linkProgram(machine::compile(*module, options.codegen.tier, processor, machine::Output::Object),
                       options.output);
}

} // namespace mloadc
