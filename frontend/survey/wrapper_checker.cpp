#include "frontend/survey/wrapper_checker.h"

#include "frontend/survey/script_signs.h"
#include "frontend/survey/secrecy.h"
#include "frontend/survey/utility_calls.h"
#include "runtime/script/bteq_splitter.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"
#include "runtime/values/charset.h"

#include <fmt/format.h>

#include <algorithm>

namespace mloadc {
namespace {

constexpr std::string_view missingTools[] = {"tlogview", "twbkill", "twbstat"};

/// Anywhere, and in any letter case, as in `$BTEQ_BIN`.
bool namesAnyTool(std::string_view text) {
  const std::string lower = lowerCased(text);
  const auto isNamed = [&](std::string_view name) { return !name.empty() && lower.find(name) != std::string::npos; };
  return isNamed("tdload") || std::ranges::any_of(allUtilities(), isNamed, &UtilityTraits::command) ||
         std::ranges::any_of(missingTools, isNamed);
}

std::string withoutCommentLines(std::string_view text) {
  std::string kept;
  for (const std::string &line : linesOf(text))
    if (!withoutOuterSpace(line).starts_with('#'))
      kept += line + '\n';
  return kept;
}

/// A file that a command names.
struct SoughtFile {
  std::optional<ScriptFile> found = {};
  std::string obstacle = {};
  std::string remedy = {};
};

class WrapperChecker {
public:
  WrapperChecker(const SurveyedFile &file, const SourceFile &source, ScriptChecker &checker)
      : file(file), source(source), text(source.text()), checker(checker),
        shell(readShellScript(text, !file.isProgram(text))), isChecked(shell.documents.size()) {}

  FileOutcome check(bool seemsScript) && {
    if (shell.isTooLong)
      return seemsScript || (!file.root && !file.isProgram(text)) ? FileOutcome() : tooLongToRead();
    if (seemsScript && looksLikeScript(textOutside([&](size_t index) { return !shell.documents[index].isUnclosed; })))
      return {};
    const bool followsFiles = !seemsScript && !isInOtherLanguage();
    for (const UtilityCall &call : findUtilityCalls(shell, !file.isProgram(text)))
      if ((followsFiles || !call.script.documents.empty()) && call.offset < unclosedFrom)
        checkCall(call);
    checkOtherDocuments();
    if (seemsScript && outcome.scripts.empty())
      return {};
    if (isInOtherLanguage())
      noteCallsInOtherLanguage();
    else if (file.isProgram(text))
      noteMissingTools();
    outcome.isWrapper = !outcome.scripts.empty() || !outcome.remarks.empty();
    if (outcome.isWrapper && !outcome.hasUnexaminedJob &&
        mentionsJob(withoutCommentLines(textOutside([&](size_t index) { return isChecked[index]; }))))
      outcome.noteJobAmongText(source.name());

    std::ranges::stable_sort(outcome.scripts, {}, &CheckedScript::line);
    std::ranges::stable_sort(outcome.remarks, {}, [](const Diagnostic &remark) { return remark.place.line; });
    return std::move(outcome);
  }

private:
  FileOutcome tooLongToRead() const {
    FileOutcome unread{.isWrapper = true};
    unread.noteUnexaminedJob({.file = source.name()},
                             fmt::format("this is not checked: it has more than {} commands, or {} lines or words",
                                         maxShellCommands, maxShellLinesOrWords),
                             "if it has jobs, save each by itself, and check that");
    return unread;
  }

  bool interpreterIs(std::string_view name) const {
    return text.starts_with("#!") && text.substr(0, text.find('\n')).find(name) != std::string_view::npos;
  }
  bool isPerl() const { return isOneOf(file.extension(), "PL PM") || interpreterIs("perl"); }
  bool isInOtherLanguage() const {
    return isPerl() || isOneOf(file.extension(), "BAT CMD PS1 PY") || interpreterIs("python") || interpreterIs("ruby");
  }

  /// Only the command's name is shown, since any of its arguments may be a password.
  SourcePlace placeOfCommand(size_t offset, std::string_view command) const {
    SourcePlace place = source.place(offset);
    place.lineText = fmt::format("{} ...", command);
    place.width = std::max<size_t>(command.size(), 1);
    return place;
  }

  void noteUnchecked(size_t offset, std::string_view command,
                     std::string_view obstacle = "it is made as the wrapper runs",
                     std::string remedy = "save the job by itself, and check that") {
    outcome.noteUnexaminedJob(placeOfCommand(offset, command),
                              fmt::format("the job of this {} cannot be checked: {}",
                                          command.empty() ? "command" : fmt::format("`{}`", command), obstacle),
                              std::move(remedy));
  }

  // Calls

  void checkCall(const UtilityCall &call) {
    if (call.command == "tdload")
      return noteUnchecked(call.offset, call.command, "it comes from options, which `check` does not read",
                           "try the command on a store made for the trial");
    std::vector<size_t> documents = call.script.documents;
    std::erase_if(documents, [&](size_t index) { return !isWholeText(shell.documents[index]); });
    const SoughtFile script = call.script.file ? seek(*call.script.file) : SoughtFile();
    if (!script.obstacle.empty())
      return noteUnchecked(call.offset, call.command, script.obstacle, script.remedy);
    if (documents.empty() && !script.found)
      return noteUnchecked(call.offset, call.command);

    std::vector<Diagnostic> ofCall;
    ScriptSetting setting = settingOf(call, ofCall);
    const auto add = [&](CheckedScript checked) {
      checked.findings.insert(checked.findings.begin(), ofCall.begin(), ofCall.end());
      outcome.scripts.push_back(std::move(checked));
    };
    for (const size_t document : documents)
      add(checkDocument(document, setting));
    if (!script.found)
      return;
    std::ranges::copy(SurveyedFile{script.found->name, file.root}.nearbyFolders(), std::back_inserter(setting.folders));
    add(checker.check(*script.found, setting));
    CheckedScript &checked = outcome.scripts.back();
    checked.line = setting.call.line;
    checked.caller = fmt::format("{}:{}", source.name(), setting.call.line);
    checked.callIdentity = identityOf(checked, setting);
  }

  /// Two calls are one job if they give one file the same variables, and the same is found.
  static std::string identityOf(const CheckedScript &checked, const ScriptSetting &setting) {
    std::error_code absent;
    std::string identity = std::filesystem::canonical(checked.file, absent);
    for (const GivenText &given : setting.jobVariables)
      identity += '\n' + given.file.bytes;
    for (const Diagnostic &finding : checked.findings)
      identity += '\n' + finding.place.text() + finding.message;
    return identity;
  }

  std::shared_ptr<const ExpandedText> expand(const ShellWord &word) const {
    return std::make_shared<ExpandedText>(
        source, word.span, ExpansionRules{.expansion = Expansion::Word, .values = checker.options.variables});
  }

  /// `findings` gains the faults of the command itself.
  ScriptSetting settingOf(const UtilityCall &call, std::vector<Diagnostic> &findings) const {
    ScriptSetting setting{.utility = utilityNamed(call.command),
                          .folders = file.nearbyFolders(),
                          .call = placeOfCommand(call.offset, call.command)};
    if (call.script.isAltered)
      findings.push_back(warningAt(setting.call, Problem::UnreadableFile,
                                   "the wrapper adds to this job or edits it, and that is not checked",
                                   "save the whole job by itself, and check that"));
    if (setting.utility == Utility::Transporter)
      addJobVariables(call, setting, findings);
    else if (setting.utility)
      addOptions(call, *setting.utility, setting, findings);
    return setting;
  }

  /// Removes the words of a command such as `.LOGON $LOGON`, if there is one, and gives them as one.
  std::vector<ShellWord> takeBteqCommand(std::vector<ShellWord> &arguments) const {
    const auto first =
        std::ranges::find_if(arguments, [&](const ShellWord &word) { return beginsBteqCommand(expand(word)->text()); });
    if (first == arguments.end())
      return {};
    const auto isLast = [&](const ShellWord &word, const ShellWord &next) {
      return next.text.starts_with('-') ||
             TextSpan{word.span.end, next.span.begin}.in(text).find_first_of("<>") != std::string_view::npos;
    };
    const auto last = std::min(std::adjacent_find(first, arguments.end(), isLast), arguments.end() - 1);
    const TextSpan whole{first->span.begin, last->span.end};
    arguments.erase(first, last + 1);
    return {{.span = whole}};
  }

  void addOptions(const UtilityCall &call, Utility utility, ScriptSetting &setting,
                  std::vector<Diagnostic> &findings) const {
    for (const ShellWord &name : call.valuesOf("-c"))
      setting.charset = findCharset(expand(name)->text());
    if (setting.charset)
      setting.charset->named = true;
    std::vector<ShellWord> arguments = call.arguments;
    for (const ShellWord &command : utility == Utility::Bteq ? takeBteqCommand(arguments) : call.valuesOf("-r")) {
      const auto expansion = expand(command);
      setting.firstCommand = {{nameOfFirstCommand(utility), expansion->text()}, expansion};
    }
    if (!call.isDirect)
      return;

    // Nothing is known of an open argument, or of the option whose value it may be.
    std::vector<std::string> known{call.command};
    setting.isWholeJob = !call.script.isAltered;
    for (const ShellWord &argument : arguments) {
      std::string word = expand(argument)->text();
      std::ranges::replace(word, '`', '\'');
      const bool isOpen = !placeholdersIn(word).empty();
      // The shell splits a value that has no quotes.
      const bool maySplit = argument.text == argument.span.in(text) && word.find(' ') != std::string::npos;
      if (!isOpen && !maySplit && !word.empty())
        known.push_back(word);
      else if (known.back().starts_with('-') && !word.starts_with('-'))
        known.pop_back();
      else
        setting.isWholeJob = false;
    }
    if (known.size() == 1)
      return;
    if (const std::optional<std::string> refusal = checker.options.refusalOfArguments(utility, known))
      findings.push_back(
          {.problem = Problem::BadOption, .message = withoutArguments(*refusal, call.command), .place = setting.call});
  }

  void addJobVariables(const UtilityCall &call, ScriptSetting &setting, std::vector<Diagnostic> &findings) const {
    const auto addWritten = [&](std::string_view option, const std::shared_ptr<const ExpandedText> &expansion) {
      setting.jobVariables.push_back(
          {{fmt::format("{} {}", option, setting.jobVariables.size() + 1), expansion->text()}, expansion});
    };
    for (const TextSource &variables : call.variableFiles) {
      SoughtFile sought{.obstacle = "the wrapper makes them as it runs", .remedy = "give them with --job-variables"};
      if (variables.file)
        sought = seek(*variables.file);
      if (sought.found)
        setting.jobVariables.push_back({std::move(*sought.found)});
      else if (variables.documents.size() == 1 && !variables.isAltered)
        addWritten("-v", expand(shell.documents[variables.documents.front()]));
      else
        findings.push_back(warningAt(setting.call, Problem::UnreadableFile,
                                     "the job's variables are not checked: " + sought.obstacle, sought.remedy));
    }
    for (const ShellWord &assignments : call.valuesOf("-u"))
      addWritten("-u", expand(assignments));
  }

  /// A folder that is an open variable, as in `$DIR/job.bteq`, is taken for one of those near the wrapper.
  SoughtFile seek(const ShellWord &word) const {
    std::string name = expand(word)->text();
    const std::vector<Placeholder> open = placeholdersIn(name);
    name.erase(0, name.rfind(placeholderEnd) + 1);
    const bool canBeSought = open.empty() || name.starts_with('/');
    const std::filesystem::path path =
        open.empty() ? checker.options.everyScript.paths.resolve(name) : name.substr(name.empty() ? 0 : 1);
    std::vector<std::filesystem::path> folders = file.nearbyFolders();
    folders.emplace_back();
    for (const std::filesystem::path &folder : folders) {
      std::error_code absent;
      if (!canBeSought || !std::filesystem::is_regular_file(folder / path, absent))
        continue;
      const std::string found = (folder / path).lexically_normal();
      try {
        return {ScriptFile{found, readSmallFile(found, maxSurveyedFileBytes)}};
      } catch (const JobError &error) {
        return {.obstacle = error.what(), .remedy = "the job fails if it cannot read the file either"};
      }
    }
    if (open.empty())
      return {.obstacle = fmt::format("there is no file `{}`", name),
              .remedy = "if it is in another folder here, give that with --map-path"};
    const std::string variable = variableAsWritten(open.back().variable);
    return {.obstacle = fmt::format("the file's name depends on `{}`", variable),
            .remedy = variable.starts_with("${")
                          ? fmt::format("give it a value with `-D {}=VALUE`", open.back().variable.substr(1))
                          : "only the shell knows its value; check the file by itself"};
  }

  /// There a here-document goes to its utility by way of a handle, so the calls are only counted.
  void noteCallsInOtherLanguage() {
    std::vector<CommandMention> mentions = utilityCommandsIn(text);
    if (!isOneOf(file.extension(), "BAT CMD PS1"))
      std::erase_if(mentions, [&](const CommandMention &one) { return !isUtilityCommand(one.span.in(text)); });
    const auto isCall = [](const CommandMention &mention) { return mention.looksLikeCall; };
    if (!outcome.scripts.empty() || std::ranges::any_of(mentions, isCall))
      std::erase_if(mentions, std::not_fn(isCall));
    if (mentions.size() > outcome.scripts.size())
      noteUnchecked(mentions.back().span.begin, mentions.back().span.in(text), "only a shell's commands are followed");
  }

  void noteMissingTools() {
    for (const ShellCommand &command : shell.commands)
      if (const std::string program = command.program(); std::ranges::count(missingTools, lowerCased(program)) > 0)
        outcome.remarks.push_back(warningAt(placeOfCommand(command.words.front().span.begin, program),
                                            Problem::UnsupportedStatement, fmt::format("mloadc has no `{}`", program),
                                            "a job's log is plain text, and a job is an ordinary process"));
  }

  // Here-documents

  /// In a file that is no program, what looks like a here-document without an end may be a remark on how to run it.
  bool isWholeText(const HereDocument &document) const {
    return !document.isPartOfFile && (!document.isUnclosed || file.isProgram(text));
  }

  /// Those that go to no call that is known.
  void checkOtherDocuments() {
    size_t checkedUpTo = 0;
    for (size_t index = 0; index < shell.documents.size(); ++index) {
      const HereDocument &document = shell.documents[index];
      const std::string_view body = document.body.in(text);
      const bool mayBeJob = !isChecked[index] && document.body.begin >= checkedUpTo && isWholeText(document) &&
                            document.body.end != text.size();
      if (mayBeJob && looksLikeScript(body) && !isLogonFile(body))
        outcome.scripts.push_back(checkDocument(index, {.folders = file.nearbyFolders()}));
      else if (mayBeJob && !isInOtherLanguage())
        noteCallsWithin(document);
      if (isChecked[index])
        checkedUpTo = document.body.end;
    }
  }

  /// It may be for another shell, as under `ssh`.
  void noteCallsWithin(const HereDocument &document) {
    const std::string_view body = document.body.in(text);
    for (const CommandMention &mention : utilityCommandsIn(body))
      if (mention.looksLikeCall && isUtilityCommand(mention.span.in(body)))
        noteUnchecked(document.body.begin + mention.span.begin, mention.span.in(body),
                      "the command is itself in a here-document");
  }

  std::shared_ptr<const ExpandedText> expand(const HereDocument &document) const {
    const bool expands = document.quote == 0 || (isPerl() && document.quote == '"');
    return std::make_shared<ExpandedText>(source, document.body,
                                          ExpansionRules{expands ? Expansion::HereDocument : Expansion::None,
                                                         document.stripsTabs, checker.options.variables});
  }

  CheckedScript checkDocument(size_t index, const ScriptSetting &setting) {
    const HereDocument &document = shell.documents[index];
    isChecked[index] = true;
    if (document.body.end == text.size())
      unclosedFrom = document.body.begin;
    CheckedScript checked = checker.check(source.name(), *expand(document), setting);
    const SourcePlace opener = placeOfCommand(document.opener.begin, document.opener.in(text));
    checked.line = opener.line;
    for (Diagnostic &finding : checked.findings)
      if (finding.place.file == source.name() && finding.place.line == 0)
        finding.place = opener;
    if (document.isUnclosed)
      checked.findings.insert(
          checked.findings.begin(),
          warningAt(opener, Problem::Unterminated,
                    fmt::format("no line is just `{}`, so the shell does not end this here-document there",
                                document.delimiter),
                    "the line that ends it may have no blanks before or after the word"));
    return checked;
  }

  /// Without the here-documents whose indexes `isLeftOut` takes.
  template <typename Test> std::string textOutside(const Test &isLeftOut) const {
    std::string rest;
    size_t at = 0;
    for (size_t index = 0; index < shell.documents.size(); ++index)
      if (const TextSpan body = shell.documents[index].body; isLeftOut(index) && body.begin >= at)
        rest += TextSpan{std::exchange(at, body.end), body.begin}.in(text);
    return rest += text.substr(at);
  }

  const SurveyedFile &file;
  const SourceFile &source;
  std::string_view text;
  ScriptChecker &checker;
  ShellScript shell;
  std::vector<bool> isChecked;             ///< of each here-document
  size_t unclosedFrom = std::string::npos; ///< where a job begins that takes the rest of the file
  FileOutcome outcome;
};

} // namespace

FileOutcome checkWrapper(const SurveyedFile &file, const ScriptFile &content, ScriptChecker &checker,
                         bool seemsScript) {
  SourceFile source(content.name, content.bytes);
  const std::string &text = source.text();
  if (text.find("<<") != std::string::npos)
    source.hideOnly(passwordsOfAnyJob(text));
  else if (seemsScript || (file.isProgram(text) ? !namesAnyTool(text) : utilityCommandsIn(text).empty()))
    return {};
  return WrapperChecker(file, source, checker).check(seemsScript);
}

} // namespace mloadc
