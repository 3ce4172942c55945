#include "frontend/lower/dialect.h"

#include "frontend/lower/script_input.h"
#include "frontend/lower/transporter/transporter.h"
#include "runtime/plan/bteq_command.h"
#include "runtime/script/bteq_splitter.h"

#include <charconv>

namespace mloadc {

static bool isOnlyBteqs(const StatementHead &head, std::string_view text) {
  const std::string_view operand = wordAt(text, text.find_first_not_of(" \t(", head.afterFirst));
  if (isOneOf(head.first, "IF QUIT EXIT"))
    return isOneOf(operand, bteq::statusNames);
  if (head.first == "IMPORT")
    return isOneOf(operand, "DATA INDICDATA REPORT VARTEXT");
  const std::string &name = head.first == "SET" ? head.second : head.first;
  const bool setsVariable = head.first == "SET" && upperCased(text).find(" TO ") != std::string::npos;
  return head.dotted && !setsVariable &&
         (isOneOf(name, "GOTO LABEL REMARK REPEAT ELSEIF EXPORT ERRORLEVEL") ||
          (bteq::findSetting(name) && !isOneOf(name, "SESSIONS LOGMECH NOTIFY")));
}

/// SQL with a dotted QUIT, and no LOGTABLE anywhere, could not run as anything else.
static bool isBteqScript(const ScriptOptions &options) {
  ScriptInput input(options, Grammar::Bteq, traitsOf(Utility::Bteq).splitting);
  bool hasOwnCommand = false, quits = false, hasSql = false, runsFile = false;
  while (const std::optional<ScriptStatement> statement = input.reader.next({})) {
    const StatementHead head = statementHead(statement->text, 0);
    if (isOneOf(head.first, "LOGTABLE DEFINE") || (head.first == "BEGIN" && head.second != "TRANSACTION"))
      return false;
    hasOwnCommand |= isOnlyBteqs(head, statement->text);
    quits |= head.dotted && isOneOf(head.first, "QUIT EXIT");
    hasSql |= isOneOf(head.first, "SELECT SEL INSERT INS UPDATE UPD MERGE CALL");
    runsFile |= head.first == "RUN";
    if (head.first == "RUN")
      input.lookInto(*statement);
    input.diagnostics.take();
  }
  return hasOwnCommand || (quits && hasSql && !runsFile);
}

bool isJob(const ScriptOptions &options) {
  return options.utility ? options.utility == Utility::Transporter : job::isJobScript(options.script.bytes);
}

Utility utilityOf(const ScriptOptions &options) {
  if (options.utility)
    return *options.utility;
  if (isJob(options))
    return Utility::Transporter;
  if (isBteqScript(options))
    return Utility::Bteq;
  // FastLoad's way of splitting also finds the first words of the other utilities' commands.
  ScriptInput input(options, Grammar::FastLoad, traitsOf(Utility::FastLoad).splitting);
  bool hasMultiLoadCommand = false, hasPlainLogon = false;
  while (const std::optional<ScriptStatement> statement = input.reader.next({})) {
    const StatementHead head = statementHead(statement->text, 0);
    if (head.first == "BEGIN" && head.second == "EXPORT")
      return Utility::FastExport;
    if (head.first == "BEGIN" && isOneOf(head.second, "LOADING LOAD MLOAD IMPORT DELETE"))
      return head.second == "LOADING" ? Utility::FastLoad : head.second == "LOAD" ? Utility::TPump : Utility::MultiLoad;
    hasMultiLoadCommand |= isOneOf(head.first, "LOGTABLE LAYOUT IF");
    hasPlainLogon |= head.isLogon() && !head.dotted;
    if (!hasMultiLoadCommand && (isOneOf(head.first, "DEFINE DEF SESSIONS ERRLIMIT RECORD") ||
                                 (head.first == "SET" && head.second == "RECORD")))
      return Utility::FastLoad;
    if (head.first == "RUN")
      input.lookInto(*statement);
    input.diagnostics.take();
  }
  return hasPlainLogon && !hasMultiLoadCommand ? Utility::FastLoad : Utility::MultiLoad;
}

std::optional<unsigned> statedTenacityOf(const ScriptOptions &options, Utility utility) {
  constexpr std::string_view keyword = "TENACITY";
  if (traitsOf(utility).takesQueries)
    return std::nullopt;
  ScriptInput input(options, traitsOf(utility).grammar, traitsOf(utility).splitting);
  while (const std::optional<ScriptStatement> statement = input.reader.next({})) {
    input.diagnostics.take();
    const std::string text = upperCased(statement->text);
    const size_t at = isOneOf(statement->firstWord, "BEGIN TENACITY") ? text.rfind(keyword) : std::string::npos;
    if (at == std::string::npos)
      continue;
    const std::string_view number = wordAt(text, skipBlanks(text, at + keyword.size()));
    unsigned hours = 0;
    if (std::from_chars(number.begin(), number.end(), hours).ec == std::errc() && isBlank(text[at + keyword.size()]))
      return hours;
  }
  return std::nullopt;
}

} // namespace mloadc
