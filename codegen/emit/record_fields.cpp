#include "codegen/emit/record_fields.h"

#include <algorithm>

namespace mloadc::emit {
namespace {

constexpr unsigned boundBytes = sizeof(*RecordBatch::bounds);

} // namespace

RecordFields::RecordFields(KernelBuilder &builder, const ir::Acquire &acquire, const DataRules &rules)
    : builder(builder), acquire(acquire), rules(rules) {}

void RecordFields::locate(llvm::Value *batchText, llvm::Value *batchBounds, llvm::Value *index) {
  const size_t parts = acquire.delimited ? acquire.fields.size() : 1;
  bounds = builder.at(batchBounds, builder.CreateMul(index, builder.getInt64((parts + 1) * boundBytes)), "bounds");
  text = batchText;
  if (acquire.delimited)
    return;
  llvm::Value *start = builder.loadUnsigned(boundBytes, bounds, 0);
  text = builder.at(batchText, start, "bytes");
  ends = builder.stackBytes(acquire.fields.size() * boundBytes, "ends");
  locateBinaryFields(builder.plus(builder.CreateSub(builder.loadUnsigned(boundBytes, bounds, boundBytes), start), -1));
}

// A run of fixed fields takes one test of the record's length.
void RecordFields::locateBinaryFields(llvm::Value *recordBytes) {
  const auto require = [&](const Place &end) {
    if (end.distance != 0)
      builder.failIf(builder.CreateICmpUGT(offsetOf(end), recordBytes), ErrorCode::RecordLength);
  };
  const uint32_t indicatorBytes = acquire.indicators ? (acquire.fields.size() + 7) / 8 : 0;
  Place next{.distance = indicatorBytes};
  Place furthest = next;
  for (const FieldSpec &field : acquire.fields) {
    if (field.position != 0)
      next = {.distance = indicatorBytes + field.position - 1};
    if (next.after != furthest.after)
      require(std::exchange(furthest, next));
    const auto width = fieldWidth(field.type, rules);
    starts.push_back(next);
    next.distance += width.value_or(fieldPrefixWidth(field.type));
    furthest.distance = std::max(furthest.distance, next.distance);
    if (!width) {
      require(furthest);
      measure(starts.size() - 1, recordBytes);
      furthest = next = {.after = starts.size() - 1};
    }
  }
  require(furthest);
}

/// Reads a field's length prefix, and moves its start past that.
void RecordFields::measure(size_t field, llvm::Value *recordBytes) {
  const Type &type = acquire.fields[field].type;
  const unsigned prefixBytes = fieldPrefixWidth(type);
  llvm::Value *prefixAt = offsetOf(starts[field]);
  llvm::Value *length = builder.load(builder.getIntNTy(8 * prefixBytes), builder.at(text, prefixAt), 0);
  if (prefixBytes > 1 && rules.charset.mainframe())
    length = builder.CreateUnaryIntrinsic(llvm::Intrinsic::bswap, length);
  length = builder.CreateZExt(length, builder.getInt64Ty());
  llvm::Value *end =
      builder.CreateAdd(builder.plus(prefixAt, prefixBytes), length, acquire.fields[field].name + ".end");
  llvm::Value *misfits = builder.CreateICmpUGT(end, recordBytes);
  if (storageOf(type) == Storage::Text)
    misfits = builder.CreateOr(misfits, builder.CreateICmpUGT(length, builder.word(type.length)));
  builder.failIf(misfits, ErrorCode::RecordLength);
  builder.storeTruncated(end, boundBytes, ends, field * boundBytes);
  starts[field].distance += prefixBytes;
}

llvm::Value *RecordFields::offsetOf(const Place &place) {
  if (!place.after)
    return builder.word(place.distance);
  return builder.plus(builder.loadUnsigned(boundBytes, ends, *place.after * boundBytes), place.distance);
}

llvm::Value *RecordFields::indicator(size_t field) {
  if (!acquire.indicators)
    return builder.getFalse();
  llvm::Value *bits = builder.load(builder.getInt8Ty(), text, field / 8);
  return builder.CreateIsNotNull(builder.CreateAnd(bits, 0x80U >> (field % 8)), acquire.fields[field].name + ".null");
}

Datum RecordFields::item(size_t field) {
  const llvm::StringRef name = acquire.fields[field].name;
  llvm::Value *start = builder.loadUnsigned(boundBytes, bounds, field * boundBytes, name + ".start");
  llvm::Value *end = builder.plus(builder.loadUnsigned(boundBytes, bounds, (field + 1) * boundBytes), -1);
  llvm::Value *length = builder.CreateSub(end, start, name + ".length");
  return {builder.at(text, start, name), length, builder.CreateIsNull(length, name + ".null")};
}

Datum RecordFields::bytes(size_t field) {
  if (acquire.delimited)
    return item(field);
  const auto width = fieldWidth(acquire.fields[field].type, rules);
  llvm::Value *start = offsetOf(starts[field]);
  llvm::Value *length = width ? builder.word(*width) : builder.CreateSub(offsetOf({.after = field}), start);
  llvm::Value *null = indicator(field);
  return {builder.at(text, start, acquire.fields[field].name), builder.choose(null, builder.word(0), length), null};
}

} // namespace mloadc::emit
