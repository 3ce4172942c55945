// The attributes of one use of an operator, wherever each came from, and their values by type.
#pragma once

#include "frontend/lower/transporter/job_reader.h"
#include "runtime/plan/transporter_command.h"

namespace mloadc::job {

using transporter::OperatorKind;

enum class Purpose : uint8_t { Run, Check, Build };

/// What the reading of a job's operators needs.
struct JobEnvironment {
  Purpose purpose;
  SourceMap &sources;
  Diagnostics &diagnostics;
  JobVariables &variables;
  DataRules rules;
  std::set<std::string> takenAsUnset = {}; ///< the variables whose lack of a value has shaped the job

  /// A running job needs the value of each variable in the text. False after an error.
  bool requireValues(const ast::job::Text &text) const;
  /// For the parser. `text` must outlive the request.
  ParseRequest requestFor(const ast::job::Text &text) const;
};

/// How `$LOAD` and its like find their attributes among the job variables.
struct Template {
  std::string_view name;
  OperatorKind kind;
  std::string_view prefixes; ///< the first that has a value wins
};

const Template *findTemplate(std::string_view name);
std::vector<std::string> templateNames();

class Attributes {
public:
  Attributes(JobEnvironment &environment, OperatorKind kind, ast::Name owner)
      : environment(environment), kind(kind), owner(std::move(owner)) {}

  // What is set later wins.
  void setFromVariables(const Template &source);
  void set(const std::vector<ast::job::Attribute> &written);

  // Each gives nothing for an attribute that is not set, and reports a value of the wrong form.
  std::optional<ast::job::Text> text(std::string_view name) const;
  std::vector<ast::job::Text> list(std::string_view name) const;
  /// The same, but where a built program can learn the value when it runs.
  std::optional<ast::job::Text> lateText(std::string_view name) const;
  std::optional<uint64_t> number(std::string_view name) const;
  /// Which of the blank-separated `choices` it is. Y and N do for Yes and No.
  std::optional<size_t> choice(std::string_view name, std::string_view choices) const;
  bool isYes(std::string_view name) const { return choice(name, "No Yes") == 1; }

  void reportMissing(std::string_view name) const;
  void refuse(const ast::job::Text &value, std::string message) const;
  /// The variable that a built program is to take the password from.
  std::string passwordVariable() const;
  /// Of those that decide which rows the operator gives or takes. A restart may change the others.
  std::string identity(bool withFileName) const;

private:
  const ast::job::Value *find(std::string_view name) const;
  void store(std::string_view name, ast::job::Value value, SourceRange range);

  JobEnvironment &environment;
  OperatorKind kind;
  ast::Name owner;
  const Template *origin = nullptr;
  std::map<std::string, ast::job::Value> values; ///< by name in upper case
  std::string variableOfPassword;
};

} // namespace mloadc::job
