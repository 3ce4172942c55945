#include "frontend/survey/here_documents.h"

#include "runtime/support/small_file.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <span>

namespace mloadc {
namespace {

/// A longer pipeline is no job's. The bound keeps a line with very many here-documents linear.
constexpr size_t mostTokensOfPipeline = 256;

struct ShellToken {
  enum class Kind : uint8_t { Word, Pipe, Separator, Redirection, HereOperator };
  Kind kind = Kind::Word;
  TextSpan span;
  std::string text; ///< without its quotes
  char quote = 0;
};

/// Cuts one command line, with the lines that continue it, into tokens.
class CommandLexer {
public:
  CommandLexer(std::string_view script, size_t begin) : script(script), at(begin) {}

  std::vector<ShellToken> tokens() {
    std::vector<ShellToken> found;
    while (at < script.size() && script[at] != '\n') {
      if (sees("\\\n"))
        at += 2;
      else if (isBlank(script[at]))
        ++at;
      else if (sees("#"))
        at = lineEnd();
      else if (sees("((") || sees("$(("))
        skipArithmetic();
      else
        found.push_back(token());
    }
    return found;
  }

  size_t nextLine() const { return std::min(at + 1, script.size()); }

private:
  bool sees(std::string_view text) const { return script.substr(at).starts_with(text); }
  size_t lineEnd() const { return std::min(script.find('\n', at), script.size()); }

  /// There `<<` is a shift.
  void skipArithmetic() {
    while (at < script.size() && script[at] != '\n' && !sees("))"))
      ++at;
  }

  ShellToken token() {
    using enum ShellToken::Kind;
    static constexpr std::pair<std::string_view, ShellToken::Kind> operators[] = {
        {"<<<", Redirection}, {"<<-", HereOperator}, {"<<", HereOperator}, {">>", Redirection}, {"&>", Redirection},
        {">&", Redirection},  {"<&", Redirection},   {">", Redirection},   {"<", Redirection},  {"||", Separator},
        {"|&", Pipe},         {"|", Pipe},           {"&", Separator},     {";", Separator},    {"$(", Separator},
        {"(", Separator},     {"`", Separator},      {")", Word}};
    for (const auto &[spelling, kind] : operators)
      if (sees(spelling)) {
        at += spelling.size();
        return {kind, {at - spelling.size(), at}, std::string(spelling)};
      }
    return word();
  }

  ShellToken word() {
    ShellToken word{.span = {at, at}};
    for (char open = 0; at < script.size() && script[at] != '\n'; ++at) {
      const char symbol = script[at];
      // Even between double quotes, a command begins here.
      if (open != '\'' && (sees("$(") || symbol == '`'))
        break;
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
    return word;
  }

  std::string_view script;
  size_t at;
};

/// Whether a command's program is yet to come.
bool precedesProgram(const std::string &word) {
  return word.empty() || isDigit(word.front()) || word.starts_with('-') || word.find('=') != std::string::npos ||
         isOneOf(word, "! { COMMAND DO ELIF ELSE ENV EVAL EXEC IF NICE NOHUP THEN TIME TIMEOUT UNTIL WHILE");
}

class HereDocumentFinder {
public:
  explicit HereDocumentFinder(std::string_view script) : script(script) {
    for (size_t start = 0; start < script.size(); start = lineAt(start).end + 1)
      lineStarts[markerIn(lineAt(start).in(script))].push_back(start);
  }

  std::vector<HereDocument> find() && {
    for (size_t at = 0; at < script.size();) {
      CommandLexer lexer(script, at);
      const std::vector<ShellToken> tokens = lexer.tokens();
      at = lexer.nextLine();
      for (size_t index = 0; index + 1 < tokens.size(); ++index) {
        if (tokens[index + 1].kind != ShellToken::Kind::Word)
          continue;
        if (tokens[index].kind == ShellToken::Kind::HereOperator)
          at = takeDocument(tokens, index, at);
        else if (tokens[index].kind == ShellToken::Kind::Redirection && tokens[index].text == ">>")
          appendedFiles.insert(plainFileName(tokens[index + 1].text));
      }
    }
    for (size_t index = 0; index < documents.size(); ++index)
      documents[index].isPartOfFile = !outputFiles[index].empty() && appendedFiles.contains(outputFiles[index]);
    return std::move(documents);
  }

private:
  TextSpan lineAt(size_t start) const { return {start, std::min(script.find('\n', start), script.size())}; }

  /// The end of a command substitution may follow the delimiter.
  static std::string_view markerIn(std::string_view line) {
    line = withoutOuterSpace(line);
    return line.substr(0, line.find_last_not_of(")`\"") + 1);
  }

  /// `$job` and `${job}` are one file.
  static std::string plainFileName(std::string word) {
    std::erase_if(word, [](char symbol) { return symbol == '{' || symbol == '}'; });
    return word;
  }

  /// Gives where the script goes on.
  size_t takeDocument(const std::vector<ShellToken> &tokens, size_t index, size_t bodyStart) {
    const ShellToken &delimiter = tokens[index + 1];
    HereDocument document{.opener = {tokens[index].span.begin, delimiter.span.end},
                          .body = {bodyStart, script.size()},
                          .delimiter = delimiter.text,
                          .quote = delimiter.quote,
                          .stripsTabs = tokens[index].text == "<<-"};
    const std::string outputFile = readPipeline(tokens, index, document);
    const auto before = std::span(tokens).first(index).last(std::min(index, mostTokensOfPipeline));
    const bool hasEnd = findEnd(document, std::ranges::any_of(before, [](const ShellToken &token) {
                                  return token.text == "$(" || token.text == "`";
                                }));
    const size_t next = std::min(lineAt(document.body.end).end + 1, script.size());
    const bool feedsShell = std::ranges::any_of(document.pipeline, [](const std::vector<std::string> &words) {
      return isOneOf(std::filesystem::path(words.front()).filename().string(), "BASH KSH SH SSH SU SUDO");
    });
    if (feedsShell && document.body.in(script).find("<<") != std::string_view::npos)
      return bodyStart;
    documents.push_back(std::move(document));
    outputFiles.push_back(outputFile);
    // With nothing like an end, the `<<` may be in a string of several lines.
    return hasEnd ? next : bodyStart;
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

  /// Gives the file that the pipeline's output goes to, if it names one.
  static std::string readPipeline(const std::vector<ShellToken> &tokens, size_t opener, HereDocument &document) {
    using enum ShellToken::Kind;
    size_t first = opener;
    while (first > 0 && opener - first < mostTokensOfPipeline && tokens[first - 1].kind != Separator &&
           tokens[first - 1].kind != Pipe)
      --first;
    const size_t last = std::min(tokens.size(), opener + mostTokensOfPipeline);
    std::string outputFile;
    bool hasProgram = false;
    for (size_t index = first; index < last && tokens[index].kind != Separator; ++index) {
      const ShellToken &token = tokens[index];
      if (token.kind == Pipe) {
        hasProgram = false;
      } else if (token.kind != Word) {
        const bool isOfErrors = index > 0 && tokens[index - 1].text == "2";
        if (++index < last && (token.text == ">" || token.text == ">>") && !isOfErrors)
          outputFile = plainFileName(tokens[index].text);
      } else if (hasProgram) {
        document.pipeline.back().push_back(token.text);
      } else if (!precedesProgram(token.text)) {
        document.pipeline.push_back({token.text});
        hasProgram = true;
      }
    }
    // What any other program writes there is its log.
    const bool copies = !document.pipeline.empty() && isOneOf(document.pipeline.back().front(), "CAT SED");
    return copies ? outputFile : "";
  }

  std::string_view script;
  std::map<std::string_view, std::vector<size_t>> lineStarts; ///< by `markerIn` of the line
  std::vector<HereDocument> documents;
  std::vector<std::string> outputFiles; ///< of each document
  std::set<std::string> appendedFiles;
};

} // namespace

std::vector<HereDocument> findHereDocuments(std::string_view script) {
  if (script.find("<<") == std::string_view::npos)
    return {};
  return HereDocumentFinder(script).find();
}

} // namespace mloadc
