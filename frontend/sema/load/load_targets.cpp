#include "frontend/sema/load/load_targets.h"

#include "frontend/ir/printer.h"
#include "frontend/sema/native_target.h"
#include "frontend/sema/visitable_catalog.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace mloadc {
namespace {

constexpr size_t maxMultiLoadTargets = 5;
constexpr size_t maxObjectNameBytes = 128;

/// The columns that a UV table has besides its target's.
constexpr std::string_view errorColumnNames[] = {"ImportSeq", "DMLSeq",       "SMTSeq",     "ApplySeq",
                                                 "SourceSeq", "DBCErrorCode", "Uniqueness", "DBCErrorField"};

TableName prefixed(std::string_view prefix, const TableName &table) {
  return {table.database, (std::string(prefix) + table.name).substr(0, maxObjectNameBytes)};
}

/// What the table itself has that MultiLoad or FastLoad cannot keep up.
std::vector<std::string> unloadableFeatures(const Table &table, TaskKind kind) {
  std::vector<std::string> features;
  if (std::ranges::any_of(table.secondaryIndexes, &Index::unique))
    features.emplace_back("a unique secondary index (USI)");
  else if (kind == TaskKind::FastLoad && !table.secondaryIndexes.empty())
    features.emplace_back("a secondary index");
  if (kind != TaskKind::FastLoad && table.primaryIndex.columns.empty())
    features.emplace_back("no primary index");
  if (table.columnPartitioned)
    features.emplace_back("column partitioning");
  return features;
}

} // namespace

LoadTargets::LoadTargets(const DeclaredLoad &load, const SemaContext &context, ir::Builder &builder)
    : load(load), context(context), builder(builder) {
  const ast::BeginTask &begin = load.begin;
  const size_t most = begin.kind == TaskKind::Import ? maxMultiLoadTargets : 1;
  if (begin.tables.size() > most)
    context.diagnostics.error(Problem::PastLimit, begin.tables[most].range,
                              most == 1 ? "a delete task has only one table"
                                        : fmt::format("a task is past the limit of {} target tables", most));
  if (begin.kind != TaskKind::TPump &&
      std::max(begin.workTables.size(), begin.errorTables.size()) > begin.tables.size())
    context.diagnostics
        .error(Problem::ConflictingOptions, begin.range,
               "there are more work tables, or pairs of error tables, than TABLES")
        .hint("a blank separates the two error tables of one target, and a comma separates targets");
  for (const ast::ObjectName &name : begin.tables)
    add(name);
  refuseSharedNames();
}

const LoadTarget *LoadTargets::find(const ast::ObjectName &name) {
  const TableName wanted = context.qualified(name);
  if (const auto found = std::ranges::find(targets, wanted, &LoadTarget::name); found != targets.end())
    return &*found;
  if (load.begin.kind == TaskKind::TPump || load.targetsUnknown)
    return &add(name);
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const LoadTarget &target : targets)
    names.push_back(ir::readable(target.name.text()));
  context.diagnostics
      .error(Problem::NotATarget, name.range,
             fmt::format("`{}` is not a table that {} names", ir::readable(wanted.text()), load.targetList))
      .suggest(ir::readable(wanted.text()), names);
  return nullptr;
}

const LoadTarget &LoadTargets::add(const ast::ObjectName &name) {
  const auto chooseIndex = [&](Table &table) {
    PrimaryIndexChoice choice(table);
    const auto add = [&](const auto &dml) {
      if (context.qualified(dml.table) == table.name)
        choice.add(dml);
    };
    for (const DeclaredLabel &label : load.labels)
      for (const DmlStatement &statement : label.statements)
        std::visit(add, statement);
    if (load.begin.kind != TaskKind::Delete)
      choice.settle();
  };
  LoadTarget &added =
      targets.emplace_back(LoadTarget{context.qualified(name), resolveTarget(name, context, builder, chooseIndex),
                                      static_cast<uint16_t>(planned.size())});
  if (added.target)
    refuseUnloadable(*added.target, name.range);
  const TargetPlan plan = planFor(added);
  const auto same = std::ranges::find(planned, plan.table, &TargetPlan::table);
  if (same == planned.end()) {
    planned.push_back(plan);
    return added;
  }
  added.index = static_cast<uint16_t>(same - planned.begin());
  if (load.begin.kind != TaskKind::TPump)
    context.diagnostics.error(Problem::DuplicateName, name.range,
                              fmt::format("table `{}` is a target twice", plan.table.text()));
  return added;
}

TargetPlan LoadTargets::planFor(const LoadTarget &target) const {
  const ast::BeginTask &begin = load.begin;
  const size_t at = begin.kind == TaskKind::TPump ? 0 : targets.size() - 1;
  const ast::ErrorTables errors = at < begin.errorTables.size() ? begin.errorTables[at] : ast::ErrorTables();
  const auto namedOr = [&](const std::optional<ast::ObjectName> &name, const TableName &fallback) {
    return name ? context.qualified(*name) : fallback;
  };

  TargetPlan plan{target.name, target.target && target.target->isView ? target.target->table.name : target.name};
  if (begin.kind == TaskKind::TPump) {
    const TableName &first = targets.front().name;
    plan.acquisitionErrors = namedOr(errors.acquisition, {first.database, first.name + "_ET"});
    return plan;
  }
  plan.workTable = at < begin.workTables.size() ? context.qualified(begin.workTables[at])
                                                : prefixed(traitsOf(begin.kind).workTablePrefix, plan.name);
  plan.acquisitionErrors = namedOr(errors.acquisition, prefixed("ET_", plan.name));
  plan.applicationErrors = namedOr(errors.application, prefixed("UV_", plan.name));
  return plan;
}

std::vector<std::string> LoadTargets::dependantsOf(const Table &table) {
  std::vector<std::string> dependants;
  for (const Reference &reference : table.references)
    if (reference.enforced)
      dependants.push_back(fmt::format("an enforced foreign key, which references `{}`", reference.parent.text()));
  for (const std::string &trigger : table.serverTriggers)
    dependants.push_back(fmt::format("the trigger `{}`", trigger));
  if (!dependentObjects)
    forEachTable(context.catalog, [&objects = dependentObjects.emplace()](const Table &other) {
      if (!other.references.empty() || !other.subjects.empty())
        objects.push_back(other);
    });
  for (const Table &other : *dependentObjects) {
    for (const Reference &reference : other.references)
      if (reference.enforced && reference.parent == table.name && other.name != table.name)
        dependants.push_back(fmt::format("an enforced foreign key of `{}` that references it", other.name.text()));
    if (std::ranges::find(other.subjects, table.name) == other.subjects.end())
      continue;
    if (other.kind == ObjectKind::Trigger)
      dependants.push_back(fmt::format("the trigger `{}`", other.name.text()));
    else if (other.kind == ObjectKind::JoinIndex || other.kind == ObjectKind::HashIndex)
      dependants.push_back(
          fmt::format("the {} index `{}`", other.kind == ObjectKind::JoinIndex ? "join" : "hash", other.name.text()));
  }
  return dependants;
}

void LoadTargets::refuseUnloadable(const Target &target, SourceRange range) {
  const Table &table = target.table;
  const TaskKind kind = load.begin.kind;
  const std::string name = table.name.text();
  if (table.role != TableRole::User && table.role != TableRole::Error)
    context.refuse(Problem::WrongObjectKind, range,
                   fmt::format("`{}` is a work, log or journal table, which cannot be loaded", name));
  if (table.lifetime != Lifetime::Permanent)
    context.refuse(Problem::UnloadableTable, range,
                   fmt::format("`{}` is a temporary table, which the sessions of a load cannot see", name));
  // A server keeps up the indexes and constraints of its native tables itself.
  const bool asOnTeradata = !table.native || context.rules.strict;
  std::vector<std::string> features = asOnTeradata ? dependantsOf(table) : std::vector<std::string>();
  if (kind == TaskKind::TPump) {
    for (const std::string &feature : features)
      context.diagnostics.warning(Problem::IgnoredFeature, range,
                                  fmt::format("`{}` has {}; mloadc does not act on that", name, feature));
    return;
  }

  const std::string_view utility = traitsOf(traitsOf(kind).utility).name;
  if (asOnTeradata)
    std::ranges::move(unloadableFeatures(table, kind), std::back_inserter(features));
  for (const std::string &feature : features)
    context
        .refuse(Problem::UnloadableTable, range,
                fmt::format("{} cannot load `{}`, which has {}", utility, name, feature))
        .hint("change the table for the load, or use TPump");
  if (target.isView && kind != TaskKind::Import)
    context.refuse(Problem::WrongObjectKind, range,
                   fmt::format("`{}` is a view, but {} needs a table", target.name.text(),
                               kind == TaskKind::Delete ? "a delete task" : utility));
  if (target.isView || kind == TaskKind::FastLoad)
    return;
  for (const std::string_view reserved : errorColumnNames)
    if (table.findColumn(reserved))
      context
          .refuse(Problem::UnloadableTable, range,
                  fmt::format("`{}` has a column `{}`, a name that its UV table needs", name, reserved),
                  ErrorCode::ReservedColumnName)
          .hint("load it through a view, or rename the column");
}

void LoadTargets::refuseSharedNames() const {
  std::set<std::string> taken;
  for (const TargetPlan &plan : planned)
    taken.insert({plan.name.key(), plan.table.key()});
  for (const TargetPlan &plan : planned)
    for (const TableName &name : {plan.workTable, plan.acquisitionErrors, plan.applicationErrors})
      if (!taken.insert(name.key()).second)
        context.diagnostics
            .error(Problem::DuplicateName, load.begin.range,
                   fmt::format("the task uses the name `{}` twice", ir::readable(name.text())))
            .hint("each target, work table and error table needs a name of its own");
}

} // namespace mloadc
