// What a Parallel Transporter job adds to the steps of the other utilities. Its loads are TaskPlans, and its SQL is
// anyone's SQL; these commands say where they run, and what surrounds them:
//
//   BeginJob
//   BeginStep
//     Connect, a SELECT      for each producer that reads tables
//     Connect                unless the consumer writes files or runs a command
//     Apply
//     SQL, a TaskPlan or a System; or else a SELECT of records for each producer that needs one, and Write
//     ...                    all that again, for a further APPLY
//   EndStep
#pragma once

#include "runtime/plan/input_spec.h"
#include "runtime/values/rules.h"

#include <map>
#include <variant>

namespace mloadc::transporter {

enum class OperatorKind : uint8_t { Load, Update, Stream, Inserter, Ddl, Export, Selector, Reader, Writer, Command };

struct Logon {
  std::string system;
  std::string user;
  std::string password;         ///< never encoded
  std::string passwordVariable; ///< where a built program finds it
  std::optional<unsigned> tenacityHours = {};
};

/// Its Step's identity is that of all the job steps, which tells jobs without a name apart.
struct BeginJob {
  std::vector<std::string> steps;
  /// Of the first operator that changes tables. Its store has the checkpoint; without one there is none.
  std::optional<Logon> home;
  std::string checkpointDatabase;
  /// By name in upper case: what a built program was compiled for. One without a value was not set.
  std::map<std::string, std::optional<std::string>> fixedVariables;
  std::vector<std::string> secretVariables;
};

struct BeginStep {
  std::string name;
  std::vector<std::string> errorFiles; ///< of its readers; a restart that skips the step keeps what they hold
};

/// Its Step's identity is that of the whole job step.
struct EndStep {};

struct Connect {
  Logon logon;
  bool changesTables = false;
};

struct Producer {
  std::string name;
  bool isQuery = false; ///< then the SELECT of its Connect makes its records
  InputSpec input;
  DataRules rules;
  bool isRaw = false;        ///< for a writer: the query's rows go to it as they are, and never become records
  bool hasNextQuery = false; ///< the next producer is a further SELECT of the same SelectStmt
};

struct Apply {
  std::string consumer;
  OperatorKind kind = OperatorKind::Ddl;
  std::vector<uint16_t> ignoredErrors;
  std::vector<Producer> producers; ///< one for each import of a load
  uint32_t number = 0;             ///< among the APPLY clauses of its step, each of which reads the producers anew
  uint32_t count = 1;
};

struct Write {
  InputSpec form; ///< the file, and how a reader would describe it
  DataRules rules;
  uint32_t instances = 1;
  bool appends = false;
};

using Command = std::variant<BeginJob, BeginStep, EndStep, Connect, Apply, Write>;

} // namespace mloadc::transporter
