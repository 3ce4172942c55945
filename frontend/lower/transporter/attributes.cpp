#include "frontend/lower/transporter/attributes.h"

#include "frontend/lower/transporter/transporter.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <ranges>

namespace mloadc::job {
namespace {

using enum OperatorKind;

template <typename... Kinds> constexpr unsigned among(Kinds... kinds) {
  return ((1U << static_cast<unsigned>(kinds)) | ...);
}
constexpr unsigned queries = among(Export, Selector);
constexpr unsigned loads = among(Load, Update, Stream, Inserter);
constexpr unsigned connectors = among(Reader, Writer);
constexpr unsigned databaseOperators = queries | loads | among(Ddl);

enum class Effect : uint8_t {
  Rows,    ///< it decides which rows the job gives
  Setting, ///< it does not, or has no counterpart here
  Lacking, ///< it would, so any value but one that turns it off is refused
};

struct AttributeGroup {
  unsigned kinds;
  Effect effect;
  std::string_view names;
};

constexpr AttributeGroup attributeGroups[] = {
    {~0U, Effect::Setting, "PrivateLogName TraceLevel"},
    {databaseOperators, Effect::Setting,
     "TdpId UserName UserPassword LogonMech LogonMechData AccountId AcctId QueryBandSessInfo ConnectString RoleName "
     "LogSQL DataEncryption MaxSessions MinSessions TenacityHours TenacitySleep BufferSize BlockSize SpoolMode Pack "
     "PackMaximum ArraySupport TASMFastFail TreatDBSDownAsFatal ReplicationOverride"},
    {databaseOperators, Effect::Rows, "WorkingDatabase DateForm UnicodePassThrough"},
    {databaseOperators, Effect::Lacking, "TimeZoneSessInfo"},
    {loads, Effect::Rows, "TargetTable"},
    {loads, Effect::Setting, "LogTable ErrorLimit DropLogTable DropErrorTable CheckpointRowCount QueueErrorTable"},
    {among(Load, Update), Effect::Rows, "ErrorTable1 ErrorTable2"},
    {among(Load, Update), Effect::Setting, "PauseAcq DropWorkTable WildcardInsert"},
    {among(Update), Effect::Rows, "WorkTable DeleteTask"},
    {among(Update), Effect::Setting, "AmpCheck"},
    {among(Stream), Effect::Rows, "ErrorTable"},
    {among(Stream), Effect::Setting,
     "AppendErrorTable Rate Periodicity Buffers Robust MacroDatabase DropMacro OperatorCommandID"},
    {among(Ddl), Effect::Setting, "ErrorList"},
    {queries, Effect::Rows, "SelectStmt"},
    {queries, Effect::Setting, "MaxDecimalDigits ReportMode ReportModeOn"},
    {queries, Effect::Lacking, "OutLimit"},
    {connectors, Effect::Rows,
     "FileName DirectoryPath Format OpenMode TextDelimiter TextDelimiterHex EscapeTextDelimiter QuotedData "
     "OpenQuoteMark CloseQuoteMark EscapeQuoteDelimiter IndicatorMode TrimColumns TrimChar"},
    {connectors, Effect::Setting,
     "AccessModuleName AccessModuleInitStr IOBufferSize MultipleReaders RecordsPerBuffer MaxColumnsPerRow Timeout "
     "BufferSize EnableScan NamedPipeTimeOut RecordErrorVerbose"},
    {among(Reader), Effect::Setting, "ValidUTF8 ReplacementUTF8Char"},
    {among(Writer), Effect::Setting, "FileSizeMax"},
    {among(Reader), Effect::Rows, "SkipRows SkipRowsEveryFile FileList NullColumns"},
    {among(Reader), Effect::Setting,
     "AcceptExcessColumns AcceptMissingColumns TruncateColumnData RecordErrorFileName RowErrFileName"},
    {among(Reader), Effect::Lacking,
     "ArchiveDirectoryPath VigilStartTime VigilStopTime VigilElapsedTime VigilMaxFiles EndOfRecordDelimiter"},
    {among(Writer), Effect::Lacking, "AppendDelimiter WriteBOM"},
    {among(Command), Effect::Rows, "OsCmd"},
    {among(Command), Effect::Setting, "IgnoreError"},
};

/// Attributes that a job can do without, if it is told.
constexpr std::pair<std::string_view, std::string_view> notices[] = {
    {"ValidUTF8", "mloadc repairs no characters: a record with bytes that are not UTF-8 goes to the error table"},
    {"FileSizeMax", "mloadc does not split the file, whatever FileSizeMax says"},
};

/// Real jobs set these variables without any prefix.
constexpr std::string_view bareVariables =
    "TARGETTABLE LOGTABLE ERRORTABLE ERRORTABLE1 ERRORTABLE2 WORKTABLE SELECTSTMT DATEFORM MAXDECIMALDIGITS OSCMD";

constexpr Template templates[] = {
    {"$LOAD", Load, "Load Target"},
    {"$UPDATE", Update, "Update Target"},
    {"$DELETER", Update, "Deleter Target"},
    {"$STREAM", Stream, "Stream Target"},
    {"$INSERTER", Inserter, "Inserter Target"},
    {"$DDL", Ddl, "DDL Target"},
    {"$EXPORT", Export, "Export Source"},
    {"$SELECTOR", Selector, "Selector Source"},
    {"$FILE_READER", Reader, "FileReader DCP Source"},
    {"$DATACONNECTOR_PRODUCER", Reader, "DCP FileReader Source"},
    {"$FILE_WRITER", Writer, "FileWriter DCC Target"},
    {"$DATACONNECTOR_CONSUMER", Writer, "DCC FileWriter Target"},
    {"$OS_COMMAND", Command, "OSCommand"},
};

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(text, ' '))
    words.emplace_back(word.begin(), word.end());
  return words;
}

std::vector<std::string> attributesOf(OperatorKind kind) {
  std::vector<std::string> names;
  for (const AttributeGroup &group : attributeGroups)
    if ((group.kinds & among(kind)) != 0)
      std::ranges::move(wordsOf(group.names), std::back_inserter(names));
  return names;
}

std::optional<Effect> effectOf(OperatorKind kind, std::string_view name) {
  for (const AttributeGroup &group : attributeGroups)
    if ((group.kinds & among(kind)) != 0 && isOneOf(name, upperCased(group.names)))
      return group.effect;
  return std::nullopt;
}

bool isAttributeOfAnyOperator(std::string_view name) {
  return std::ranges::any_of(attributeGroups,
                             [&](const AttributeGroup &group) { return isOneOf(name, upperCased(group.names)); });
}

/// The first that has a value wins.
std::vector<std::string> variablesFor(const Template &source, const std::string &attribute) {
  std::vector<std::string> names = wordsOf(source.prefixes);
  if (isOneOf(attribute, bareVariables))
    names.emplace_back();
  for (std::string &name : names)
    name += attribute;
  return names;
}

const std::string &unsetVariableOf(const ast::job::Value &value) {
  static const std::string none;
  return value.items.size() == 1 ? value.items.front().unsetVariable : none;
}

} // namespace

bool JobEnvironment::requireValues(const ast::job::Text &text) const {
  const std::vector<Placeholder> missing = placeholdersIn(text.text);
  if (missing.empty() || purpose != Purpose::Run)
    return true;
  const std::string &name = missing.front().variable;
  diagnostics.error(Problem::VariableWithoutValue, text.range, fmt::format("the job variable `{}` has no value", name))
      .hint(fmt::format("give it one with SET, in a variables file, or with `-D {}=VALUE`", name));
  return false;
}

ParseRequest JobEnvironment::requestFor(const ast::job::Text &text) const {
  const uint32_t base = text.origins.empty() ? 0 : sources.addJoined(text.text.size() + 2, text.origins);
  diagnostics.setFallback(text.range);
  return {text.text, Grammar::Sql, base, rules.strict, rules.charset};
}

const Template *findTemplate(std::string_view name) {
  const auto *found = std::ranges::find_if(templates, [&](const Template &one) { return sameName(one.name, name); });
  return found == std::end(templates) ? nullptr : found;
}

std::vector<std::string> templateNames() {
  const auto names = templates | std::views::transform([](const Template &one) { return std::string(one.name); });
  return {names.begin(), names.end()};
}

std::vector<std::string> templateVariables() {
  std::vector<std::string> names;
  for (const Template &source : templates)
    for (const std::string &attribute : attributesOf(source.kind))
      std::ranges::move(variablesFor(source, attribute), std::back_inserter(names));
  return names;
}

void Attributes::store(std::string_view name, ast::job::Value value, SourceRange range) {
  if (!value.range.hasPlace())
    value.range = range;
  for (ast::job::Text &item : value.items)
    item.range = item.range.hasPlace() ? item.range : range;
  const bool isOff = value.items.empty() || !unsetVariableOf(value).empty() || value.items.front().text.empty() ||
                     isOneOf(value.items.front().text, "N NO NONE 0");
  if (effectOf(kind, name) == Effect::Lacking && !isOff)
    environment.diagnostics.error(Problem::UnsupportedStatement, range,
                                  fmt::format("mloadc does not support the attribute {}", name));
  for (const auto &[attribute, notice] : notices)
    if (sameName(name, attribute) && !isOff)
      environment.diagnostics.warning(Problem::IgnoredFeature, range, std::string(notice));
  values[upperCased(name)] = std::move(value);
}

void Attributes::setFromVariables(const Template &source) {
  origin = &source;
  for (const std::string &attribute : attributesOf(kind)) {
    for (const std::string &name : variablesFor(source, attribute)) {
      const std::string variable = upperCased(name);
      if (attribute == "UserPassword" && variableOfPassword.empty() && environment.variables.given.contains(variable))
        variableOfPassword = variable;
      if (const ast::job::Value *value = environment.variables.find(variable)) {
        store(attribute, *value, value->range.hasPlace() ? value->range : owner.range);
        break;
      }
      environment.takenAsUnset.insert(variable);
    }
  }
  if (source.name == "$DELETER")
    store("DeleteTask", {{{"Yes"}}}, owner.range);
}

void Attributes::set(const std::vector<ast::job::Attribute> &written) {
  for (const auto &[name, value] : written) {
    if (!value)
      continue;
    const std::string &unset = unsetVariableOf(*value);
    if (!effectOf(kind, name.text) && unset.empty())
      environment.diagnostics
          .warning(Problem::IgnoredFeature, name.range,
                   fmt::format("the attribute {} has no effect on the operator `{}`", name.text, owner.text))
          .suggest(name.text, isAttributeOfAnyOperator(name.text) ? std::vector<std::string>() : attributesOf(kind));
    else if (unset.empty() || !values.contains(upperCased(name.text)))
      store(name.text, *value, name.range);
    else
      environment.takenAsUnset.insert(upperCased(unset));
    if (sameName(name.text, "UserPassword") && !unset.empty())
      variableOfPassword = upperCased(unset);
  }
}

const ast::job::Value *Attributes::find(std::string_view name) const {
  const auto found = values.find(upperCased(name));
  if (found == values.end())
    return nullptr;
  const std::string &unset = unsetVariableOf(found->second);
  if (!unset.empty())
    environment.takenAsUnset.insert(upperCased(unset));
  return unset.empty() ? &found->second : nullptr;
}

std::vector<ast::job::Text> Attributes::list(std::string_view name) const {
  const ast::job::Value *value = find(name);
  std::vector<ast::job::Text> items = value ? value->items : std::vector<ast::job::Text>();
  for (ast::job::Text &item : items) {
    if (!item.unsetVariable.empty())
      environment.takenAsUnset.insert(upperCased(item.unsetVariable));
    if (!item.unsetVariable.empty() || !environment.requireValues(item))
      item.text.clear();
  }
  return items;
}

std::optional<ast::job::Text> Attributes::text(std::string_view name) const {
  const std::vector<ast::job::Text> items = list(name);
  if (items.size() > 1)
    refuse(items[1], fmt::format("{} takes one value here, and not a list", name));
  return items.empty() || items.front().text.empty() ? std::nullopt : std::optional(items.front());
}

std::optional<ast::job::Text> Attributes::lateText(std::string_view name) const {
  const auto found = values.find(upperCased(name));
  if (environment.purpose != Purpose::Run && found != values.end() && !unsetVariableOf(found->second).empty())
    return found->second.items.front();
  return text(name);
}

std::optional<uint64_t> Attributes::number(std::string_view name) const {
  const std::optional<ast::job::Text> value = text(name);
  if (!value)
    return std::nullopt;
  const std::string_view digits = withoutOuterSpace(value->text);
  uint64_t number = 0;
  if (const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
      fault == std::errc() && end == digits.end() && number <= INT64_MAX)
    return number;
  refuse(*value, fmt::format("{} must be a whole number, from 0", name));
  return std::nullopt;
}

std::optional<size_t> Attributes::choice(std::string_view name, std::string_view choices) const {
  const std::optional<ast::job::Text> value = text(name);
  if (!value)
    return std::nullopt;
  const std::string_view given = withoutOuterSpace(value->text);
  const std::string_view wanted = sameName(given, "Y") ? "Yes" : sameName(given, "N") ? "No" : given;
  const std::vector<std::string> words = wordsOf(choices);
  std::string list;
  for (size_t index = 0; index < words.size(); ++index) {
    if (sameName(words[index], wanted))
      return index;
    list += fmt::format("{}'{}'", index == 0 ? "" : index + 1 < words.size() ? ", " : " or ", words[index]);
  }
  refuse(*value, fmt::format("{} must be {}", name, list));
  return std::nullopt;
}

void Attributes::refuse(const ast::job::Text &value, std::string message) const {
  if (const std::vector<Placeholder> variables = placeholdersIn(value.text); !variables.empty())
    environment.diagnostics.variableNeeded(value.range, variables.front().variable, "this attribute");
  else
    environment.diagnostics.error(Problem::BadOption, value.range, std::move(message));
}

void Attributes::reportMissing(std::string_view name) const {
  const auto found = values.find(upperCased(name));
  std::string variable = found != values.end() ? unsetVariableOf(found->second) : "";
  if (variable.empty() && origin)
    variable = (isOneOf(name, bareVariables) ? "" : wordsOf(origin->prefixes).back()) + std::string(name);
  Diagnostic &error = environment.diagnostics.error(
      Problem::IncompleteTask, owner.range, fmt::format("the operator `{}` needs the attribute {}", owner.text, name));
  error.neededVariable = variable;
  if (!variable.empty())
    error.hint(
        fmt::format("give the job variable {} a value, or name the file that does with --job-variables", variable));
}

std::string Attributes::passwordVariable() const {
  if (!variableOfPassword.empty())
    return variableOfPassword;
  return (queries & among(kind)) != 0 ? "SOURCEUSERPASSWORD" : "TARGETUSERPASSWORD";
}

std::string Attributes::identity(bool withFileName) const {
  std::string identity;
  for (const auto &[name, value] : values)
    for (const ast::job::Text &item : value.items)
      if (effectOf(kind, name) == Effect::Rows && (withFileName || !isOneOf(name, "FILENAME DIRECTORYPATH")) &&
          (item.unsetVariable.empty() || (name == "FILENAME" && environment.purpose != Purpose::Run)))
        identity += fmt::format("{}='{}';", name, item.text);
  return identity;
}

} // namespace mloadc::job
