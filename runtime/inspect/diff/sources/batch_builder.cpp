#include "runtime/inspect/diff/sources/batch_builder.h"

#include "runtime/values/characters.h"

namespace mloadc::diff {
namespace {

/// Comes before the text of each misfit.
struct MisfitHeader {
  uint16_t column;
  uint16_t bytes;
};

/// A misfit is kept only to be shown, so it may be cut.
constexpr size_t mostMisfitCharacters = 300;
constexpr std::string_view cutMark = "...";

} // namespace

std::vector<Type> batchTypesOf(std::span<const WantedColumn> wanted) {
  constexpr size_t misfitBytes = sizeof(MisfitHeader) + 3 * mostMisfitCharacters + cutMark.size();
  std::vector<Type> types;
  types.reserve(wanted.size() + 1);
  for (const WantedColumn &column : wanted)
    types.push_back(column.type);
  types.push_back(Type::text(TypeKind::VarByte, wanted.size() * misfitBytes));
  return types;
}

std::optional<std::string_view> findMisfit(std::string_view misfits, size_t column) {
  while (!misfits.empty()) {
    const auto header = loadAs<MisfitHeader>(misfits.data());
    if (header.column == column)
      return misfits.substr(sizeof header, header.bytes);
    misfits.remove_prefix(sizeof header + header.bytes);
  }
  return std::nullopt;
}

BatchBuilder::BatchBuilder(std::span<const WantedColumn> wanted)
    : types(batchTypesOf(wanted)), mostRows(query::rowsPerBatch(4 * types.size())), lent(types.size()),
      vectors(types.size()), zeros(mostRows) {
  buffers.reserve(types.size());
  for (const Type &type : types) {
    query::ColumnBuffer &buffer = buffers.emplace_back(storageOf(type));
    buffer.resize(mostRows);
    rooms.push_back(buffer.room());
  }
}

void BatchBuilder::setMisfit(size_t column, std::string_view text) {
  set(column, Value::ofNull());
  const std::string_view kept = firstCharacters(text, mostMisfitCharacters, Repertoire::Unicode);
  const std::string_view mark = kept.size() < text.size() ? cutMark : "";
  const MisfitHeader header{static_cast<uint16_t>(column), static_cast<uint16_t>(kept.size() + mark.size())};
  misfits.append(reinterpret_cast<const char *>(&header), sizeof header).append(kept).append(mark);
}

void BatchBuilder::endRow() {
  set(types.size() - 1, misfits.empty() ? Value() : Value::ofText(scratch.keep(misfits)));
  misfits.clear();
  ++rows;
}

void BatchBuilder::flush(unsigned thread, ThreadConsumer consume) {
  for (size_t column = 0; column < types.size(); ++column) {
    vectors[column] = lent[column].value_or(buffers[column].vector());
    buffers[column].mayHaveNulls = false;
    // Times are equal if they are the same instant, so their zones are left out.
    if (types[column].withZone && types[column].kind != TypeKind::Period)
      vectors[column].high = zeros.data();
  }
  if (rows != 0)
    consume(thread, {vectors.data(), rows});
  rows = 0;
  scratch.reset();
}

std::vector<BatchBuilder> makeBuilders(std::span<const WantedColumn> wanted, unsigned threads) {
  std::vector<BatchBuilder> builders;
  builders.reserve(threads);
  while (builders.size() < threads)
    builders.emplace_back(wanted);
  return builders;
}

} // namespace mloadc::diff
