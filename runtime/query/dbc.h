// The views of Teradata's data dictionary from which wrapper scripts build layouts and look for error tables.
#pragma once

#include "runtime/store/store.h"

#include <memory>

namespace mloadc {

/// DBC.Databases, Tables, Columns and Indices, each also with the suffix V, X or VX.
bool isDictionaryView(const TableName &name);

Table describeDictionaryView(const TableName &name);
std::unique_ptr<TableReader> readDictionaryView(Catalog &catalog, const TableName &name);

} // namespace mloadc
