#include "runtime/store/embedded/block/block_composer.h"

#include <bit>

namespace mloadc::embedded {
namespace {

template <typename Slot> void loadSlots(std::span<const char *const> rows, size_t offset, int64_t *out) {
#pragma GCC unroll 4
  for (const char *row : rows)
    *out++ = loadAs<Slot>(row + offset); // NOLINT(bugprone-signed-char-misuse): a BYTEINT is signed
}

template <typename End>
void loadTexts(std::span<const char *const> rows, const RowLayout &layout, size_t column, int64_t *addresses,
               int64_t *lengths) {
  const RowLayout::Slot slot = layout.slots()[column];
  const size_t textOffset = layout.fixedBytes();
  const size_t startMask = slot.firstText ? 0 : SIZE_MAX;
#pragma GCC unroll 2
  for (const char *row : rows) {
    const char *end = row + slot.offset;
    const size_t start = loadAs<End>(end - sizeof(End)) & startMask;
    *lengths++ = static_cast<int64_t>(loadAs<End>(end) - start);
    *addresses++ = std::bit_cast<int64_t>(row + textOffset + start);
  }
}

} // namespace

void PendingRows::copyBorrowed(const RowLayout &layout) {
  for (const char *&row : std::span(rows).subspan(settledRows))
    row = copies.keep({row, layout.sizeOf(row)}).data();
  settledRows = rows.size();
}

void PendingRows::clear() {
  copies.reset();
  rows.clear();
  rowHashes.clear();
  settledRows = rowBytes = 0;
}

void PendingRows::surveyNulls(const RowLayout &layout) {
  nullBits.resize((layout.slots().size() + 63) / 64 * sizeof(uint64_t));
  for (size_t at = 0; at < nullBits.size(); at += sizeof(uint64_t)) {
    uint64_t bits = 0;
    for (const char *row : rows)
      bits |= loadAs<uint64_t>(row + at);
    storeAs(nullBits.data() + at, bits);
  }
}

void PendingRows::transpose(const RowLayout &layout, size_t column, ColumnValues &out, size_t first) const {
  if (rows.empty())
    return;
  if (RowLayout::isNull(nullBits.data(), column)) {
    uint8_t *nulls = out.markNulls() + first;
    for (const char *row : rows)
      *nulls++ = RowLayout::isNull(row, column);
  }
  const size_t offset = layout.slots()[column].offset;
  int64_t *low = out.low.data() + first;
  int64_t *high = out.high.data() + first;
  switch (layout.slots()[column].storage) {
  case Storage::Int8:
    return loadSlots<int8_t>(rows, offset, low);
  case Storage::Int16:
    return loadSlots<int16_t>(rows, offset, low);
  case Storage::Int32:
    return loadSlots<int32_t>(rows, offset, low);
  case Storage::Int128:
    loadSlots<int64_t>(rows, offset + sizeof(int64_t), high);
    [[fallthrough]];
  case Storage::Int64:
  case Storage::Float64:
    return loadSlots<int64_t>(rows, offset, low);
  case Storage::Text:
    const auto load = layout.endWidth() == 1   ? loadTexts<uint8_t>
                      : layout.endWidth() == 2 ? loadTexts<uint16_t>
                                               : loadTexts<uint32_t>;
    return load(rows, layout, column, low, high);
  }
}

/// Gives the bytes of text in it.
size_t BlockComposer::putColumn(const BlockPlan &plan, size_t column, EntryReader &stored, const PendingRows &pending) {
  const Storage storage = shape.storage(column);
  if (plan.positions.empty()) {
    chosen.reset(pending.count());
    pending.transpose(shape.layout, column, chosen, 0);
    return encoder.encode(chosen, storage, builder.out());
  }
  candidates.reset(stored.rows() + pending.count());
  stored.decodePatch(column, candidates);
  pending.transpose(shape.layout, column, candidates, stored.rows());
  if (plan.usesBase && stored.baseColumn(column).isCoded()) {
    const ColumnReader &base = stored.baseColumn(column);
    base.decodeNulls(candidates, 0, stored.baseRows());
    if (const auto bytes = encoder.encodeOnto(base, stored.baseRows(), candidates, plan.positions, builder.out()))
      return *bytes;
  }
  if (plan.usesBase)
    stored.decodeBase(column, candidates);
  chosen.gather(candidates, storage, plan.positions);
  return encoder.encode(chosen, storage, builder.out());
}

void BlockComposer::putDeleted(std::span<const uint8_t> flags) {
  char *bits = builder.out().extend((flags.size() + 7) / 8);
  for (size_t first = 0; first < flags.size(); first += 8) {
    uint64_t eight = 0;
    if (first + 8 <= flags.size())
      eight = loadAs<uint64_t>(&flags[first]);
    else
      std::memcpy(&eight, &flags[first], flags.size() - first);
    // The product has the low bit of byte i at bit 56 + i.
    *bits++ = static_cast<char>(eight * 0x0102040810204080 >> 56);
  }
  builder.endSection(deletedSection);
}

std::string_view BlockComposer::compose(const BlockPlan &plan, EntryReader &stored, PendingRows &pending) {
  const size_t rows = plan.hashes.size();
  const bool isPatch = !plan.deletedFromBase.empty();
  builder.start(rows, shape.schemaVersion, (rows > 0 ? shape.numbers.size() + 1 : 0) + isPatch);
  composedRowBytes = rows * shape.layout.fixedBytes();
  if (rows > 0) {
    encoder.encodeHashes(plan.hashes, builder.out());
    builder.endSection(hashSection);
    pending.surveyNulls(shape.layout);
    for (const uint16_t column : shape.storedOrder) {
      composedRowBytes += putColumn(plan, column, stored, pending);
      builder.endSection(shape.numbers[column]);
    }
  }
  if (isPatch)
    putDeleted(plan.deletedFromBase);
  return builder.finish();
}

} // namespace mloadc::embedded
