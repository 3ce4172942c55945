// A Parallel Transporter script, and a file of job variables.
#pragma once

#include "frontend/syntax/ast_sql.h"
#include "frontend/syntax/ast_task.h"

namespace mloadc::ast::job {

/// Strings and numbers that `||` joins. A variable without a value has left its placeholder.
struct Text {
  std::string text;
  SourceRange range;
  std::vector<TextOrigin> origins = {};
  std::string unsetVariable = {}; ///< if the text is only that
  bool isNumber = false;
};

struct Value {
  std::vector<Text> items;
  bool isArray = false;
  SourceRange range = {};
};

/// Also the assignment of a job variable.
struct Attribute {
  Name name;
  std::optional<Value> value;
};

struct Column {
  enum class Form : uint8_t { Typed, AnsiDate, IntDate, VarDate, Other };
  Name name;
  Form form = Form::Typed;
  TypeName type = {}; ///< of a VARDATE, its text
  Name otherType = {};
  std::string formatIn = {};
  std::string formatOut = {};
};

/// It has columns, or else takes those of a table or a query.
struct Schema {
  Name name;
  std::vector<Column> columns = {};
  std::optional<Text> source = {};
  bool sourceIsQuery = false;
  bool delimited = false;
  bool adjustsUnicode = false;
  std::string spelling = {};
};

struct Operator {
  Name name;
  Name kind; ///< its one or two words, in upper case
  std::optional<Name> schema;
  std::vector<Attribute> attributes;
};

struct OperatorUse {
  Name name;
  std::optional<Text> schema; ///< the name of a schema or a table
  bool delimited = false;
  std::optional<Text> instances;
  std::vector<Attribute> attributes;
};

struct GroupStatement {
  bool isGenerated = false; ///< `$INSERT`, whose text is a table's name
  std::optional<Text> text;
  SourceRange range;
};

struct Group {
  std::vector<GroupStatement> statements;
  DmlLabel options;
  std::optional<Expression> condition; ///< that the CASEs around it choose it
};

struct Apply {
  std::vector<Group> groups;
  OperatorUse consumer;
  std::string spelling; ///< of the groups
  SourceRange range;
};

struct Select {
  std::vector<SelectItem> items; ///< none for `*`
  OperatorUse producer;
  std::optional<Expression> where;
  std::string spelling; ///< of all but the producer
  SourceRange range;
};

struct Step {
  Name name;
  std::vector<Apply> applies;
  std::vector<Select> selects;
};

struct Job {
  Name name;
  std::optional<Name> charset;
  std::vector<Schema> schemas;
  std::vector<Operator> operators;
  std::vector<Step> steps;
};

} // namespace mloadc::ast::job
