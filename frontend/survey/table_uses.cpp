#include "frontend/survey/table_uses.h"

#include "frontend/survey/shell_expansion.h"
#include "frontend/syntax/ast_walk.h"
#include "runtime/plan/template.h"

#include <algorithm>

namespace mloadc {

class TableUseFinder::Walk : ast::TreeWalk<Walk> {
public:
  Walk(TableUseFinder &finder, const SemaContext &context) : finder(finder), context(context) {}

  void walk(const ast::Statement &statement) {
    std::visit([this](const auto &body) { walk(body); }, statement.body);
  }

private:
  friend TreeWalk;
  using TreeWalk::walk;

  void add(TableNames &names, const ast::ObjectName &written) const {
    TableName name = context.qualified(written);
    if (finder.volatileTables.contains(upperCased(name.name)))
      return;
    if (name.database == Placeholder{std::string(logonUserVariable)}.text())
      name.database.clear();
    std::string shown = fillPlaceholders(
        name.text(), [&](std::string_view variable) { return variableAsWritten(variable, finder.utility); });
    names.try_emplace(upperCased(shown), shown);
  }

  void write(const ast::ObjectName &table) const { add(finder.uses.written, table); }

  void noteCreated(const ast::ObjectName &table) const { finder.uses.created.push_back(context.qualified(table)); }

  void read(const ast::ObjectName &table) const {
    if (!table.database.empty() || std::ranges::count(namedQueries, upperCased(table.name)) == 0)
      add(finder.uses.read, table);
  }

  /// The target of an UPDATE or DELETE may be the alias of an item in its FROM list.
  void change(const ast::ObjectName &target, const std::vector<ast::TableSource> &from) {
    const auto isTarget = [&](const ast::TableSource &source) {
      return source.kind == ast::TableSource::Kind::Table &&
             (source.alias.text.empty() ? context.qualified(source.table) == context.qualified(target)
                                        : target.database.empty() && sameName(source.alias.text, target.name));
    };
    const auto own = std::ranges::find_if(from, isTarget);
    write(own == from.end() ? target : own->table);
    for (auto source = from.begin(); source != from.end(); ++source)
      if (source != own)
        walk(*source);
  }

  void walk(const ast::Expression &expression) { walkAll(expression.operands, expression.query); }
  void walk(const ast::SelectItem &item) { walk(item.value); }
  void walk(const ast::Assignment &assignment) { walk(assignment.value); }

  void walk(const ast::TableSource &source) {
    if (source.kind == ast::TableSource::Kind::Table)
      read(source.table);
    walkAll(source.query, source.sides, source.on);
  }

  void walk(const ast::Query &query) {
    const size_t outerNames = namedQueries.size();
    for (const ast::NamedQuery &named : query.with)
      namedQueries.push_back(upperCased(named.name.text));
    for (const ast::NamedQuery &named : query.with)
      walk(named.query);
    const ast::Select &select = query.select;
    walkAll(query.sides, select.items, select.from, select.where, select.having, select.qualify);
    namedQueries.resize(outerNames);
  }

  void walk(const ast::Insert &insert) {
    write(insert.table);
    walkAll(insert.values, insert.query);
  }

  void walk(const ast::Update &update) {
    change(update.table, update.from);
    walkAll(update.assignments, update.where, update.elseInsert);
  }

  void walk(const ast::Delete &erase) {
    change(erase.table, erase.from);
    walk(erase.where);
  }

  void walk(const ast::Merge &merge) {
    write(merge.table);
    walkAll(merge.source, merge.on, merge.assignments);
  }

  void walk(const ast::CreateTable &create) {
    if (create.lifetime == Lifetime::Volatile)
      finder.volatileTables.insert(upperCased(create.name.name));
    else
      noteCreated(create.name);
    write(create.name);
    if (create.asTable)
      read(*create.asTable);
    walk(create.asQuery);
  }

  void walk(const ast::CreateView &create) {
    write(create.name);
    noteCreated(create.name);
    walk(create.query);
  }

  void walk(const ast::RenameObject &rename) {
    write(rename.from);
    write(rename.to);
    noteCreated(rename.to);
  }

  void walk(const ast::BeginTask &begin) {
    for (const ast::ObjectName &table : begin.tables) {
      write(table);
      noteCreated({table.database, "ET_" + table.name});
      noteCreated({table.database, "UV_" + table.name});
    }
    for (const auto &[acquisition, application] : begin.errorTables) {
      if (acquisition)
        noteCreated(*acquisition);
      if (application)
        noteCreated(*application);
    }
  }

  void walk(const ast::BeginLoading &begin) {
    write(begin.table);
    noteCreated(begin.firstErrorTable);
    noteCreated(begin.secondErrorTable);
  }

  void walk(const ast::Abort &abort) { walkAll(abort.from, abort.where); }
  void walk(const ast::Using &request) { walk(request.statement); }
  void walk(const ast::AlterTable &alter) { write(alter.name); }
  void walk(const ast::CreateIndex &create) { write(create.table); }
  void walk(const ast::DropIndex &drop) { write(drop.table); }
  void walk(const ast::DropObject &drop) { write(drop.name); }

  TableUseFinder &finder;
  const SemaContext &context;
  std::vector<std::string> namedQueries; ///< of the WITH lists around, in upper case
};

void TableUseFinder::note(const ast::Statement &statement, const SemaContext &statementContext) {
  Walk(*this, statementContext).walk(statement);
}

} // namespace mloadc
