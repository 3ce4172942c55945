// An operator as a step uses it: its attributes, checked, and put in the terms of the older utilities.
#pragma once

#include "frontend/lower/transporter/attributes.h"

namespace mloadc::job {

/// One statement of a string.
struct Sql {
  ast::Statement tree;
  std::string text;   ///< without comments
  size_t markers = 0; ///< each `?` stands for the selected value in its place
};

/// The field that stands for a `?`.
std::string nameOfMarker(size_t index);

/// All the statements of the text. Nothing after an error.
std::optional<std::vector<Sql>> parseSql(const ast::job::Text &text, const JobEnvironment &environment,
                                         bool mayHaveMarkers = false);
std::optional<ast::ObjectName> parseTableName(const ast::job::Text &text, const JobEnvironment &environment);

struct Operator {
  ast::Name name;
  OperatorKind kind = OperatorKind::Ddl;
  uint32_t instances = 1;
  const ast::job::Schema *definedSchema = nullptr;
  std::optional<ast::job::Schema> schemaOfTable = {}; ///< that a reference to a template names
  std::string identity = {};
  std::string identityForAnyFile = {};
  bool isComplete = true; ///< false if something that it needs is missing or wrong

  // Of those that log on.
  transporter::Logon logon = {};
  std::string workingDatabase = {};
  bool ansiDate = false;
  bool unicodePassThrough = false;
  std::vector<uint16_t> ignoredErrors = {};
  std::vector<Sql> queries = {};

  // Of a load. The lists are by target, and may be shorter or have gaps.
  TaskKind taskKind = TaskKind::Import;
  TaskOptions options = {};
  std::vector<ast::ObjectName> targets = {};
  std::vector<std::optional<ast::ObjectName>> workTables = {}, firstErrorTables = {}, secondErrorTables = {};
  std::optional<ast::ObjectName> logTable = {};
  bool pauses = false;

  // Of the DataConnector.
  InputSpec file = {};
  bool emptyIsNull = true;
  bool appends = false;

  // Of an OS Command.
  std::string command = {};
  bool ignoresFailure = false;

  const ast::job::Schema *schema() const { return schemaOfTable ? &*schemaOfTable : definedSchema; }
  bool isQuery() const { return kind == OperatorKind::Export || kind == OperatorKind::Selector; }
  bool isProducer() const { return isQuery() || kind == OperatorKind::Reader; }
  bool isLoad() const { return kind <= OperatorKind::Inserter; }
  bool changesTables() const { return isLoad() || kind == OperatorKind::Ddl; }
};

/// Nothing if there is no such operator, or mloadc lacks its kind.
std::optional<Operator> resolveOperator(const ast::job::OperatorUse &use, const ast::job::Job &job,
                                        JobEnvironment &environment);

} // namespace mloadc::job
