#include "frontend/sema/load/layout.h"

#include "frontend/sema/types.h"
#include "runtime/support/text.h"
#include "runtime/values/field_encoding.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

constexpr size_t maxLayoutFields = 8192;
constexpr uint64_t maxFieldPosition = uint64_t{1} << 24;

std::optional<Type> declaredFieldType(ast::TypeName name, const SemaContext &context) {
  // Some generators write VARCHAR(0) where they do not know the length.
  if (name.kind == TypeKind::VarChar && name.size == 0U && !name.graphic && !context.rules.strict)
    name.size = maxTypeLength;
  std::optional<Type> type = resolveType(name, context);
  if (!type || (type->kind != TypeKind::Time && type->kind != TypeKind::Timestamp && type->kind != TypeKind::Interval))
    return type;
  context.diagnostics.error(Problem::BadField, name.range, fmt::format("a field cannot be of type {}", toSql(*type)))
      .hint(fmt::format("such a value travels as text: declare {}, or a VARCHAR under VARTEXT",
                        toSql(fieldTypeFor(*type, context.rules))));
  return std::nullopt;
}

} // namespace

std::optional<size_t> RecordLayout::find(std::string_view name, Names names) const {
  const auto &positions = selection && names == Names::Visible ? *selection : byName;
  const auto found = positions.find(lowerCased(name));
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> RecordLayout::require(const ast::Name &name, const SemaContext &context, Names among) const {
  const std::optional<size_t> found = find(name.text, among);
  if (found || incomplete)
    return found;
  std::vector<std::string> names;
  names.reserve(declared.size());
  for (const LayoutField &field : declared)
    names.push_back(field.syntax.name.text);
  const std::string place = selection && among == Names::Visible ? "the step's SELECT"
                            : selection                          ? "the producer's schema"
                            : header.name.text.empty()           ? "any DEFINE"
                                                                 : fmt::format("layout `{}`", header.name.text);
  Diagnostic &error = context.diagnostics.error(Problem::UnknownField, name.range,
                                                fmt::format("no field named `{}` in {}", name.text, place));
  error.suggest(name.text, names).code = ErrorCode::UnknownField;
  return std::nullopt;
}

void RecordLayout::add(const ast::Field &field, const SemaContext &context) {
  if (field.position && (field.position->value == 0 || field.position->value > maxFieldPosition))
    context.diagnostics.error(Problem::BadField, field.position->range,
                              fmt::format("a field's position must be from 1 to {}", maxFieldPosition));
  add({field, field.type ? declaredFieldType(*field.type, context) : std::nullopt}, context);
}

void RecordLayout::add(LayoutField field, const SemaContext &context) {
  const ast::Name &name = field.syntax.name;
  if (declared.size() == maxLayoutFields) {
    if (!incomplete)
      context.diagnostics.error(Problem::PastLimit, name.range,
                                fmt::format("a layout is past the limit of {} fields", maxLayoutFields));
    incomplete = true;
    return;
  }
  if (context.refusesVariable(name.text, name.range, "a field's name"))
    incomplete = true;
  if (!name.text.empty() && !byName.emplace(lowerCased(name.text), declared.size()).second)
    context.diagnostics.error(Problem::DuplicateName, name.range,
                              fmt::format("there is already a field named `{}`", name.text));
  declared.push_back(std::move(field));
}

void RecordLayout::select(const ast::Name &name, const ast::Expression &value, const SemaContext &context) {
  const bool isPlain = value.kind == ast::ExpressionKind::Column && value.table.empty();
  const std::optional<size_t> plain = isPlain ? find(value.text, Names::Declared) : std::nullopt;
  if (!selection)
    selection.emplace();
  if (!selection->emplace(lowerCased(name.text), plain.value_or(declared.size())).second)
    context.diagnostics.error(Problem::DuplicateName, name.range,
                              fmt::format("the SELECT already has a column named `{}`", name.text));
  if (!plain)
    declared.push_back({{.name = name, .derived = value, .range = value.range}, std::nullopt, true});
}

void RecordLayout::addColumns(const ast::ObjectName &table, const SemaContext &context) {
  const std::optional<Table> found = context.findTable(table);
  if (found && found->kind != ObjectKind::Table)
    context.refuse(Problem::WrongObjectKind, table.range,
                   fmt::format("`{}` is a view, and only a table gives fields", found->name.text()));
  if (!found || found->kind != ObjectKind::Table) {
    incomplete = true;
    return;
  }
  tables.push_back(*found);
  for (const Column &column : std::span(found->columns).first(found->listedColumns())) {
    Type type = fieldTypeFor(withoutServerKind(column.type), context.rules);
    type.format.clear();
    type.caseSpecific = type.upperCase = false;
    add({{.name = {column.name, table.range}, .range = table.range}, type}, context);
  }
}

} // namespace mloadc
