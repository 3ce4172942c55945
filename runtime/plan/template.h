// Placeholders for variables whose values a built program learns only when it runs.
//
// `build` substitutes such a variable by a placeholder, which the lexer takes as part of a name, a path or a
// string, so that it ends up in the strings of a step.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

/// A variable's text by its name, in any letter case; nothing if it is undefined.
using VariableLookup = std::function<std::optional<std::string>(std::string_view name)>;

/// Whether a variable's name may hold it.
bool isVariableCharacter(char c);

/// A placeholder is `placeholderStart`, letters, digits and `_$#`, and `placeholderEnd`. Scripts may hold neither.
inline constexpr char placeholderStart = '\x01';
inline constexpr char placeholderEnd = '\x02';

/// The variable that stands for the logon's user, where the logon is read at run time.
inline constexpr std::string_view logonUserVariable = "SYSLOGONUSER";

struct Placeholder {
  std::string variable;
  bool quoted = false; ///< in a string or comment, where an undefined variable stays as it was written
  bool swallowedPeriod = false;

  std::string text() const;
};

/// Those in `text`, in order.
std::vector<Placeholder> placeholdersIn(std::string_view text);

/// Throws a JobError that names an undefined variable.
std::string fillPlaceholders(std::string_view text, const VariableLookup &variables);

/// The same for what the lexer has already taken out of its quotes: a doubled apostrophe in the value of a quoted
/// placeholder stands for one, as it would have in the script, and a single one is refused.
std::string fillValue(std::string_view text, const VariableLookup &variables);

} // namespace mloadc
