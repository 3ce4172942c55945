#include "runtime/job/variables.h"

#include "runtime/script/system_variables.h"
#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {
namespace {

uint64_t rowsCounted(CountVariable::Kind kind, const TargetStatistics &target) {
  const uint64_t counts[] = {target.rows.inserts, target.rows.updates, target.rows.deletes,
                             target.acquisitionErrorRows(), target.rows.errorRows()};
  return counts[kind];
}

uint64_t recordsCounted(CountVariable::Kind kind, const ImportStatistics &import) {
  const uint64_t counts[] = {import.read, import.satisfied, import.notApplied, import.rejected};
  return counts[kind - CountVariable::Read];
}

/// Without a number, a count of rows is the first table's, and a count of records is the sum of all imports.
uint64_t valueOf(const CountVariable &variable, const TaskStatistics &counts) {
  if (variable.countsRows()) {
    const size_t target = std::max<size_t>(variable.number, 1) - 1;
    return target < counts.targets.size() ? rowsCounted(variable.kind, counts.targets[target]) : 0;
  }
  uint64_t sum = 0;
  for (size_t import = 0; import < counts.imports.size(); ++import)
    if (variable.number == 0 || variable.number == import + 1)
      sum += recordsCounted(variable.kind, counts.imports[import]);
  return sum;
}

} // namespace

std::optional<std::string> Variables::systemValue(const std::string &name) const {
  if (name == "SYSRC")
    return std::to_string(latestSqlCode);
  if (name == "SYSOS")
    return "UNIX";
  if (name == "SYSUSER")
    return loginName();
  if (name == logonUserVariable)
    return logonUser;
  if (name == "SYSJOBNAME")
    return jobClockText(clockMicros, "%Y%m%d_%H%M%S_") + loginName();
  if (const char *format = clockFormatOf(name))
    return upperCased(jobClockText(clockMicros, format));
  if (const std::optional<CountVariable> count = findCountVariable(name))
    return std::to_string(valueOf(*count, counts));
  return std::nullopt;
}

std::optional<std::string> Variables::find(std::string_view name) {
  const std::string &key = *read.insert(upperCased(name)).first;
  const auto found = values.find(key);
  return found != values.end() ? found->second : systemValue(key);
}

void Variables::set(std::string_view name, const std::optional<std::string> &value) {
  const std::string key = upperCased(name);
  if (isSystemVariable(key))
    throw JobError(fmt::format("&{} is a system variable, and cannot be given a value", key), UserError);
  const bool usedClock = std::ranges::any_of(
      read, [&](const std::string &used) { return clockFormatOf(used) || fromClock.contains(used); });
  values.erase(key);
  fromClock.erase(key);
  if (value)
    values[key] = *value;
  if (value && usedClock)
    fromClock.insert(key);
}

VariableValues Variables::computedFromClock() const {
  VariableValues computed;
  for (const std::string &name : fromClock)
    computed[name] = values.at(name);
  return computed;
}

void Variables::restoreClock(int64_t micros, const VariableValues &computed) {
  clockMicros = micros;
  for (const auto &[name, value] : computed)
    if (fromClock.contains(name))
      values[name] = value;
}

} // namespace mloadc
