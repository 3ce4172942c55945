#pragma once

#include <string_view>

namespace mloadc {

/// Whether it can stand in Teradata's SQL, and in mloadc's, without double quotes.
bool isPlainName(std::string_view name);

} // namespace mloadc
