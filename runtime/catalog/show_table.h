// A table's definition as DDL, in the shape of Teradata's SHOW TABLE.
#pragma once

#include "runtime/catalog/table.h"

#include <string>
#include <string_view>

namespace mloadc {

/// The whole statement, with its semicolon and a line end. A name has double quotes only if it needs them.
std::string showTable(const Table &table);

/// Names are always put in double quotes, so that none is taken for a keyword.
std::string sqlName(std::string_view name);
std::string sqlName(const TableName &name);
std::string sqlString(std::string_view text);

} // namespace mloadc
