#include "frontend/script/dialect.h"

#include "frontend/script/script_input.h"

#include <filesystem>

namespace mloadc {
namespace {

/// A pipe must not be read twice, so only a plain file is looked into.
void lookInto(ScriptInput &input, const ScriptStatement &statement) {
  const std::optional<ast::Statement> tree =
      parseScriptStatement({statement.text, Grammar::FastLoad}, input.diagnostics);
  const auto *command = tree ? std::get_if<ast::RunFile>(&tree->body) : nullptr;
  std::error_code ignored;
  if (command && std::filesystem::is_regular_file(input.pathOf(*command), ignored))
    if (std::optional<ScriptFile> file = input.read(*command))
      input.include(*command, std::move(*file));
}

} // namespace

Utility utilityOf(const ScriptOptions &options) {
  if (options.utility)
    return *options.utility;
  // FastLoad's way of splitting also finds the first words of the other utilities' commands.
  ScriptInput input(options, Grammar::FastLoad);
  bool hasMultiLoadCommand = false, hasPlainLogon = false;
  while (const std::optional<ScriptStatement> statement = input.reader.next({})) {
    const StatementHead head = statementHead(statement->text, 0);
    if (head.first == "BEGIN" && isOneOf(head.second, "LOADING LOAD MLOAD IMPORT DELETE"))
      return head.second == "LOADING" ? Utility::FastLoad : head.second == "LOAD" ? Utility::TPump : Utility::MultiLoad;
    hasMultiLoadCommand |= isOneOf(head.first, "LOGTABLE LAYOUT IF");
    hasPlainLogon |= head.isLogon() && !head.dotted;
    if (!hasMultiLoadCommand && (isOneOf(head.first, "DEFINE DEF SESSIONS ERRLIMIT RECORD") ||
                                 (head.first == "SET" && head.second == "RECORD")))
      return Utility::FastLoad;
    if (head.first == "RUN")
      lookInto(input, *statement);
    input.diagnostics.take();
  }
  return hasPlainLogon && !hasMultiLoadCommand ? Utility::FastLoad : Utility::MultiLoad;
}

} // namespace mloadc
