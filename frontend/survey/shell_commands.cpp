#include "frontend/survey/shell_commands.h"

#include "frontend/survey/script_signs.h"
#include "runtime/support/small_file.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace mloadc {
namespace {

// How far their ends are sought. It keeps the search linear.
constexpr size_t longestSubstitution = 1 << 10;
constexpr size_t longestString = 16 << 10;
constexpr size_t deepestSubstitution = 4;

struct ShellToken {
  enum class Kind : uint8_t { Word, Pipe, Separator, Closer, Redirection, HereOperator };
  Kind kind = Kind::Word;
  TextSpan span;
  std::string text; ///< without its quotes
  char quote = 0;
};

/// Cuts one command line, with the lines that continue it, into tokens.
class CommandLexer {
public:
  /// `lastCommentEnd` is the offset of the last `*/`, or `npos`. It is given only if the text may be SQL.
  CommandLexer(std::string_view script, size_t begin, std::optional<size_t> lastCommentEnd = {})
      : script(script), at(begin), lastCommentEnd(lastCommentEnd) {}

  std::vector<ShellToken> tokens() {
    std::vector<ShellToken> found;
    while (at < script.size() && (script[at] != '\n' || goesOnAfter(found)) && found.size() <= maxShellLinesOrWords) {
      if (sees("\\\n"))
        at += 2;
      else if (isBlank(script[at]))
        ++at;
      else if (sees("#") || (lastCommentEnd && sees("--") && (found.empty() || found.back().text == ";")))
        at = lineEnd();
      else if (seesBlockComment())
        at = script.find("*/", at + 2) + 2;
      else if (sees("((") || sees("$(("))
        skipArithmetic();
      else
        found.push_back(token());
    }
    return found;
  }

  size_t nextLine() const { return std::min(at + 1, script.size()); }

  /// The text within each `$(...)` that is a part of a word.
  std::vector<TextSpan> substitutions;

private:
  bool goesOnAfter(const std::vector<ShellToken> &found) const {
    return !hasDocument && !found.empty() && found.back().kind == ShellToken::Kind::Pipe;
  }

  bool sees(std::string_view text) const { return script.substr(at).starts_with(text); }
  size_t lineEnd() const { return std::min(script.find('\n', at), script.size()); }

  /// A pattern of `case` may begin in the same way.
  bool seesBlockComment() const {
    const size_t last = lastCommentEnd.value_or(std::string_view::npos);
    return sees("/*") && last != std::string_view::npos && last >= at + 2 && !sees("/*)") && !sees("/*|");
  }

  /// There `<<` is a shift.
  void skipArithmetic() {
    while (at < script.size() && script[at] != '\n' && !sees("))"))
      ++at;
  }

  /// Of the command substitution that starts here, if it ends on this line and has no here-document.
  std::optional<TextSpan> substitutionHere() const {
    if (!sees("$(") && !sees("`"))
      return std::nullopt;
    const size_t opener = at + sees("$");
    const std::optional<size_t> end = afterBrackets(script, opener, longestSubstitution);
    if (!end)
      return std::nullopt;
    const TextSpan inner{opener + 1, *end - 1};
    if (inner.in(script).find('\n') != std::string_view::npos || inner.in(script).find("<<") != std::string_view::npos)
      return std::nullopt;
    return inner;
  }

  ShellToken token() {
    using enum ShellToken::Kind;
    static constexpr std::pair<std::string_view, ShellToken::Kind> operators[] = {
        {"<<<", Redirection}, {"<<-", HereOperator}, {"<<", HereOperator}, {">>", Redirection}, {"&>", Redirection},
        {">&", Redirection},  {"<&", Redirection},   {">", Redirection},   {"<", Redirection},  {"||", Separator},
        {"|&", Pipe},         {"|", Pipe},           {"&", Separator},     {";", Separator},    {"$(", Separator},
        {"(", Separator},     {"`", Separator},      {")", Closer}};
    if (substitutionHere())
      return word();
    for (const auto &[spelling, kind] : operators)
      if (sees(spelling)) {
        at += spelling.size();
        hasDocument |= kind == HereOperator;
        followsStrings &= kind == Redirection;
        return {kind, {at - spelling.size(), at}, std::string(spelling)};
      }
    return word();
  }

  ShellToken word() {
    ShellToken word{.span = {at, at}};
    for (char open = 0; at < script.size(); ++at) {
      const char symbol = script[at];
      if (symbol == '\n' &&
          !(open != 0 && followsStrings && script.substr(at, longestString).find(open) != std::string_view::npos))
        break;
      // Even between double quotes, a command begins here.
      if (open != '\'' && (sees("$(") || symbol == '`')) {
        const std::optional<TextSpan> inner = substitutionHere();
        if (!inner)
          break;
        substitutions.push_back(*inner);
        word.text += "$()";
        at = inner->end;
        continue;
      }
      if (open == 0 && (isBlank(symbol) || std::string_view("<>|&;()").find(symbol) != std::string_view::npos))
        break;
      if (open != '\'' && symbol == '\\' && at + 1 < script.size()) {
        if (script[++at] != '\n') {
          word.quote = '\\';
          word.text += script[at];
        }
      } else if (symbol == open) {
        open = 0;
      } else if (open == 0 && (symbol == '\'' || symbol == '"')) {
        open = word.quote = symbol;
      } else {
        word.text += symbol;
      }
    }
    word.span.end = at;
    followsStrings |= word.quote == 0 && isUtilityCommand(std::filesystem::path(word.text).filename().native());
    // In a text that may be prose, an apostrophe need not open a string.
    followsStrings |= word.quote == 0 && !lastCommentEnd &&
                      (word.text == "echo" || word.text == "printf" || (word.text == "print" && sees(" \"")));
    return word;
  }

  std::string_view script;
  size_t at;
  std::optional<size_t> lastCommentEnd;
  bool hasDocument = false;
  /// Only in the arguments of a utility, or of `echo` and its like, is a string followed beyond its line.
  bool followsStrings = false;
};

/// Whether a command's program is yet to come.
bool precedesProgram(const std::string &word) {
  return word.empty() || isDigit(word.front()) || word.starts_with('-') || word.find('=') != std::string::npos ||
         isOneOf(word, "! { COMMAND DO ELIF ELSE ENV EVAL EXEC IF NICE NOHUP THEN TIME TIMEOUT UNTIL WHILE");
}

class ShellReader {
public:
  ShellReader(std::string_view script, bool mayBeSql) : script(script) {
    if (mayBeSql)
      lastCommentEnd = script.rfind("*/");
    for (size_t start = 0; start < script.size(); start = lineAt(start).end + 1)
      lineStarts[markerIn(lineAt(start).in(script))].push_back(start);
  }

  ShellScript read() && {
    while (nextLine < script.size()) {
      CommandLexer lexer(script, nextLine, lastCommentEnd);
      const std::vector<ShellToken> tokens = lexer.tokens();
      nextLine = lexer.nextLine();
      takeCommands(tokens);
      takeSubstitutions(lexer, 1);
      if (isTooLong())
        return {.isTooLong = true};
    }
    markPartsOfFiles();
    return std::move(result);
  }

private:
  /// Once true it stays so, though a command may be dropped.
  bool isTooLong() {
    return result.isTooLong |= tokenCount > maxShellLinesOrWords || result.commands.size() > maxShellCommands;
  }

  TextSpan lineAt(size_t start) const { return {start, std::min(script.find('\n', start), script.size())}; }

  /// The end of a command substitution may follow the delimiter; so may that of a string, and the rest of its command.
  static std::string_view markerIn(std::string_view line) {
    line = withoutOuterSpace(line);
    if (const std::string_view word = wordAt(line, 0);
        !word.empty() && line.substr(word.size()).find_first_of("\"'") == 0)
      return word;
    return line.substr(0, line.find_last_not_of(")`\"") + 1);
  }

  void takeSubstitutions(const CommandLexer &outer, size_t depth) {
    for (const TextSpan inner : outer.substitutions) {
      if (isTooLong())
        return;
      CommandLexer lexer(script.substr(0, inner.end), inner.begin);
      takeCommands(lexer.tokens());
      if (depth < deepestSubstitution)
        takeSubstitutions(lexer, depth + 1);
    }
  }

  void takeCommands(const std::vector<ShellToken> &tokens) {
    using enum ShellToken::Kind;
    std::vector<ShellCommand> &commands = result.commands;
    size_t pipeline = commands.size(), openBrackets = 0;
    bool isSubstituted = false;
    tokenCount += tokens.size();
    commands.emplace_back();
    for (size_t index = 0; index < tokens.size() && !isTooLong(); ++index) {
      const ShellToken &token = tokens[index];
      const ShellToken *next = index + 1 < tokens.size() ? &tokens[index + 1] : nullptr;
      ShellCommand &command = commands.back();
      if (token.kind == Word) {
        if (!next || !isDescriptorOf(token, *next)) {
          (command.words.empty() && precedesProgram(token.text) ? command.prefix : command.words)
              .push_back({token.span, token.text});
        } else if (token.text != "0" && token.text != "1") {
          // It is not the command's input or output, but a here-document must still be passed.
          index += 2;
          if (ShellCommand other; index < tokens.size() && tokens[index].kind == Word)
            redirect(other, *next, tokens[index], isSubstituted);
        }
      } else if (token.kind == Redirection || token.kind == HereOperator) {
        if (next && next->kind == Word)
          redirect(command, token, tokens[++index], isSubstituted);
      } else {
        const bool definesFunction = token.text == "(" && next && next->kind == Closer;
        if (definesFunction || (token.kind == Closer && openBrackets == 0 && isCasePattern(pipeline)))
          commands.resize(pipeline);
        openBrackets += token.text.ends_with('(');
        openBrackets -= token.kind == Closer && openBrackets > 0;
        isSubstituted |= token.text == "$(" || token.text == "`";
        if (token.kind != Pipe) {
          dropEmptyCommand();
          pipeline = commands.size();
        }
        commands.emplace_back().readsPipe = token.kind == Pipe;
      }
    }
    dropEmptyCommand();
  }

  /// One in a pipeline stays, since it stands for a group in brackets.
  void dropEmptyCommand() {
    const auto isEmpty = [](const ShellCommand &one) {
      return one.prefix.empty() && one.words.empty() && !one.hasInput() && one.outputFile.empty();
    };
    if (!result.commands.empty() && isEmpty(result.commands.back()))
      result.commands.pop_back();
  }

  /// The 2 of `2>&1`, or the 0 of `0<<EOF`.
  static bool isDescriptorOf(const ShellToken &word, const ShellToken &next) {
    return (next.kind == ShellToken::Kind::Redirection || next.kind == ShellToken::Kind::HereOperator) &&
           next.span.begin == word.span.end && word.text.size() == 1 && isDigit(word.text.front());
  }

  bool isCasePattern(size_t pipeline) const {
    return std::all_of(result.commands.begin() + static_cast<ptrdiff_t>(pipeline), result.commands.end(),
                       [](const ShellCommand &one) {
                         return (one.words.size() <= 1 || one.program() == "case") && !one.document && !one.inputFile;
                       });
  }

  void redirect(ShellCommand &command, const ShellToken &how, const ShellToken &target, bool isSubstituted) {
    if (how.kind == ShellToken::Kind::HereOperator) {
      takeDocument(command,
                   {.opener = {how.span.begin, target.span.end},
                    .body = {nextLine, script.size()},
                    .delimiter = target.text,
                    .quote = target.quote,
                    .stripsTabs = how.text == "<<-"},
                   isSubstituted);
    } else if (how.text == "<") {
      command.inputFile = {target.span, target.text};
    } else if (how.text.starts_with('<')) {
      command.readsString = true;
    } else if (how.text != ">&") {
      command.outputFile = plainFileName(target.text);
      command.appends = how.text == ">>";
    }
  }

  void takeDocument(ShellCommand &command, HereDocument document, bool isSubstituted) {
    const bool hasEnd = findEnd(document, isSubstituted);
    if (command.isShell() && document.body.in(script).find("<<") != std::string_view::npos)
      return;
    // With nothing like an end, the `<<` may be in a string of several lines.
    if (hasEnd)
      nextLine = std::min(lineAt(document.body.end).end + 1, script.size());
    command.document = result.documents.size();
    result.documents.push_back(std::move(document));
  }

  void markPartsOfFiles() {
    std::set<std::string> appendedFiles;
    for (const ShellCommand &command : result.commands)
      if (command.appends)
        appendedFiles.insert(command.outputFile);
    std::optional<size_t> document;
    for (const ShellCommand &command : result.commands) {
      document = command.document || !command.readsPipe ? command.document : document;
      // What any other program writes there is its log.
      if (!isOneOf(command.program(), "CAT SED"))
        document.reset();
      if (document && appendedFiles.contains(command.outputFile))
        result.documents[*document].isPartOfFile = true;
    }
  }

  bool findEnd(HereDocument &document, bool isSubstituted) const {
    document.isUnclosed = true;
    const auto alike = lineStarts.find(markerIn(document.delimiter));
    if (alike == lineStarts.end())
      return false;
    auto line = std::ranges::lower_bound(alike->second, document.body.begin);
    if (line == alike->second.end())
      return false;
    // A line that only looks like the end may be SQL, as an indented END is. It is taken for a slip if no true end
    // comes before the next here-document.
    for (const size_t next = script.find("<<", *line); line != alike->second.end() && *line <= next; ++line) {
      document.body.end = *line;
      document.isUnclosed = !endsDocument(lineAt(*line).in(script), document, isSubstituted);
      if (!document.isUnclosed)
        break;
    }
    return true;
  }

  static bool endsDocument(std::string_view line, const HereDocument &document, bool isSubstituted) {
    while (document.stripsTabs && line.starts_with('\t'))
      line.remove_prefix(1);
    return line == document.delimiter ||
           (isSubstituted && line.starts_with(document.delimiter) && !isBlank(line[document.delimiter.size()]));
  }

  std::string_view script;
  std::map<std::string_view, std::vector<size_t>> lineStarts; ///< by `markerIn` of the line
  std::optional<size_t> lastCommentEnd;
  size_t nextLine = 0;
  size_t tokenCount = 0;
  ShellScript result;
};

} // namespace

std::string ShellCommand::program() const {
  return words.empty() ? "" : std::filesystem::path(words.front().text).filename().string();
}

ShellScript readShellScript(std::string_view script, bool mayBeSql) {
  if (static_cast<size_t>(std::ranges::count(script, '\n')) > maxShellLinesOrWords)
    return {.isTooLong = true};
  return ShellReader(script, mayBeSql).read();
}

std::optional<size_t> afterBrackets(std::string_view text, size_t at, size_t reach) {
  const char opener = text[at], closer = opener == '(' ? ')' : opener == '{' ? '}' : opener;
  for (size_t end = at + 1, depth = 1; end < std::min(text.size(), at + reach); ++end) {
    if (text[end] == closer && --depth == 0)
      return end + 1;
    depth += text[end] == opener;
  }
  return std::nullopt;
}

std::string plainFileName(std::string word) {
  std::erase_if(word, [](char symbol) { return symbol == '{' || symbol == '}'; });
  return word.starts_with("./") ? word.substr(2) : word;
}

} // namespace mloadc
