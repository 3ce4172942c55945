#include "runtime/inspect/export/export_records.h"

#include "runtime/catalog/show_table.h"
#include "runtime/input/format/framing.h"
#include "runtime/input/format/item_splitter.h"
#include "runtime/input/likely_cause.h"
#include "runtime/inspect/export/reload_script.h"
#include "runtime/output/record_writer.h"
#include "runtime/support/errors.h"
#include "runtime/support/output_file.h"
#include "runtime/values/characters.h"
#include "runtime/values/display.h"
#include "runtime/values/field_encoding.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

DataRules exportRulesFor(const Table &table) {
  const bool unicode = std::ranges::any_of(table.columns, [](const Column &column) {
    return column.type.isCharacter() && column.type.repertoire == Repertoire::Unicode;
  });
  return unicode ? DataRules{.charset = *findCharset("UTF8")} : DataRules{};
}

[[noreturn]] void refuseValue(const Column &column, const Value &value, std::string_view reason) {
  throw JobError(
      fmt::format("column {} holds {}, {}", column.name, quotedForMessage(displayed(column.type, value), 40), reason));
}

class VarTextRows {
public:
  VarTextRows(const Table &table, const InputSpec &input, const DataRules &rules)
      : columns(table.columns), input(input), utf8(rules.charset.family == ClientCharset::Family::Utf8) {}

  static Type fieldFor(const Column &column, const DataRules &rules) {
    if (column.type.kind == TypeKind::Period)
      throw JobError(
          fmt::format("column {} is a PERIOD, which VARTEXT cannot carry; use --format fastload", column.name),
          UserError);
    const bool text = column.type.isCharacter() || column.type.isBytes();
    const size_t bytes = text ? fieldTypeFor(column.type, rules).length : maxDisplayedBytes(column.type);
    return Type::text(column.type.isBytes() ? TypeKind::VarByte : TypeKind::VarChar,
                      std::min<size_t>(bytes, itemLimit({})));
  }

  void operator()(const ColumnBatch &batch, uint32_t row, ByteBuffer &out) const {
    const size_t lineStart = out.size();
    for (size_t column = 0; column < columns.size(); ++column) {
      const Value value = batch.columns[column].at(row);
      const size_t start = out.size();
      if (!value.null)
        appendItem(columns[column].type, value, out);
      const size_t length = out.size() - start;
      out.append(input.delimiter.data(), input.delimiter.size());
      const char *problem = value.null ? nullptr : problemOf({out.data() + start, out.size() - start}, length, column);
      if (problem)
        refuseValue(columns[column], value, problem);
    }
    out.resize(out.size() - input.delimiter.size());
    if (out.size() - lineStart >= maxRecordBytes)
      throw JobError(fmt::format("a row passes the limit of {} MiB for a record", maxRecordBytes >> 20));
    out.append("\n", 1);
  }

private:
  void appendItem(const Type &type, const Value &value, ByteBuffer &out) const {
    if (type.kind == TypeKind::Char && withoutTrailing(value.text()).empty())
      return out.append(" ", 1);
    if (type.isBytes() || (type.isCharacter() && !utf8))
      return out.append(value.text().data(), value.text().size());
    const char *end = writeDisplayed(type, value, out.extend(maxDisplayedBytes(type)));
    out.resize(end - out.data());
  }

  /// `delimited` is an item of this length, and the delimiter after it.
  const char *problemOf(std::string_view delimited, size_t length, size_t column) const {
    const std::string_view item = delimited.substr(0, length);
    if (item.empty())
      return "which VARTEXT would load as NULL; use --format fastload";
    if (item.find('\n') != std::string_view::npos || item.find('\r') != std::string_view::npos)
      return "which has a line end in it; use --format fastload";
    if (delimited.find(input.delimiter) != length)
      return "which runs into the delimiter; choose another with --delimiter, or use --format fastload";
    if (length > itemLimit(input.fields[column]))
      return "which is too long for a field of VARTEXT";
    if (column == 0 && startsWithSignature(item))
      return "which would be taken for the mark of another kind of file; use --format fastload";
    return nullptr;
  }

  const std::vector<Column> &columns;
  const InputSpec &input;
  bool utf8;
};

InputSpec describeExport(const Table &table, const RecordExport &request, const DataRules &rules) {
  const bool delimited = request.format == RecordFormat::VarText;
  const auto isControl = [](char byte) { return byte != '\t' && static_cast<uint8_t>(byte) < ' '; };
  if (request.delimiter.empty() || request.delimiter.size() > 10 || std::ranges::any_of(request.delimiter, isControl))
    throw JobError("a delimiter has from 1 to 10 bytes, and no control character but the tab", UserError);
  InputSpec input{.file = request.path.substr(request.path.rfind('/') + 1),
                  .format = request.format,
                  .indicators = !delimited,
                  .delimiter = request.delimiter};
  for (const Column &column : table.columns)
    input.fields.push_back(
        {.name = column.name,
         .type = delimited ? VarTextRows::fieldFor(column, rules) : fieldTypeFor(column.type, rules)});
  return input;
}

/// An identity column has to take the exported numbers, and to go on after them.
Table tableForReload(TableReader &reader) {
  Table table = reader.table();
  for (size_t column = 0; column < table.columns.size(); ++column) {
    std::optional<Identity> &identity = table.columns[column].identity;
    if (!identity)
      continue;
    identity->always = false;
    const auto cursor = reader.scan({.columns = {static_cast<uint16_t>(column)}});
    while (const ColumnBatch *batch = cursor->next())
      for (uint32_t row = 0; row < batch->rows; ++row) {
        const Int128 next = Int128{batch->columns->low[row]} + identity->increment;
        if (next >= identity->minimum && next <= identity->maximum &&
            (next > identity->start) == (identity->increment > 0))
          identity->start = static_cast<int64_t>(next);
      }
  }
  return table;
}

} // namespace

void exportRecords(TableReader &reader, const RecordExport &request) {
  const Table &table = reader.table();
  const DataRules rules = exportRulesFor(table);
  const InputSpec input = describeExport(table, request, rules);
  const RecordWriter binary(table.columns, rules, RecordFormat::FastLoad, true, LatinWidth::ForAnyText);
  RowFormatter format = [&](const ColumnBatch &batch, uint32_t row, ByteBuffer &out) {
    binary.append(batch, row, out);
  };
  if (input.format == RecordFormat::VarText)
    format = VarTextRows(table, input, rules);
  if (request.path.empty()) {
    RowStream out(stdout);
    return exportRows(reader, format, request.scan, out);
  }

  const Compression compression = compressionPromisedBy(request.path);
  OutputFile records(request.path);
  OutputFile definition(request.path + ".sql");
  OutputFile script(request.path + ".mload");
  RowStream out(records.stream(), compression);
  exportRows(reader, format, request.scan, out);
  definition.write(showTable(tableForReload(reader)));
  script.write(reloadScript(table, input, rules, reader.rowCount()));
  for (OutputFile *file : {&records, &definition, &script})
    file->commit();
}

} // namespace mloadc
