#include "runtime/apply/row_picker.h"

#include "runtime/values/exact.h"
#include "runtime/values/hash.h"

#include <algorithm>

namespace mloadc {
namespace {

/// Alike for values that compare equal, though exact numbers may differ in width and scale.
uint64_t comparedWord(const Type &type, const Value &value) {
  if (!isExact(type))
    return hashWord(type, value);
  Int128 units = unitsOf(type, value);
  int scale = scaleOf(type);
  for (; scale > 0 && units % 10 == 0; --scale)
    units /= 10;
  return mixHash(mixHash(scale, static_cast<uint64_t>(units)), static_cast<uint64_t>(units >> 64));
}

} // namespace

RowPicker::RowPicker(const RowLayout &layout, std::vector<uint16_t> columns, const PickPlan *plan,
                     const BoundKernels *kernels)
    : layout(layout), columns(std::move(columns)), plan(plan), kernels(kernels),
      operands(plan ? plan->operands : std::vector<Type>()) {
  if (!plan)
    return;
  thread.emplace(*kernels);
  inputs.resize(std::max(plan->columns.size(), plan->operands.size()));
  results.resize(plan->equalities.size());
  for (Cell &cell : inputs)
    inputVectors.push_back({&cell.low, &cell.high, &cell.null});
  for (Cell &cell : results)
    resultRooms.push_back({&cell.low, &cell.high, &cell.null});
}

void RowPicker::setInput(size_t input, const RowLayout &rows, const char *row, size_t column) {
  Value value = rows.get(row, column);
  // A kernel may read around the address of text, even if that is NULL.
  if (value.null && rows.slots()[column].storage == Storage::Text)
    value.low = std::bit_cast<int64_t>(row);
  inputs[input] = {value.low, value.high, value.null};
}

void RowPicker::takeOperands(const char *image) {
  const char *row = image + layout.sizeOf(image);
  for (size_t operand = 0; operand < plan->operands.size(); ++operand)
    setInput(operand, operands, row, operand);
}

bool RowPicker::compute(KernelId kernel) {
  const ColumnBatch batch{inputVectors.data(), 1};
  thread->scratch.reset();
  const bool done = kernels->get<ScalarKernel>(kernel)(&thread->context, &batch, resultRooms.data()) == 0;
  thread->scratch.warnings.clear(); // the test of the row gives them
  return done;
}

std::optional<uint32_t> RowPicker::digestOfResults(uint64_t state, Type PickPlan::Sides::*side) const {
  for (size_t at = 0; at < results.size(); ++at) {
    const Cell &cell = results[at];
    if (cell.null && !plan->equalities[at].nullsMatch)
      return std::nullopt;
    state = mixHash(state, cell.null ? hashSeed : comparedWord(plan->equalities[at].*side, {cell.low, cell.high}));
  }
  return finishHash(state);
}

std::optional<uint32_t> RowPicker::digestOf(const char *row) {
  const uint32_t key = layout.hash(row, columns);
  if (!plan)
    return key;
  for (size_t input = 0; input < plan->columns.size(); ++input)
    setInput(input, layout, row, plan->columns[input]);
  return compute(plan->stored) ? digestOfResults(mixHash(hashSeed, key), &PickPlan::Sides::stored) : key;
}

std::optional<Pick> RowPicker::pickOf(const char *image) {
  const uint32_t key = layout.hash(image, columns);
  if (!plan)
    return Pick{key, key};
  takeOperands(image);
  if (!compute(plan->sought))
    return std::nullopt;
  return Pick{digestOfResults(mixHash(hashSeed, key), &PickPlan::Sides::sought).value_or(key), key};
}

std::span<const Value> RowPicker::indexValuesOf(const char *image) {
  indexValues.clear();
  takeOperands(image);
  if (compute(plan->indexValues))
    for (const Cell &cell : std::span(results).first(plan->indexColumns.size()))
      indexValues.push_back({cell.low, cell.high, cell.null != 0});
  return indexValues;
}

void WantedRows::add(RowPicker &picker, Pick pick) {
  std::vector<uint32_t> &wanted = digests[&picker];
  wanted.push_back(pick.equal);
  if (pick.failing != pick.equal)
    wanted.push_back(pick.failing);
  mayHold.clear();
}

bool WantedRows::holds(const char *row) {
  constexpr size_t filterBits = size_t{1} << 20;
  if (mayHold.empty()) {
    mayHold.resize(filterBits);
    for (auto &[picker, wanted] : digests) {
      std::ranges::sort(wanted);
      wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
      for (const uint32_t digest : wanted)
        mayHold[digest % filterBits] = true;
    }
  }
  return std::ranges::any_of(digests, [&](const auto &wanted) {
    const std::optional<uint32_t> digest = wanted.first->digestOf(row);
    return digest && mayHold[*digest % filterBits] && std::ranges::binary_search(wanted.second, *digest);
  });
}

} // namespace mloadc
