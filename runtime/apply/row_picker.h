// Finds a statement's rows among many by a digest of what its equalities compare. Rows that it picks are still tested.
#pragma once

#include "runtime/kernel/bound_kernels.h"
#include "runtime/plan/task_plan.h"

#include <map>
#include <optional>

namespace mloadc {

/// The digests of the rows to look at.
struct Pick {
  uint32_t equal;
  uint32_t failing; ///< of the rows whose side of an equality cannot be computed, which is an error to report
};

/// For one thread.
class RowPicker {
public:
  /// Picks the rows that are equal to an image in `columns`, as an index sees it, and meet the equalities of `plan`.
  RowPicker(const RowLayout &layout, std::vector<uint16_t> columns, const PickPlan *plan = nullptr,
            const BoundKernels *kernels = nullptr);

  /// Nothing for a row that a NULL keeps from being picked.
  std::optional<uint32_t> digestOf(const char *row);
  /// Nothing if the work row's side cannot be computed. Then every row must be tested.
  std::optional<Pick> pickOf(const char *image);
  /// For the plan's `indexColumns`; none if they cannot be computed. They last until the next call of any kind.
  std::span<const Value> indexValuesOf(const char *image);

private:
  /// The words of one row of a batch.
  struct Cell {
    int64_t low = 0;
    int64_t high = 0;
    uint8_t null = 0;
  };

  void setInput(size_t input, const RowLayout &rows, const char *row, size_t column);
  void takeOperands(const char *image);
  bool compute(KernelId kernel);
  std::optional<uint32_t> digestOfResults(uint64_t state, Type PickPlan::Sides::*side) const;

  const RowLayout &layout;
  std::vector<uint16_t> columns;
  const PickPlan *plan;
  const BoundKernels *kernels;
  std::optional<KernelThread> thread;
  RowLayout operands;
  std::vector<Cell> inputs, results;
  std::vector<ColumnVector> inputVectors;
  std::vector<ColumnRoom> resultRooms;
  std::vector<Value> indexValues;
};

/// The rows that any of many picks may concern.
class WantedRows {
public:
  void add(RowPicker &picker, Pick pick);
  bool holds(const char *row);

private:
  std::map<RowPicker *, std::vector<uint32_t>> digests;
  std::vector<bool> mayHold; ///< by the low bits of a digest; empty until `digests` are sorted
};

} // namespace mloadc
