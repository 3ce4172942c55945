// The rows that a producer gives: the fields of its records, and what the step's SELECT makes of them.
#pragma once

#include "frontend/lower/transporter/outline.h"
#include "frontend/sema/context.h"

namespace mloadc::job {

struct SchemaColumn {
  ast::Name name;
  Type type; ///< of its field: the length counts bytes
  bool isAnsiDate = false;
  std::string formatIn = {}; ///< of a VARDATE
  std::string formatOut = {};
};

/// Nothing after an error. A schema that is generated from a table suits delimited text if `forText`.
std::optional<std::vector<SchemaColumn>> columnsOfSchema(const ast::job::Schema &schema, bool forText,
                                                         const JobEnvironment &environment, const SemaContext &context);
std::optional<std::vector<SchemaColumn>> columnsOfTable(const ast::ObjectName &table, bool forText,
                                                        const SemaContext &context);

struct NamedValue {
  ast::Name name;
  ast::Expression value; ///< its Columns are fields of the record
};

struct Rows {
  transporter::Producer producer; ///< its input has the fields
  std::vector<ast::Name> fieldNames;
  std::vector<NamedValue> selection;
  std::optional<ast::Expression> filter;
  /// What a file of binary records would hold for each selected value, where a schema says.
  std::vector<std::optional<SchemaColumn>> declared;
};

/// The records of a reader. `context.rules` say what a DATE is.
Rows rowsOfFile(const Operator &reader, const std::vector<SchemaColumn> &columns, const SemaContext &context);
/// The rows of a query, with their own types, under the names of `columns` if there are any. Nothing after an error.
std::optional<Rows> rowsOfQuery(const SelectOutline &source, const StatementPlan &select,
                                const std::optional<std::vector<SchemaColumn>> &columns, const SemaContext &context);

/// Narrows the rows to what the step selects. `findColumn` gives the column of the job's schemas that an AS names.
void applySelect(Rows &rows, const ast::job::Select &select,
                 const std::function<std::optional<SchemaColumn>(const std::string &)> &findColumn,
                 const SemaContext &context);

/// Gives the columns of each producer of a UNION ALL the names of the first's. Where the consumer has a schema of as
/// many columns with other names, they get those. False after an error.
bool nameAlike(std::vector<Rows> &producers, const std::optional<std::vector<SchemaColumn>> &ofConsumer,
               const StepOutline &step, const SemaContext &context);

/// The value as the column declares it.
ast::Expression convertedFor(const SchemaColumn &column, ast::Expression value);

} // namespace mloadc::job
