#include "frontend/sema/query/query_scope.h"

#include "runtime/catalog/dbc.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

bool nameColumns(QueryRows &rows, const std::vector<ast::Name> &names, SourceRange range, const SemaContext &context) {
  if (!names.empty() && names.size() != rows.columns.size()) {
    context.refuse(Problem::WrongValueCount, range,
                   fmt::format("there are {} names for {} columns", names.size(), rows.columns.size()),
                   names.size() > rows.columns.size() ? ErrorCode::TooFewValues : ErrorCode::TooManyValues);
    return false;
  }
  std::set<std::string> seen;
  for (size_t at = 0; at < rows.columns.size(); ++at) {
    std::string &name = rows.columns[at].name;
    if (!names.empty()) {
      name = names[at].text;
      rows.columns[at].title.reset();
    }
    if (name.empty())
      context
          .refuse(Problem::UnnamedColumn, range, fmt::format("column {} of this query has no name", at + 1),
                  ErrorCode::Syntax)
          .hint("give it one with AS");
    else if (!seen.insert(upperCased(name)).second)
      context.refuse(Problem::DuplicateName, range, fmt::format("this query has two columns named `{}`", name),
                     ErrorCode::DuplicateColumn);
    else
      continue;
    return false;
  }
  return true;
}

bool QueryScope::addSource(TableName name, std::vector<QueryColumn> columns, SourceRange range) {
  if (std::ranges::find(sources, name, &Source::name) != sources.end()) {
    context
        .refuse(Problem::DuplicateName, range, fmt::format("`{}` is named twice", name.name), ErrorCode::RepeatedTable)
        .hint("give each use of a table its own alias");
    return false;
  }
  sources.push_back({std::move(name), std::move(columns)});
  return true;
}

bool QueryScope::addFromItem(const ast::TableSource &item) {
  const std::optional<Product> lowered = lower(item);
  if (lowered)
    product.merge(*lowered);
  return lowered.has_value();
}

bool QueryScope::addCondition(const std::optional<ast::Expression> &condition) {
  const Checked checked = condition ? checker.condition(*condition) : std::nullopt;
  if (checked)
    product.conditions.push_back(*checked);
  return checked || !condition;
}

std::optional<Product> QueryScope::lower(const ast::TableSource &item) {
  if (item.kind == ast::TableSource::Kind::Join)
    return lowerJoin(item);
  if (item.kind == ast::TableSource::Kind::Table)
    return lowerTable(item.table, item);
  std::optional<QueryRows> rows = compiler.query(*item.query, context);
  if (!rows || !nameColumns(*rows, item.columnAliases, item.range, context) ||
      !addSource({"", item.alias.text}, std::move(rows->columns), item.range))
    return std::nullopt;
  return rows->product;
}

std::optional<Product> QueryScope::lowerTable(const ast::ObjectName &name, const ast::TableSource &item) {
  std::optional<QueryRows> rows = compiler.named(name, context);
  if (!rows || !nameColumns(*rows, item.columnAliases, name.range, context) ||
      !addSource(item.alias.text.empty() ? context.qualified(name) : TableName{"", item.alias.text},
                 std::move(rows->columns), name.range))
    return std::nullopt;
  sources.back().isDictionary =
      isDictionaryView(context.qualified(name)) && !context.catalog.findTable(context.qualified(name));
  return rows->product;
}

/// Puts the columns of one side of an outer join in slots, where they can be set to NULL.
relation::Id QueryScope::settle(const Product &side, std::span<Source> itsSources, Slots &slots) {
  relation::Id rows = compiler.relations.join(side);
  Nodes values;
  for (const Source &source : itsSources)
    for (const QueryColumn &column : source.columns)
      values.push_back(column.value);
  slots = compiler.relations.project(rows, values);
  auto slot = slots.begin();
  for (Source &source : itsSources)
    for (QueryColumn &column : source.columns)
      column.value = compiler.relations.read(*slot++);
  return rows;
}

std::optional<Product> QueryScope::lowerJoin(const ast::TableSource &join) {
  using enum ast::JoinKind;
  const size_t first = sources.size();
  std::optional<Product> left = lower(join.sides[0]);
  const size_t middle = sources.size();
  std::optional<Product> right = lower(join.sides[1]);
  if (!left || !right)
    return std::nullopt;
  Slots leftSlots, rightSlots;
  if (join.join == Right || join.join == Full)
    left = {.sources = {settle(*left, std::span(sources).subspan(first, middle - first), leftSlots)}};
  if (join.join == Left || join.join == Full)
    right = {.sources = {settle(*right, std::span(sources).subspan(middle), rightSlots)}};

  firstVisible = first;
  inOnCondition = true;
  const Checked on = join.on ? checker.condition(*join.on) : std::nullopt;
  firstVisible = 0;
  inOnCondition = false;
  if (join.on && !on)
    return std::nullopt;
  const Product condition{.conditions = on ? Nodes{*on} : Nodes{}};
  if (join.join == Inner || join.join == Cross) {
    left->merge(*right);
    left->merge(condition);
    return left;
  }

  RelationBuilder &relations = compiler.relations;
  const auto matching = [&](relation::JoinKind kind, const Product &kept, Product others) {
    others.merge(condition);
    return relations.match({kind, relations.join(kept), others});
  };
  if (join.join == Right)
    return Product{.sources = {matching(relation::JoinKind::Left, *right, *left)}};
  const relation::Id rows = matching(relation::JoinKind::Left, *left, *right);
  if (join.join == Left)
    return Product{.sources = {rows}};

  const SlotSet padded(leftSlots.begin(), leftSlots.end());
  Nodes nulls;
  for (const relation::Slot slot : padded)
    nulls.push_back(relations.nodes.null(relations.plan.slots[slot]));
  const relation::Id rest =
      relations.compute(matching(relation::JoinKind::Anti, *right, *left), nulls, {padded.begin(), padded.end()});
  return Product{.sources = {relations.add(relation::Union{{rows, rest}})}};
}

const QueryScope::Source *QueryScope::findSource(const ast::ObjectName &qualifier) {
  const Source *found = nullptr;
  for (const Source &source : visible()) {
    if (source.name == context.qualified(qualifier))
      return &source;
    if (qualifier.database.empty() && sameName(source.name.name, qualifier.name) &&
        (!found || source.name.database.empty()))
      found = &source;
  }
  return found;
}

const QueryScope::Source *QueryScope::joinImplicitly(const ast::ObjectName &table) {
  if (inOnCondition) {
    context.refuse(Problem::UnknownAlias, table.range,
                   fmt::format("`{}` is not one of the tables of this join", table.name), ErrorCode::NoSuchObject);
    return nullptr;
  }
  const std::optional<Product> joined = lowerTable(table, {});
  if (!joined)
    return nullptr;
  product.merge(*joined);
  return &sources.back();
}

std::optional<std::vector<QueryColumn>> QueryScope::expandStar(const ast::SelectItem &star) {
  if (!star.starOf.name.empty()) {
    const Source *source = findSource(star.starOf);
    source = source ? source : joinImplicitly(star.starOf);
    return source ? std::optional(source->columns) : std::nullopt;
  }
  if (sources.empty()) {
    context.refuse(Problem::InvalidQuery, star.range, "`*` needs a FROM list", ErrorCode::Syntax);
    return std::nullopt;
  }
  std::vector<QueryColumn> columns;
  for (const Source &source : sources)
    columns.insert(columns.end(), source.columns.begin(), source.columns.end());
  return columns;
}

std::optional<Checked> QueryScope::findColumn(const ast::Expression &name, std::span<const Source> among) const {
  std::optional<Checked> found;
  for (const Source &source : among)
    for (const QueryColumn &column : source.columns) {
      if (!sameName(column.name, name.text))
        continue;
      if (!found) {
        found = column.value;
        continue;
      }
      context
          .refuse(Problem::AmbiguousColumn, name.range, fmt::format("several tables have a column `{}`", name.text),
                  ErrorCode::AmbiguousColumn)
          .hint(fmt::format("say which, as in `{}.{}`", source.name.name, name.text));
      return Checked();
    }
  return found;
}

Checked QueryScope::reportMissing(const ast::Expression &name, std::span<const Source> among) const {
  if (context.refusesVariable(name.text, name.range, "a column's name") ||
      context.refusesBuiltin(name.text, name.range))
    return std::nullopt;
  std::vector<std::string> names;
  for (const Source &source : among)
    for (const QueryColumn &column : source.columns)
      names.push_back(column.name);
  const std::string message = among.size() == 1 ? fmt::format("`{}` has no column `{}`", among[0].name.name, name.text)
                                                : fmt::format("no table here has a column `{}`", name.text);
  Diagnostic &missing =
      context.refuse(Problem::UnknownColumn, name.range, message, ErrorCode::NoSuchColumn).suggest(name.text, names);
  if (missing.hints.empty() && !among.empty() && std::ranges::all_of(among, &Source::isDictionary))
    missing.hint("mloadc's views of DBC have only some of Teradata's columns").problem = Problem::UnsupportedSystemView;
  return std::nullopt;
}

std::optional<std::string> QueryScope::titleOf(const QueryColumn &selected) const {
  for (const Source &source : sources)
    for (const QueryColumn &column : source.columns)
      if (column.value == selected.value && sameName(column.name, selected.name))
        return column.title.value_or(column.name);
  return std::nullopt;
}

Checked QueryScope::column(const ast::Expression &name) {
  compiler.namedColumns.insert(lowerCased(name.text));
  if (name.table.empty()) {
    for (QueryScope *scope = this; scope; scope = scope->outer) {
      if (const std::optional<Checked> found = findColumn(name, scope->visible()))
        return *found;
      if (const std::optional<Checked> found = scope->inOnCondition ? std::nullopt : scope->alias(name))
        return *found;
    }
    if (sameName(name.text, "SESSION"))
      return compiler.relations.nodes.parameter(
          {.kind = Parameter::Kind::Session, .type = Type::of(TypeKind::Integer)});
    if (sameName(name.text, "DATABASE"))
      return checker.value({.kind = ast::ExpressionKind::String, .text = context.database});
    return reportMissing(name, visible());
  }
  const ast::ObjectName qualifier{name.database, name.table, name.range};
  const Source *source = nullptr;
  for (QueryScope *scope = this; scope && !source; scope = scope->outer)
    source = scope->findSource(qualifier);
  source = source ? source : joinImplicitly(qualifier);
  if (!source)
    return std::nullopt;
  const std::optional<Checked> found = findColumn(name, {source, 1});
  return found ? *found : reportMissing(name, {source, 1});
}

Checked QueryScope::aggregate(const ast::Expression &call) {
  context.refuse(
      Problem::MisplacedAggregate, call.range,
      fmt::format("{} is allowed only in a SELECT list or in {}", call.text, call.window ? "QUALIFY" : "HAVING"),
      call.window ? ErrorCode::MisplacedWindow : ErrorCode::MisplacedAggregate);
  return std::nullopt;
}

} // namespace mloadc
