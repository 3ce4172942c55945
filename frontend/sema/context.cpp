#include "frontend/sema/context.h"

#include "frontend/ir/printer.h"
#include "frontend/sema/visitable_catalog.h"
#include "runtime/plan/template.h"
#include "runtime/script/characters.h"
#include "runtime/support/remedy.h"
#include "runtime/support/text.h"
#include "runtime/support/warning_kinds.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace mloadc {
namespace {

/// Under the user DBC the job's own tables are in DBC too, so there only the dictionary's names count.
bool isSystemObject(const TableName &table, std::string_view defaultDatabase) {
  constexpr std::string_view dictionaryViews =
      "ACCOUNTINFO ALLRIGHTS ALLSPACE ALL_RI_CHILDREN ALL_RI_PARENTS AMPUSAGE CHILDREN COLUMNS COLUMNSTATS DATABASES "
      "DATABASES2 DBASE DBCINFO DBQLOGTBL DISKSPACE ERRORMSGS FUNCTIONS INDEXCONSTRAINTS INDICES LOGONOFF QRYLOG "
      "ROLEMEMBERS SESSIONINFO STATS TABLES TABLES2 TABLESIZE TABLESTATS TABLETEXT TRIGGERS TVFIELDS TVM USERRIGHTS "
      "USERS";
  if (!sameName(table.database, "DBC") || !sameName(defaultDatabase, "DBC"))
    return isOneOf(table.database, "DBC SYS_CALENDAR");
  const std::string name = upperCased(table.name);
  return std::ranges::any_of(std::array{"", "V", "X", "VX"}, [&](std::string_view suffix) {
    return name.ends_with(suffix) && isOneOf(name.substr(0, name.size() - suffix.size()), dictionaryViews);
  });
}

} // namespace

TableName SemaContext::qualified(const ast::ObjectName &name) const {
  if (name.database.empty() && !user.empty() && catalog.hasVolatileTable({user, name.name}))
    return {user, name.name};
  return {name.database.empty() ? database : name.database, name.name};
}

std::optional<Table> SemaContext::findTable(const ast::ObjectName &name) const {
  const TableName wanted = qualified(name);
  std::optional<Table> table = catalog.findTable(wanted);
  if (table && (table->kind == ObjectKind::Table || table->kind == ObjectKind::View)) {
    warnIfSchemaDiffers(wanted, name.range);
    return table;
  }
  if (table) {
    refuse(Problem::WrongObjectKind, name.range, fmt::format("`{}` is neither a table nor a view", wanted.text()),
           ErrorCode::NoSuchObject);
    return std::nullopt;
  }
  if (refusesUnusable(wanted, name.range) || refusesVariable(name, "a table's name"))
    return std::nullopt;

  // These exist on every Teradata system, so a job must not go on as if the statement had failed there too.
  if (isSystemObject(wanted, database)) {
    diagnostics.error(Problem::UnsupportedSystemView, name.range,
                      fmt::format("mloadc does not support `{}` here", wanted.text()));
    return std::nullopt;
  }

  std::vector<std::string> neighbours;
  forEachTable(catalog, [&](const Table &other) {
    if (other.role == TableRole::User && sameName(other.name.database, wanted.database))
      neighbours.push_back(other.name.name);
  });
  Diagnostic &missing = diagnostics
                            .error(Problem::MissingTable, name.range,
                                   fmt::format("table `{}` does not exist", ir::readable(wanted.text())))
                            .missing(wanted.database, wanted.name)
                            .suggest(wanted.name, neighbours);
  if (missing.hints.empty())
    missing.hint(std::string(missingTableRemedy));
  return std::nullopt;
}

void SemaContext::warnIfSchemaDiffers(const TableName &name, SourceRange range) const {
  if (!schemaDifferences)
    return;
  if (const auto difference = schemaDifferences->extract(name.key()))
    diagnostics
        .warning(Problem::SchemaDiffers, range,
                 fmt::format("the stored `{}` differs from its definition in --schema: {}", name.text(),
                             difference.mapped()))
        .hint("a job uses the stored one; change it with ALTER TABLE, or mend the schema file")
        .countsAs(WarningKind::SchemaDiffers);
}

Diagnostic &SemaContext::refuse(Problem problem, SourceRange range, std::string message, ErrorCode code) const {
  return diagnostics.error(problem, range, std::move(message)).refusedAs(code);
}

bool SemaContext::refusesUnusable(const TableName &name, SourceRange range) const {
  if (!unusable)
    return false;
  const auto object = std::ranges::find_if(*unusable, [&](const UnusableObject &other) {
    return sameName(other.name.name, name.name) &&
           (other.name == name || !placeholdersIn(other.name.database + name.database).empty());
  });
  if (object == unusable->end() || catalog.findTable(name))
    return false;
  diagnostics.error(Problem::UnusableDefinition, range,
                    fmt::format("`{}` cannot be used because of its definition at {}: {}", ir::readable(name.text()),
                                object->cause.place.text(), object->cause.message));
  return true;
}

std::string SemaContext::inUtf8(std::string_view bytes) const {
  const bool isLatin = rules.charset.family == ClientCharset::Family::Latin || !isUtf8(bytes);
  return isLatin ? latinToUtf8(bytes) : std::string(bytes);
}

bool SemaContext::refusesBuiltin(std::string_view name, SourceRange range) const {
  const bool builtin = isOneOf(name, "ACCOUNT CURRENT_ROLE DATABASE PARTITION PROFILE ROLE ROWID SESSION TEMPORAL_DATE "
                                     "TEMPORAL_TIMESTAMP UNTIL_CHANGED UNTIL_CLOSED");
  if (builtin)
    diagnostics.error(Problem::UnsupportedFunction, range, fmt::format("mloadc does not support {}", name));
  return builtin;
}

bool SemaContext::refusesVariable(std::string_view text, SourceRange range, std::string_view role) const {
  const std::vector<Placeholder> variables = placeholdersIn(text);
  if (variables.empty())
    return false;
  diagnostics.variableNeeded(range, variables.front().variable, role);
  return true;
}

bool SemaContext::refusesVariable(const ast::ObjectName &name, std::string_view role) const {
  return refusesVariable(name.name, name.range, role) || refusesVariable(name.database, name.range, databaseOfObject);
}

} // namespace mloadc
