#include "runtime/job/variables.h"

#include "runtime/job/clock.h"
#include "runtime/job/job.h"
#include "runtime/support/errors.h"
#include "runtime/support/text.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace mloadc {
namespace {

/// strftime's format for a date or time variable; null for any other name.
const char *clockFormatOf(std::string_view name) {
  static constexpr std::pair<std::string_view, const char *> formats[] = {
      {"SYSDATE", "%y/%m/%d"}, {"SYSDATE4", "%Y/%m/%d"}, {"SYSDAY", "%a"}, {"SYSTIME", "%H:%M:%S"}};
  for (const auto &[variable, format] : formats)
    if (variable == name)
      return format;
  return nullptr;
}

std::optional<uint64_t> targetCount(std::string_view stem, const TargetStatistics &target) {
  if (stem == "SYSINSCNT")
    return target.rows.inserts;
  if (stem == "SYSUPDCNT")
    return target.rows.updates;
  if (stem == "SYSDELCNT")
    return target.rows.deletes;
  if (stem == "SYSETCNT")
    return target.acquisitionErrorRows();
  if (stem == "SYSUVCNT")
    return target.rows.errorRows();
  return std::nullopt;
}

std::optional<uint64_t> importCount(std::string_view stem, const ImportStatistics &import) {
  if (stem == "SYSRCDCNT")
    return import.read;
  if (stem == "SYSAPLYCNT")
    return import.satisfied;
  if (stem == "SYSNOAPLYCNT")
    return import.notApplied;
  if (stem == "SYSRJCTCNT")
    return import.rejected;
  return std::nullopt;
}

/// Without a number, a count of rows is the first table's, and a count of records is the sum of all imports.
std::optional<uint64_t> countNamed(std::string_view name, const TaskStatistics &counts) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  size_t number = 0;
  std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
  if (number == 0 && stem != name)
    return std::nullopt;
  if (targetCount(stem, {})) {
    const size_t target = std::max<size_t>(number, 1) - 1;
    return target < counts.targets.size() ? targetCount(stem, counts.targets[target]) : 0;
  }
  std::optional<uint64_t> sum = importCount(stem, {});
  for (size_t import = 0; sum && import < counts.imports.size(); ++import)
    if (number == 0 || number == import + 1)
      *sum += *importCount(stem, counts.imports[import]);
  return sum;
}

std::string operatingSystemUser() {
  const passwd *entry = getpwuid(geteuid());
  return entry ? entry->pw_name : std::to_string(geteuid());
}

} // namespace

bool isSystemVariable(std::string_view name) {
  const std::string upper = upperCased(name);
  return upper == "SYSRC" || upper == "SYSOS" || upper == "SYSUSER" || upper == logonUserVariable ||
         clockFormatOf(upper) || countNamed(upper, {});
}

std::optional<std::string> Variables::systemValue(const std::string &name) const {
  if (name == "SYSRC")
    return std::to_string(latestSqlCode);
  if (name == "SYSOS")
    return "UNIX";
  if (name == "SYSUSER")
    return operatingSystemUser();
  if (name == logonUserVariable)
    return logonUser;
  if (name == "SYSJOBNAME")
    return localTimeText(clockMicros, "%Y%m%d_%H%M%S_") + operatingSystemUser();
  if (const char *format = clockFormatOf(name))
    return upperCased(localTimeText(clockMicros, format));
  if (const std::optional<uint64_t> count = countNamed(name, counts))
    return std::to_string(*count);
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
