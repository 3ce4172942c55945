// Turns ANTLR's parse tree into the syntax tree. It throws a SyntaxError for what the grammar lets through in order
// to stay simple or to give a better message: a number out of range, an option given twice, a trailing comma.
#pragma once

#include "frontend/syntax/antlr/tokens.h"

#include <set>

namespace mloadc {

class TreeBuilder {
public:
  TreeBuilder(const StatementLexer &lexer, antlr4::TokenStream &tokens, bool strict)
      : lexer(lexer), tokens(tokens), strict(strict) {}

  ast::Statement statement(G::MultiLoadStatementContext *tree);
  ast::Statement statement(G::FastLoadStatementContext *tree);
  ast::Statement statement(G::BteqStatementContext *tree);
  ast::Statement statement(G::SqlStatementContext *tree);
  ast::Expression expression(G::ExpressionContext *tree);
  ast::Macro macro(G::MacroDefinitionContext *tree);
  ast::job::Job job(G::JobContext *tree);
  std::vector<ast::job::Attribute> jobVariables(G::JobVariablesContext *tree) const;
  ast::ObjectName objectName(G::ObjectNameContext *tree) const;

private:
  using Rule = antlr4::ParserRuleContext;
  using Terminal = antlr4::tree::TerminalNode;
  using Expression = ast::Expression;
  using Body = ast::StatementBody;

  /// Counts the levels that a part adds to the tree, for as long as it is being built.
  class Nesting {
  public:
    Nesting(TreeBuilder &builder, Rule *tree, size_t levels);
    ~Nesting() { builder.depth -= levels; }
    Nesting(const Nesting &) = delete;
    Nesting &operator=(const Nesting &) = delete;

  private:
    TreeBuilder &builder;
    size_t levels;
  };

  // build_terms.cpp
  SourceRange range(Rule *tree) const;
  std::string keyword(const Token *token) const;
  ast::Name name(const Token *token) const;
  ast::Name name(Rule *tree) const { return tree ? name(tree->start) : ast::Name{}; }
  std::vector<ast::Name> names(G::NameListContext *tree) const;
  std::vector<ast::ObjectName> objectNames(const std::vector<G::ObjectNameContext *> &trees) const;
  /// The content of a string, a quoted name, a hex string or a path.
  std::string text(const Token *token) const;
  ast::Count count(const Token *digits, uint64_t most = INT64_MAX) const;
  ast::Count count(Terminal *digits, uint64_t most = INT64_MAX) const { return count(digits->getSymbol(), most); }
  void looseSpelling(SourceRange range, std::string_view what) const;
  Expression simpleLiteral(const Token *token) const;
  ast::TypeName typeName(G::TypeNameContext *tree) const;
  ast::TypeName intervalType(G::IntervalQualifierContext *tree) const;
  void addTypePart(ast::TypeSpec &spec, G::TypePartContext *tree) const;

  // build_expressions.cpp
  Expression converted(ast::ExpressionKind kind, Expression operand, G::TypePhraseContext *type, SourceRange whole);
  template <typename... Operands> Expression node(ast::ExpressionKind kind, Rule *tree, Operands &&...operands) const {
    Expression result{.kind = kind, .range = range(tree)};
    (result.operands.push_back(std::forward<Operands>(operands)), ...);
    return result;
  }
  template <typename Tree> Expression withOperands(Expression result, const std::vector<Tree *> &operands);
  template <typename Tree> Expression junction(ast::ExpressionKind kind, Rule *tree, const std::vector<Tree *> &parts);
  template <typename Tree> Expression chain(Rule *tree, const std::vector<Tree *> &parts, std::span<Token *> operators);
  Expression expression(G::ConjunctionContext *tree);
  Expression expression(G::PredicateContext *tree);
  Expression tested(G::PredicateContext *tree);
  Expression repeatedTest(G::PredicateContext *tree);
  Expression overlaps(G::PredicateContext *tree);
  Expression difference(Expression subtraction, G::IntervalQualifierContext *fields, Rule *whole) const;
  Expression characterLiteral(G::LiteralContext *tree) const;
  Expression cast(G::SpecialCallContext *tree);
  std::vector<Expression> rowItems(G::ExpressionContext *tree);
  Expression membership(G::PredicateContext *tree);
  Expression expression(G::ValueContext *tree);
  Expression expression(G::SumContext *tree);
  Expression expression(G::ProductContext *tree);
  Expression expression(G::PowerContext *tree);
  Expression expression(G::FactorContext *tree);
  Expression expression(G::PrimaryContext *tree);
  Expression expression(G::LiteralContext *tree);
  Expression expression(G::BuiltinContext *tree);
  Expression expression(G::ConstantContext *tree);
  Expression expression(G::ReferenceContext *tree);
  Expression column(const Token *token) const;
  Expression call(G::ReferenceContext *tree);
  Expression expression(G::ParenthesizedContext *tree);
  Expression expression(G::CaseExpressionContext *tree);
  Expression expression(G::SpecialCallContext *tree);
  Expression expression(G::PartitionFunctionContext *tree);
  Expression expression(G::RangeContext *tree);

  // build_windows.cpp
  std::vector<ast::OrderItem> orderBy(G::OrderByContext *tree);
  Expression windowed(Expression call, G::ReferenceContext *tree);
  /// CSUM, MSUM, MAVG and `RANK(x)`, as the window functions that they are.
  Expression oldWindowed(Expression call, G::ArgumentsContext *arguments);
  int64_t frameEnd(G::FrameEndContext *tree) const;
  using GroupingSets = std::vector<std::vector<size_t>>;
  /// Adds the item's expressions to `keys`.
  GroupingSets groupingSets(G::GroupingContext *tree, std::vector<Expression> &keys);
  void addGroups(ast::Select &select, G::GroupByContext *tree);

  // build_queries.cpp
  template <typename Tree> ast::Query setOperations(Tree *tree, Rule *first);
  ast::Query queryTerm(Rule *tree);
  std::shared_ptr<const ast::Query> query(G::QueryContext *tree);
  std::shared_ptr<const ast::Query> query(G::SubqueryContext *tree);
  ast::Select select(G::SelectContext *tree);
  ast::SelectItem selectItem(G::SelectItemContext *tree);
  ast::Name alias(G::AliasContext *tree) const { return tree ? name(tree->stop) : ast::Name{}; }
  std::optional<Expression> where(G::WhereContext *tree);
  std::vector<ast::TableSource> tableList(G::TableListContext *tree);
  ast::TableSource tableSource(G::TableReferenceContext *tree);
  ast::TableSource tableSource(G::TablePrimaryContext *tree);
  std::vector<Expression> valueList(G::ValueListContext *tree);
  ast::Insert insert(G::InsertContext *tree);
  void addInsertedValues(ast::Insert &insert, G::ValueListContext *first, G::ValueListContext *values, bool hasQuery);
  std::vector<ast::Assignment> assignments(const std::vector<G::AssignmentContext *> &trees);
  ast::Portion portion(const Token *amount, bool isFraction) const;
  ast::Merge merge(G::MergeContext *tree);
  ast::ExecuteMacro execute(G::ExecuteContext *tree);
  ast::ExecuteMacro procedureCall(G::ProcedureCallContext *tree);
  ast::Update update(G::UpdateContext *tree);
  ast::Delete deletion(G::DeletionContext *tree);

  // build_definitions.cpp
  Body sql(G::SqlContext *tree);
  Body rowStatement(G::SqlContext *tree);
  /// The tokens with one spacing. With `upperKeywords`, two spellings of one expression give the same text.
  std::string sqlText(Rule *tree, bool upperKeywords) const;
  ast::CreateTable createTable(G::CreateTableContext *tree);
  void addTableOption(ast::TableOptions &options, G::TableOptionContext *tree) const;
  void addTableIndex(ast::CreateTable &table, G::TableIndexContext *tree);
  ast::ColumnDefinition columnDefinition(G::ColumnDefinitionContext *tree, std::vector<ast::Constraint> &constraints);
  ast::IdentitySpec identity(G::IdentityContext *tree) const;
  template <typename Tree> ast::Constraint constraint(Tree *tree, const std::vector<ast::Name> &columns);
  ast::Constraint rangeCheck(G::NameContext *columnName, G::ColumnAttributeContext *tree);
  ast::IndexDefinition secondaryIndex(G::SecondaryIndexContext *tree) const;
  Body alterTable(G::AlterTableContext *tree);
  Body createView(G::CreateViewContext *tree);
  ast::CreateRecorded createRecorded(G::CreateRecordedContext *tree);

  // build_commands.cpp
  Body sharedCommand(G::SharedCommandContext *tree);
  ast::Logon logon(Terminal *arguments) const;
  Body supportCommand(G::SupportCommandContext *tree);
  ast::Accept accept(G::SupportCommandContext *tree) const;
  IgnoredColumns ignoredColumns(G::IgnoredColumnsContext *tree) const;
  Body multiLoadCommand(G::MultiLoadCommandContext *tree);
  Body fastLoadCommand(G::FastLoadCommandContext *tree);

  // build_bteq.cpp
  Body bteqCommand(G::BteqCommandContext *tree);
  bteq::Command dataCommand(G::BteqCommandContext *tree) const;
  std::string statusValue(G::StatusValueContext *tree) const;
  bteq::Condition statusCondition(G::StatusConditionContext *tree);
  bteq::Condition statusTest(G::StatusTestContext *tree);
  Body setting(G::SettingContext *tree) const;
  bteq::Set settingValue(const bteq::SettingTraits &traits, G::SettingContext *tree) const;
  ast::Using usingClause(G::UsingClauseContext *tree, ast::Statement statement) const;

  // build_job.cpp
  ast::Name jobLabel(G::JobLabelContext *tree) const;
  ast::job::Text jobText(G::JobTextContext *tree) const;
  ast::job::Value jobValue(G::JobValueContext *tree) const;
  std::vector<ast::job::Attribute> attributes(G::AttributeListContext *tree) const;
  ast::job::Column schemaColumn(G::SchemaColumnContext *tree) const;
  void addSchemaColumns(ast::job::Schema &schema, G::SchemaColumnsContext *tree) const;
  ast::job::Schema schemaDefinition(G::SchemaDefinitionContext *tree) const;
  ast::job::OperatorUse operatorUse(G::OperatorUseContext *tree) const;
  void addGroupOptions(ast::DmlLabel &label, const std::vector<G::GroupOptionContext *> &options) const;
  void addGroups(ast::job::Apply &apply, G::DmlChoiceContext *tree, const std::vector<Expression> &conditions);
  ast::job::Step jobStep(ast::Name stepName, G::ApplicationContext *tree);

  // build_loads.cpp
  /// Refuses the second option of a command that starts with the same keyword.
  void onlyOnce(Rule *option);
  void addLoadOption(ast::LoadSettings &settings, G::LoadOptionContext *tree, TaskKind kind);
  NotifySpec notify(G::NotifyContext *tree) const;
  ast::BeginTask beginTask(G::BeginTaskContext *tree);
  ast::BeginTask beginExport(G::BeginExportContext *tree);
  ast::ExportCommand exportCommand(G::ExportCommandContext *tree);
  ast::Layout layout(G::LayoutContext *tree) const;
  ast::Field layoutField(G::LayoutFieldContext *tree);
  Expression derivation(G::DerivationContext *tree);
  void addDmlOption(ast::DmlLabel &label, G::DmlOptionContext *option) const;
  ast::DmlLabel dmlLabel(G::DmlLabelContext *tree) const;
  ast::Import importCommand(G::ImportCommandContext *tree);
  void setRecordRange(InputSpec &input, const std::vector<G::ImportOptionContext *> &options) const;
  std::string marker(G::QuotedTextContext *tree, std::string_view role, size_t longest) const;
  void setDelimiter(InputSpec &input, G::QuotedTextContext *tree);
  void addDelimitedOption(InputSpec &input, G::DelimitedOptionContext *tree);
  ast::AccessModule accessModule(G::AccessModuleContext *tree) const;
  ast::BeginLoading beginLoading(G::BeginLoadingContext *tree);
  ast::SetRecord setRecord(G::SetRecordContext *tree);
  ast::Define define(G::DefineContext *tree);
  ast::RecordRange recordRange(G::RecordRangeContext *tree) const;

  const StatementLexer &lexer;
  antlr4::TokenStream &tokens;
  bool strict;
  bool namesAreFields = false; ///< in NULLIF and APPLY conditions, where even DATE names a field
  bool inBteq = false;
  size_t depth = 0;
  size_t copiedTokens = 0; ///< of the conditions that choose DML groups
  std::set<size_t> optionsSeen;
};

} // namespace mloadc
