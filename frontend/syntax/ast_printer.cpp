// Prints a syntax tree for `dump --emit=ast`, as indented `member: value` lines:
//
//   Delete                      each kind of node has a `put` that prints its title, and then its members
//     table: customer           members that are absent, empty or false are left out
//     where: Operator =
//
// For most nodes PRINTED_MEMBERS writes that function from a list.
#include "frontend/syntax/parser.h"
#include "runtime/plan/member_list.h"

#include <fmt/core.h>

#include <concepts>
#include <initializer_list>

namespace mloadc::ast {
namespace {

class AstPrinter {
public:
  std::string print(const Statement &statement) {
    std::visit([&](const auto &body) { put("", body); }, statement.body);
    return fillPlaceholders(text, [](std::string_view name) { return "&" + std::string(name); });
  }

  std::string print(const job::Job &whole) {
    put("", whole);
    return fillPlaceholders(text, [](std::string_view name) { return "@" + std::string(name); });
  }

private:
  using Label = std::string_view;

  void line(Label label, std::string_view value) {
    text += fmt::format("{:{}}{}{}{}\n", "", depth * 2, label, label.empty() ? "" : ": ", value);
  }

  template <typename Members> void node(Label label, std::string_view title, const Members &members) {
    line(label, title);
    ++depth;
    members();
    --depth;
  }

  /// `names` has one for each enumerator, in order. An empty one is not printed.
  template <typename Enum> static std::string nameOf(Enum value, std::initializer_list<const char *> names) {
    return std::data(names)[static_cast<size_t>(value)];
  }

  void put(Label label, const std::string &value) {
    if (!value.empty())
      line(label, value);
  }
  void put(Label label, bool value) { put(label, std::string(value ? "yes" : "")); }
  void put(Label label, const std::optional<bool> &value) {
    put(label, std::string(!value ? "" : *value ? "yes" : "no"));
  }
  template <std::integral Integer> void put(Label label, Integer value) { line(label, std::to_string(value)); }
  template <typename T> void put(Label label, const std::optional<T> &value) {
    if (value)
      put(label, *value);
  }
  template <typename T> void put(Label label, const std::shared_ptr<const T> &value) {
    if (value)
      put(label, *value);
  }
  template <typename T> void put(Label label, const std::vector<T> &values) {
    for (const T &value : values)
      put(label, value);
  }

  void put(Label label, const Name &name) { put(label, name.text); }
  void put(Label label, const ObjectName &name) { put(label, TableName{name.database, name.name}.text()); }
  void put(Label label, RecordFormat format) { line(label, traitsOf(format).name); }
  void put(Label label, const Count &count) { put(label, count.text()); }
  void put(Label label, const KeptExpression &kept) { put(label, kept.sql); }
  void put(Label label, const IgnoredColumns &ignored) {
    put(label, ignored.first == 0 ? "" : fmt::format("{} to {}", ignored.first, ignored.last));
  }

  void put(Label label, TypeKind value) {
    put(label,
        nameOf(value, {"BOOLEAN", "BYTEINT", "SMALLINT", "INTEGER", "BIGINT", "DECIMAL", "NUMBER", "FLOAT", "CHAR",
                       "VARCHAR", "BYTE", "VARBYTE", "DATE", "TIME", "TIMESTAMP", "INTERVAL", "PERIOD"}));
  }
  void put(Label label, IntervalField value) {
    put(label, nameOf(value, {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}));
  }
  void put(Label label, ObjectKind value) {
    put(label, nameOf(value, {"table", "view", "macro", "trigger", "join-index", "hash-index"}));
  }
  void put(Label label, TaskKind value) { put(label, nameOf(value, {"import", "delete", "FastLoad", "TPump"})); }
  void put(Label label, AmpCheck value) { put(label, nameOf(value, {"NONE", "APPLY", "ALL"})); }
  void put(Label label, NotifyLevel value) { put(label, nameOf(value, {"OFF", "LOW", "MEDIUM", "HIGH", "ULTRA"})); }
  void put(Label label, QuoteMode value) { put(label, nameOf(value, {"", "OPTIONAL", "YES"})); }
  void put(Label label, TrimMode value) { put(label, nameOf(value, {"", "LEADING", "TRAILING", "BOTH"})); }
  void put(Label label, DroppedPadding value) { put(label, nameOf(value, {"", "BLANKS", "NULLS"})); }
  void put(Label label, JoinKind value) { put(label, nameOf(value, {"", "LEFT", "RIGHT", "FULL", "CROSS"})); }
  void put(Label label, Query::Kind value) { put(label, nameOf(value, {"", "UNION", "INTERSECT", "EXCEPT"})); }
  void put(Label label, Constraint::Kind value) {
    put(label, nameOf(value, {"PRIMARY-KEY", "UNIQUE", "CHECK", "REFERENCES"}));
  }
  void put(Label label, Lifetime value) { put(label, nameOf(value, {"", "VOLATILE", "GLOBAL-TEMPORARY"})); }
  void put(Label label, TransactionControl::Kind value) { put(label, nameOf(value, {"BT", "ET", "COMMIT"})); }
  void put(Label label, const Statement &statement) {
    std::visit([this, label](const auto &body) { put(label, body); }, statement.body);
  }
  void put(Label label, Show::Subject value) { put(label, nameOf(value, {"version", "fields", "help"})); }

  static std::string titleOf(const Expression &expression) {
    if (expression.kind == ExpressionKind::Operator)
      return "Operator " + nameOf(expression.opcode, {"assign", "cast", "decode", "=", "<>", "<", "<=", ">",
                                                      ">=", "LIKE", "negate", "+", "-", "*", "/", "MOD", "**", "||"});
    std::string title =
        nameOf(expression.kind,
               {"Null",    "Number",    "String",     "Bytes",    "TypedLiteral", "Placeholder", "Field",  "Column",
                "Default", "Builtin",   "Operator",   "And",      "Or",           "Not",         "IsNull", "Between",
                "InList",  "InQuery",   "Exists",     "Subquery", "Case",         "SimpleCase",  "Cast",   "TryCast",
                "AtZone",  "Convert",   "Difference", "Function", "Aggregate",    "RangeN",      "Range",  "CaseN",
                "Omitted", "Unbounded", "Windowed",   "Overlaps"});
    if (expression.kind == ExpressionKind::Bytes)
      for (const unsigned char byte : expression.text)
        title += fmt::format(" {:02X}", byte);
    else if (expression.kind == ExpressionKind::String || expression.kind == ExpressionKind::TypedLiteral)
      title += fmt::format(" '{}'", expression.text);
    else if (!expression.text.empty())
      title += " " + expression.text;
    return title;
  }

#define PUT_MEMBER(member, flags) put(#member, value.member);
#define PUT_MEMBERS(...) MLOADC_EACH(PUT_MEMBER, __VA_ARGS__)
#define PRINTED_MEMBERS(Node, ...)                                                                                     \
  void put(Label label, [[maybe_unused]] const Node &value) {                                                          \
    node(label, #Node, [&] { PUT_MEMBERS(__VA_ARGS__) });                                                              \
  }

  // Nodes whose members do not all apply at once.

  void put(Label label, const Expression &value) {
    node(label, titleOf(value), [&] {
      PUT_MEMBERS(database, table, distinct, forAll, leftovers.noMatch, leftovers.unknown, leftovers.shared)
      put("", value.operands);
      PUT_MEMBERS(type, query, window)
    });
  }

  void put(Label label, const TypeName &value) {
    node(label, "TypeName", [&] {
      PUT_MEMBERS(kind, size, scale, isLong, graphic, withZone)
      if (value.kind == TypeKind::Interval) {
        PUT_MEMBERS(firstField, lastField)
      }
      if (value.kind == TypeKind::Period)
        put("element", value.element);
    });
  }

  void put(Label label, const Query &value) {
    node(label, "Query", [&] {
      PUT_MEMBERS(with, kind, all)
      if (value.sides.empty())
        put("select", value.select);
      PUT_MEMBERS(sides, orderBy)
    });
  }

  void put(Label label, const InputSpec &value) {
    node(label, "InputSpec", [&] {
      PUT_MEMBERS(file, inmod, format, firstRecord)
      if (value.lastRecord != UINT64_MAX)
        put("lastRecord", value.lastRecord);
      if (isDelimited(value.format))
        put("delimiter", value.delimiter);
      if (value.quote != QuoteMode::No) {
        PUT_MEMBERS(quote, openQuote, closeQuote)
      }
      if (value.trim != TrimMode::None) {
        PUT_MEMBERS(trim, trimmed)
      }
      PUT_MEMBERS(noStop, displayErrors, errorFile)
    });
  }

  void put(Label label, const RecordRange &value) {
    node(label, "RecordRange", [&] {
      put("first", value.first);
      if (value.last != UINT64_MAX)
        put("last", value.last);
    });
  }

  // The others: of types and queries, of definitions, of loads, and of support commands.

  PRINTED_MEMBERS(TypeSpec, name, format, characterSet, caseSpecific, upperCase, named, title)
  PRINTED_MEMBERS(TableSource, table, query, alias, columnAliases, join, sides, on)
  PRINTED_MEMBERS(SelectItem, value, starOf, alias, title)
  PRINTED_MEMBERS(Select, distinct, top, items, from, where, groupBy, groupingSets, having, qualify, sample)
  PRINTED_MEMBERS(Portion, rows, fraction, withTies)
  PRINTED_MEMBERS(NamedQuery, name, columns, query, recursive)
  PRINTED_MEMBERS(Window, partitionBy, orderBy, first, last, ignoreNulls, partitionsByGroups)
  PRINTED_MEMBERS(OrderItem, value, descending, nullsLast)
  PRINTED_MEMBERS(Insert, table, columns, values, query, allFields, defaultValues)
  PRINTED_MEMBERS(Assignment, column, value)
  PRINTED_MEMBERS(Update, table, alias, from, assignments, where, elseInsert)
  PRINTED_MEMBERS(Delete, table, alias, from, where)

  PRINTED_MEMBERS(Merge, table, alias, source, on, assignments, deletes, insert)
  PRINTED_MEMBERS(UsingField, name, type)
  PRINTED_MEMBERS(Using, fields, statement)
  PRINTED_MEMBERS(Abort, message, from, where)
  PRINTED_MEMBERS(TransactionControl, kind)
  PRINTED_MEMBERS(ExecuteMacro, macro, arguments)
  PRINTED_MEMBERS(Explain, statement)
  PRINTED_MEMBERS(Describe, name, asColumns)
  PRINTED_MEMBERS(IdentitySpec, always, cycle, start, increment, minimum, maximum)
  PRINTED_MEMBERS(Constraint, kind, name, columns, condition, parent, enforced)
  PRINTED_MEMBERS(ColumnDefinition, name, type, notNull, defaultValue, withDefault, identity)
  PRINTED_MEMBERS(IndexDefinition, name, primary, unique, columns)
  PRINTED_MEMBERS(TableOptions, fallback, beforeImages, afterImages, journal, blockBytes)
  PRINTED_MEMBERS(CreateTable, name, multiset, lifetime, preservesRows, options, columns, constraints, indexes,
                  partitioning, columnPartitioned, asTable, asQuery, withData)
  PRINTED_MEMBERS(ColumnRenaming, from, to)
  PRINTED_MEMBERS(PartitionRange, start, end, each)
  PRINTED_MEMBERS(RangeChanges, primaryIndex, dropped, added, withDelete)
  PRINTED_MEMBERS(AlterTable, name, options, added, addedConstraints, dropped, droppedConstraints, renamed, ranges)
  PRINTED_MEMBERS(CreateIndex, table, indexes)
  PRINTED_MEMBERS(DropIndex, table, index)
  PRINTED_MEMBERS(CreateView, name, replace, columns, query)
  PRINTED_MEMBERS(CreateRecorded, kind, name, replace, subjects)
  PRINTED_MEMBERS(DropObject, kind, name)
  PRINTED_MEMBERS(RenameObject, from, to)
  PRINTED_MEMBERS(DropDatabase, database, deleteObjects)
  PRINTED_MEMBERS(SetDatabase, database)
  PRINTED_MEMBERS(SetPassThrough, on)
  PRINTED_MEMBERS(ReleaseMload, tables, inApply)
  PRINTED_MEMBERS(InertSql, what, needs)
  PRINTED_MEMBERS(UnsupportedSql, what)

  PRINTED_MEMBERS(NotifySpec, level, exit, text, message)
  PRINTED_MEMBERS(LoadSettings, errorLimit, errorPercent, checkpoint, maxSessions, minSessions, tenacity, sleep,
                  tableWait, rate, latency, pack, ampCheck, notify, noDrop, append)
  PRINTED_MEMBERS(ErrorTables, acquisition, application)
  PRINTED_MEMBERS(BeginTask, kind, tables, workTables, errorTables, settings, isExport)
  PRINTED_MEMBERS(EndTask, kind, isExport)
  PRINTED_MEMBERS(ContinueIf, position, value)
  PRINTED_MEMBERS(Layout, name, continueIf, indicators)
  PRINTED_MEMBERS(Field, name, filler, position, type, derived, nullIf, dropLeading, dropTrailing, key)
  PRINTED_MEMBERS(TableFields, table)
  PRINTED_MEMBERS(DmlLabel, name, markDuplicateInsert, markDuplicateUpdate, markMissingUpdate, markMissingDelete,
                  markExtraUpdate, markExtraDelete, upsert, namedFields)
  PRINTED_MEMBERS(InmodSpec, module, parameters, fastLoadStyle)
  PRINTED_MEMBERS(Apply, label, where)
  PRINTED_MEMBERS(AccessModule, module, initialization)
  PRINTED_MEMBERS(Import, input, accessModule, layout, applies)
  PRINTED_MEMBERS(PauseAcquisition)
  PRINTED_MEMBERS(BeginLoading, table, firstErrorTable, secondErrorTable, settings, indicators)
  PRINTED_MEMBERS(SetRecord, input)
  PRINTED_MEMBERS(DefinedField, name, type, nullIf)
  PRINTED_MEMBERS(Define, fields, file, inmod)
  PRINTED_MEMBERS(HelpTable, table)
  PRINTED_MEMBERS(ClearFields)

  PRINTED_MEMBERS(LogTable, table)
  PRINTED_MEMBERS(Logon, system, user)
  PRINTED_MEMBERS(Logoff, code)
  PRINTED_MEMBERS(SetVariable, variable, value)
  PRINTED_MEMBERS(If, condition)
  PRINTED_MEMBERS(Else)
  PRINTED_MEMBERS(EndIf)
  PRINTED_MEMBERS(Accept, variables, source, fromEnvironment, ignored)
  PRINTED_MEMBERS(Display, text, file)
  PRINTED_MEMBERS(RunFile, file, ignored)
  PRINTED_MEMBERS(BteqCommand, name)
  PRINTED_MEMBERS(ExportCommand, file.path, file.format, file.indicators, file.reloadScript, file.routine)
  PRINTED_MEMBERS(SystemCommand, command)
  PRINTED_MEMBERS(RouteMessages, file, echoFile, echoOff)
  PRINTED_MEMBERS(DateForm, ansi)
  PRINTED_MEMBERS(SetCharset, charset)
  PRINTED_MEMBERS(Show, subject)
  PRINTED_MEMBERS(InertCommand, what)

  void put(Label label, const job::Text &value) { line(label, value.text); }
  void put(Label label, job::Column::Form form) {
    put(label, nameOf(form, {"", "ANSIDATE", "INTDATE", "VARDATE", ""}));
  }
  void put(Label label, const job::Attribute &attribute) { put(label, attribute.name); }
  PRINTED_MEMBERS(job::Column, name, form, type, otherType, formatIn, formatOut)
  PRINTED_MEMBERS(job::Schema, name, columns, source, sourceIsQuery, delimited, adjustsUnicode)
  PRINTED_MEMBERS(job::Operator, name, kind, schema, attributes)
  PRINTED_MEMBERS(job::OperatorUse, name, schema, delimited, instances, attributes)
  PRINTED_MEMBERS(job::GroupStatement, isGenerated, text)
  PRINTED_MEMBERS(job::Group, statements, options, condition)
  PRINTED_MEMBERS(job::Apply, groups, consumer)
  PRINTED_MEMBERS(job::Select, items, producer, where)
  PRINTED_MEMBERS(job::Step, name, applies, selects)
  PRINTED_MEMBERS(job::Job, name, charset, schemas, operators, steps)
#undef PRINTED_MEMBERS
#undef PUT_MEMBERS
#undef PUT_MEMBER

  std::string text;
  size_t depth = 0;
};

} // namespace

} // namespace mloadc::ast

std::string mloadc::printAst(const ast::Statement &statement) { return ast::AstPrinter().print(statement); }
std::string mloadc::printAst(const ast::job::Job &job) { return ast::AstPrinter().print(job); }
