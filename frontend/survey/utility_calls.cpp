#include "frontend/survey/utility_calls.h"

#include "frontend/survey/script_signs.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace mloadc {
namespace {

/// These run none of their arguments.
constexpr std::string_view quietPrograms = "[ [[ AWK CASE CAT CD CHMOD CP DIE ECHO EGREP FOR FUNCTION GREP HASH LN LOG "
                                           "LOGGER LS MAIL MAILX MAN MKDIR MV PGREP "
                                           "PKILL PRINT PRINTF RM SED TEE TEST TYPE WHENCE WHEREIS WHICH";

/// It keeps the work linear where a file is copied many times. Any more are checked as going to no known call.
constexpr size_t mostDocumentsOfFile = 32;

bool isOption(const ShellWord &word) { return word.text.size() > 1 && word.text.front() == '-'; }

std::string lastPartOf(const std::string &path) { return std::filesystem::path(path).filename(); }

/// The files that a script writes, as far as it has been read.
class WrittenFiles {
public:
  void note(const std::string &name, const TextSource &text) {
    File &file = files[name];
    if (std::exchange(file.wasRead, false))
      file.text = {};
    // `: >job` and an edit in place both leave what is known of the file as it is, but in doubt.
    file.text.isAltered |= text.isAltered || text.documents.empty();
    std::vector<size_t> &documents = file.text.documents;
    for (const size_t document : text.documents) {
      if (std::ranges::count(documents, document) > 0)
        continue;
      if (documents.size() == mostDocumentsOfFile)
        file.text.isAltered = true;
      else
        documents.push_back(document);
    }
  }

  TextSource read(const ShellWord &name) {
    const auto found = files.find(plainFileName(name.text));
    if (found == files.end())
      return {.file = name};
    File &file = found->second;
    TextSource text = file.text;
    // The others were checked for this call. So the work stays linear.
    if (file.text.documents.size() > 1)
      file.text.documents = {file.text.documents.back()};
    file.wasRead = true;
    return text;
  }

private:
  struct File {
    TextSource text;
    bool wasRead = false;
  };
  std::map<std::string, File> files;
};

class CallFinder {
public:
  CallFinder(const ShellScript &script, bool mayBeProse) : commands(script.commands), mayBeProse(mayBeProse) {}

  std::vector<UtilityCall> find() && {
    for (size_t index = 0; index < commands.size(); ++index) {
      const ShellCommand &command = commands[index];
      const TextSource input = inputOf(command);
      const bool feedsShell =
          index + 1 < commands.size() && commands[index + 1].readsPipe && commands[index + 1].isShell();
      const bool isQuiet = (isOneOf(command.program(), quietPrograms) && !feedsShell) || asksWhereItIs(command);
      const bool isCall = !isQuiet && takeCall(command, input);
      for (const ShellWord &word : command.prefix)
        takeString(word);
      for (size_t word = 0; word < command.words.size() && !isCall; ++word)
        if (!isQuiet || writesWrapper(command, command.words[word]))
          takeString(command.words[word]);
      output = isCall ? TextSource() : outputOf(command, input);
      noteWrites(command);
    }
    std::ranges::stable_sort(calls, {}, &UtilityCall::offset);
    return std::move(calls);
  }

private:
  /// `command -v bteq`
  static bool asksWhereItIs(const ShellCommand &command) {
    const std::vector<ShellWord> &prefix = command.prefix;
    return prefix.size() > 1 && prefix.end()[-2].text == "command" && sameName(prefix.back().text, "-V");
  }

  /// `echo "bteq <<EOF ..." >made.sh`
  static bool writesWrapper(const ShellCommand &command, const ShellWord &word) {
    return isOneOf(command.program(), "ECHO PRINT PRINTF") && !command.outputFile.empty() &&
           word.text.find("<<") != std::string::npos;
  }

  // Where text goes

  TextSource inputOf(const ShellCommand &command) {
    if (command.document)
      return {.documents = {*command.document}};
    if (command.inputFile)
      return written.read(*command.inputFile);
    return command.readsPipe && !command.readsString ? output : TextSource();
  }

  TextSource outputOf(const ShellCommand &command, const TextSource &input) {
    const std::string program = command.program();
    if (program == "tee" || (program == "cat" && command.words.size() == 1))
      return input;
    if (program == "cat" && command.words.size() == 2)
      return command.words[1].text == "-" ? input : written.read(command.words[1]);
    return {.documents = input.documents, .isAltered = true};
  }

  void noteWrites(const ShellCommand &command) {
    if (!command.outputFile.empty())
      written.note(command.outputFile, command.appends ? TextSource() : output);
    const std::string program = command.program();
    const auto has = [&](std::string_view option) {
      return std::ranges::any_of(command.words, [&](const ShellWord &word) { return word.text.starts_with(option); });
    };
    if (isOneOf(program, "CP MV TEE") || (isOneOf(program, "PERL SED") && (has("-i") || has("-pi"))))
      written.note(plainFileName(command.words.back().text), program == "tee" && !has("-a") ? output : TextSource());
  }

  // Calls

  /// `$BTEQ`, or any variable that the script has set to a utility.
  std::optional<std::string> commandInVariable(const std::string &word) const {
    if (!word.starts_with('$'))
      return std::nullopt;
    std::string name = plainFileName(word.substr(1));
    name.erase(std::min(name.find(':'), name.size()));
    if (const auto alias = aliases.find(name); alias != aliases.end())
      return alias->second;
    const size_t end = std::min(name.find('_'), name.size());
    std::string command = lowerCased(name.substr(0, end));
    if (isUtilityCommand(command) && (end == name.size() || isOneOf(name.substr(end + 1), "BIN CMD EXE PATH")))
      return command;
    return std::nullopt;
  }

  /// The utility may be the program, or an argument of one such as `sudo`.
  bool takeCall(const ShellCommand &command, const TextSource &input) {
    const std::vector<ShellWord> &words = command.words;
    for (auto word = words.begin(); word != words.end(); ++word) {
      const bool isProgram = word == words.begin(), isLast = word + 1 == words.end();
      const bool isSure = command.hasInput() || (!isLast && isOption(word[1]));
      std::string name =
          isProgram || word->text.find("bin/") != std::string::npos ? lastPartOf(word->text) : word->text;
      const bool isExact = isUtilityCommand(name);
      // `bteq.exe`, or a site's own `bteq.sh`
      if (isProgram && isSure)
        name = std::filesystem::path(name).stem();
      const std::optional<std::string> utility = isUtilityCommand(name) ? name : commandInVariable(word->text);
      if (!utility || !(isSure || (!mayBeProse && (isProgram || (isExact && !isLast)))))
        continue;
      addCall({.command = *utility,
               .offset = word->span.begin,
               .arguments = {word + 1, words.end()},
               .isDirect = isProgram && isExact,
               .script = input});
      return true;
    }
    return false;
  }

  void addCall(UtilityCall call) {
    if (call.arguments.size() == 1 &&
        (call.arguments[0].text == "-V" || isOneOf(call.arguments[0].text, "--HELP --VERSION")))
      return;
    if (call.command == "tbuild") {
      const std::vector<ShellWord> scripts = call.valuesOf("-f");
      call.script = scripts.empty() ? TextSource() : written.read(scripts.back());
      for (const ShellWord &file : call.valuesOf("-v"))
        call.variableFiles.push_back(written.read(file));
    }
    calls.push_back(std::move(call));
  }

  /// An assignment, or a command in quotes, as for `ssh` or `eval`.
  void takeString(const ShellWord &word) {
    const std::string name(wordAt(word.text, 0));
    if (!name.empty() && word.text.substr(name.size(), 1) == "=") {
      const std::string value = word.text.substr(name.size() + 1);
      const std::string command = lastPartOf(value.substr(0, value.find(' ')));
      const bool namesJob = value.find_first_of("<|") != std::string::npos || value.find(" -f") != std::string::npos;
      if (isUtilityCommand(command) && !namesJob) {
        std::string &known = aliases.try_emplace(name, command).first->second;
        known = known == command ? command : "";
        return;
      }
    }
    for (const CommandMention &mention : utilityCommandsIn(word.text))
      if (const std::string command(mention.span.in(word.text)); mention.looksLikeCall && isUtilityCommand(command))
        return calls.push_back({.command = command, .offset = word.span.begin});
  }

  const std::vector<ShellCommand> &commands;
  bool mayBeProse;
  TextSource output; ///< of the latest command
  WrittenFiles written;
  std::map<std::string, std::string> aliases; ///< the command in each variable that holds one
  std::vector<UtilityCall> calls;
};

} // namespace

std::vector<ShellWord> UtilityCall::valuesOf(std::string_view option) const {
  std::vector<ShellWord> values;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word->text == option && word + 1 != arguments.end())
      values.push_back(*++word);
    else if (word->text != option && word->text.starts_with(option))
      values.push_back({{word->span.begin + option.size(), word->span.end}, word->text.substr(option.size())});
  }
  return values;
}

std::vector<UtilityCall> findUtilityCalls(const ShellScript &script, bool mayBeProse) {
  return CallFinder(script, mayBeProse).find();
}

} // namespace mloadc
