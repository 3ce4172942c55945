#include "frontend/lower/dialect.h"

#include "frontend/lower/script_input.h"
#include "frontend/lower/transporter/transporter.h"
#include "runtime/plan/bteq_command.h"
#include "runtime/script/bteq_splitter.h"

#include <charconv>
#include <filesystem>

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

namespace {

/// What a script has, when it is read in BTEQ's way.
struct BteqSigns {
  bool hasLoadCommand = false; ///< then the others are false
  bool hasOwnCommand = false;
  bool quits = false;
  bool hasSql = false;
  bool hasDml = false;
  bool runsFile = false;
  bool mayGetLogTable = false; ///< from a RUN FILE that cannot be read yet, or that the script may write first

  /// SQL with a dotted QUIT, and no LOGTABLE anywhere, could not run as anything else.
  bool decide() const { return hasOwnCommand || (quits && hasDml && !runsFile); }
};

} // namespace

static BteqSigns bteqSignsOf(const ScriptOptions &options) {
  ScriptInput input(options, Grammar::Bteq, traitsOf(Utility::Bteq).splitting);
  BteqSigns signs;
  bool hasRunShell = false;
  while (const std::optional<ScriptStatement> statement = input.reader.next({})) {
    const StatementHead head = statementHead(statement->text, 0);
    if (isOneOf(head.first, "LOGTABLE DEFINE") || (head.first == "BEGIN" && head.second != "TRANSACTION"))
      return {.hasLoadCommand = true};
    signs.hasOwnCommand |= isOnlyBteqs(head, statement->text);
    signs.quits |= head.dotted && isOneOf(head.first, "QUIT EXIT");
    signs.hasDml |= isOneOf(head.first, "SELECT SEL INSERT INS UPDATE UPD MERGE CALL");
    signs.hasSql |= signs.hasDml || isOneOf(head.first, "ALTER COLLECT CREATE CT DEL DELETE DROP EXEC EXECUTE HELP "
                                                        "RENAME REPLACE SHOW USING WITH");
    hasRunShell |= head.first == "SYSTEM";
    if (head.first == "RUN") {
      const size_t depth = input.reader.depth();
      input.lookInto(*statement);
      signs.runsFile = true;
      signs.mayGetLogTable |= hasRunShell || input.reader.depth() <= depth;
    }
    input.diagnostics.take();
  }
  return signs;
}

static std::optional<Utility> utilityByName(const ScriptOptions &options) {
  const std::string extension = upperCased(std::filesystem::path(options.script.name).extension().string());
  if (isOneOf(extension, ".BTEQ .BTQ"))
    return Utility::Bteq;
  return isOneOf(extension, ".FASTLOAD .FLOAD") ? std::optional(Utility::FastLoad) : std::nullopt;
}

bool mayBeBteqScript(const ScriptOptions &options) {
  const BteqSigns signs = bteqSignsOf(options);
  return !signs.hasLoadCommand && (signs.quits || utilityByName(options) == Utility::Bteq);
}

bool isJob(const ScriptOptions &options) {
  return options.utility ? options.utility == Utility::Transporter : job::isJobScript(options.script.bytes);
}

Utility utilityOf(const ScriptOptions &options) {
  if (options.utility)
    return *options.utility;
  if (isJob(options))
    return Utility::Transporter;
  const BteqSigns signs = bteqSignsOf(options);
  if (signs.decide())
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
  if (hasMultiLoadCommand)
    return Utility::MultiLoad;
  if (hasPlainLogon)
    return Utility::FastLoad;
  // MultiLoad runs no SQL without a LOGTABLE.
  if (!signs.hasSql || signs.mayGetLogTable)
    return Utility::MultiLoad;
  return utilityByName(options).value_or(signs.quits && signs.hasDml ? Utility::Bteq : Utility::MultiLoad);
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
