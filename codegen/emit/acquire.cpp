// The fused loop of an import. In outline:
//
//   for each record:
//     find its fields                        too short: reject it for each target
//     for each APPLY whose condition holds:  the condition fails: reject it for each action
//       for each action:
//         make room in the target's output
//         compute each cell straight into the work row      a cell fails: reject it for this action
//         write the header, and only then move the cursor
//
// A rejected record so leaves nothing to undo.
#include "codegen/emit/kernels.h"
#include "codegen/emit/record_fields.h"
#include "codegen/emit/rows.h"

#include <llvm/IR/CFG.h>

#include <algorithm>
#include <cstddef>
#include <set>

namespace mloadc::emit {
namespace {

bool isDeferred(const ir::Action &action) {
  const auto cellIs = [](const auto &cell) { return cell && cell->stage == ir::Stage::Application; };
  const auto checkIs = [](const ir::Check &check) { return check.stage == ir::Stage::Application; };
  return std::ranges::any_of(action.image, cellIs) || std::ranges::any_of(action.checks, checkIs);
}

std::vector<ir::NodeId> cellValues(const ir::Apply &apply) {
  std::vector<ir::NodeId> values;
  for (const ir::Action &action : apply.actions) {
    for (const auto &cell : action.image)
      if (cell)
        values.push_back(cell->value);
    for (const ir::Cell &cell : action.operands)
      values.push_back(cell.value);
  }
  return values;
}

class AcquireEmitter {
public:
  AcquireEmitter(llvm::Function &function, const Source &source, const ir::Acquire &acquire)
      : acquire(acquire), builder(function), batch(function.getArg(1)), fields(builder, acquire, source.kernels.rules),
        expressions(builder, source, [this](const ir::Node &node) { return leaf(node); }),
        failure(builder.stackBytes(sizeof(WorkFailure), "failure")) {}

  void emit() {
    llvm::Value *text = builder.load(builder.getPtrTy(), batch, offsetof(RecordBatch, text), "text");
    llvm::Value *bounds = builder.load(builder.getPtrTy(), batch, offsetof(RecordBatch, bounds), "batch.bounds");
    llvm::Value *numbers = builder.load(builder.getPtrTy(), batch, offsetof(RecordBatch, numbers), "numbers");
    CountedLoop loop(builder, builder.loadUnsigned(4, batch, offsetof(RecordBatch, count), "count"), "record");
    index = loop.index();
    llvm::Value *number =
        builder.load(builder.getInt32Ty(), builder.CreateGEP(builder.getInt32Ty(), numbers, index), 0);
    builder.store(number, builder.context(), offsetof(KernelContext, record));

    FailureScope failures(builder);
    fields.locate(text, bounds, index);
    rejectOnFailure(failures.close(), firstActionOfEachTarget(), loop.next());

    llvm::Value *ignored = builder.getTrue();
    for (const ir::Apply &apply : acquire.applies)
      ignored = builder.both(ignored, emitApply(apply));
    count(offsetof(KernelContext, notApplied), ignored);
    loop.finish();
    builder.CreateRetVoid();
  }

private:
  Datum leaf(const ir::Node &node) {
    return node.kind == ir::NodeKind::FieldBytes ? fields.bytes(node.index) : imageInHand->columns()[node.index];
  }

  std::vector<uint16_t> firstActionOfEachTarget() const {
    std::vector<uint16_t> actions;
    std::set<uint16_t> targets;
    for (const ir::Apply &apply : acquire.applies)
      for (const ir::Action &action : apply.actions)
        if (targets.insert(action.target).second)
          actions.push_back(action.index);
    return actions;
  }

  void count(size_t counter, llvm::Value *condition) {
    if (condition == builder.getFalse())
      return;
    llvm::Value *before = builder.load(builder.getInt64Ty(), builder.context(), counter);
    builder.store(builder.CreateAdd(before, builder.CreateZExt(condition, builder.getInt64Ty())), builder.context(),
                  counter);
  }

  void rejectOnFailure(const FailureExit &exit, std::span<const uint16_t> actions, llvm::BasicBlock *then) {
    if (!exit.block)
      return;
    const KernelBuilder::InsertPointGuard resume(builder);
    builder.enter(exit.block);
    exit.block->setName("reject");
    for (const uint16_t action : actions)
      builder.call("mloadc_reject",
                   {builder.context(), builder.CreateTrunc(index, builder.getInt32Ty()), builder.getInt32(action),
                    exit.code, exit.column},
                   builder.getVoidTy());
    builder.CreateBr(then);
  }

  /// Gives whether the clause passed the record over.
  llvm::Value *emitApply(const ir::Apply &apply) {
    const Expressions::Scope scope(expressions);
    const std::string name = "apply." + apply.label;
    llvm::BasicBlock *after = builder.newBlock(name + ".end");
    llvm::BasicBlock *passedOver = nullptr;
    if (apply.condition) {
      llvm::Value *holds = emitCondition(apply, after);
      passedOver = builder.GetInsertBlock();
      builder.leaveIf(builder.CreateNot(holds), after, name);
    }
    count(offsetof(KernelContext, satisfied), builder.getTrue());
    expressions.share(cellValues(apply));
    for (const ir::Action &action : apply.actions)
      emitAction(action);
    builder.CreateBr(after);
    builder.enter(after);
    if (!passedOver)
      return builder.getFalse();
    llvm::PHINode *skipped = builder.CreatePHI(builder.getInt1Ty(), 3, "skipped");
    for (llvm::BasicBlock *from : llvm::predecessors(after))
      skipped->addIncoming(builder.getInt1(from == passedOver), from);
    return skipped;
  }

  llvm::Value *emitCondition(const ir::Apply &apply, llvm::BasicBlock *afterFailure) {
    FailureScope failures(builder);
    expressions.share({&*apply.condition, 1});
    llvm::Value *holds = builder.is(expressions.value(*apply.condition), true);
    std::vector<uint16_t> actions;
    actions.reserve(apply.actions.size());
    for (const ir::Action &action : apply.actions)
      actions.push_back(action.index);
    rejectOnFailure(failures.close(), actions, afterFailure);
    return holds;
  }

  void emitAction(const ir::Action &action) {
    const Expressions::Scope scope(expressions);
    const RowLayout imageLayout(action.shape.image);
    const RowLayout operandLayout(action.shape.operands);
    const bool deferred = isDeferred(action);
    llvm::Value *row = reserve(action.target, uint64_t{imageLayout.maxBytes()} + operandLayout.maxBytes());
    if (deferred)
      builder.store(builder.getInt32(0), failure, 0);

    FailureScope failures(builder);
    RowWriter image(builder, imageLayout, builder.at(row, sizeof(WorkHeader)));
    imageInHand = &image;
    writeImage(action, image);
    builder.store(builder.CreateTrunc(image.hash(action.primaryIndex), builder.getInt32Ty(), "hash"), row,
                  offsetof(WorkHeader, hash));
    llvm::Value *size = builder.plus(image.size(), sizeof(WorkHeader));
    if (!action.operands.empty()) {
      RowWriter operands(builder, operandLayout, builder.at(row, size, "operands"));
      for (const ir::Cell &cell : action.operands)
        operands.append(expressions.value(cell));
      size = builder.CreateAdd(size, operands.size());
    }
    emitChecks(action, deferred);
    commit(action, row, size, deferred);

    llvm::BasicBlock *after = builder.newBlock("action.end");
    rejectOnFailure(failures.close(), {&action.index, 1}, after);
    builder.CreateBr(after);
    builder.enter(after);
  }

  llvm::Value *outputOf(uint16_t target) {
    return builder.at(builder.load(builder.getPtrTy(), builder.context(), offsetof(KernelContext, outputs)),
                      target * sizeof(WorkOutput));
  }

  llvm::Value *reserve(uint16_t target, uint64_t rowBytes) {
    llvm::Value *bytes = builder.getInt64(sizeof(WorkHeader) + rowBytes + sizeof(WorkFailure));
    llvm::Value *output = outputOf(target);
    llvm::Value *room =
        builder.CreateSub(builder.load(builder.getInt64Ty(), output, offsetof(WorkOutput, end)),
                          builder.load(builder.getInt64Ty(), output, offsetof(WorkOutput, cursor)), "room");
    llvm::BasicBlock *full = builder.newBlock("reserve");
    llvm::BasicBlock *ready = builder.newBlock("action");
    builder.branchRarely(builder.CreateICmpULT(room, bytes), full, ready);
    builder.enter(full);
    builder.call("mloadc_reserve", {builder.context(), builder.getInt32(target), bytes}, builder.getVoidTy());
    builder.CreateBr(ready);
    builder.enter(ready);
    return builder.load(builder.getPtrTy(), output, offsetof(WorkOutput, cursor), "row");
  }

  void writeImage(const ir::Action &action, RowWriter &image) {
    for (size_t column = 0; column < action.shape.image.size(); ++column) {
      const std::optional<ir::Cell> &cell = action.image[column];
      if (!cell)
        image.appendNull();
      else if (cell->stage == ir::Stage::Acquisition)
        image.append(expressions.value(*cell));
      else
        image.append(deferredValue(*cell, storageOf(action.shape.image[column])));
    }
  }

  /// NULL if the cell fails.
  Datum deferredValue(const ir::Cell &cell, Storage storage) {
    const Expressions::Scope scope(expressions);
    FailureScope failures(builder);
    const Datum datum = expressions.value(cell);
    const FailureExit &exit = failures.close();
    if (!exit.block)
      return datum;
    Join join(builder, storage, "cell");
    join.arrive(datum);
    noteFailure(exit);
    join.arrive(builder.nullOf(storage));
    return join.finish();
  }

  void noteFailure(const FailureExit &exit) {
    builder.enter(exit.block);
    builder.call("mloadc_note_failure", {failure, exit.code, exit.column}, builder.getVoidTy());
  }

  llvm::Value *hasFailed() {
    return builder.CreateIsNotNull(builder.load(builder.getInt32Ty(), failure, 0), "has.failed");
  }

  void emitChecks(const ir::Action &action, bool deferred) {
    expressions.share(action.checks);
    for (const ir::Check &check : action.checks)
      if (check.stage == ir::Stage::Acquisition)
        expressions.enforce(check);
    if (!deferred || action.checks.empty())
      return;
    llvm::BasicBlock *checked = builder.newBlock("checked");
    builder.leaveIf(hasFailed(), checked, "checks");
    for (const ir::Check &check : action.checks) {
      if (check.stage == ir::Stage::Acquisition)
        continue;
      FailureScope failures(builder);
      expressions.enforce(check);
      if (const FailureExit &exit = failures.close(); exit.block) {
        const KernelBuilder::InsertPointGuard resume(builder);
        noteFailure(exit);
        builder.CreateBr(checked);
      }
    }
    builder.CreateBr(checked);
    builder.enter(checked);
  }

  void commit(const ir::Action &action, llvm::Value *row, llvm::Value *size, bool deferred) {
    llvm::Value *sizeAndFlag = size;
    if (deferred) {
      llvm::Value *failed = hasFailed();
      builder.store(builder.load(builder.getInt32Ty(), failure, 0), builder.at(row, size), 0);
      size = builder.choose(failed, builder.plus(size, sizeof(WorkFailure)), size);
      sizeAndFlag = builder.choose(failed, builder.plus(size, WorkHeader::failedFlag), size);
    }
    builder.storeTruncated(sizeAndFlag, 4, row, offsetof(WorkHeader, size));
    llvm::Value *number = builder.load(builder.getInt32Ty(), builder.context(), offsetof(KernelContext, record));
    builder.store(builder.CreateOr(builder.CreateShl(number, WorkHeader::actionBits), action.index, "tag"), row,
                  offsetof(WorkHeader, tag));
    builder.store(builder.at(row, size), outputOf(action.target), offsetof(WorkOutput, cursor));
  }

  const ir::Acquire &acquire;
  KernelBuilder builder;
  llvm::Value *batch;
  RecordFields fields;
  Expressions expressions;
  llvm::Value *failure; ///< the WorkFailure of the row in hand; zero if it has none
  llvm::Value *index = nullptr;
  const RowWriter *imageInHand = nullptr;
};

} // namespace

void emitBody(llvm::Function &function, const Source &source, const ir::Acquire &acquire) {
  AcquireEmitter(function, source, acquire).emit();
}

} // namespace mloadc::emit
