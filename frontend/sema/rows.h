// New and changed rows of a table, for tasks and for SQL alike: conversions, defaults, identity and constraints.
#pragma once

#include "frontend/sema/target.h"

#include <span>

namespace mloadc {

/// What a statement gives a column of the table.
struct ColumnValue {
  uint16_t column = 0;
  ir::NodeId value = 0;                    ///< already of the column's type: see `ExpressionChecker::assign`
  const ast::Expression *source = nullptr; ///< if there is one
};

/// Cells and checks come with Stage::Application.
class RowLowering {
public:
  RowLowering(const SemaContext &context, ir::Builder &builder, const Target &target)
      : context(context), builder(builder), target(target) {}

  /// The table's column for each of `valueCount` values, from an INSERT's column list, which may be empty.
  std::optional<std::vector<uint16_t>> insertedColumns(const ast::Insert &insert, size_t valueCount) const;
  /// The values of INSERT ... VALUES, less those that are DEFAULT.
  std::optional<std::vector<ColumnValue>> insertedValues(const ast::Insert &insert, ExpressionChecker &checker) const;
  /// The columns of a new row that a server fills. They are NULL until then.
  std::vector<uint16_t> leftToServer(std::span<const ColumnValue> values) const;
  /// A cell for every column: the given value, else its default, its identity number or NULL. `targetIndex` is
  /// what an Identity node names.
  std::optional<std::vector<ir::Cell>> newRow(std::span<const ColumnValue> values, uint16_t targetIndex,
                                              SourceRange range) const;

  /// The values of a SET list.
  std::optional<std::vector<ColumnValue>> assignedValues(std::span<const ast::Assignment> assignments,
                                                         ExpressionChecker &checker) const;
  ir::Cell cellOf(const ColumnValue &value) const;

  /// The CHECK constraints and the partitioning, over the whole row as `leaves` (Image or Updated). If `changed` is
  /// not empty, only those that read one of its columns.
  std::optional<std::vector<ir::Check>> checks(ir::NodeKind leaves, std::span<const ColumnValue> changed = {}) const;

private:
  std::optional<std::vector<uint16_t>> storedColumns(std::span<const ast::Name> names) const;
  std::optional<ColumnValue> valueFor(uint16_t column, const ast::Expression &source, ExpressionChecker &checker) const;
  Checked defaultOf(uint16_t column) const;
  Checked omittedValue(uint16_t column, SourceRange range) const;

  const SemaContext &context;
  ir::Builder &builder;
  const Target &target;
};

void refuseValueCount(const ast::Insert &insert, const TableName &table, size_t values, size_t columns,
                      const SemaContext &context);

} // namespace mloadc
