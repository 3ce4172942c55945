#include "runtime/job/log/job_log.h"

#include "runtime/support/clock.h"
#include "runtime/support/errors.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"
#include "runtime/support/version.h"

namespace mloadc {
namespace {

constexpr std::string_view logMargin = "     ";

/// All lines but the first get the margin.
std::string hanging(std::string_view text) {
  std::string result;
  for (const std::string &line : linesOf(text))
    result.append(result.empty() || line.empty() ? "" : logMargin).append(line).append("\n");
  return result;
}

std::string boxed(std::initializer_list<std::string_view> titles) {
  const std::string rule = fmt::format("{}{:=<72}\n", logMargin, "");
  const auto row = [](std::string_view title) { return fmt::format("{}={:10}{:<60}=\n", logMargin, "", title); };
  std::string text = rule + row("");
  for (const std::string_view title : titles)
    text += row(title);
  return text + row("") + rule;
}

} // namespace

std::string JobLog::stamped(const Message &message, std::string_view text) const {
  const bool numbered = !message.number.empty() && utility.wording == LogWording::MultiLoad;
  return fmt::format("**** {} {}{}{}", localTimeText(nowMicros(), "%H:%M:%S"), numbered ? message.number : "",
                     numbered ? " " : "", hanging(text));
}

void JobLog::lines(std::string_view text) {
  write(std::string(text.starts_with('\n') ? "" : logMargin) + hanging(text));
}

void JobLog::notice(std::string_view text) {
  lines(text);
  for (const std::string &line : linesOf(text))
    addToSummary(line + "\n");
}

void JobLog::addToSummary(std::string_view text) {
  try {
    if (options.summaryOnly)
      MessageFile::standardOutput().write(encoded(text));
  } catch (const JobError &error) {
    throw JobError(error.what(), NoMessageDestination);
  }
}

void JobLog::section(std::string_view title) {
  if (!options.brief)
    write(boxed({title}));
}

void JobLog::banner(int64_t startMicros) {
  write(
      boxed({fmt::format("{} UTILITY    VERSION mloadc {}", utility.bannerName, productVersion()), "PLATFORM LINUX"}));
  say(message::startDate, upperCased(localTimeText(startMicros, "%a %b %d, %Y")));
}

void JobLog::echo(const Step &step) {
  const std::string_view written = withoutOuterSpace(step.written);
  const std::string_view substituted = withoutOuterSpace(step.substituted);
  if (options.brief || written.empty())
    return;
  write(fmt::format("{:04} {}", ++statements, hanging(written)));
  if (substituted != written && !substituted.empty()) {
    say(message::modified);
    write(fmt::format("{:04} {}", ++statements, hanging(substituted)));
  }
}

void JobLog::route(const step::RouteMessages &route, MessageFiles &files) {
  try {
    if (route.file)
      destination = files.open(*route.file);
    if (route.echoFile)
      echoDestination = files.open(*route.echoFile);
    if (route.echoOff)
      echoDestination.reset();
  } catch (const JobError &error) {
    throw JobError(error.what(), NoMessageDestination);
  }
}

void JobLog::write(std::string_view text) {
  if (utility.wording == LogWording::MultiLoad || utility.wording == LogWording::FastLoad)
    verbatim(text);
}

std::string JobLog::encoded(std::string_view text) const {
  return options.logEncoding.empty() ? std::string(text) : recoded(text, "UTF-8", options.logEncoding);
}

void JobLog::verbatim(std::string_view text) {
  const std::string bytes = encoded(text);
  for (std::optional<MessageFile> *file : {&destination, &echoDestination}) {
    try {
      if (*file && !(options.summaryOnly && (*file)->isStandardOutput()))
        (*file)->write(bytes);
    } catch (const JobError &error) {
      file->reset();
      throw JobError(fmt::format("the log has no destination: {}", error.what()), NoMessageDestination);
    }
  }
}

void JobLog::writeError(std::string_view text) {
  write(text);
  if (!errorDestination && !options.errorLog.empty())
    errorDestination = MessageFile::open(options.errorLog, false);
  if (errorDestination)
    errorDestination->write(text);
}

} // namespace mloadc
