#pragma once

#include "runtime/query/view_reader.h"
#include "runtime/store/store.h"

#include <memory>
#include <optional>
#include <string_view>

namespace mloadc {

/// The table or view, of the store or of DBC, that `database.table` names. Either part may be in double quotes,
/// and the database may be left out if only one has such a table.
std::optional<TableName> findReadable(Catalog &catalog, std::string_view text);
/// The same, but a missing one is a DatabaseError that names it.
TableName requireReadable(Catalog &catalog, std::string_view text);

/// The runtime has no compiler, so whoever wants to read views brings one.
using ViewCompiler = CompiledView (*)(Catalog &catalog, const Table &view);

/// A table's rows as of now, unless a load forbids reading them. Failures name the table.
std::unique_ptr<TableReader> openForReading(Store &store, const TableName &name, ViewCompiler compileView = nullptr);

} // namespace mloadc
