#include "frontend/lower/script_input.h"

#include "runtime/script/characters.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>

#include <filesystem>

namespace mloadc {
namespace {

constexpr size_t maxRunFileDepth = 16;
constexpr size_t maxRunFiles = 10'000;
constexpr size_t maxRunFileBytes = size_t{64} << 20;

void withholdEcho(ScriptStatement &statement) {
  statement.written = statement.substituted = statement.identity = "...";
}

/// Rewords those after the first `kept`, since they may quote the statement.
void withholdMessages(Diagnostics &diagnostics, size_t kept) {
  for (Diagnostic &diagnostic : diagnostics.take()) {
    if (diagnostics.all().size() >= kept && diagnostic.neededVariable.empty()) {
      diagnostic.message = "this is no command or SQL statement, and is not shown, since it may be a password";
      diagnostic.hints = {
          "a logon is one command, `.LOGON system/user,password;`, and a password with a `;` needs double quotes"};
    }
    diagnostics.add(std::move(diagnostic));
  }
}

} // namespace

ScriptInput::ScriptInput(const ScriptOptions &options, Grammar grammar, SplittingRules splitting)
    : reader(sources, diagnostics, splitting), prompt(options.prompt), paths(options.paths), grammar(grammar),
      rules(options.rules) {
  reader.allowsPlaceholders = options.hasOpenVariables;
  reader.open(options.script.name, options.script.bytes);
  if (!options.firstCommand.empty())
    reader.open(nameOfFirstCommand(options.utility), options.firstCommand);
}

std::optional<ScriptStatement> ScriptInput::nextSource(const VariableResolver &variables) {
  std::optional<ScriptStatement> source = reader.next(variables);
  for (std::optional<std::string> typed; !source && prompt && (typed = prompt()); source = reader.next(variables))
    reader.open("<terminal>", std::move(*typed));
  return source;
}

std::optional<ParsedStatement> ScriptInput::passNext() {
  std::optional<ScriptStatement> source = nextSource({});
  if (!source)
    return std::nullopt;
  ParsedStatement statement{std::move(*source)};
  if (isOneOf(statement.source.firstWord, "LABEL IF ELSEIF ELSE ENDIF"))
    statement.tree = parseScriptStatement({statement.source.text, grammar, statement.source.range.begin}, diagnostics);
  else
    diagnostics.take();
  if (!statement.tree && sources.beginsInPassword(statement.source.range))
    withholdEcho(statement.source);
  return statement;
}

std::optional<ParsedStatement> ScriptInput::next(const VariableResolver &variables) {
  const size_t reportedBefore = diagnostics.all().size();
  std::optional<ScriptStatement> source = nextSource(variables);
  if (!source)
    return std::nullopt;
  diagnostics.setFallback(source->range);
  ParsedStatement statement{std::move(*source)};
  const std::string &text = statement.source.text;
  if (!statement.source.faulty && !withoutOuterSpace(text).empty()) {
    statement.tree =
        parseScriptStatement({text, grammar, statement.source.range.begin, rules.strict, rules.charset}, diagnostics);
    statement.source.faulty = !statement.tree;
  }
  if (!statement.tree && sources.beginsInPassword(statement.source.range)) {
    withholdEcho(statement.source);
    withholdMessages(diagnostics, reportedBefore);
  }
  return statement;
}

std::optional<ScriptFile> ScriptInput::read(const ast::RunFile &command) {
  try {
    std::string path = pathOf(command);
    std::string bytes = readSmallFile(path, maxRunFileBytes);
    return ScriptFile{std::move(path), std::move(bytes)};
  } catch (const JobError &error) {
    diagnostics.error(Problem::UnreadableFile, command.file.range, error.what()).returnCode = error.returnCode;
    return std::nullopt;
  }
}

void ScriptInput::include(const ast::RunFile &command, ScriptFile file) {
  // BTEQ never comes back to a file that runs another.
  if (grammar == Grammar::Bteq && reader.depth() > 1)
    reader.leaveFile();
  // Empty lines take the place of those that are skipped, so that the others keep their numbers.
  size_t skippedBytes = 0, skippedLines = 0;
  for (; skippedLines < command.skippedLines && skippedBytes < file.bytes.size(); ++skippedLines)
    skippedBytes = std::min(file.bytes.find('\n', skippedBytes), file.bytes.size() - 1) + 1;
  file.bytes.replace(0, skippedBytes, skippedLines, '\n');
  if (reader.depth() > maxRunFileDepth)
    diagnostics
        .error(Problem::PastLimit, command.file.range,
               fmt::format("RUN FILE nests deeper than the limit of {}", maxRunFileDepth))
        .hint("does a file run itself?");
  else if (++includedFiles > maxRunFiles)
    diagnostics.error(Problem::PastLimit, command.file.range,
                      fmt::format("a job is limited to {} RUN FILE commands", maxRunFiles));
  else
    return reader.open(std::move(file.name), std::move(file.bytes), command.ignored, true);
  reader.close();
}

void ScriptInput::lookInto(const ScriptStatement &run) {
  const std::optional<ast::Statement> tree = parseScriptStatement({run.text, grammar}, diagnostics);
  const auto *command = tree ? std::get_if<ast::RunFile>(&tree->body) : nullptr;
  std::error_code ignored;
  if (command && std::filesystem::is_regular_file(pathOf(*command), ignored))
    if (std::optional<ScriptFile> file = read(*command))
      include(*command, std::move(*file));
}

} // namespace mloadc
