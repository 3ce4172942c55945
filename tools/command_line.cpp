#include "tools/command_line.h"

#include "runtime/output/visible_text.h"
#include "runtime/support/errors.h"
#include "runtime/support/nearest_name.h"
#include "runtime/support/remedy.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <filesystem>

namespace mloadc {
namespace {

std::string fullNameOf(const CLI::App &command) {
  return command.get_parent() ? fullNameOf(*command.get_parent()) + " " + command.get_name() : command.get_name();
}

const CLI::App &chosenCommand(const CLI::App &program) {
  return program.get_subcommands().empty() ? program : *program.get_subcommands().front();
}

std::vector<std::string> commandNames(const CLI::App &program) {
  std::vector<std::string> names;
  for (const CLI::App *command : program.get_subcommands({}))
    names.push_back(command->get_name());
  return names;
}

/// The name that `typed` is a slip for, or else the only one that it begins.
std::optional<std::string> likelyMeant(const std::string &typed, const std::vector<std::string> &names) {
  if (std::optional<std::string> nearest = nearestName(typed, names))
    return nearest;
  const auto begins = [&](const std::string &name) { return name.starts_with(typed); };
  if (std::ranges::count_if(names, begins) == 1)
    return *std::ranges::find_if(names, begins);
  return std::nullopt;
}

using WordAdvice = std::function<std::string(const std::string &)>;

std::string unknownCommand(const CLI::App &program, const std::string &word, const WordAdvice &ownAdvice) {
  const std::string &name = program.get_name();
  std::string advice = fmt::format("`{} help` lists the commands", name);
  std::error_code absent;
  if (std::string own = ownAdvice ? ownAdvice(word) : ""; !own.empty())
    advice = std::move(own);
  else if (const std::optional<std::string> meant = likelyMeant(word, commandNames(program)))
    advice = fmt::format("did you mean `{}`?", *meant);
  else if (std::filesystem::exists(word, absent))
    advice = fmt::format("did you mean `{0} run {1}` or `{0} check {1}`?", name, word);
  return fmt::format("there is no command `{}`; {}", word, advice);
}

std::string unknownOption(const CLI::App &program, const CLI::App &command, const std::string &option) {
  std::vector<std::string> names;
  for (const CLI::Option *known : command.get_options())
    for (const std::string &name : known->get_lnames())
      names.push_back("--" + name);
  std::vector<std::string> owners;
  for (const CLI::App *other : program.get_subcommands({}))
    if (other->get_option_no_throw(option))
      owners.push_back(other->get_name());

  std::string advice = fmt::format("`{} --help` lists the options", fullNameOf(command));
  const std::optional<std::string> meant = likelyMeant(option, names);
  // As in `-psecret`.
  const bool hasValue = !meant && option.size() > 2 && !option.starts_with("--");
  const std::string shown = hasValue ? option.substr(0, 2) + "..." : option;
  if (!owners.empty())
    advice = fmt::format("it goes after one of these commands: {}", fmt::join(owners, ", "));
  else if (meant)
    advice = fmt::format("did you mean `{}`?", *meant);
  return fmt::format("`{}` has no option `{}`; {}", fullNameOf(command), shown, advice);
}

} // namespace

struct Command::Program {
  struct Work {
    CLI::App *command;
    std::function<int()> run;
  };
  std::vector<std::string> arguments;
  std::vector<std::shared_ptr<void>> state;
  std::vector<Work> preparations;
  std::vector<Work> actions;
  WordAdvice strayWordAdvice;

  /// A word that nothing took is the likeliest cause of any other fault, such as a missing option.
  std::string explain(const CLI::App &app, const CLI::ParseError &error) const {
    const CLI::App &command = app.remaining().empty() ? chosenCommand(app) : app;
    const std::string seeHelp = fmt::format("see `{} --help`", fullNameOf(command));
    std::vector<std::string> stray = command.remaining();
    std::erase(stray, "--");
    if (stray.empty())
      return fmt::format("{}; {}", error.what(), seeHelp);
    const std::string word = beforeAnyPassword(stray.front());
    if (word.size() > 1 && word.starts_with('-'))
      return unknownOption(app, command, word);
    if (!commandNames(command).empty())
      return unknownCommand(command, word, strayWordAdvice);
    return fmt::format("`{}` does not expect `{}`; {}", fullNameOf(command), word,
                       strayWordAdvice && &command == &app ? strayWordAdvice(word) : seeHelp);
  }

  int run(const CLI::App &app) const {
    for (const Work &preparation : preparations)
      if (preparation.command->parsed())
        preparation.run();
    // A command is declared before its own commands, so the last that was parsed is the innermost.
    const auto chosen =
        std::find_if(actions.rbegin(), actions.rend(), [](const Work &action) { return action.command->parsed(); });
    if (chosen != actions.rend())
      return chosen->run();
    fmt::print("{}", app.help());
    return UserError;
  }
};

std::string beforeAnyPassword(const std::string &argument) {
  std::string word = argument.substr(0, argument.find_first_of("=, "));
  // `system/user/password` looks like a path.
  const size_t second = word.find('/', word.find('/') + 1);
  if (std::error_code absent;
      second != std::string::npos && word.find_first_of("./") != 0 && !std::filesystem::exists(word, absent))
    word.replace(second + 1, std::string::npos, "...");
  return word;
}

uint64_t wholeNumber(const std::string &text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
    throw JobError(fmt::format("`{}` is not a whole number from {} to {}", text, least, most), UserError);
  return value;
}

Command Command::subcommand(const std::string &name, const std::string &description) {
  app->require_subcommand(0, 1);
  return {*program, *app->add_subcommand(name, description)->footer("")->group("Commands")};
}

void Command::footer(const std::string &text) { app->footer(text); }
void Command::group(const std::string &heading) { app->option_defaults()->group(heading); }
void Command::version(const std::string &names, const std::string &text) {
  app->set_version_flag(names, text, "Print the version and exit");
}
void Command::freeShortHelpFlag() { app->set_help_flag("--help", "Print this help message and exit"); }

void Command::keep(std::shared_ptr<void> value) { program->state.push_back(std::move(value)); }
const std::vector<std::string> &Command::arguments() const { return program->arguments; }

void Command::flag(const std::string &names, const std::string &help, bool &target) {
  app->add_flag(names, target, help);
}

void Command::option(const std::string &names, const std::string &valueName, const std::string &help, const Setter &set,
                     bool required) {
  const auto setAll = [names, set](const CLI::results_t &values) {
    try {
      for (const std::string &value : values)
        set(value);
    } catch (const JobError &error) {
      throw CLI::ValidationError(names, error.what());
    }
    return true;
  };
  app->add_option(names, setAll, help)->type_name(valueName)->take_all()->required(required);
}

void Command::option(const std::string &names, const std::string &valueName, const std::string &help,
                     std::string &target, bool required) {
  option(names, valueName, help, [&target](const std::string &value) { target = value; }, required);
}

void Command::number(const std::string &names, const std::string &help, uint64_t least, uint64_t most,
                     const std::function<void(uint64_t)> &set) {
  option(names, "N", help, [=](const std::string &value) { set(wholeNumber(value, least, most)); });
}

void Command::size(const std::string &names, const std::string &help, uint64_t least, uint64_t &target) {
  option(names, "SIZE", help, [least, &target](const std::string &written) {
    std::string bytes = written;
    try {
      CLI::AsSizeValue(false)(bytes);
      target = wholeNumber(bytes, 0, UINT64_MAX);
    } catch (const std::runtime_error &) {
      throw JobError(fmt::format("`{}` is not a size, such as 512M or 2G", written));
    }
    if (target < least)
      throw JobError(fmt::format("`{}` is below the least size, {}M", written, least >> 20));
  });
}

void Command::choice(const std::string &names, const std::string &help, const std::vector<std::string> &choices,
                     std::string &target, bool required) {
  const std::string all = CLI::detail::join(choices, "|");
  const auto choose = [choices, all, &target](const std::string &value) {
    target = CLI::detail::to_lower(value);
    if (std::ranges::find(choices, target) == choices.end())
      throw JobError(fmt::format("`{}` is not one of {}", value, all));
  };
  option(names, all, help, choose, required);
}

void Command::positional(const std::string &name, const std::string &help, std::string &target, bool required) {
  app->add_option(name, target, help)->type_name("")->required(required);
}

void Command::positional(const std::string &name, const std::string &help, std::vector<std::string> &target,
                         bool required) {
  app->add_option(name, target, help)->type_name("")->required(required);
}

void Command::trailingWords(const std::string &name, const std::string &help, bool (*begins)(std::string_view),
                            std::vector<std::string> &target) {
  const auto refusal = [begins, &begun = state<bool>()](const std::string &word) {
    begun |= begins(word);
    return std::string(begun ? "" : "a stray word");
  };
  app->validate_positionals()->add_option(name, target, help)->type_name("")->check(refusal);
}

void Command::adviseOnStrayWord(std::function<std::string(const std::string &)> advice) {
  program->strayWordAdvice = std::move(advice);
}

void Command::helpCommand() {
  Command help = subcommand("help", "List the commands, or describe one");
  auto &topic = help.state<std::string>();
  help.positional("COMMAND", "The command to describe", topic, false);
  help.action([&topic, app = app, program = program] {
    if (!topic.empty() && std::ranges::count(commandNames(*app), topic) == 0)
      throw JobError(unknownCommand(*app, topic, program->strayWordAdvice), UserError);
    // CLI11's own help() would describe the command that was given, which is this one.
    const CLI::App &subject = topic.empty() ? *app : *app->get_subcommand(topic);
    fmt::print("{}", app->get_formatter()->make_help(&subject, fullNameOf(subject), CLI::AppFormatMode::Normal));
    return Success;
  });
}

void Command::prepare(std::function<void()> run) {
  program->preparations.push_back({app, [run = std::move(run)] { return run(), 0; }});
}

void Command::action(std::function<int()> run) { program->actions.push_back({app, std::move(run)}); }

std::optional<std::string> Command::refusalOf(const std::vector<std::string> &arguments,
                                              const std::function<void(Command &)> &declare) {
  CLI::App app("", arguments.front());
  Program program{.arguments = arguments};
  Command command(program, app);
  declare(command);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::Success &) {
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    return program.explain(app, error);
  }
  return std::nullopt;
}

int runCommandLine(const std::string &name, const std::string &description, int argc, char **argv,
                   const std::function<void(Command &)> &declare) {
  const auto fail = [&](std::string_view message, int status, ErrorCode code = ErrorCode::None) {
    std::fflush(stdout);
    const std::string text = withRemedyApart(message, code, std::vector<std::string>(argv, argv + argc));
    std::fputs(fmt::format("{}: error: {}\n", name, withVisibleControls(text, "\t\n")).c_str(), stderr);
    return status;
  };
  CLI::App app(description, name);
  app.get_formatter()->column_width(34);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  Command::Program program{.arguments = {argv, argv + argc}};
  try {
    Command command(program, app);
    declare(command);
    app.parse(argc, argv);
    const int status = program.run(app);
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      return fail(fmt::format("cannot write standard output: {}", std::strerror(errno)),
                  std::max<int>(status, FatalError));
    return status;
  } catch (const CLI::Success &shown) {
    return app.exit(shown);
  } catch (const CLI::ParseError &error) {
    return fail(program.explain(app, error), UserError);
  } catch (const JobError &error) {
    return fail(error.what(), error.returnCode);
  } catch (const DatabaseError &error) {
    return fail(error.what(), UserError, error.code);
  } catch (const std::bad_alloc &) {
    return fail("there is not enough memory", FatalError);
  } catch (const std::exception &error) {
    return fail(error.what(), FatalError);
  }
}

} // namespace mloadc
