// The tables of stores as the sides of a comparison: one that is named, or all that two stores have.
#pragma once

#include "runtime/inspect/diff/compare.h"
#include "runtime/query/snapshot.h"
#include "runtime/support/errors.h"
#include "runtime/support/function_ref.h"

namespace mloadc::diff {

struct StoreReading {
  const DataRules &rules;
  ViewCompiler compileView;
};

/// A table or view, for as long as it is compared.
struct OpenSide {
  OpenSide(Store &store, const TableName &name, const StoreReading &reading);

  std::shared_ptr<TableReader> reader;
  std::unique_ptr<RowSource> rows;
};

/// Refuses a name that PostgreSQL has in several letter cases.
void checkUnambiguous(Store &store, const TableName &name);
/// Refuses to ignore a column that no table has. A mistyped name would leave one in that the user believes to be out.
void checkIgnoredColumns(const CompareOptions &options, std::span<const Table> tables);

struct StoreDiff {
  std::vector<TableDiff> tables;
  int failure = Success; ///< the highest return code of the tables that could not be compared
};

/// Every table that users made, in the order of their names. `show` gets each result as soon as it is known.
StoreDiff compareStores(Store &store, Store &other, const StoreReading &reading, const CompareOptions &options,
                        FunctionRef<void(const TableDiff &)> show);

} // namespace mloadc::diff
