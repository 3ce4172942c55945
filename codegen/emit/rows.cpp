#include "codegen/emit/rows.h"

#include "runtime/values/hash.h"

#include <algorithm>

namespace mloadc::emit {
namespace {

/// The bytes of a slot that go in the low word.
unsigned lowWordBytes(Storage storage) {
  switch (storage) {
  case Storage::Int8:
    return 1;
  case Storage::Int16:
    return 2;
  case Storage::Int32:
    return 4;
  default:
    return 8;
  }
}

} // namespace

Datum readColumn(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row, size_t column) {
  const RowLayout::Slot slot = layout.slots()[column];
  llvm::Value *nullBits = builder.load(builder.getInt8Ty(), row, column / 8);
  llvm::Value *null = builder.CreateIsNotNull(builder.CreateAnd(nullBits, 1U << (column % 8)));
  if (slot.storage == Storage::Text) {
    const unsigned width = layout.endWidth();
    llvm::Value *start = slot.firstText ? builder.word(0) : builder.loadUnsigned(width, row, slot.offset - width);
    return {builder.at(row, builder.plus(start, layout.fixedBytes())),
            builder.CreateSub(builder.loadUnsigned(width, row, slot.offset), start), null};
  }
  llvm::Value *low = builder.load(builder.getIntNTy(8 * lowWordBytes(slot.storage)), row, slot.offset);
  return {builder.CreateSExt(low, builder.getInt64Ty()),
          hasHighWord(slot.storage) ? builder.load(builder.getInt64Ty(), row, slot.offset + 8) : nullptr, null};
}

llvm::Value *readRowSize(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row) {
  const auto &slots = layout.slots();
  const auto lastText =
      std::find_if(slots.rbegin(), slots.rend(), [](const auto &slot) { return slot.storage == Storage::Text; });
  if (lastText == slots.rend())
    return builder.word(layout.fixedBytes());
  return builder.plus(builder.loadUnsigned(layout.endWidth(), row, lastText->offset), layout.fixedBytes());
}

RowWriter::RowWriter(KernelBuilder &builder, const RowLayout &layout, llvm::Value *row)
    : builder(builder), layout(layout), row(row), textEnd(builder.word(0)) {}

void RowWriter::append(Datum datum, bool fromRow) {
  const size_t column = written.size();
  const RowLayout::Slot slot = layout.slots()[column];
  const bool alwaysNull = datum.null == builder.getTrue();
  if (alwaysNull)
    datum = builder.nullOf(slot.storage);
  if (slot.storage == Storage::Text) {
    if (layout.types()[column].kind == TypeKind::Char && !fromRow && !alwaysNull)
      datum = builder.unpadded(datum, maxTextBytes(layout.types()[column]));
    if (!alwaysNull)
      writeText(datum);
    builder.storeTruncated(textEnd, layout.endWidth(), row, slot.offset);
  } else {
    if (hasHighWord(slot.storage)) {
      datum.high = builder.choose(datum.null, builder.word(0), builder.highWord(datum));
      builder.store(datum.high, row, slot.offset + 8);
    }
    datum.low = builder.choose(datum.null, builder.word(0), datum.low);
    builder.storeTruncated(datum.low, lowWordBytes(slot.storage), row, slot.offset);
  }
  writeNullBit(datum.null);
  written.push_back(datum);
}

void RowWriter::appendNull() { append(builder.nullOf(layout.slots()[written.size()].storage)); }

void RowWriter::writeNullBit(llvm::Value *null) {
  const size_t column = written.size();
  llvm::Value *bit = builder.CreateZExt(null, builder.getInt32Ty());
  if (column % 8 == 0)
    nullBits = bit;
  else if (null != builder.getFalse())
    nullBits = builder.CreateOr(nullBits, builder.CreateShl(bit, column % 8));
  if (column % 8 == 7 || column + 1 == layout.slots().size())
    builder.storeTruncated(nullBits, 1, row, column / 8);
}

void RowWriter::writeText(const Datum &datum) {
  const uint32_t longest = maxTextBytes(layout.types()[written.size()]);
  builder.call("mloadc_copy_text", {builder.at(row, size()), datum.low, datum.high, builder.word(longest)},
               builder.getVoidTy());
  textEnd = builder.CreateAdd(textEnd, datum.high, "text.end");
}

llvm::Value *RowWriter::hash(std::span<const uint16_t> key) {
  if (key.empty())
    return builder.word(0);
  llvm::Value *state = builder.getInt64(hashSeed);
  for (const uint16_t column : key)
    state = builder.call("mloadc_mix_hash", {state, hashWordOf(column)});
  return builder.call("mloadc_finish_hash", {state});
}

llvm::Value *RowWriter::hashWordOf(size_t column) {
  const Type &type = layout.types()[column];
  const Datum &datum = written[column];
  const Storage storage = layout.slots()[column].storage;
  if (storage <= Storage::Int64)
    return datum.low;
  if (type.isCharacter())
    return builder.call("mloadc_hash_text",
                        {datum.low, datum.high, builder.word(static_cast<int64_t>(type.repertoire))});
  llvm::Value *word = builder.call(
      "mloadc_hash_value", {builder.CreateBitOrPointerCast(datum.low, builder.getInt64Ty()), builder.highWord(datum),
                            builder.word(static_cast<int64_t>(type.kind)), builder.word(type.precision)});
  return builder.choose(datum.null, builder.word(0), word);
}

} // namespace mloadc::emit
