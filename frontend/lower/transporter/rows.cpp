#include "frontend/lower/transporter/rows.h"

#include "frontend/sema/query/statements.h"
#include "frontend/sema/types.h"
#include "runtime/values/field_encoding.h"
#include "runtime/values/formatting/date_format.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::job {
namespace {

using ast::Expression;
using ast::ExpressionKind;

constexpr uint32_t isoDateCharacters = 10;
constexpr std::string_view isoDate = "YYYY-MM-DD";

uint32_t unitOf(const DataRules &rules) { return rules.charset.family == ClientCharset::Family::Utf16 ? 2 : 1; }

Expression columnNamed(const ast::Name &name) {
  return {.kind = ExpressionKind::Column, .range = name.range, .text = name.text};
}

Expression castOf(Expression value, const ast::TypeName &type, std::string_view format = {}) {
  const SourceRange range = value.range;
  ast::TypeSpec spec{.name = type, .range = range};
  if (!format.empty())
    spec.format = {std::string(format), range};
  return {.kind = ExpressionKind::Cast,
          .range = range,
          .operands = {std::move(value)},
          .type = std::make_shared<const ast::TypeSpec>(std::move(spec))};
}

/// A VARDATE is text in one format, which becomes text in the other.
Expression reformatted(Expression text, const SchemaColumn &column) {
  const SourceRange range = text.range;
  const auto literal = [&](const std::string &format) {
    return Expression{.kind = ExpressionKind::String, .range = range, .text = format};
  };
  return {.kind = ExpressionKind::Function,
          .range = range,
          .text = "REFORMAT VARDATE",
          .operands = {std::move(text), literal(column.formatIn), literal(column.formatOut)}};
}

/// Throws a DatabaseError if no value could go from the one format to the other.
void checkVarDate(const ast::job::Column &column) {
  using Part = DateElement;
  const DateFormat in = DateFormat::ofVarDate(column.formatIn), out = DateFormat::ofVarDate(column.formatOut);
  const auto hasYear = [](const DateFormat &format) { return format.has(Part::Year) || format.has(Part::ShortYear); };
  const auto hasMonth = [](const DateFormat &format) {
    return format.has(Part::Month) || format.has(Part::MonthName) || format.has(Part::DayOfYear);
  };
  const auto hasDay = [](const DateFormat &format) { return format.has(Part::Day) || format.has(Part::DayOfYear); };
  const bool needsWholeDate = out.has(Part::WeekdayName) || out.has(Part::DayOfYear);
  for (const auto &[has, name] :
       {std::pair(+hasYear, "year"), std::pair(+hasMonth, "month"), std::pair(+hasDay, "day")})
    if (!has(in) && (has(out) || needsWholeDate))
      throw DatabaseError(ErrorCode::BadFormat, fmt::format("FORMATOUT needs a {}, and FORMATIN has none.", name));
}

std::optional<SchemaColumn> declaredColumn(const ast::job::Column &written, const ast::job::Schema &schema,
                                           const SemaContext &context) {
  using Form = ast::job::Column::Form;
  if (written.form == Form::Other) {
    const ast::Name &type = written.otherType;
    if (sameName(written.name.text, "METADATA"))
      context.diagnostics.error(Problem::UnsupportedStatement, written.name.range,
                                "mloadc does not support METADATA columns");
    else if (isOneOf(type.text, "BLOB CLOB JSON XML DATASET ST_GEOMETRY"))
      context.diagnostics.error(
          Problem::UnsupportedSql, type.range,
          fmt::format("mloadc does not support large objects, such as {}", upperCased(type.text)));
    else
      context.diagnostics.error(Problem::BadField, type.range, fmt::format("no data type named `{}`", type.text))
          .suggest(type.text, std::vector<std::string>{"VARCHAR", "INTEGER", "DECIMAL", "ANSIDATE", "TIMESTAMP"});
    return std::nullopt;
  }
  try {
    if (written.form == Form::VarDate)
      checkVarDate(written);
  } catch (const DatabaseError &error) {
    context.diagnostics.error(Problem::BadField, written.type.range, error.what());
    return std::nullopt;
  }
  std::optional<Type> type = resolveType(written.type, context);
  if (type && type->isCharacter() && !type->graphic) {
    if (schema.adjustsUnicode)
      type->length = std::min(fieldTypeFor(*type, context.rules).length, maxTypeLength);
    type->repertoire = context.rules.charset.repertoire();
  }
  const bool isAnsiDate =
      written.form == Form::AnsiDate ||
      (written.form == Form::Typed && written.type.kind == TypeKind::Date && context.rules.ansiDate);
  return type ? std::optional<SchemaColumn>({written.name, *type, isAnsiDate, written.formatIn, written.formatOut})
              : std::nullopt;
}

/// The field that carries a value of this type exactly.
Type fieldFor(const Type &column, const DataRules &rules) {
  Type type = withoutServerKind(column);
  if (type.isCharacter())
    type = fieldTypeFor(type, rules);
  type.format.clear();
  type.caseSpecific = type.upperCase = false;
  return type;
}

std::optional<std::vector<SchemaColumn>> generatedColumns(std::span<const Column> columns, SourceRange range,
                                                          bool forText, const SemaContext &context) {
  constexpr uint32_t roomForAnyScalar = 128;
  std::vector<SchemaColumn> generated;
  for (const Column &column : columns) {
    Type type = fieldFor(column.type, context.rules);
    if (forText && type.isBytes()) {
      context.diagnostics
          .error(Problem::BadField, range,
                 fmt::format("column `{}` is {}, which has no form in delimited text", column.name, toSql(type)))
          .hint("define the schema, with a VARBYTE if the file holds the bytes themselves");
      return std::nullopt;
    }
    if (forText) {
      const uint32_t bytes = type.isCharacter() ? type.length * (type.graphic ? 3 : 1) : roomForAnyScalar;
      type = Type::text(TypeKind::VarChar, std::min(bytes, maxTypeLength), context.rules.charset.repertoire());
    }
    generated.push_back({{column.name, range}, type, type.kind == TypeKind::Date && context.rules.ansiDate});
  }
  return generated;
}

/// With the value of each column in place of its name.
Expression overFields(Expression expression, const Rows &rows, const SemaContext &context) {
  if (expression.kind != ExpressionKind::Column && expression.kind != ExpressionKind::Field) {
    for (Expression &operand : expression.operands)
      operand = overFields(std::move(operand), rows, context);
    return expression;
  }
  std::vector<std::string> names;
  for (const NamedValue &column : rows.selection) {
    if (sameName(column.name.text, expression.text))
      return column.value;
    names.push_back(column.name.text);
  }
  context.diagnostics
      .error(Problem::UnknownField, expression.range,
             fmt::format("no column named `{}` in the schema of `{}`", expression.text, rows.producer.name))
      .suggest(expression.text, names);
  return expression;
}

void addField(Rows &rows, const ast::Name &name, const Type &type) {
  rows.producer.input.fields.push_back({name.text, type});
  rows.fieldNames.push_back(name);
}

} // namespace

std::optional<std::vector<SchemaColumn>> columnsOfTable(const ast::ObjectName &name, bool forText,
                                                        const SemaContext &context) {
  const std::optional<Table> table = context.findTable(name);
  if (!table)
    return std::nullopt;
  return generatedColumns(std::span(table->columns).first(table->listedColumns()), name.range, forText, context);
}

std::optional<std::vector<SchemaColumn>> columnsOfSchema(const ast::job::Schema &schema, bool forText,
                                                         const JobEnvironment &environment,
                                                         const SemaContext &context) {
  forText |= schema.delimited;
  if (schema.source && !schema.sourceIsQuery) {
    const std::optional<ast::ObjectName> table = parseTableName(*schema.source, environment);
    return table ? columnsOfTable(*table, forText, context) : std::nullopt;
  }
  if (schema.source) {
    const std::optional<std::vector<Sql>> sql = parseSql(*schema.source, environment);
    // Of several SELECTs the first names the columns.
    const auto *query = sql && !sql->empty() ? std::get_if<ast::Query>(&sql->front().tree.body) : nullptr;
    if (sql && !query)
      context.diagnostics.error(Problem::BadOption, schema.source->range, "expected a SELECT here");
    const std::optional<std::vector<Column>> columns = query ? describeQuery(*query, context) : std::nullopt;
    return columns ? generatedColumns(*columns, schema.source->range, forText, context) : std::nullopt;
  }
  std::vector<SchemaColumn> columns;
  for (const ast::job::Column &written : schema.columns)
    if (std::optional<SchemaColumn> column = declaredColumn(written, schema, context))
      columns.push_back(std::move(*column));
  return columns.size() == schema.columns.size() ? std::optional(std::move(columns)) : std::nullopt;
}

Rows rowsOfFile(const Operator &reader, const std::vector<SchemaColumn> &columns, const SemaContext &context) {
  const DataRules &rules = context.rules;
  Rows rows{{.name = reader.name.text, .input = reader.file, .rules = rules}};
  const bool delimited = isDelimited(reader.file.format);
  for (const SchemaColumn &column : columns) {
    Type type = column.type;
    Expression value = columnNamed(column.name);
    const bool varies = type.kind == TypeKind::VarChar || type.kind == TypeKind::VarByte;
    if (delimited && !varies) {
      context.diagnostics
          .error(Problem::BadField, column.name.range,
                 fmt::format("`{}` is {}, but every column of a Delimited reader must be VARCHAR", column.name.text,
                             column.isAnsiDate ? "ANSIDATE" : toSql(type)))
          .hint("declare it as a VARCHAR that holds its text; storing it in a column converts it");
    } else if (type.kind == TypeKind::Date && column.isAnsiDate != rules.ansiDate) {
      // The session's DateForm would have the other form of a date.
      type = column.isAnsiDate
                 ? Type::text(TypeKind::Char, isoDateCharacters * unitOf(rules), rules.charset.repertoire())
                 : Type::of(TypeKind::Integer);
      value = castOf(value, ast::TypeName{.kind = TypeKind::Date}, column.isAnsiDate ? isoDate : "");
    } else if (!column.formatIn.empty()) {
      value = reformatted(value, column);
    } else if (delimited && !reader.emptyIsNull && type.isCharacter()) {
      value = {.kind = ExpressionKind::Function,
               .range = value.range,
               .text = "COALESCE",
               .operands = {value, {.kind = ExpressionKind::String, .range = value.range}}};
    }
    addField(rows, column.name, type);
    rows.selection.push_back({column.name, std::move(value)});
    rows.declared.emplace_back(column);
  }
  return rows;
}

std::optional<Rows> rowsOfQuery(const SelectOutline &source, const StatementPlan &select,
                                const std::optional<std::vector<SchemaColumn>> &columns, const SemaContext &context) {
  const Operator &query = source.producer;
  if (columns && columns->size() != select.columnTypes.size()) {
    context.refuse(Problem::WrongValueCount, source.query.value().tree.range,
                   fmt::format("this SELECT gives {} column(s), but the schema of `{}` has {}",
                               select.columnTypes.size(), query.name.text, columns->size()));
    return std::nullopt;
  }
  Rows rows{{.name = query.name.text,
             .isQuery = true,
             .input = {.format = RecordFormat::Binary4,
                       .formatGiven = true,
                       .indicators = true,
                       .connector = ConnectorRules()},
             .rules = context.rules}};
  for (size_t index = 0; index < select.columnTypes.size(); ++index) {
    const ast::Name name = columns ? (*columns)[index].name : ast::Name{select.columnNames[index], query.name.range};
    // A query may give two columns one name.
    const ast::Name field{fmt::format("{} ({})", name.text, index + 1), name.range};
    addField(rows, field, fieldFor(select.columnTypes[index], context.rules));
    rows.selection.push_back({name, columnNamed(field)});
    rows.declared.push_back(columns ? std::optional((*columns)[index]) : std::nullopt);
  }
  return rows;
}

bool nameAlike(std::vector<Rows> &producers, const std::optional<std::vector<SchemaColumn>> &ofConsumer,
               const StepOutline &step, const SemaContext &context) {
  if (producers.empty())
    return true;
  std::vector<NamedValue> &first = producers.front().selection;
  const auto isSelected = [&](const SchemaColumn &column) {
    return std::ranges::any_of(first, [&](const NamedValue &one) { return sameName(one.name.text, column.name.text); });
  };
  if (ofConsumer && ofConsumer->size() == first.size() && !std::ranges::all_of(*ofConsumer, isSelected))
    for (size_t index = 0; index < first.size(); ++index)
      first[index].name = (*ofConsumer)[index].name;
  for (size_t number = 1; number < producers.size(); ++number) {
    std::vector<NamedValue> &selection = producers[number].selection;
    if (selection.size() != first.size()) {
      context.diagnostics.error(
          Problem::WrongValueCount, step.selects[number].syntax->range,
          fmt::format("this SELECT gives {} column(s), but the step's first gives {}", selection.size(), first.size()));
      return false;
    }
    for (size_t index = 0; index < first.size(); ++index)
      selection[index].name = first[index].name;
  }
  return true;
}

ast::Expression convertedFor(const SchemaColumn &column, ast::Expression value) {
  const Type &type = column.type;
  ast::TypeName name{.kind = type.kind,
                     .graphic = type.graphic,
                     .withZone = type.withZone,
                     .firstField = type.firstField,
                     .lastField = type.lastField,
                     .element = type.element};
  if (type.isCharacter() || type.isBytes())
    name.size = std::min(type.length, maxTypeLength);
  else if ((type.isDecimal() && !type.floating) || type.kind == TypeKind::Interval)
    std::tie(name.size, name.scale) = std::pair(type.precision, type.scale);
  else if (type.kind == TypeKind::Time || type.kind == TypeKind::Timestamp ||
           (type.kind == TypeKind::Period && type.element != TypeKind::Date))
    name.size = type.scale;
  return castOf(std::move(value), name);
}

void applySelect(Rows &rows, const ast::job::Select &select,
                 const std::function<std::optional<SchemaColumn>(const std::string &)> &findColumn,
                 const SemaContext &context) {
  if (select.where)
    rows.filter = overFields(*select.where, rows, context);
  if (select.items.empty())
    return;
  std::vector<NamedValue> selection;
  std::vector<std::optional<SchemaColumn>> declared;
  for (const ast::SelectItem &item : select.items) {
    const Expression &written = item.value.value();
    const bool isPlain = written.kind == ExpressionKind::Column;
    NamedValue &value = selection.emplace_back(item.alias, overFields(written, rows, context));
    if (item.alias.text.empty())
      value.name = {isPlain ? written.text : fmt::format("column{}", selection.size()), item.range};
    const auto source = std::ranges::find_if(
        rows.selection, [&](const NamedValue &column) { return isPlain && sameName(column.name.text, written.text); });
    const bool isKept = source != rows.selection.end();
    declared.push_back(isKept ? rows.declared[source - rows.selection.begin()] : findColumn(value.name.text));
    if (!isKept && declared.back())
      value.value = convertedFor(*declared.back(), std::move(value.value));
  }
  rows.selection = std::move(selection);
  rows.declared = std::move(declared);
}

} // namespace mloadc::job
