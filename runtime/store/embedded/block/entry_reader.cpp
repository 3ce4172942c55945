#include "runtime/store/embedded/block/entry_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace mloadc::embedded {

EntryReader::EntryReader(const Shape &shape) : shape(shape) {
  for (size_t column = 0; column < shape.numbers.size(); ++column)
    (shape.storage(column) == Storage::Text ? textColumns : numberColumns).push_back(column);
  for (Stored *block : {&base, &patch}) {
    block->columns.resize(shape.numbers.size());
    block->opened.resize(shape.numbers.size());
  }
}

void EntryReader::Stored::reset(const BlockRef &block) {
  image.reset(block);
  if (touched)
    std::ranges::fill(opened, 0);
  hashes.clear();
  allOpened = touched = false;
}

void EntryReader::open(Slice &from, const Entry &entry) {
  slice = &from;
  base.reset(entry.base);
  patch.reset(entry.patch);
  deletedFlags.clear();
}

// A patch is small, so it is read whole.
void EntryReader::load(Stored &block, std::span<const uint32_t> sections) {
  block.touched = true;
  if (&block == &patch || sections.size() >= shape.numbers.size())
    slice->loadAll(block.image);
  else
    slice->load(block.image, sections);
}

std::span<uint8_t> EntryReader::loadDeleted() {
  if (patch.image.reference())
    load(patch, {});
  deletedFlags.resize(rows());
  const std::string_view bits = patch.image.section(deletedSection).value_or("");
  for (size_t byte = 0; byte < bits.size(); ++byte)
    for (auto left = static_cast<uint8_t>(bits[byte]); left != 0; left &= left - 1)
      deletedFlags[byte * 8 + std::countr_zero(left)] = 1;
  return deletedFlags;
}

std::span<const uint32_t> EntryReader::hashesOf(Stored &block) {
  if (block.hashes.size() != block.rows()) {
    load(block, {&hashSection, 1});
    block.hashes.resize(block.rows());
    decodeHashes(block.image.section(hashSection).value(), block.hashes);
  }
  return block.hashes;
}

void EntryReader::listLive(std::vector<uint32_t> &out) {
  const std::span<const uint8_t> flags = deleted();
  out.resize(flags.size());
  if (!patch.image.reference())
    return std::iota(out.begin(), out.end(), 0);
  size_t count = 0;
  for (uint32_t number = 0; number < flags.size(); ++number) {
    out[count] = number;
    count += flags[number] == 0;
  }
  out.resize(count);
}

void EntryReader::openColumn(Stored &block, size_t column) {
  if (block.opened[column])
    return;
  if (const auto bytes = block.image.section(shape.numbers[column]))
    block.columns[column].open(*bytes, block.rows());
  else if (shape.added[column])
    block.columns[column].openConstant(shape.added[column]->value(), shape.storage(column));
  else
    throw Damage(fmt::format("cannot read {}: a block lacks column {}", shape.name, column + 1));
  block.opened[column] = 1;
}

void EntryReader::openAll(Stored &block) {
  load(block, shape.numbers);
  block.nullableColumns.clear();
  block.mostTextBytes = 0;
  for (size_t column = 0; column < block.columns.size(); ++column) {
    openColumn(block, column);
    block.mostTextBytes += block.columns[column].textBytes();
    if (block.columns[column].hasNulls())
      block.nullableColumns.push_back(column);
  }
  block.allOpened = true;
}

RowView EntryReader::row(uint32_t number, ByteBuffer &out) {
  Stored &block = number < baseRows() ? base : patch;
  const uint32_t within = number < baseRows() ? number : number - baseRows();
  if (!block.allOpened)
    openAll(block);
  const RowLayout &layout = shape.layout;
  const RowLayout::Slot *const slots = layout.slots().data();
  ColumnReader *const columns = block.columns.data();
  out.resize(layout.fixedBytes() + block.mostTextBytes);
  char *const row = out.data();
  for (size_t column = 0; column < block.columns.size(); column += 64)
    storeAs<uint64_t>(row + column / 8, 0);
  for (const uint16_t column : block.nullableColumns)
    row[column / 8] = static_cast<char>(row[column / 8] | columns[column].isNull(within) << column % 8);
  // Each value is written as a whole word, whose excess the next one overwrites.
  for (const uint16_t column : numberColumns) {
    storeAs(row + slots[column].offset, columns[column].lowAt(within));
    if (slots[column].storage == Storage::Int128)
      storeAs(row + slots[column].offset + sizeof(int64_t), columns[column].highAt(within));
  }
  char *const text = row + layout.fixedBytes();
  char *end = text;
  const uint32_t endWidth = layout.endWidth();
  for (const uint16_t column : textColumns) {
    end = columns[column].copyTextAt(within, end);
    char *const slot = row + slots[column].offset;
    if (endWidth == 1)
      storeAs<uint8_t>(slot, end - text);
    else if (endWidth == 2)
      storeAs<uint16_t>(slot, end - text);
    else
      storeAs<uint32_t>(slot, end - text);
  }
  return {row, end};
}

const ColumnReader &EntryReader::baseColumn(size_t column) {
  if (!base.opened[column])
    openAll(base);
  return base.columns[column];
}

void EntryReader::decode(Stored &block, size_t column, ColumnValues &out, size_t first) {
  if (block.rows() == 0)
    return;
  if (!block.opened[column])
    openAll(block);
  block.columns[column].decode(shape.storage(column), out, first, block.rows());
}

const ColumnBatch &EntryReader::batch(std::span<const uint16_t> columns, std::span<const uint32_t> selected) {
  wantedSections.clear();
  for (const uint16_t column : columns)
    wantedSections.push_back(shape.numbers[column]);
  std::ranges::sort(wantedSections);
  for (Stored *block : {&base, &patch}) {
    if (block->rows() == 0 || columns.empty())
      continue;
    load(*block, wantedSections);
    for (const uint16_t column : columns)
      openColumn(*block, column);
  }
  batchValues.resize(columns.size());
  batchVectors.clear();
  const bool all = selected.size() == rows();
  for (size_t index = 0; index < columns.size(); ++index) {
    const Storage storage = shape.storage(columns[index]);
    ColumnValues &decoded = all ? batchValues[index] : unselected;
    decoded.reset(rows());
    decodeBase(columns[index], decoded);
    decodePatch(columns[index], decoded);
    if (!all)
      batchValues[index].gather(decoded, storage, selected);
    batchVectors.push_back(batchValues[index].vector(storage));
  }
  return currentBatch = {batchVectors.data(), static_cast<uint32_t>(selected.size())};
}

} // namespace mloadc::embedded
