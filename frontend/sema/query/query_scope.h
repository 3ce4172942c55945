// The tables of one FROM list, and what names mean under it.
#pragma once

#include "frontend/sema/query/query_compiler.h"

namespace mloadc {

/// Gives the columns of a view or a derived table these names, if there are any, and checks that all have their own.
bool nameColumns(QueryRows &rows, const std::vector<ast::Name> &names, SourceRange range, const SemaContext &context);

class QueryScope : public Scope {
public:
  QueryScope(QueryCompiler &compiler, const SemaContext &context, QueryScope *outer = nullptr)
      : Scope(context), checker(context, compiler.relations.nodes, *this), compiler(compiler), outer(outer) {}

  // These are false if they reported an error.
  bool addFromItem(const ast::TableSource &item);
  /// Makes columns known under a name, whose database is empty if it is an alias.
  bool addSource(TableName name, std::vector<QueryColumn> columns, SourceRange range);
  bool addCondition(const std::optional<ast::Expression> &condition);

  /// The columns of `*` or of `table.*`.
  std::optional<std::vector<QueryColumn>> expandStar(const ast::SelectItem &star);

  /// That of the column of this name and value.
  std::optional<std::string> titleOf(const QueryColumn &selected) const;

  Checked column(const ast::Expression &name) override;
  Checked aggregate(const ast::Expression &call) override;
  Checked subquery(const ast::Expression &expression) override { return compiler.subquery(expression, context, *this); }

  ExpressionChecker checker;
  /// It may grow while expressions are checked, because naming a table joins it.
  Product product;

protected:
  /// An unqualified name that is no column here. Nothing if it has no other meaning.
  virtual std::optional<Checked> alias(const ast::Expression &) { return std::nullopt; }

  QueryCompiler &compiler;

private:
  struct Source {
    TableName name;
    std::vector<QueryColumn> columns;
    bool isDictionary = false; ///< Teradata's view has more columns
  };

  std::span<Source> visible() { return std::span(sources).subspan(firstVisible); }
  std::optional<Product> lower(const ast::TableSource &item);
  std::optional<Product> lowerJoin(const ast::TableSource &join);
  std::optional<Product> lowerTable(const ast::ObjectName &table, const ast::TableSource &item);
  relation::Id settle(const Product &side, std::span<Source> itsSources, Slots &slots);
  const Source *findSource(const ast::ObjectName &qualifier);
  const Source *joinImplicitly(const ast::ObjectName &table);
  std::optional<Checked> findColumn(const ast::Expression &name, std::span<const Source> among) const;
  Checked reportMissing(const ast::Expression &name, std::span<const Source> among) const;

  QueryScope *outer;
  std::vector<Source> sources;
  size_t firstVisible = 0; ///< an ON condition sees only the tables of its join
  bool inOnCondition = false;
};

} // namespace mloadc
