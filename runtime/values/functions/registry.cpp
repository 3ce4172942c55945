#include "runtime/support/errors.h"
#include "runtime/support/text.h"
#include "runtime/values/functions/function.h"
#include "runtime/values/server_types.h"

#include <fmt/core.h>

#include <array>

namespace mloadc {
namespace {

struct FunctionSynonym {
  std::string_view name;
  std::string_view meaning;
};

constexpr FunctionSynonym functionSynonyms[] = {
    {"BYTES", "OCTET_LENGTH"},
    {"CEIL", "CEILING"},
    {"CHAR", "CHARACTERS"},
    {"CHARS", "CHARACTERS"},
    {"CHAR_LENGTH", "CHARACTERS"},
    {"CHARACTER_LENGTH", "CHARACTERS"},
    {"SUBSTRING", "SUBSTR"},
    {"TRIM", "TRIM_BOTH"},
    {"DAYNUMBER_OF_WEEK", "TD_DAY_OF_WEEK"},
    {"DAYNUMBER_OF_MONTH", "TD_DAY_OF_MONTH"},
    {"DAYNUMBER_OF_YEAR", "TD_DAY_OF_YEAR"},
};

/// These are operators under a name.
struct NamedOperator {
  std::string_view name;
  Opcode opcode;
  uint8_t mostArguments;
};

constexpr NamedOperator namedOperators[] = {
    {"CONCAT", Opcode::Concatenate, UINT8_MAX}, {"MOD", Opcode::Modulo, 2}, {"POWER", Opcode::Power, 2}};

std::array<std::span<const Function>, 10> functionTables() {
  return {textFunctions(), searchFunctions(),   numberFunctions(),  dateFunctions(),  oracleFunctions(),
          hashFunctions(), calendarFunctions(), patternFunctions(), queryFunctions(), varDateFunctions()};
}

const Function *findFunction(std::string_view name) {
  for (const FunctionSynonym &synonym : functionSynonyms)
    if (sameName(synonym.name, name))
      name = synonym.meaning;
  for (const std::span<const Function> table : functionTables())
    for (const Function &function : table)
      if (sameName(function.name, name))
        return &function;
  return nullptr;
}

void checkArgumentCount(std::string_view name, size_t count, size_t least, size_t most) {
  if (count >= least && count <= most)
    return;
  const std::string wanted = least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
  throw DatabaseError(ErrorCode::Syntax,
                      fmt::format("{} takes {} argument{}, not {}", name, wanted, most == 1 ? "" : "s", count));
}

} // namespace

void wantTextsThenIntegers(Operation &operation, size_t texts, const DataRules &rules) {
  const std::span<Type> arguments = operation.arguments;
  texts = std::min(texts, arguments.size());
  unifyAsText(arguments.first(texts), rules);
  for (Type &argument : arguments.subspan(texts))
    argument = asInteger(argument);
}

std::optional<Operation> resolveFunction(std::string_view name, std::span<const Type> arguments,
                                         const DataRules &rules) {
  for (const NamedOperator &named : namedOperators) {
    if (!sameName(named.name, name))
      continue;
    checkArgumentCount(name, arguments.size(), 2, named.mostArguments);
    return resolveOperator(named.opcode, arguments, rules);
  }
  const Function *function = findFunction(name);
  if (!function)
    return std::nullopt;
  checkArgumentCount(name, arguments.size(), function->leastArguments, function->mostArguments);
  Operation operation{.opcode = Opcode::Function,
                      .function = std::string(function->name),
                      .arguments = {arguments.begin(), arguments.end()}};
  function->resolve(operation, rules);
  operation.result = withoutServerKind(operation.result);
  return operation;
}

std::vector<std::string_view> functionNames() {
  std::vector<std::string_view> names;
  for (const std::span<const Function> table : functionTables())
    for (const Function &function : table)
      if (function.name.find(' ') == std::string_view::npos) // the others are the compiler's own
        names.push_back(function.name);
  for (const FunctionSynonym &synonym : functionSynonyms)
    names.push_back(synonym.name);
  for (const NamedOperator &named : namedOperators)
    names.push_back(named.name);
  return names;
}

RoutinePtr prepareFunction(const Operation &operation, const DataRules &rules) {
  const Function *function = findFunction(operation.function);
  if (!function)
    throw JobError(fmt::format("this version has no function {}", operation.function));
  return function->prepare(operation, rules);
}

} // namespace mloadc
