#include "runtime/catalog/show_table.h"

#include "runtime/catalog/reserved_words.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

std::string enclosedIn(char quote, std::string_view text) {
  std::string result(1, quote);
  for (const char character : text)
    result.append(character == quote ? 2 : 1, character);
  return result + quote;
}

std::string shownName(std::string_view name) { return isPlainName(name) ? std::string(name) : sqlName(name); }

std::string shownName(const TableName &name) {
  return name.database.empty() ? shownName(name.name) : shownName(name.database) + "." + shownName(name.name);
}

std::string joinedBy(const std::vector<std::string> &parts, std::string_view separator) {
  std::string text;
  for (const std::string &part : parts)
    text.append(text.empty() ? "" : separator).append(part);
  return text;
}

std::string showColumnList(const Table &table, const std::vector<uint16_t> &columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const uint16_t column : columns)
    names.push_back(shownName(table.columns[column].name));
  return fmt::format("( {} )", joinedBy(names, ", "));
}

std::string showColumn(const Column &column) {
  const Type &type = column.type;
  std::string text = shownName(column.name) + " " + toSql(type);
  if (type.isCharacter() && !type.graphic)
    text += type.repertoire == Repertoire::Latin ? " CHARACTER SET LATIN" : " CHARACTER SET UNICODE";
  if (type.isCharacter())
    text += fmt::format("{}{} CASESPECIFIC", type.upperCase ? " UPPERCASE" : "", type.caseSpecific ? "" : " NOT");
  if (!type.format.empty())
    text += " FORMAT " + sqlString(type.format);
  if (column.title)
    text += " TITLE " + sqlString(*column.title);
  if (column.notNull)
    text += " NOT NULL";
  if (!column.defaultSql.empty())
    text += " DEFAULT " + column.defaultSql;
  if (const std::optional<Identity> &identity = column.identity)
    text += fmt::format(" GENERATED {} AS IDENTITY\n"
                        "           (START WITH {} INCREMENT BY {} MINVALUE {} MAXVALUE {} {}CYCLE)",
                        identity->always ? "ALWAYS" : "BY DEFAULT", identity->start, identity->increment,
                        identity->minimum, identity->maximum, identity->cycle ? "" : "NO ");
  return text;
}

std::string showOptions(const Table &table) {
  constexpr std::string_view images[] = {"NO ", "", "DUAL "};
  std::vector<std::string> options{table.fallback ? "FALLBACK" : "NO FALLBACK",
                                   fmt::format("{}BEFORE JOURNAL", images[table.beforeImages]),
                                   fmt::format("{}AFTER JOURNAL", images[table.afterImages])};
  if (table.journal)
    options.push_back("WITH JOURNAL TABLE = " + shownName(*table.journal));
  if (table.blockBytes != 0)
    options.push_back(fmt::format("DATABLOCKSIZE = {} BYTES", table.blockBytes));
  return joinedBy(options, ",\n     ");
}

std::string showElements(const Table &table) {
  std::vector<std::string> elements;
  elements.reserve(table.columns.size() + table.checks.size() + table.references.size());
  for (const Column &column : table.columns)
    elements.push_back(showColumn(column));
  for (const std::string &check : table.checks)
    elements.push_back(fmt::format("CHECK ( {} )", check));
  for (const Reference &reference : table.references)
    elements.push_back(fmt::format("FOREIGN KEY {} REFERENCES {}{}", showColumnList(table, reference.columns),
                                   reference.enforced ? "" : "WITH NO CHECK OPTION ", shownName(reference.parent)));
  return joinedBy(elements, ",\n      ");
}

std::string showIndex(const Table &table, const Index &index, std::string_view kind) {
  return fmt::format("{}{} {}{}", index.unique ? "UNIQUE " : "", kind,
                     index.name.empty() ? "" : shownName(index.name) + " ", showColumnList(table, index.columns));
}

std::string showIndexes(const Table &table) {
  std::vector<std::string> clauses{
      table.primaryIndex.columns.empty() ? "NO PRIMARY INDEX" : showIndex(table, table.primaryIndex, "PRIMARY INDEX")};
  std::vector<std::string> levels = table.partitioning;
  if (table.columnPartitioned)
    levels.insert(levels.begin(), "COLUMN");
  if (!levels.empty())
    clauses.push_back("PARTITION BY " + (levels.size() == 1 ? levels[0] : "( " + joinedBy(levels, ", ") + " )"));
  for (const Index &index : table.secondaryIndexes)
    clauses.push_back(showIndex(table, index, "INDEX"));
  return joinedBy(clauses, "\n");
}

} // namespace

std::string sqlName(std::string_view name) { return enclosedIn('"', name); }

std::string sqlName(const TableName &name) {
  return name.database.empty() ? sqlName(name.name) : sqlName(name.database) + "." + sqlName(name.name);
}

std::string sqlString(std::string_view text) { return enclosedIn('\'', text); }

std::string showTable(const Table &table) {
  if (table.kind != ObjectKind::Table)
    return table.definitionSql + ";\n";
  constexpr std::string_view lifetimes[] = {"", " VOLATILE", " GLOBAL TEMPORARY"};
  const std::string_view onCommit = table.lifetime == Lifetime::Permanent ? ""
                                    : table.emptiedAtCommit               ? "\nON COMMIT DELETE ROWS"
                                                                          : "\nON COMMIT PRESERVE ROWS";
  return fmt::format("CREATE {}{} TABLE {}, {}\n     (\n      {})\n{}{};\n", table.multiset ? "MULTISET" : "SET",
                     lifetimes[static_cast<size_t>(table.lifetime)], shownName(table.name), showOptions(table),
                     showElements(table), showIndexes(table), onCommit);
}

} // namespace mloadc
