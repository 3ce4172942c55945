// A light face on CLI11, which is slow to compile, so that each command can have a file of its own.
//
//   void addExportCommand(Command &program) {
//     Command command = program.subcommand("export", "Write a table as CSV");
//     auto &table = command.state<std::string>();
//     command.positional("TABLE", "database.table", table);
//     command.action([&] { return exportTable(table); });
//   }
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace mloadc {

/// A handle on the program or on one of its commands. `names` are CLI11's: "-o,--output".
class Command {
public:
  /// Throws a JobError for a value that it cannot take. A repeated option calls it for each value.
  using Setter = std::function<void(const std::string &)>;

  Command subcommand(const std::string &name, const std::string &description);
  /// Text for the end of `--help`, such as examples.
  void footer(const std::string &text);
  /// The heading in `--help` of the options that follow.
  void group(const std::string &heading);
  /// A flag that prints `text` and exits.
  void version(const std::string &names, const std::string &text);

  /// Leaves `-h` to another option; `--help` stays.
  void freeShortHelpFlag();

  /// Somewhere for options to go, which lives as long as the program.
  template <typename T> T &state() {
    auto value = std::make_shared<T>();
    keep(value);
    return *value;
  }

  void flag(const std::string &names, const std::string &help, bool &target);
  void option(const std::string &names, const std::string &valueName, const std::string &help, const Setter &set,
              bool required = false);
  void option(const std::string &names, const std::string &valueName, const std::string &help, std::string &target,
              bool required = false);
  void number(const std::string &names, const std::string &help, uint64_t least, uint64_t most,
              const std::function<void(uint64_t)> &set);
  /// A number of bytes, such as `512M`.
  void size(const std::string &names, const std::string &help, uint64_t least, uint64_t &target);
  void choice(const std::string &names, const std::string &help, const std::vector<std::string> &choices,
              std::string &target, bool required = false);
  void positional(const std::string &name, const std::string &help, std::string &target, bool required = true);
  void positional(const std::string &name, const std::string &help, std::vector<std::string> &target,
                  bool required = true);

  /// The words, other than options, from the first that `begins` takes. One before that is a stray word.
  void trailingWords(const std::string &name, const std::string &help, bool (*begins)(std::string_view),
                     std::vector<std::string> &target);

  /// What to advise when the command line has a word, other than an option, that nothing takes.
  void adviseOnStrayWord(std::function<std::string(const std::string &word)> advice);
  /// Adds the command `help [COMMAND]`, after all the others.
  void helpCommand();

  /// Runs once all options are set, before the action.
  void prepare(std::function<void()> run);
  /// What the command does once all options are set. It gives the exit status.
  void action(std::function<int()> run);

  /// The whole command line, the program's name first.
  const std::vector<std::string> &arguments() const;

  /// Why a program would not take these words, its own name first. Nothing is printed, prepared or run.
  static std::optional<std::string> refusalOf(const std::vector<std::string> &arguments,
                                              const std::function<void(Command &)> &declare);

private:
  struct Program;
  friend int runCommandLine(const std::string &, const std::string &, int, char **,
                            const std::function<void(Command &)> &);

  Command(Program &program, CLI::App &app) : program(&program), app(&app) {}
  void keep(std::shared_ptr<void> value);

  Program *program;
  CLI::App *app;
};

/// A JobError with return code 8 if `text` is no number in this range.
uint64_t wholeNumber(const std::string &text, uint64_t least, uint64_t most);

/// The whole of a `main`. A wrong command line gives 8; so does one without a command, after the help. An exception is
/// printed as `name: error: ...` and gives its return code: 8 for a DatabaseError, 12 for any but a JobError. Output
/// that could not be written gives 12.
int runCommandLine(const std::string &name, const std::string &description, int argc, char **argv,
                   const std::function<void(Command &)> &declare);

/// As much of a misplaced argument as a message may show.
std::string beforeAnyPassword(const std::string &argument);

} // namespace mloadc
