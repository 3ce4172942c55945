// The expressions in a table's definition: DEFAULT, CHECK and PARTITION BY.
#pragma once

#include "frontend/sema/target.h"

namespace mloadc {

// For DDL. Each reports what is wrong; `table` needs only its name and its columns.

bool checkDefault(const Column &column, const ast::Expression &value, const SemaContext &context);
/// Gives the columns that the condition reads.
std::optional<std::vector<uint16_t>> checkConstraint(const Table &table, const ast::Expression &condition,
                                                     const SemaContext &context);
/// Gives the columns that one level of partitioning reads.
std::optional<std::vector<uint16_t>> checkPartitioning(const Table &table, const ast::Expression &level,
                                                       const SemaContext &context);
/// What `defaultSql` stores, or a NULL if there is none. Nothing if that depends on the clock, the user or a variable.
std::optional<Constant> constantDefault(const Column &column, const SemaContext &context);

// For statements. Conditions read the columns as Stored leaves.

Checked lowerDefault(const Column &column, const ast::Expression &value, const SemaContext &context,
                     ir::Builder &builder);
Checked lowerConstraint(const Target &table, const ast::Expression &condition, const SemaContext &context,
                        ir::Builder &builder);
/// True if the row has a partition, and never unknown.
Checked lowerPartitioning(const Target &table, const ast::Expression &level, const SemaContext &context,
                          ir::Builder &builder);

} // namespace mloadc
