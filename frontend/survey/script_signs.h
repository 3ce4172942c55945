// Tells what a text is by its look. It must know a script that has errors, so nothing here parses.
#pragma once

#include "runtime/plan/utility.h"
#include "runtime/script/characters.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mloadc {

/// It begins with a command or with SQL, as prose, a log and a program do not.
bool opensLikeScript(std::string_view text);
/// It opens like a script, and has a command that only Teradata's utilities have. Plain SQL is no script.
bool looksLikeScript(std::string_view text);
/// It logs on and does nothing else.
bool isLogonFile(std::string_view text);
/// Anywhere in it, as in a string of another language, there is a command of a job. A utility's log does not count.
bool mentionsJob(std::string_view text);

/// It begins with `name =`, and has no command of a utility.
bool isListOfVariables(std::string_view text);

/// LOGON, or a RUN that may bring one.
bool hasLogonCommand(std::string_view text);
/// One that BTEQ lacks, and that MultiLoad, FastLoad, TPump or FastExport has.
bool hasLoadCommand(std::string_view text);
/// The files that its RUN commands name, or a TPT job's INCLUDEs.
std::vector<std::string> filesRunBy(std::string_view text);

/// For a command such as `fexp`, or a utility's name, in any letter case.
std::optional<Utility> utilityNamed(std::string_view word);
/// `bteq`, `tdload` or another program that runs a job.
bool isUtilityCommand(std::string_view word);

struct CommandMention {
  TextSpan span;
  /// It has a pipe before it, or an option or a `<` after it, or it is a string by itself.
  bool looksLikeCall = false;
};
/// The places where a text names such a program, in any letter case, but for those in a line that is a comment.
std::vector<CommandMention> utilityCommandsIn(std::string_view text);

} // namespace mloadc
