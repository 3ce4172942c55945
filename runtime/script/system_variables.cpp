#include "runtime/script/system_variables.h"

#include "runtime/plan/template.h"
#include "runtime/support/text.h"

#include <charconv>

#include <pwd.h>
#include <unistd.h>

namespace mloadc {

std::optional<CountVariable> findCountVariable(std::string_view name) {
  static constexpr std::pair<std::string_view, CountVariable::Kind> stems[] = {
      {"SYSINSCNT", CountVariable::Inserts},          {"SYSUPDCNT", CountVariable::Updates},
      {"SYSDELCNT", CountVariable::Deletes},          {"SYSETCNT", CountVariable::AcquisitionErrors},
      {"SYSUVCNT", CountVariable::ApplicationErrors}, {"SYSRCDCNT", CountVariable::Read},
      {"SYSAPLYCNT", CountVariable::Applied},         {"SYSNOAPLYCNT", CountVariable::NotApplied},
      {"SYSRJCTCNT", CountVariable::Rejected}};
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  size_t number = 0;
  std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
  if (number == 0 && stem != name)
    return std::nullopt;
  for (const auto &[known, kind] : stems)
    if (known == stem)
      return CountVariable{kind, number};
  return std::nullopt;
}

const char *clockFormatOf(std::string_view name) {
  static constexpr std::pair<std::string_view, const char *> formats[] = {
      {"SYSDATE", "%y/%m/%d"}, {"SYSDATE4", "%Y/%m/%d"}, {"SYSDAY", "%a"}, {"SYSTIME", "%H:%M:%S"}};
  for (const auto &[variable, format] : formats)
    if (variable == name)
      return format;
  return nullptr;
}

std::string loginName() {
  const passwd *entry = getpwuid(geteuid());
  return entry ? entry->pw_name : std::to_string(geteuid());
}

std::string jobIdOf(std::string_view jobName) { return std::string(jobName) + "-" + std::to_string(getpid()); }

bool isSystemVariable(std::string_view name) {
  const std::string upper = upperCased(name);
  return upper == "SYSRC" || upper == "SYSOS" || upper == "SYSUSER" || upper == logonUserVariable ||
         clockFormatOf(upper) || findCountVariable(upper);
}

} // namespace mloadc
