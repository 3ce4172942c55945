#include "runtime/inspect/diff/sources/extract.h"

#include "runtime/inspect/diff/sources/delimited_rows.h"
#include "runtime/inspect/diff/sources/record_rows.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>

namespace mloadc::diff {

std::unique_ptr<RowSource> openExtract(const ExtractOptions &options, const Table &table) {
  auto file = std::make_unique<ExtractFile>(options.path);
  // An extract that failed leaves nothing too, and must not pass for that of an empty table.
  if (file->head().empty() && !options.format && options.hasHeader)
    throw JobError(fmt::format("{} is empty; if it is an extract of no rows, add --no-header, or the --format of its "
                               "records",
                               file->name()),
                   UserError);
  const bool delimited = options.csv || (options.format && isDelimited(*options.format));
  if (!delimited)
    if (std::optional<RecordLayout> layout = findRecordLayout(*file, options, table))
      return rowsOfRecords(std::move(file), std::move(*layout), options);
  return rowsOfDelimitedText(std::move(file), options, table);
}

Table tableOfExtract(const Table &table, std::span<const std::string> names) {
  Table extract;
  for (const std::string &name : names) {
    const std::optional<uint16_t> namesake = table.findColumn(name);
    extract.columns.push_back(
        {.name = name, .type = namesake ? table.columns[*namesake].type : Type::text(TypeKind::VarChar, 1)});
    extract.columns.back().notNull = namesake && table.columns[*namesake].notNull;
  }
  return extract;
}

std::vector<std::string> fieldNames(const ExtractOptions &options, const Table &table) {
  std::vector<std::string> names = options.columns;
  if (names.empty())
    for (const Column &column : table.columns)
      names.push_back(column.name);
  return names;
}

} // namespace mloadc::diff
