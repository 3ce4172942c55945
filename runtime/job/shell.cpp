#include "runtime/job/shell.h"

#include "runtime/support/errors.h"
#include "runtime/support/interrupt.h"
#include "runtime/support/text.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace mloadc {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string upper = upperCased(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return upper.find(word) != std::string::npos; });
}

std::string storeWord(std::string_view location) {
  return mentions(location, {"://", "="}) ? "..." : shellWord(location);
}

std::string definitionWord(std::string_view definition, const std::set<std::string> &hiddenVariables) {
  const std::string_view name = definition.substr(0, definition.find('='));
  const bool secret =
      hiddenVariables.contains(upperCased(name)) || mentions(name, {"PASS", "PW", "SECRET", "TOKEN", "KEY", "CRED"});
  return secret ? shellWord(name) + "=..." : shellWord(definition);
}

std::string valueWord(std::string_view option, std::string_view value, const std::set<std::string> &hiddenVariables) {
  if (option == "--store")
    return storeWord(value);
  if (option == "-D" || option == "--define")
    return definitionWord(value, hiddenVariables);
  if (option == "-r" && !upperCased(value).starts_with(".RUN"))
    return "...";
  return shellWord(value);
}

std::string argumentWord(std::string_view previous, std::string_view argument,
                         const std::set<std::string> &hiddenVariables) {
  for (const std::string_view joined : {"--store=", "--define=", "-D", "-r"})
    if (argument.starts_with(joined) && argument != joined)
      return std::string(joined) +
             valueWord(joined.substr(0, joined.find('=')), argument.substr(joined.size()), hiddenVariables);
  // The drop-in commands' flags may be run together, as in `-br`.
  const bool endsInRun = previous.starts_with('-') && !previous.starts_with("--") && previous.ends_with('r');
  return valueWord(endsInRun ? "-r" : previous, argument, hiddenVariables);
}

} // namespace

int runShellCommand(const std::string &command) {
  const char *arguments[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  if (const int error = posix_spawn(&child, "/bin/sh", nullptr, nullptr, const_cast<char **>(arguments), environ))
    throw JobError(fmt::format("cannot start /bin/sh: {}", std::strerror(error)));
  int status = 0;
  try {
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
      throwIfInterrupted();
    // A command that the same signal cut short must not count as done.
    if (status != 0)
      throwIfInterrupted();
  } catch (const JobError &) {
    if (status == 0)
      kill(child, SIGTERM);
    throw;
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string shellWord(std::string_view text) {
  const auto plain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || std::strchr("_-+=./:,@%", c); };
  if (!text.empty() && std::ranges::all_of(text, plain))
    return std::string(text);
  std::string word = "'";
  for (const char c : text)
    word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string resumeCommand(const JobOptions &options, const std::set<std::string> &hiddenVariables) {
  std::error_code unknown;
  std::string text = "cd " + shellWord(std::filesystem::current_path(unknown).string()) + " &&";
  if (const char *store = std::getenv("MLOADC_STORE"); store && options.store.location == store)
    text += " MLOADC_STORE=" + storeWord(store);
  std::string_view previous;
  for (const std::string &argument : options.command) {
    text += " " + argumentWord(previous, argument, hiddenVariables);
    previous = argument;
  }
  return options.standardInput.empty() ? text : text + " < " + shellWord(options.standardInput);
}

} // namespace mloadc
