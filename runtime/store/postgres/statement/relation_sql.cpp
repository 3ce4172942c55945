#include "runtime/store/postgres/statement/relation_sql.h"

#include "runtime/values/exact.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc::postgres {
namespace {

using namespace relation;

constexpr std::string_view placeColumns = "part, place";

void require(bool holds) {
  if (!holds)
    throw NotForServer();
}

std::string clause(std::string_view keyword, const std::vector<std::string> &items, std::string_view separator) {
  return items.empty() ? "" : fmt::format(" {} {}", keyword, fmt::join(items, separator));
}

std::string where(const std::vector<std::string> &conditions) { return clause("WHERE", conditions, " AND "); }

std::string frameBound(int64_t row) {
  const std::string distance = std::abs(row) >= Frame::unbounded ? "UNBOUNDED" : std::to_string(std::abs(row));
  return distance + (row < 0 ? " PRECEDING" : " FOLLOWING");
}

Slots slotsOnlyIn(const Slots &some, const Slots &others) {
  Slots rest;
  std::ranges::set_difference(some, others, std::back_inserter(rest));
  return rest;
}

} // namespace

RelationSql::RelationSql(const StatementPlan &plan, std::span<const Constant> values,
                         const std::map<std::string, postgres::Relation> &tables)
    : plan(plan), values(values), tables(tables), written(plan.relations.size()), placed(written), repeatable(written) {
}

std::string RelationSql::nameOf(Id id) {
  if (!written[id]) {
    written[id] = true;
    const std::string query =
        std::visit([&](const auto &kind) { return queryOf(id, kind); }, plan.relations[id].operation);
    queries.push_back(fmt::format("r{} AS {}({})", id, repeatable[id] ? "NOT MATERIALIZED " : "", query));
  }
  return fmt::format("r{}", id);
}

std::string RelationSql::source(Id input, const Slots &slots, bool withPlace) {
  std::vector<std::string> columns;
  columns.reserve(slots.size());
  for (const Slot slot : slots)
    columns.push_back(serverNameOfSlot(slot));
  if (withPlace)
    columns.emplace_back(placeColumns);
  return fmt::format("(SELECT {} FROM {}) s{}", fmt::join(columns, ", "), nameOf(input), ++aliases);
}

std::string RelationSql::selectList(Id id, const Made &made) const {
  std::vector<std::string> columns;
  for (const Slot slot : plan.relations[id].outputs)
    columns.push_back((made.contains(slot) ? made.at(slot) + " AS " : "") + serverNameOfSlot(slot));
  if (placed[id])
    columns.emplace_back(placeColumns);
  return fmt::format("{}", fmt::join(columns, ", "));
}

std::string RelationSql::expression(const Computation &computation, size_t cell) const {
  require(computation.onServer.isWhole);
  return withValues(computation.onServer.cells[cell], values);
}

std::string RelationSql::keyOf(Slot slot, Likeness likeness) const {
  const std::optional<std::string> key =
      serverKey(serverNameOfSlot(slot), plan.slots[slot], likeness == Likeness::CaseSpecific);
  if (!key)
    throw NotForServer();
  return likeness == Likeness::Identical ? serverNameOfSlot(slot) : *key;
}

RelationSql::Conditions RelationSql::equalities(std::span<const KeyPair> keys) const {
  Conditions conditions;
  for (const KeyPair &pair : keys) {
    require(!pair.nullsMatch && pair.left != pair.right);
    conditions.push_back(keyOf(pair.left, pair.likeness) + " = " + keyOf(pair.right, pair.likeness));
  }
  return conditions;
}

std::vector<std::string> RelationSql::keysOf(std::span<const Key> keys) const {
  std::vector<std::string> list;
  for (const Key &key : keys)
    list.push_back(keyOf(key.slot, key.likeness));
  return list;
}

std::vector<std::string> RelationSql::orderOf(std::span<const Key> keys) const {
  std::vector<std::string> list;
  for (const Key &key : keys) {
    require(isOrderedAlikeOnServer(plan.slots[key.slot]));
    list.push_back(fmt::format("{} {} NULLS {}", serverNameOfSlot(key.slot), key.descending ? "DESC" : "ASC",
                               key.descending == key.nullsHigh ? "FIRST" : "LAST"));
  }
  return list;
}

std::string RelationSql::measure(const Aggregate &aggregate, const std::string &over) const {
  static const std::map<Measure, std::string_view> names{
      {Measure::Count, "count"},          {Measure::Sum, "sum"},           {Measure::Minimum, "min"},
      {Measure::Maximum, "max"},          {Measure::Rank, "rank"},         {Measure::DenseRank, "dense_rank"},
      {Measure::RowNumber, "row_number"}, {Measure::First, "first_value"}, {Measure::Last, "last_value"}};
  const Measure kind = aggregate.measure;
  const Type &result = plan.slots[aggregate.result];
  require(names.contains(kind) && (kind != Measure::Sum || isExact(result)));
  require((kind != Measure::Minimum && kind != Measure::Maximum) ||
          (isOrderedAlikeOnServer(result) && result.kind != TypeKind::Boolean));
  const std::string argument = aggregate.argument       ? serverNameOfSlot(*aggregate.argument)
                               : kind == Measure::Count ? "*"
                                                        : "";
  return fmt::format("{}({}){}", names.at(kind), argument, over);
}

std::string RelationSql::queryOf(Id id, const Single &) {
  repeatable[id] = true;
  return "SELECT";
}

std::string RelationSql::queryOf(Id id, const Scan &scan) {
  const postgres::Relation &table = tables.at(scan.table.key());
  Made made;
  for (const Slot slot : plan.relations[id].outputs)
    if (const size_t column = slot - scan.slots.front(); column < table.columns.size())
      made[slot] = table.inExpressions(column);
    else
      made[slot] = "0"; // the hash, which only another store needs
  std::string list = selectList(id, made);
  repeatable[id] = true;
  placed[id] = scan.slots == plan.storedRow;
  if (placed[id])
    list += fmt::format("{}t.tableoid AS part, t.ctid AS place", list.empty() ? "" : ", ");
  return fmt::format("SELECT {} FROM {} t", list, table.sql);
}

std::string RelationSql::queryOf(Id id, const Compute &compute) {
  const std::string from = nameOf(compute.input);
  require(compute.values.onServer.isWhole);
  Made made;
  for (size_t cell = 0; cell < compute.values.results.size(); ++cell)
    made[compute.values.results[cell]] = expression(compute.values, cell);
  for (const Copy &copy : compute.copies)
    made[copy.to] = serverNameOfSlot(copy.from);
  for (const Fixed &fixed : compute.constants)
    made[fixed.to] = typedLiteral(fixed.value);
  Conditions guards;
  for (const std::string &guard : compute.values.onServer.guards)
    guards.push_back(withValues(guard, values));
  placed[id] = placed[compute.input];
  repeatable[id] = repeatable[compute.input];
  return fmt::format("SELECT {} FROM {}{}", selectList(id, made), from, where(guards));
}

std::string RelationSql::queryOf(Id id, const Filter &filter) {
  const std::string from = nameOf(filter.input);
  placed[id] = placed[filter.input];
  repeatable[id] = repeatable[filter.input];
  return fmt::format("SELECT {} FROM {} WHERE {}", selectList(id), from, expression(filter.condition, 0));
}

std::string RelationSql::queryOf(Id id, const Product &product) {
  std::vector<std::string> sources;
  for (const Id input : product.inputs) {
    nameOf(input);
    sources.push_back(source(input));
    placed[id] = placed[id] || placed[input];
  }
  Conditions conditions = equalities(product.keys);
  for (const Computation &condition : product.conditions)
    conditions.push_back(expression(condition, 0));
  return fmt::format("SELECT {} FROM {}{}", selectList(id), fmt::join(sources, ", "), where(conditions));
}

// That several rows would update one is seen in the counts: see whole_statement.cpp.
std::string RelationSql::queryOf(Id id, const Join &join) {
  require(join.kind != JoinKind::Mark &&
          (join.ifSeveral == ErrorCode::None || join.ifSeveral == ErrorCode::ManySourceRows));
  nameOf(join.left);
  nameOf(join.right);
  placed[id] = placed[join.left];
  require(placed[id] || join.ifSeveral == ErrorCode::None);
  const Slots &rightSlots = plan.relations[join.right].outputs;
  require(slotsOnlyIn(rightSlots, plan.relations[join.left].outputs) == rightSlots);
  Conditions conditions = equalities(join.keys);
  if (join.condition)
    conditions.push_back(expression(*join.condition, 0));
  const std::string left = source(join.left), right = source(join.right, rightSlots, false);
  if (join.kind > JoinKind::Left)
    return fmt::format("SELECT {} FROM {} WHERE {}EXISTS (SELECT FROM {}{})", selectList(id), left,
                       join.kind == JoinKind::Anti ? "NOT " : "", right, where(conditions));
  return fmt::format("SELECT {} FROM {} {} JOIN {} ON true{}", selectList(id), left,
                     join.kind == JoinKind::Left ? "LEFT" : "INNER", right, clause("AND", conditions, " AND "));
}

std::string RelationSql::queryOf(Id id, const Union &both) {
  std::vector<std::string> selects;
  selects.reserve(both.inputs.size());
  for (const Id input : both.inputs)
    selects.push_back(fmt::format("SELECT {} FROM {}", selectList(id), nameOf(input)));
  return fmt::format("{}", fmt::join(selects, " UNION ALL "));
}

// Folding a text takes far longer than hashing it, so rows are first grouped by their spelling.
std::string RelationSql::queryOf(Id id, const Group &group) {
  std::vector<std::string> spellings;
  Made merged;
  for (const Key &key : group.keys) {
    spellings.push_back(keyOf(key.slot, Likeness::Identical));
    if (plan.slots[key.slot].isCharacter())
      merged[key.slot] = fmt::format(R"(min({} COLLATE "C") COLLATE "default")", spellings.back());
  }
  const bool hasText = !merged.empty();
  std::vector<std::string> columns = spellings;
  for (const Aggregate &aggregate : group.aggregates) {
    const std::string result = serverNameOfSlot(aggregate.result);
    columns.push_back(measure(aggregate, "") + " AS " + result);
    merged[aggregate.result] = aggregate.measure == Measure::Count
                                   ? fmt::format("sum({})::int8", result)
                                   : measure({aggregate.measure, aggregate.result, aggregate.result}, "");
  }
  const std::string groups = fmt::format("(SELECT {} FROM {} GROUP BY ({})) groups", fmt::join(columns, ", "),
                                         nameOf(group.input), fmt::join(spellings, ", "));
  if (!hasText)
    return fmt::format("SELECT {} FROM {}", selectList(id), groups);
  return fmt::format("SELECT {} FROM {}{}", selectList(id, merged), groups,
                     clause("GROUP BY", keysOf(group.keys), ", "));
}

std::string RelationSql::queryOf(Id id, const Best &best) {
  const std::vector<std::string> keys = keysOf(best.keys);
  std::vector<std::string> order = orderOf(best.order);
  order.insert(order.begin(), keys.begin(), keys.end());
  require(!plan.relations[id].outputs.empty());
  return fmt::format("SELECT DISTINCT ON ({}) {} FROM {}{}", fmt::join(keys, ", "), selectList(id), nameOf(best.input),
                     clause("ORDER BY", order, ", "));
}

std::string RelationSql::queryOf(Id id, const Window &window) {
  const std::string rows =
      clause("PARTITION BY", keysOf(window.partition), ", ") + clause("ORDER BY", orderOf(window.order), ", ");
  Made made;
  for (const auto &[aggregate, frame] : window.functions)
    made[aggregate.result] = measure(aggregate, fmt::format(" OVER ({} ROWS BETWEEN {} AND {})", rows,
                                                            frameBound(frame.first), frameBound(frame.last)));
  return fmt::format("SELECT {} FROM {}", selectList(id, made), nameOf(window.input));
}

std::string RelationSql::queryOf(Id id, const Sort &sort) {
  return fmt::format("SELECT {} FROM {}{}{}", selectList(id), nameOf(sort.input),
                     clause("ORDER BY", orderOf(sort.order), ", "),
                     sort.limit ? fmt::format(" LIMIT {}", *sort.limit) : "");
}

} // namespace mloadc::postgres
