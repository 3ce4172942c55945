#include "frontend/lower/transporter/operators.h"

#include "frontend/lower/transporter/connector.h"
#include "frontend/source/script_reader.h"
#include "runtime/script/splitter.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace mloadc::job {
namespace {

constexpr uint64_t maxInstances = 256;

constexpr std::pair<std::string_view, OperatorKind> operatorTypes[] = {
    {"LOAD", OperatorKind::Load},
    {"LOAD STANDALONE", OperatorKind::Load},
    {"UPDATE", OperatorKind::Update},
    {"UPDATE STANDALONE", OperatorKind::Update},
    {"STREAM", OperatorKind::Stream},
    {"INSERTER", OperatorKind::Inserter},
    {"DDL", OperatorKind::Ddl},
    {"EXPORT", OperatorKind::Export},
    {"SELECTOR", OperatorKind::Selector},
    {"DATACONNECTOR PRODUCER", OperatorKind::Reader},
    {"DATACONNECTOR CONSUMER", OperatorKind::Writer},
    {"OS COMMAND", OperatorKind::Command},
};

template <typename Definition> const Definition *findNamed(const std::vector<Definition> &all, std::string_view name) {
  const auto found = std::ranges::find_if(all, [&](const Definition &one) { return sameName(one.name.text, name); });
  return found == all.end() ? nullptr : &*found;
}

template <typename Definition> std::vector<std::string> namesOf(const std::vector<Definition> &all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), [](const Definition &one) { return one.name.text; });
  return names;
}

void reportUnknownKind(const ast::Name &kind, std::vector<std::string> known, std::string_view what,
                       Diagnostics &diagnostics) {
  constexpr std::string_view lacking =
      "ODBC MULTILOAD FASTLOAD FASTEXPORT PRODUCER CONSUMER FILTER SCHEMAMAPPER SCHEMAP";
  const std::string_view word = wordAt(kind.text, kind.text.starts_with('$') ? 1 : 0);
  if (const std::vector<Placeholder> variables = placeholdersIn(kind.text); !variables.empty())
    diagnostics.variableNeeded(kind.range, variables.front().variable, "an operator's name");
  else if (isOneOf(word, lacking))
    diagnostics.error(Problem::UnsupportedStatement, kind.range, fmt::format("mloadc has no {} operator", kind.text))
        .hint("have a program move the records through a file or a named pipe, and use the DataConnector for that");
  else
    diagnostics.error(Problem::UnknownOperator, kind.range, fmt::format("no {} named `{}`", what, kind.text))
        .suggest(kind.text, known);
}

std::optional<OperatorKind> kindOf(const ast::job::Operator &definition, Diagnostics &diagnostics) {
  std::vector<std::string> known;
  for (const auto &[name, kind] : operatorTypes) {
    if (name == definition.kind.text)
      return kind;
    known.emplace_back(name);
  }
  reportUnknownKind(definition.kind, known, "type of operator", diagnostics);
  return std::nullopt;
}

/// A wallet's key stands for a name that only Teradata's clients can look up.
std::string withoutWallet(const std::optional<ast::job::Text> &text) {
  return !text || lowerCased(text->text).starts_with("$tdwallet") ? "" : std::string(withoutOuterSpace(text->text));
}

void readLogon(Operator &use, const Attributes &attributes, const JobEnvironment &environment) {
  use.logon = {withoutWallet(attributes.lateText("TdpId")), withoutWallet(attributes.lateText("UserName"))};
  use.logon.passwordVariable = attributes.passwordVariable();
  if (environment.purpose == Purpose::Run)
    use.logon.password = withoutWallet(attributes.text("UserPassword"));
  if (const std::optional<uint64_t> hours = attributes.number("TenacityHours"))
    use.logon.tenacityHours = std::min<uint64_t>(*hours, 9999);
  if (const auto database = attributes.text("WorkingDatabase"))
    use.workingDatabase = unquoted(withoutOuterSpace(database->text));
  use.ansiDate = attributes.choice("DateForm", "integerDate ansiDate") == 1;
  use.unicodePassThrough = attributes.choice("UnicodePassThrough", "Off On No Yes").value_or(0) % 2 == 1;
}

void readErrorList(Operator &use, const Attributes &attributes) {
  for (const ast::job::Text &item : attributes.list("ErrorList"))
    for (size_t at = 0; (at = item.text.find_first_not_of(" ,", at)) != std::string::npos;) {
      uint16_t code = 0;
      const auto [end, fault] = std::from_chars(item.text.data() + at, item.text.data() + item.text.size(), code);
      if (fault != std::errc())
        return attributes.refuse(item, "ErrorList must hold the numbers of errors, such as '3807'");
      use.ignoredErrors.push_back(code);
      at = end - item.text.data();
    }
}

void readQuery(Operator &use, const Attributes &attributes, const JobEnvironment &environment) {
  const std::optional<ast::job::Text> text = attributes.text("SelectStmt");
  std::optional<std::vector<Sql>> statements = text ? parseSql(*text, environment) : std::nullopt;
  const auto isSelect = [](const Sql &sql) { return std::holds_alternative<ast::Query>(sql.tree.body); };
  if (!text)
    attributes.reportMissing("SelectStmt");
  else if (statements && (statements->empty() || !std::ranges::all_of(*statements, isSelect)))
    attributes.refuse(*text, "SelectStmt must be one or more SELECTs");
  else if (statements)
    use.queries = std::move(*statements);
}

void readLoad(Operator &use, const Attributes &attributes, const JobEnvironment &environment) {
  const auto tables = [&](std::string_view name) {
    std::vector<std::optional<ast::ObjectName>> names;
    for (const ast::job::Text &item : attributes.list(name))
      names.push_back(withoutOuterSpace(item.text).empty() ? std::nullopt : parseTableName(item, environment));
    return names;
  };
  for (std::optional<ast::ObjectName> &target : tables("TargetTable"))
    if (target)
      use.targets.push_back(std::move(*target));
  use.workTables = tables("WorkTable");
  use.firstErrorTables = tables(use.kind == OperatorKind::Stream ? "ErrorTable" : "ErrorTable1");
  use.secondErrorTables = tables("ErrorTable2");
  if (const auto names = tables("LogTable"); !names.empty())
    use.logTable = names.front();

  use.taskKind = use.kind == OperatorKind::Load     ? TaskKind::FastLoad
                 : use.kind != OperatorKind::Update ? TaskKind::TPump
                 : attributes.isYes("DeleteTask")   ? TaskKind::Delete
                                                    : TaskKind::Import;
  use.pauses = attributes.isYes("PauseAcq");
  TaskOptions &options = use.options;
  // The older utilities stop at their limit, and these operators only beyond it.
  const uint64_t errorLimit = attributes.number("ErrorLimit").value_or(0);
  options.errorLimit = errorLimit == 0 ? 0 : errorLimit + 1;
  options.maxSessions = std::min<uint64_t>(attributes.number("MaxSessions").value_or(0), INT16_MAX);
  options.statementsPerMinute = attributes.number("Rate").value_or(0);
  options.ampCheck = static_cast<AmpCheck>(attributes.choice("AmpCheck", "None Apply All").value_or(1));
  options.keepEmptyErrorTables = attributes.choice("DropErrorTable", "No Yes") == 0;
  options.appendErrors = attributes.isYes("AppendErrorTable");
  options.stopsAtBadRow = use.kind == OperatorKind::Inserter;
  for (const std::string_view name : {"DropLogTable", "DropWorkTable"})
    if (attributes.choice(name, "No Yes") == 0)
      environment.diagnostics.warning(Problem::IgnoredFeature, attributes.text(name).value().range,
                                      fmt::format("mloadc leaves no such table behind, whatever {} says", name));
}

void readSchema(Operator &use, const ast::job::OperatorUse &reference, const ast::job::Operator *definition,
                const ast::job::Job &job, Diagnostics &diagnostics) {
  // Only a string can name a table.
  const bool mayNameTable = reference.schema && !reference.schema->origins.empty();
  const std::optional<ast::Name> name = reference.schema ? ast::Name{reference.schema->text, reference.schema->range}
                                        : definition     ? definition->schema
                                                         : std::nullopt;
  if (!name)
    return;
  use.definedSchema = findNamed(job.schemas, name->text);
  if (!use.definedSchema && mayNameTable)
    use.schemaOfTable = {
        .name = *name, .source = reference.schema, .delimited = reference.delimited, .spelling = name->text};
  else if (!use.definedSchema)
    diagnostics.error(Problem::UnknownLayout, name->range, fmt::format("no schema named `{}`", name->text))
        .suggest(name->text, namesOf(job.schemas));
}

uint32_t instancesOf(const ast::job::OperatorUse &reference, JobEnvironment &environment) {
  if (!reference.instances)
    return 1;
  const ast::job::Text &text = *reference.instances;
  if (!text.unsetVariable.empty()) {
    environment.takenAsUnset.insert(upperCased(text.unsetVariable));
    return 1;
  }
  uint32_t count = 0;
  std::from_chars(text.text.data(), text.text.data() + text.text.size(), count);
  if ((count == 0 || count > maxInstances) && placeholdersIn(text.text).empty())
    environment.diagnostics.error(Problem::BadOption, text.range,
                                  fmt::format("an operator has from 1 to {} instances", maxInstances));
  return std::clamp<uint32_t>(count, 1, maxInstances);
}

/// Puts a field in the place of each `?`, and gives their number.
size_t nameMarkers(std::string &sql) {
  std::string named;
  size_t markers = 0;
  for (size_t at = 0; at < sql.size();) {
    const size_t end = std::max(enclosureAt(sql, at, false).end, at + 1);
    named += sql[at] == '?' ? fmt::format(":\"{}\"", nameOfMarker(markers++)) : sql.substr(at, end - at);
    at = end;
  }
  sql = std::move(named);
  return markers;
}

/// A variable within one of SQL's strings is a part of its spelling, in which a quote is written twice.
std::string withQuotedPlaceholders(std::string_view sql) {
  std::string marked;
  for (size_t at = 0; at < sql.size();) {
    const size_t end = std::max(enclosureAt(sql, at, false).end, at + 1);
    const std::string_view part = sql.substr(at, end - at);
    marked += sql[at] != '\'' ? std::string(part) : fillPlaceholders(part, [](std::string_view name) {
      return Placeholder{std::string(name), true}.text();
    });
    at = end;
  }
  return marked;
}

} // namespace

std::string nameOfMarker(size_t index) { return fmt::format("?{}", index + 1); }

std::optional<std::vector<Sql>> parseSql(const ast::job::Text &text, const JobEnvironment &environment,
                                         bool mayHaveMarkers) {
  if (!environment.requireValues(text))
    return std::nullopt;
  ParseRequest request = environment.requestFor(text);
  const uint32_t base = request.base;
  if (!text.unsetVariable.empty()) {
    environment.diagnostics.variableNeeded(text.range, text.unsetVariable, "a whole statement");
    return std::nullopt;
  }
  // The last semicolon may be left out. The line end closes a comment before it.
  const std::string closed = text.text + "\n;";
  std::vector<Sql> statements;
  for (std::optional<RawStatement> raw; (raw = splitStatement(closed, raw ? raw->whole.end : 0));) {
    std::string plain = withQuotedPlaceholders(withBlankComments(raw->body.in(closed), false));
    const size_t markers = mayHaveMarkers ? nameMarkers(plain) : 0;
    request.text = withoutOuterSpace(plain);
    request.base = base == 0 || markers != 0 ? 0 : base + raw->body.begin;
    if (raw->fault != SplitFault::None) {
      environment.diagnostics
          .error(Problem::Unterminated, text.range, "a quote or a comment in this SQL is never closed")
          .hint("within the string, each quote of the SQL is written twice");
      return std::nullopt;
    }
    if (request.text.empty())
      continue;
    std::optional<ast::Statement> tree = parseScriptStatement(request, environment.diagnostics);
    if (!tree)
      return std::nullopt;
    statements.push_back({std::move(*tree), std::string(request.text), markers});
  }
  return statements;
}

std::optional<ast::ObjectName> parseTableName(const ast::job::Text &text, const JobEnvironment &environment) {
  return environment.requireValues(text) ? parseObjectName(environment.requestFor(text), environment.diagnostics)
                                         : std::nullopt;
}

std::optional<Operator> resolveOperator(const ast::job::OperatorUse &reference, const ast::job::Job &job,
                                        JobEnvironment &environment) {
  Diagnostics &diagnostics = environment.diagnostics;
  const ast::job::Operator *definition = findNamed(job.operators, reference.name.text);
  const Template *source = definition ? nullptr : findTemplate(reference.name.text);
  if (!definition && !source) {
    reportUnknownKind(reference.name, reference.name.text.starts_with('$') ? templateNames() : namesOf(job.operators),
                      "operator", diagnostics);
    return std::nullopt;
  }
  const std::optional<OperatorKind> kind = source ? source->kind : kindOf(*definition, diagnostics);
  if (!kind)
    return std::nullopt;

  const size_t errorsBefore = diagnostics.errorCount();
  Operator use{{source ? std::string(source->name) : definition->name.text, reference.name.range},
               *kind,
               instancesOf(reference, environment)};
  Attributes attributes(environment, *kind, use.name);
  source ? attributes.setFromVariables(*source) : attributes.set(definition->attributes);
  attributes.set(reference.attributes);
  for (const auto &[name, value] : reference.attributes)
    if (!value)
      diagnostics.warning(Problem::IgnoredFeature, name.range,
                          fmt::format("{} has no effect without `=` and a value", name.text));
  readSchema(use, reference, definition, job, diagnostics);

  if (use.changesTables() || use.isQuery())
    readLogon(use, attributes, environment);
  if (use.isLoad()) {
    readLoad(use, attributes, environment);
  } else if (use.isQuery()) {
    readQuery(use, attributes, environment);
  } else if (*kind == OperatorKind::Ddl) {
    readErrorList(use, attributes);
  } else if (*kind == OperatorKind::Command) {
    use.command = attributes.text("OsCmd").value_or(ast::job::Text()).text;
    use.ignoresFailure = attributes.isYes("IgnoreError");
  } else {
    readConnector(use, attributes, environment);
  }
  const std::string shape =
      fmt::format("{} ({}) ", static_cast<int>(*kind), use.schema() ? use.schema()->spelling : "");
  use.identity = shape + attributes.identity(true);
  use.identityForAnyFile = shape + attributes.identity(false);
  use.isComplete = diagnostics.errorCount() == errorsBefore;
  return use;
}

} // namespace mloadc::job
