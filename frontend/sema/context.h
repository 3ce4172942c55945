// What all checking needs to know of the script so far.
//
// Nothing in this folder throws for a fault in a script. It reports the fault and gives nothing, and whatever is
// handed nothing gives nothing without a further word, so that one mistake gets one error. A table that the catalog
// lacks is reported with `Diagnostic::missing`, and all that needs no definition is still checked.
#pragma once

#include "frontend/diagnostics/diagnostics.h"
#include "frontend/syntax/ast_expression.h"
#include "runtime/catalog/table.h"
#include "runtime/plan/input_spec.h"
#include "runtime/support/errors.h"
#include "runtime/values/rules.h"

#include <map>
#include <optional>
#include <string>

namespace mloadc {

/// An object of a schema file whose definition mloadc cannot take.
struct UnusableObject {
  TableName name;
  Diagnostic cause;
};

/// How stored tables differ from their definitions in the schema files, by `TableName::key`.
using SchemaDifferences = std::map<std::string, std::string>;

/// The role of a variable that gives only the database of a table or a macro.
inline constexpr std::string_view databaseOfObject = "an object's database";

struct SemaContext;

/// What the parameters of a macro stand for, while its statements are checked.
struct MacroCall {
  struct Argument {
    std::string name;
    Type type;
    ast::Expression value;
  };

  std::vector<Argument> arguments;
  const SemaContext &caller;
};

/// The fields of the record that a USING, or the IMPORT of an export, reads.
struct RecordFields {
  std::vector<FieldSpec> fields;
  /// Where the statement runs for all the rows of `recordsTable` at once: the slot of its first column.
  std::optional<uint32_t> firstSlot = {};
};

struct SemaContext {
  Catalog &catalog;
  Diagnostics &diagnostics;
  DataRules rules;
  std::string database; ///< the default one
  const std::vector<UnusableObject> *unusable = nullptr;
  SchemaDifferences *schemaDifferences = nullptr; ///< each is removed once it is reported
  std::string user = {};                          ///< in whose database volatile tables are
  const MacroCall *macroCall = nullptr;
  bool takesQueries = false; ///< see UtilityTraits
  const RecordFields *record = nullptr;
  std::vector<std::string> skippedCalls = {}; ///< `--skip-call`

  /// A string of the script.
  std::string inUtf8(std::string_view bytes) const;

  /// Without a database, it is a volatile table if there is one of that name.
  TableName qualified(const ast::ObjectName &name) const;
  /// A table or a view. Reports one that is missing, or that is another kind of object.
  std::optional<Table> findTable(const ast::ObjectName &name) const;

  /// Reports what Teradata's database, rather than its utility, would refuse: the return code is 12.
  Diagnostic &refuse(Problem problem, SourceRange range, std::string message, ErrorCode code = ErrorCode::None) const;
  /// Reports the object, and gives true, if it is unusable and the catalog has nothing in its place.
  bool refusesUnusable(const TableName &name, SourceRange range) const;
  /// Reports `text`, and gives true, if it holds a variable that is left to run time. `role` is what the text is.
  bool refusesVariable(std::string_view text, SourceRange range, std::string_view role) const;
  /// The same for the name of a table or a macro, and then for its database.
  bool refusesVariable(const ast::ObjectName &name, std::string_view role) const;
  /// For a name that is no column: reports it, and gives true, if Teradata gives it a value and mloadc does not.
  bool refusesBuiltin(std::string_view name, SourceRange range) const;

  /// The result of `action`, or nothing after reporting the DatabaseError that it threw.
  template <typename Result, typename Action> std::optional<Result> attempt(SourceRange range, Action &&action) const {
    try {
      return action();
    } catch (const DatabaseError &error) {
      refuse(Problem::InvalidExpression, range, error.what(), error.code);
      return std::nullopt;
    }
  }

private:
  void warnIfSchemaDiffers(const TableName &name, SourceRange range) const;
};

} // namespace mloadc
