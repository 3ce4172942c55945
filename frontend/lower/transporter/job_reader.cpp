#include "frontend/lower/transporter/job_reader.h"

#include "frontend/lower/transporter/secrets.h"
#include "frontend/lower/transporter/transporter.h"
#include "frontend/source/substitution.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace mloadc::job {
namespace {

constexpr size_t maxIncludeDepth = 16;
constexpr size_t maxIncludedFiles = 1000;
constexpr size_t maxJoinedVariableBytes = size_t{64} << 10;

/// Unlike those of the older utilities, these comments do not nest. Gives `at` if none starts there, and `npos` if it
/// never ends.
size_t endOfComment(std::string_view text, size_t at) {
  if (text.substr(at, 2) == "--")
    return std::min(text.find('\n', at), text.size());
  if (text.substr(at, 2) != "/*")
    return at;
  const size_t closer = text.find("*/", at + 2);
  return closer == std::string_view::npos ? closer : closer + 2;
}

size_t nextToken(std::string_view text, size_t at) {
  for (at = skipBlanks(text, at); endOfComment(text, at) != at;)
    at = skipBlanks(text, std::min(endOfComment(text, at), text.size()));
  return at;
}

std::string spelled(const ast::job::Text &item) {
  if (!item.unsetVariable.empty())
    return "@" + item.unsetVariable;
  if (item.isNumber)
    return item.text;
  std::string quoted = "'";
  for (const char character : item.text)
    quoted.append(character == '\'' ? 2 : 1, character);
  return quoted + "'";
}

std::string spelled(const ast::job::Value &value) {
  std::string items;
  for (const ast::job::Text &item : value.items)
    items.append(items.empty() ? "" : ", ").append(spelled(item));
  return value.isArray ? "[" + items + "]" : items;
}

} // namespace

bool isJobScript(std::string_view bytes) {
  constexpr size_t longestOpening = size_t{1} << 20;
  const std::string text = plainText(std::string(bytes.substr(0, longestOpening)));
  // SETs and INCLUDEs may come first, and so may the character set.
  for (size_t at = nextToken(text, 0); at < text.size();) {
    const std::string_view first = wordAt(text, at);
    const size_t second = nextToken(text, at + first.size());
    const size_t third = nextToken(text, second + wordAt(text, second).size());
    if (sameName(first, "DEFINE"))
      return sameName(wordAt(text, second), "JOB") && text.substr(third, 1) != "(";
    if (sameName(first, "USING"))
      return isOneOf(wordAt(text, second), "CHARACTER CHAR") && sameName(wordAt(text, third), "SET");
    if (!isOneOf(first, "SET INCLUDE"))
      return false;
    for (at = second; at < text.size() && text[at] != ';' && !isOneOf(wordAt(text, at), "DEFINE USING");)
      at = std::max(enclosureAt(text, at, false).end, at + wordAt(text, at).size());
    at = nextToken(text, at + (text.substr(at, 1) == ";" ? 1 : 0));
  }
  return false;
}

const ast::job::Value *JobVariables::find(std::string_view name) {
  const std::string upper = upperCased(name);
  if (withholdsSecrets && isSecret(upper))
    return nullptr;
  for (const auto *values : {&given, &setByScript})
    if (const auto found = values->find(upper); found != values->end()) {
      used.insert(upper);
      return &found->second;
    }
  return nullptr;
}

bool JobVariables::isSecret(const std::string &upperName) const {
  return isNamedLikePassword(upperName) || secrets.contains(upperName);
}

/// A stretch of one file, on its way into the text.
struct JobReader::Piece {
  std::shared_ptr<const SourceFile> file;
  size_t begin = 0;
  size_t end = 0;
  std::string expanded = {};
  std::vector<Replacement> replacements = {};

  std::string_view rest() const { return std::string_view(file->text()).substr(end); }
  void copy(size_t bytes) {
    expanded += rest().substr(0, bytes);
    end += bytes;
  }
  void blank(size_t bytes) {
    expanded.append(bytes, ' ');
    end += bytes;
  }
  void replace(size_t bytes, std::string_view value) {
    replacements.push_back({{end - begin, end - begin + bytes}, {expanded.size(), expanded.size() + value.size()}});
    expanded += value;
    end += bytes;
  }
};

std::shared_ptr<const SourceFile> JobReader::openFile(const ScriptFile &file) {
  auto source = std::make_shared<SourceFile>(file.name, file.bytes);
  if (textOfTrial)
    textOfTrial->append(source->text()).append("\n");
  else
    source->hideOnly(findSecrets(source->text(), variables.secrets));
  return source;
}

void JobReader::beginText() {
  text.clear();
  base = sources.size();
}

size_t JobReader::flush(Piece &piece) {
  const size_t offset = text.size();
  sources.add(piece.file, piece.begin, piece.expanded.size(), std::move(piece.replacements));
  // The map leaves one number between two pieces.
  text.append(piece.expanded).append(" ");
  piece = {piece.file, piece.end, piece.end};
  return offset;
}

bool JobReader::fail(Problem problem, Piece &piece, std::string message, std::string hint) {
  flush(piece);
  const uint32_t position = sources.add(piece.file, piece.end, 1);
  Diagnostic &error = diagnostics.error(problem, {position, position + 1}, std::move(message));
  if (!hint.empty())
    error.hint(std::move(hint));
  return false;
}

/// A syntax error names the word that it found, which may be a password that lacks its quotes.
template <typename Parse> auto JobReader::parseHidingSecrets(size_t from, const Parse &parse) {
  Diagnostics found(&sources);
  const std::string_view part = std::string_view(text).substr(from, text.size() - from - 1);
  auto tree = parse(ParseRequest{part, Grammar::Transporter, static_cast<uint32_t>(base + from)}, found);
  for (Diagnostic &diagnostic : found.take()) {
    // The excerpt has the word at its caret, unless the word is hidden.
    constexpr std::string_view beforeWord = ", but found `";
    const std::string_view shown = std::string_view(diagnostic.place.lineText).substr(diagnostic.place.caretOffset);
    if (const size_t at = diagnostic.message.find(beforeWord); at != std::string::npos) {
      const std::string word = diagnostic.message.substr(at + beforeWord.size());
      if (!shown.starts_with(word.substr(0, word.rfind('`')))) {
        diagnostic.message.resize(at);
        diagnostic.hints.clear();
      }
    }
    diagnostics.add(std::move(diagnostic));
  }
  return tree;
}

void JobReader::takeVariable(Piece &piece) {
  const bool isBare = piece.rest().starts_with("@@");
  const std::string_view name = wordAt(piece.rest(), isBare ? 2 : 1);
  const size_t bytes = name.size() + (isBare ? 2 : 1);
  const ast::job::Value *value = variables.find(name);
  if (!value)
    piece.copy(bytes);
  else if (isBare && value->items.size() == 1 && value->items.front().unsetVariable.empty())
    piece.replace(bytes, value->items.front().text);
  else
    piece.replace(bytes, spelled(*value));
}

bool JobReader::takeToken(Piece &piece) {
  const std::string_view rest = piece.rest(), word = wordAt(rest, 0);
  if (text.size() + piece.expanded.size() > maxStatementBytes)
    return fail(Problem::PastLimit, piece,
                fmt::format("with its variables and included files, the job is past the limit of {} MiB",
                            maxStatementBytes >> 20));
  if (const size_t end = endOfComment(rest, 0); end != 0) {
    if (end == std::string_view::npos)
      return fail(Problem::Unterminated, piece, "this comment is never closed", "end it with `*/`");
    piece.blank(end);
  } else if (rest.front() == '\'' || rest.front() == '"') {
    const Enclosure quoted = enclosureAt(rest, 0, false);
    if (!quoted.closed)
      return fail(Problem::Unterminated, piece, "this quote is never closed",
                  "within quotes, the quote itself is written twice");
    piece.copy(quoted.end);
  } else if (rest.front() == '@') {
    takeVariable(piece);
  } else if (sameName(word, "$JOBID")) {
    const std::string &id = options.jobVariables.jobId;
    piece.replace(word.size(), id.empty() ? "@$JOBID" : spelled(ast::job::Text{id}));
  } else {
    piece.copy(std::max<size_t>(word.size(), 1));
  }
  return true;
}

// It ends at its semicolon or, where that was left out, at the next word.
bool JobReader::takeSet(Piece &piece) {
  piece.blank(3);
  flush(piece);
  for (bool inValue = false; !piece.rest().empty();) {
    const char next = piece.rest().front();
    if (inValue && (next == ')' || next == ';' || (isNameCharacter(next) && !isDigit(next) && next != '$')))
      break;
    inValue |= next == '=';
    if (!takeToken(piece))
      return false;
  }
  const size_t from = flush(piece);
  const auto assignments = parseHidingSecrets(from, parseJobVariables);
  std::fill(text.begin() + static_cast<ptrdiff_t>(from), text.end(), ' ');
  for (const ast::job::Attribute &assignment : assignments.value_or(std::vector<ast::job::Attribute>()))
    variables.setByScript[upperCased(assignment.name.text)] = *assignment.value;
  piece.blank(piece.rest().starts_with(';') ? 1 : 0);
  return assignments.has_value();
}

bool JobReader::takeInclude(Piece &piece, size_t depth) {
  const std::string_view rest = piece.rest();
  const size_t start = nextToken(rest, wordAt(rest, 0).size());
  const std::string_view variable = rest[start] == '@' ? wordAt(rest, start + 1) : "";
  const size_t end = rest[start] == '@' ? start + 1 + variable.size() : enclosureAt(rest, start, false).end;
  const ast::job::Value *value = variable.empty() ? nullptr : variables.find(variable);
  if (!variable.empty() && (!value || value->items.size() != 1))
    return fail(Problem::VariableWithoutValue, piece, fmt::format("the job variable `{}` names no file", variable));
  if (depth == maxIncludeDepth || ++includedFiles > maxIncludedFiles)
    return fail(
        Problem::PastLimit, piece,
        fmt::format("INCLUDE is past the limit of {} levels, or of {} files", maxIncludeDepth, maxIncludedFiles),
        "does a file include itself?");

  ScriptFile file{options.paths.resolve(value ? value->items.front().text : unquoted(TextSpan{start, end}.in(rest)))};
  if (std::error_code absent; textOfTrial && !std::filesystem::is_regular_file(file.name, absent)) {
    piece.blank(end); // a pipe can be read only once
    return true;
  }
  try {
    file.bytes = readSmallFile(file.name, maxStatementBytes);
  } catch (const JobError &error) {
    return fail(Problem::UnreadableFile, piece, error.what());
  }
  const size_t after = nextToken(rest, end);
  piece.blank(rest.substr(after, 1) == ";" ? after + 1 : end);
  flush(piece);
  return expand(openFile(file), depth + 1, false);
}

bool JobReader::expand(const std::shared_ptr<const SourceFile> &file, size_t depth, bool holdsVariables) {
  Piece piece{file};
  if (file->text().substr(0, 4).find('\0') != std::string::npos)
    return fail(Problem::UnreadableFile, piece, "this is not a text file: it has zero bytes",
                "if it is UTF-16, save it with a byte order mark, or say `-e UTF16`");
  while (!piece.rest().empty()) {
    const std::string_view rest = piece.rest(), word = wordAt(rest, 0);
    const bool mayBeDirective = !holdsVariables && isOneOf(word, "SET INCLUDE");
    const size_t second = mayBeDirective ? nextToken(rest, word.size()) : rest.size();
    const bool isSet = sameName(word, "SET") && !wordAt(rest, second).empty() &&
                       rest.substr(nextToken(rest, second + wordAt(rest, second).size()), 1) == "=";
    const bool isInclude = sameName(word, "INCLUDE") && rest.find_first_of("'\"@", second) == second;
    if (!(isSet ? takeSet(piece) : isInclude ? takeInclude(piece, depth) : takeToken(piece)))
      return false;
  }
  flush(piece);
  return true;
}

bool JobReader::readVariables() {
  if (!textOfTrial)
    variables.secrets = secretVariablesOf(options);
  for (const ScriptFile &file : options.jobVariables.files) {
    beginText();
    // A variable that the file uses gets its value below, when those before it in the file have theirs.
    const auto earlier = std::exchange(variables.given, {});
    const bool expanded = expand(openFile(file), 0, true);
    variables.given = earlier;
    const auto assignments = expanded ? parseHidingSecrets(0, parseJobVariables) : std::nullopt;
    if (!assignments)
      return false;
    for (ast::job::Attribute assignment : *assignments) {
      for (ast::job::Text &item : assignment.value->items)
        fillFromGiven(item);
      variables.given[upperCased(assignment.name.text)] = std::move(*assignment.value);
    }
  }
  for (const auto &[name, value] : options.jobVariables.defines)
    variables.given[upperCased(name)] = {{{value}}};
  return true;
}

void JobReader::fillFromGiven(ast::job::Text &item) const {
  if (placeholdersIn(item.text).empty())
    return;
  size_t added = 0;
  item.text = fillPlaceholders(item.text, [&](std::string_view name) {
    const auto found = variables.given.find(upperCased(name));
    const bool isText = found != variables.given.end() && found->second.items.size() == 1;
    // Past the limit it counts as having no value, which is refused where it is used.
    added += isText ? found->second.items.front().text.size() : 0;
    return isText && added <= maxJoinedVariableBytes ? found->second.items.front().text
                                                     : Placeholder{std::string(name)}.text();
  });
  item.origins.resize(1);
  if (placeholdersIn(item.text).empty())
    item.unsetVariable.clear();
}

std::set<std::string> JobReader::secretVariablesOf(const ScriptOptions &options) {
  SourceMap sources;
  Diagnostics ignored(&sources);
  JobReader trial(options, sources, ignored);
  trial.textOfTrial.emplace();
  // After an error it would not come to the later files.
  if (!trial.readVariables())
    for (const ScriptFile &file : options.jobVariables.files)
      trial.openFile(file);
  trial.beginText();
  trial.expand(trial.openFile(options.script), 0, false);
  std::set<std::string> secrets;
  findSecrets(*trial.textOfTrial, secrets);
  return secrets;
}

std::optional<ast::job::Job> JobReader::readJob() {
  if (!readVariables())
    return std::nullopt;
  beginText();
  return expand(openFile(options.script), 0, false) ? parseHidingSecrets(0, parseJob) : std::nullopt;
}

} // namespace mloadc::job
