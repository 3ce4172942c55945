#include "codegen/codegen.h"

#include "codegen/emit/kernels.h"
#include "codegen/machine/backend.h"
#include "codegen/machine/loaded_object.h"
#include "codegen/object_cache.h"

#include <map>
#include <mutex>

namespace mloadc {
namespace {

/// The LLVM module of one step's kernels.
class EmittedModule {
public:
  EmittedModule(const ir::Module &source, const KernelSet &kernels, KernelTier tier, bool named) {
    context.setDiscardValueNames(!named);
    module = machine::newModule(context);
    emit::emitKernels(*module, emit::Source(source, kernels, tier != KernelTier::General));
  }

  llvm::Module &get() { return *module; }

  std::string text() const {
    std::string printed;
    llvm::raw_string_ostream(printed) << *module;
    return printed;
  }

private:
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

/// The input from which optimising pays: it takes about 1.5 ms for each node, and saves about 0.4 ms a megabyte.
/// The threshold is set at half of that, because the cache lets a job's later runs gain for nothing.
uint64_t bytesWorthOptimising(const ir::Module &module) {
  return (uint64_t{8} << 20) + module.nodes.size() * (uint64_t{2} << 20);
}

class JitCode final : public KernelCode {
public:
  JitCode(ir::Module source, const KernelSet &set, KernelTier wanted)
      : module(std::move(source)), kernels{.rules = set.rules, .operations = set.operations}, wanted(wanted) {}

  std::span<void *const> entries(uint64_t expectedBytes) override {
    if (module.kernels.empty())
      return {};
    const std::lock_guard lock(mutex);
    const bool small = expectedBytes < bytesWorthOptimising(module) && !loaded.contains(KernelTier::Auto);
    const KernelTier tier = wanted == KernelTier::Auto && small ? KernelTier::Calls : wanted;
    if (!loaded.contains(tier))
      loaded.try_emplace(tier, objectFor(tier), kernelNames());
    return loaded.at(tier).entries();
  }

private:
  /// The cache's key is the generated IR itself, so nothing that shapes the code can be left out of it.
  std::string objectFor(KernelTier tier) const {
    const auto processor = tier == KernelTier::Calls ? machine::Processor() : machine::Processor::host();
    EmittedModule emitted(module, kernels, tier, false);
    const std::string source =
        std::to_string(static_cast<int>(tier)) + processor.name + processor.features + emitted.text();
    const ObjectCache cache(ObjectCache::usualFolder());
    if (auto object = cache.find(source))
      return std::move(*object);
    std::string object = machine::compile(emitted.get(), tier, processor, machine::Output::Object);
    cache.add(source, object);
    return object;
  }

  std::vector<std::string> kernelNames() const {
    std::vector<std::string> names;
    names.reserve(module.kernels.size());
    for (const ir::Kernel &kernel : module.kernels)
      names.push_back(kernel.name);
    return names;
  }

  const ir::Module module;
  const KernelSet kernels;
  const KernelTier wanted;
  std::mutex mutex;
  std::map<KernelTier, machine::LoadedObject> loaded;
};

} // namespace

std::shared_ptr<KernelCode> compileLazily(ir::Module module, const KernelSet &kernels, const CodegenOptions &options) {
  return std::make_shared<JitCode>(std::move(module), kernels, options.tier);
}

std::string printLlvm(const ir::Module &module, const KernelSet &kernels, const CodegenOptions &options) {
  return EmittedModule(module, kernels, options.tier, true).text();
}

std::string printAssembly(const ir::Module &module, const KernelSet &kernels, const CodegenOptions &options) {
  return machine::compile(EmittedModule(module, kernels, options.tier, true).get(), options.tier,
                          machine::Processor::named(options.cpu), machine::Output::Assembly);
}

} // namespace mloadc
