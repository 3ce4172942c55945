#include "codegen/emit/kernel_builder.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <cstddef>

namespace mloadc::emit {
namespace {

bool isConstantly(llvm::Value *condition, bool truth) {
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(condition);
  return constant && constant->isOne() == truth;
}

} // namespace

KernelBuilder::KernelBuilder(llvm::Function &function) : IRBuilder(function.getContext()), function(function) {
  enter(newBlock("entry"));
}

llvm::Value *KernelBuilder::either(llvm::Value *left, llvm::Value *right) {
  if (isConstantly(left, true) || isConstantly(right, false))
    return left;
  return isConstantly(right, true) || isConstantly(left, false) ? right : CreateOr(left, right);
}

llvm::Value *KernelBuilder::both(llvm::Value *left, llvm::Value *right) {
  if (isConstantly(left, false) || isConstantly(right, true))
    return left;
  return isConstantly(right, false) || isConstantly(left, true) ? right : CreateAnd(left, right);
}

llvm::Value *KernelBuilder::choose(llvm::Value *condition, llvm::Value *ifTrue, llvm::Value *ifFalse) {
  if (isConstantly(condition, true))
    return ifTrue;
  return isConstantly(condition, false) ? ifFalse : CreateSelect(condition, ifTrue, ifFalse);
}

llvm::Value *KernelBuilder::plus(llvm::Value *value, int64_t constant) {
  return constant == 0 ? value : CreateAdd(value, word(constant));
}

llvm::Value *KernelBuilder::at(llvm::Value *base, uint64_t offset) {
  return offset == 0 ? base : at(base, getInt64(offset));
}

llvm::Value *KernelBuilder::at(llvm::Value *base, llvm::Value *offset, const llvm::Twine &name) {
  return CreatePtrAdd(base, offset, name);
}

llvm::Value *KernelBuilder::load(llvm::Type *type, llvm::Value *base, uint64_t offset, const llvm::Twine &name) {
  return CreateAlignedLoad(type, at(base, offset), llvm::Align(1), name);
}

llvm::Value *KernelBuilder::loadUnsigned(unsigned bytes, llvm::Value *base, uint64_t offset, const llvm::Twine &name) {
  return CreateZExt(load(getIntNTy(8 * bytes), base, offset), getInt64Ty(), name);
}

void KernelBuilder::store(llvm::Value *value, llvm::Value *base, uint64_t offset) {
  CreateAlignedStore(value, at(base, offset), llvm::Align(1));
}

void KernelBuilder::storeTruncated(llvm::Value *value, unsigned bytes, llvm::Value *base, uint64_t offset) {
  store(CreateTrunc(value, getIntNTy(8 * bytes)), base, offset);
}

llvm::Value *KernelBuilder::stackBytes(uint64_t bytes, const llvm::Twine &name) {
  return new llvm::AllocaInst(llvm::ArrayType::get(getInt8Ty(), bytes), 0, nullptr, llvm::Align(alignof(Value)), name,
                              llvm::InsertPosition(function.getEntryBlock().begin()));
}

llvm::Value *KernelBuilder::call(std::string_view name, llvm::ArrayRef<llvm::Value *> arguments, llvm::Type *result) {
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  auto *type = llvm::FunctionType::get(result ? result : getInt64Ty(), types, false);
  llvm::CallInst *call = CreateCall(function.getParent()->getOrInsertFunction(name, type), arguments);
  call->setDoesNotThrow();
  return call;
}

llvm::Value *KernelBuilder::constantText(std::string_view bytes) {
  llvm::Value *&address = texts[bytes];
  if (address)
    return address;
  const std::string slack(bufferSlack, '\0');
  auto *content = llvm::ConstantDataArray::getString(getContext(), slack + std::string(bytes) + slack, false);
  auto *global = new llvm::GlobalVariable(*function.getParent(), content->getType(), true,
                                          llvm::GlobalValue::PrivateLinkage, content, "text");
  return address = at(global, bufferSlack);
}

Datum KernelBuilder::nullOf(Storage storage) {
  return {storage == Storage::Text ? constantText("") : word(0), hasHighWord(storage) ? word(0) : nullptr, getTrue()};
}

Datum KernelBuilder::boolean(llvm::Value *condition, llvm::Value *null) {
  return {CreateZExt(condition, getInt64Ty()), nullptr, null};
}

llvm::Value *KernelBuilder::is(const Datum &datum, bool truth) {
  auto *widened = llvm::dyn_cast<llvm::ZExtInst>(datum.low);
  const bool fromCondition = widened && widened->getSrcTy()->isIntegerTy(1);
  llvm::Value *condition = fromCondition ? widened->getOperand(0) : CreateIsNotNull(datum.low);
  return both(truth ? condition : CreateNot(condition), CreateNot(datum.null));
}

llvm::Value *KernelBuilder::highWord(const Datum &datum) { return datum.high ? datum.high : CreateAShr(datum.low, 63); }

Datum KernelBuilder::unpadded(const Datum &text, uint32_t longest, char pad) {
  return {text.low, call("mloadc_unpadded_length", {text.low, text.high, word(longest), word(pad)}), text.null};
}

Datum KernelBuilder::adopt(Storage storage, const Datum &datum) {
  if (storage != Storage::Text)
    return datum;
  llvm::Value *length = choose(datum.null, word(0), datum.high);
  return {choose(CreateIsNull(length), nullOf(storage).low, datum.low), length, datum.null};
}

Datum KernelBuilder::loadValue(Storage storage, llvm::Value *values, size_t index, bool nullable) {
  const size_t start = index * sizeof(Value);
  llvm::Type *lowType = storage == Storage::Text ? static_cast<llvm::Type *>(getPtrTy()) : getInt64Ty();
  return adopt(storage,
               {load(lowType, values, start + offsetof(Value, low)),
                hasHighWord(storage) ? load(getInt64Ty(), values, start + offsetof(Value, high)) : nullptr,
                nullable ? CreateIsNotNull(load(getInt8Ty(), values, start + offsetof(Value, null))) : getFalse()});
}

void KernelBuilder::storeValue(const Datum &datum, llvm::Value *values, size_t index) {
  const size_t start = index * sizeof(Value);
  store(datum.low, values, start + offsetof(Value, low));
  store(highWord(datum), values, start + offsetof(Value, high));
  store(CreateZExt(datum.null, getInt8Ty()), values, start + offsetof(Value, null));
}

llvm::BasicBlock *KernelBuilder::newBlock(const llvm::Twine &name) {
  return llvm::BasicBlock::Create(getContext(), name, &function);
}

void KernelBuilder::enter(llvm::BasicBlock *block) {
  if (block != &function.back())
    block->moveAfter(&function.back());
  SetInsertPoint(block);
}

void KernelBuilder::leaveIf(llvm::Value *condition, llvm::BasicBlock *target, const llvm::Twine &nextName) {
  llvm::BasicBlock *next = newBlock(nextName);
  CreateCondBr(condition, target, next);
  enter(next);
}

void KernelBuilder::branchRarely(llvm::Value *condition, llvm::BasicBlock *rare, llvm::BasicBlock *usual) {
  CreateCondBr(condition, rare, usual, llvm::MDBuilder(getContext()).createUnlikelyBranchWeights());
}

void KernelBuilder::failIf(llvm::Value *condition, llvm::Value *code) {
  if (isConstantly(condition, false))
    return;
  if (!exit->block) {
    exit->block = newBlock("failed");
    IRBuilder<> phis(exit->block);
    exit->code = phis.CreatePHI(getInt32Ty(), 2, "code");
    exit->column = phis.CreatePHI(getInt32Ty(), 2, "column");
  }
  exit->code->addIncoming(code, GetInsertBlock());
  exit->column->addIncoming(getInt32(exit->columnInHand), GetInsertBlock());
  llvm::BasicBlock *next = newBlock("good");
  branchRarely(condition, exit->block, next);
  enter(next);
}

void Join::add(Datum datum) {
  // A NULL literal may have any type.
  if (isConstantly(datum.null, true))
    datum = builder.nullOf(storage);
  datum.high = hasHighWord(storage) ? builder.highWord(datum) : nullptr;
  arrivals.emplace_back(datum, builder.GetInsertBlock());
}

void Join::arrive(const Datum &datum) {
  add(datum);
  builder.CreateBr(block);
}

Datum Join::finish() {
  builder.enter(block);
  return {merge(&Datum::low), merge(&Datum::high), merge(&Datum::null)};
}

llvm::Value *Join::merge(llvm::Value *Datum::*part) {
  llvm::Value *first = arrivals.front().first.*part;
  if (std::ranges::all_of(arrivals, [&](const auto &arrival) { return arrival.first.*part == first; }))
    return first;
  llvm::PHINode *phi = builder.CreatePHI(first->getType(), arrivals.size());
  for (const auto &[datum, from] : arrivals)
    phi->addIncoming(datum.*part, from);
  return phi;
}

CountedLoop::CountedLoop(KernelBuilder &builder, llvm::Value *count, const llvm::Twine &name)
    : builder(builder), count(count), latch(builder.newBlock(name + ".next")), done(builder.newBlock("done")) {
  llvm::BasicBlock *before = builder.GetInsertBlock();
  builder.leaveIf(builder.CreateIsNull(count), done, name);
  counter = builder.CreatePHI(builder.getInt64Ty(), 2, "index");
  counter->addIncoming(builder.word(0), before);
}

void CountedLoop::finish() {
  builder.CreateBr(latch);
  builder.enter(latch);
  llvm::Value *following = builder.plus(counter, 1);
  counter->addIncoming(following, latch);
  builder.CreateCondBr(builder.CreateICmpULT(following, count), counter->getParent(), done);
  builder.enter(done);
}

} // namespace mloadc::emit
