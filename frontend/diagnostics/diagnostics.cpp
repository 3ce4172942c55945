#include "frontend/diagnostics/diagnostics.h"

#include "runtime/plan/template.h"
#include "runtime/script/system_variables.h"
#include "runtime/support/errors.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace mloadc {
namespace {

/// Messages show a placeholder as the variable that the user wrote.
std::string withVariableNames(std::string text) {
  if (text.find(placeholderStart) == std::string::npos)
    return text;
  return fillPlaceholders(text, [](std::string_view name) { return "&" + std::string(name); });
}

const char *severityName(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

/// Tabs are kept, so that the caret lines up however wide they are.
std::string caretLine(const SourcePlace &place) {
  std::string line;
  for (const char byte : std::string_view(place.lineText).substr(0, place.caretOffset))
    if (startsCharacter(byte))
      line += byte == '\t' ? '\t' : ' ';
  return line + '^' + std::string(place.width - 1, '~');
}

} // namespace

std::string_view problemName(Problem problem) {
#define MLOADC_PROBLEM_NAME(enumerator, name) name,
  static constexpr std::string_view names[] = {MLOADC_PROBLEMS(MLOADC_PROBLEM_NAME)};
#undef MLOADC_PROBLEM_NAME
  return names[static_cast<size_t>(problem)];
}

std::string SourcePlace::text() const { return line == 0 ? file : fmt::format("{}:{}:{}", file, line, column); }

Diagnostic &Diagnostic::hint(std::string text) {
  hints.push_back(withVariableNames(std::move(text)));
  return *this;
}

Diagnostic &Diagnostic::suggest(std::string_view name, std::span<const std::string> candidates) {
  if (const std::optional<std::string> nearest = nearestName(name, candidates))
    hint(fmt::format("did you mean `{}`?", *nearest));
  return *this;
}

Diagnostic &Diagnostic::countsAs(WarningKind warningKind) {
  jobWarning = warningKind;
  return *this;
}

Diagnostic &Diagnostic::refusedAs(ErrorCode errorCode) {
  code = errorCode;
  returnCode = FatalError;
  return *this;
}

Diagnostic &Diagnostic::missing(std::string database, std::string table) {
  missingDatabase = std::move(database);
  missingTable = std::move(table);
  return refusedAs(ErrorCode::NoSuchObject);
}

Diagnostic &Diagnostics::error(Problem problem, SourceRange range, std::string message) {
  Diagnostic &diagnostic = reported.emplace_back();
  diagnostic.problem = problem;
  diagnostic.message = withVariableNames(std::move(message));
  if (sources)
    diagnostic.place = sources->excerpt(range.hasPlace() ? range : fallback);
  return diagnostic;
}

Diagnostic &Diagnostics::warning(Problem problem, SourceRange range, std::string message) {
  Diagnostic &diagnostic = error(problem, range, std::move(message));
  diagnostic.severity = Severity::Warning;
  diagnostic.returnCode = Success;
  return diagnostic;
}

Diagnostic &Diagnostics::variableNeeded(SourceRange range, const std::string &variable, std::string_view role) {
  Diagnostic &diagnostic =
      error(Problem::VariableWithoutValue, range,
            fmt::format("`&{}` has no value yet, but {} shapes the compiled code", variable, role));
  diagnostic.neededVariable = variable;
  if (isSystemVariable(variable))
    return diagnostic.hint("only a running job knows it: use `mloadc run`, or a variable of your own with -D");
  return diagnostic.hint(fmt::format("give it now, with `-D {}=VALUE`", variable));
}

size_t Diagnostics::errorCount() const { return std::ranges::count(reported, Severity::Error, &Diagnostic::severity); }

std::vector<Diagnostic> Diagnostics::take() {
  std::vector<Diagnostic> taken(std::make_move_iterator(reported.begin()), std::make_move_iterator(reported.end()));
  reported.clear();
  return taken;
}

std::string renderDiagnostics(std::span<const Diagnostic> diagnostics) {
  std::string text;
  for (const Diagnostic &diagnostic : diagnostics) {
    const SourcePlace &place = diagnostic.place;
    if (!place.file.empty())
      text += place.text() + ": ";
    text += fmt::format("{}: {}", severityName(diagnostic.severity), diagnostic.message);
    if (diagnostic.code != ErrorCode::None)
      text += fmt::format(" [{}]", static_cast<int>(diagnostic.code));
    text += '\n';
    if (place.line != 0) {
      const std::string number = fmt::format("{:4}", place.line);
      text += fmt::format("{} | {}\n{:{}} | {}\n", number, place.lineText, "", number.size(), caretLine(place));
    }
    for (const std::string &hint : diagnostic.hints)
      text += fmt::format("hint: {}\n", hint);
  }
  return text;
}

std::vector<JobWarning> jobWarningsOf(std::span<const Diagnostic> diagnostics) {
  std::vector<JobWarning> warnings;
  for (const Diagnostic &diagnostic : diagnostics) {
    if (!diagnostic.jobWarning)
      continue;
    const std::string place = diagnostic.place.text();
    std::string message = place.empty() ? diagnostic.message : place + ": " + diagnostic.message;
    for (const std::string &hint : diagnostic.hints)
      message += "; " + hint;
    warnings.push_back({std::string(warningName(*diagnostic.jobWarning)), std::move(message)});
  }
  return warnings;
}

std::string diagnosticsAsJson(std::span<const Diagnostic> diagnostics) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Diagnostic &diagnostic : diagnostics) {
    Json &entry = list.emplace_back(Json::object());
    entry["severity"] = severityName(diagnostic.severity);
    entry["kind"] = problemName(diagnostic.problem);
    entry["file"] = diagnostic.place.file;
    entry["line"] = diagnostic.place.line;
    entry["column"] = diagnostic.place.column;
    entry["message"] = diagnostic.message;
    entry["hints"] = diagnostic.hints;
    entry["code"] = diagnostic.code == ErrorCode::None ? Json() : Json(static_cast<int>(diagnostic.code));
  }
  return list.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace mloadc
