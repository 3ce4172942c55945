#include "tools/named_table.h"

#include "runtime/query/open_table.h"
#include "runtime/support/nearest_name.h"
#include "runtime/support/remedy.h"

#include <fmt/core.h>

#include <filesystem>

namespace mloadc {

static std::string adviceOnTableName(Catalog &catalog, const std::string &word) {
  std::error_code absent;
  if (std::filesystem::is_regular_file(word, absent))
    return "that is a file, and the table's name comes first";
  std::vector<std::string> names;
  for (const Table &table : catalog.allTables())
    names.push_back(word.find('.') == std::string::npos ? table.name.name : table.name.text());
  const std::optional<std::string> meant = nearestName(word, names);
  return meant ? fmt::format("did you mean `{}`?", *meant) : "";
}

DatabaseError withTableAdvice(const DatabaseError &error, std::string_view advice) {
  if (error.code != ErrorCode::NoSuchObject || hasRemedy(error.what()))
    return error;
  return {error.code, fmt::format("{}; {}", error.what(),
                                  advice.empty() ? "check the name, or give its store with `--store`" : advice)};
}

TableName tableNamed(Catalog &catalog, const std::string &word) {
  try {
    return requireReadable(catalog, word);
  } catch (const DatabaseError &error) {
    throw withTableAdvice(error, adviceOnTableName(catalog, word));
  }
}

} // namespace mloadc
