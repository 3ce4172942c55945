#include "frontend/lower/script_catalog.h"

#include "runtime/plan/error_tables.h"
#include "runtime/support/text.h"

namespace mloadc {
namespace {

bool isInUnknownDatabase(const TableName &name) { return !placeholdersIn(name.database).empty(); }

} // namespace

std::optional<Table> ScriptCatalog::findExactly(const TableName &name) {
  for (const Definitions *definitions : {&own, &schema})
    if (const auto found = definitions->find(name.key()); found != definitions->end())
      return found->second ? std::optional(*found->second) : std::nullopt;
  return store ? store->findTable(name) : std::nullopt;
}

std::optional<Table> ScriptCatalog::findInAnyDatabase(const TableName &name) {
  std::vector<Table> matches;
  const auto consider = [&](const Table &table) {
    if (sameName(table.name.name, name.name) && (isInUnknownDatabase(name) || isInUnknownDatabase(table.name)))
      matches.push_back(table);
  };
  for (const Definitions *definitions : {&own, &schema})
    if (matches.empty())
      for (const auto &[key, table] : *definitions)
        if (table)
          consider(*table);
  if (matches.empty() && store && isInUnknownDatabase(name))
    forEachTable(*store, consider);
  if (matches.size() != 1)
    return std::nullopt;
  matches.front().name.database = name.database;
  return std::move(matches.front());
}

std::optional<Table> ScriptCatalog::findTable(const TableName &name) {
  std::optional<Table> table = findExactly(name);
  return table || own.contains(name.key()) ? std::move(table) : findInAnyDatabase(name);
}

void ScriptCatalog::visitTables(const TableVisitor &visit) {
  if (store)
    forEachTable(*store, [&](const Table &table) {
      if (const std::string key = table.name.key(); !own.contains(key) && !schema.contains(key))
        visit(table);
    });
  for (const auto &[key, table] : schema)
    if (table && !own.contains(key))
      visit(*table);
  for (const auto &[key, table] : own)
    if (table)
      visit(*table);
}

bool ScriptCatalog::hasVolatileTable(const TableName &name) {
  if (const auto found = own.find(name.key()); found != own.end())
    return found->second && found->second->lifetime == Lifetime::Volatile;
  return store && store->hasVolatileTable(name);
}

void ScriptCatalog::define(Table table) {
  std::shared_ptr<const Table> &definition = own[table.name.key()];
  definition = std::make_shared<const Table>(std::move(table));
}

void ScriptCatalog::defineErrorTables(const TaskPlan &task) {
  for (const TargetPlan &target : task.targets) {
    if (!target.acquisitionErrors.name.empty())
      define(acquisitionErrorTable(task.kind, target.acquisitionErrors));
    if (const std::optional<Table> table = findTable(target.table); table && !target.applicationErrors.name.empty())
      define(applicationErrorTable(task.kind, target, *table));
  }
}

void ScriptCatalog::apply(const StepAction &action) {
  if (const auto *create = std::get_if<step::Create>(&action)) {
    const auto earlier = own.find(create->object.name.key());
    if (create->replace || earlier == own.end() || !earlier->second)
      define(create->object);
  } else if (const auto *alter = std::get_if<step::Alter>(&action)) {
    define(alter->after);
  } else if (const auto *drop = std::get_if<step::Drop>(&action)) {
    if (const std::optional<Table> object = findTable(drop->name); object && object->kind == drop->kind)
      own[drop->name.key()] = nullptr;
  } else if (const auto *rename = std::get_if<step::Rename>(&action)) {
    if (std::optional<Table> object = findTable(rename->from)) {
      own[rename->from.key()] = nullptr;
      object->name = rename->to;
      define(std::move(*object));
    }
  } else if (const auto *database = std::get_if<step::DropDatabase>(&action); database && database->deleteObjects) {
    for (const Table &object : allTables())
      if (sameName(object.name.database, database->database))
        own[object.name.key()] = nullptr;
  } else if (const auto *task = std::get_if<TaskPlan>(&action)) {
    defineErrorTables(*task);
  }
}

} // namespace mloadc
