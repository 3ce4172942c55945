#include "frontend/lower/transporter/consumers.h"

#include "frontend/sema/query/statements.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::job {
namespace {

/// Has one table: a producer's records.
class RecordCatalog final : public Catalog {
public:
  explicit RecordCatalog(const std::vector<FieldSpec> &fields) : table{.name = recordsTable} {
    for (const FieldSpec &field : fields)
      table.columns.push_back({.name = field.name, .type = field.type});
  }
  std::optional<Table> findTable(const TableName &name) override {
    return name == recordsTable ? std::optional(table) : std::nullopt;
  }
  std::vector<Table> allTables() override { return {}; }

private:
  Table table;
};

/// Whether a value of the first type makes the same field as one of the second.
bool hasSameField(const Type &given, const Type &declared) {
  if (given.isCharacter() || given.kind == TypeKind::VarByte)
    return given.kind == declared.kind && given.graphic == declared.graphic;
  return toSql(given) == toSql(declared);
}

/// A binary file has the fields that the schema declares, whatever the producer's own types are.
void fitToFields(Rows &rows, std::vector<FieldSpec> &fields, const DataRules &rules) {
  fields.resize(rows.selection.size());
  for (size_t index = 0; index < rows.selection.size(); ++index) {
    std::optional<SchemaColumn> column = rows.declared[index];
    ast::Expression &value = rows.selection[index].value;
    if (!column)
      continue;
    if (column->isAnsiDate && !rules.ansiDate) {
      const ast::TypeSpec format{.format = ast::Name{"YYYY-MM-DD", value.range}};
      value = {.kind = ast::ExpressionKind::Cast,
               .range = value.range,
               .operands = {convertedFor(*column, value)},
               .type = std::make_shared<const ast::TypeSpec>(format)};
      column->type = Type::text(TypeKind::Char, rules.charset.family == ClientCharset::Family::Utf16 ? 20 : 10);
    }
    fields[index] = {column->name.text, column->type};
    const std::vector<FieldSpec> &own = rows.producer.input.fields;
    const auto source = std::ranges::find(own, value.text, &FieldSpec::name);
    if (value.kind != ast::ExpressionKind::Column || source == own.end() || !hasSameField(source->type, column->type))
      value = convertedFor(*column, value);
  }
}

bool takesAllAsItIs(const Rows &rows) {
  const auto isField = [](const NamedValue &selected, const FieldSpec &field) {
    return selected.value.kind == ast::ExpressionKind::Column && selected.value.text == field.name;
  };
  return !rows.filter && std::ranges::equal(rows.selection, rows.producer.input.fields, isField);
}

std::optional<CompiledStatement> selectOfRecords(const Rows &rows, const SemaContext &context) {
  RecordCatalog catalog(rows.producer.input.fields);
  const SemaContext inner{catalog, context.diagnostics, rows.producer.rules, recordsTable.database};
  ast::Query query;
  query.select.from.push_back({.table = {recordsTable.database, recordsTable.name}});
  query.select.where = rows.filter;
  for (const NamedValue &selected : rows.selection)
    query.select.items.push_back({.value = selected.value, .alias = selected.name, .range = selected.value.range});
  return compileStatement(query, inner);
}

void checkTextFields(const Operator &writer, const Rows &rows, std::span<const Type> types, const SemaContext &context,
                     const DataRules &rules) {
  for (size_t index = 0; index < types.size() && isFixedWidthText(writer.file.format); ++index) {
    const Type &type = types[index];
    const bool isText = type.kind == TypeKind::Char || (type.kind == TypeKind::Date && rules.ansiDate) ||
                        (type.kind >= TypeKind::Time && type.kind <= TypeKind::Interval);
    if (!isText)
      context.diagnostics
          .error(Problem::BadField, rows.selection[index].name.range,
                 fmt::format("`{}` is {}, but the columns of a Text file must be CHAR or ANSIDATE",
                             rows.selection[index].name.text, toSql(type)))
          .hint("cast it in the SELECT, or write Format = 'Delimited'");
  }
}

} // namespace

std::vector<LoweredAction> lowerWrite(const Operator &writer, const std::optional<std::vector<SchemaColumn>> &columns,
                                      std::vector<Rows> &producers, const SemaContext &context) {
  transporter::Write write{writer.file, context.rules, writer.instances, writer.appends};
  const auto isDeclared = [](const std::optional<SchemaColumn> &column) { return column.has_value(); };
  if (columns && columns->size() == producers.front().selection.size())
    producers.front().declared.assign(columns->begin(), columns->end());
  // Where a schema gives each date its form, the session's DateForm has no say.
  write.rules.ansiDate =
      producers.front().producer.rules.ansiDate && std::ranges::none_of(producers.front().declared, isDeclared);

  std::vector<LoweredAction> actions;
  for (Rows &rows : producers) {
    rows.declared = producers.front().declared;
    // A job's comparisons mind letter case.
    for (FieldSpec &field : rows.producer.input.fields)
      field.type.caseSpecific = field.type.isCharacter();
    if (!isDelimited(write.form.format))
      fitToFields(rows, write.form.fields, write.rules);
    rows.producer.isRaw = rows.producer.isQuery && takesAllAsItIs(rows);
    std::optional<CompiledStatement> select = selectOfRecords(rows, context);
    if (!select)
      return {};
    checkTextFields(writer, rows, select->plan.columnTypes, context, write.rules);
    if (!rows.producer.isRaw)
      actions.push_back({std::move(select->plan), std::move(select->module)});
  }
  actions.push_back({step::Transporter{std::move(write)}});
  return actions;
}

} // namespace mloadc::job
