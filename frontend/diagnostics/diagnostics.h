// Collects what is wrong with a script, so that one run can report it all.
//
//   diagnostics.error(Problem::UnknownLabel, name.range, fmt::format("no DML label named `{}`", name.text))
//       .suggest(name.text, labels);
//
// Messages start in lower case, quote code in backticks and say what was found; a hint says what to do.
#pragma once

#include "frontend/diagnostics/problems.h"
#include "frontend/diagnostics/source_range.h"
#include "runtime/support/error_code.h"
#include "runtime/support/nearest_name.h"
#include "runtime/support/warning.h"

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

enum class Severity : uint8_t { Error, Warning };

/// Columns count the bytes that do not continue a UTF-8 character.
inline bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

/// A place in a file, as the user typed it. Columns count characters from 1.
struct SourcePlace {
  std::string file;
  uint32_t line = 0; ///< 0 if there is no place
  uint32_t column = 0;
  uint32_t width = 1;
  std::string lineText;     ///< with any password hidden; only a part of a very long line
  uint32_t caretOffset = 0; ///< the bytes of `lineText` before the place

  /// `file:line:column`
  std::string text() const;
};

/// Leads from a range to what the user typed there.
class PlaceFinder {
public:
  virtual ~PlaceFinder() = default;
  virtual SourcePlace excerpt(SourceRange range) const = 0;
};

struct Diagnostic {
  Problem problem = Problem::Syntax;
  Severity severity = Severity::Error;
  std::string message;
  std::vector<std::string> hints;
  SourcePlace place;
  /// Set if Teradata's database would refuse the statement too. Outside a task that only sets &SYSRC.
  ErrorCode code = ErrorCode::None;
  int returnCode = 8;               ///< what the job ends with, if this error ends it
  std::string missingDatabase = {}; ///< with `missingTable`, see `missing`
  std::string missingTable = {};
  std::string neededVariable = {};            ///< see `Diagnostics::variableNeeded`
  std::optional<WarningKind> jobWarning = {}; ///< see `countsAs`

  Diagnostic &hint(std::string text);
  /// Adds "did you mean ...?" if one of `candidates` is near `name`.
  Diagnostic &suggest(std::string_view name, std::span<const std::string> candidates);
  /// Makes a warning one of the job's own, which is in its log and its report, in a built program too.
  Diagnostic &countsAs(WarningKind warningKind);
  /// Sets the code, and makes the return code 12.
  Diagnostic &refusedAs(ErrorCode errorCode);
  /// The cause is that this table has no definition: refused as NoSuchObject, unless there is no schema to ask.
  Diagnostic &missing(std::string database, std::string table);
};

class Diagnostics {
public:
  /// Without `sources`, no diagnostic has a place.
  explicit Diagnostics(const PlaceFinder *sources = nullptr) : sources(sources) {}

  /// The reference lasts as long as the diagnostic is here.
  Diagnostic &error(Problem problem, SourceRange range, std::string message);
  Diagnostic &warning(Problem problem, SourceRange range, std::string message);
  /// The error for a variable that is left to run time, where the compiler needs its value. `role` is what it gives.
  Diagnostic &variableNeeded(SourceRange range, const std::string &variable, std::string_view role);
  void add(Diagnostic diagnostic) { reported.push_back(std::move(diagnostic)); }

  /// Where a range without a place is reported: the statement being compiled.
  void setFallback(SourceRange range) { fallback = range; }

  size_t errorCount() const;
  bool hasErrors() const { return errorCount() > 0; }
  const std::deque<Diagnostic> &all() const { return reported; }
  /// Removes and gives all that were reported.
  std::vector<Diagnostic> take();

private:
  const PlaceFinder *sources;
  SourceRange fallback;
  std::deque<Diagnostic> reported;
};

/// `file:line:column: error: message`, the line, a caret and the hints, ending in a newline.
std::string renderDiagnostics(std::span<const Diagnostic> diagnostics);
/// Those that count as the job's warnings, each with its place and its hints in its message.
std::vector<JobWarning> jobWarningsOf(std::span<const Diagnostic> diagnostics);
/// A JSON array with an object for each.
std::string diagnosticsAsJson(std::span<const Diagnostic> diagnostics);

} // namespace mloadc
