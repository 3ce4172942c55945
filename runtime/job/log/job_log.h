// The job's log: its destinations, and the shapes of its lines, which wrapper scripts depend on.
#pragma once

#include "runtime/job/job.h"
#include "runtime/job/log/message_file.h"
#include "runtime/job/log/messages.h"

#include <fmt/core.h>

#include <optional>

namespace mloadc {

/// A destination that cannot be written is given up, with a JobError whose return code is 16.
class JobLog {
public:
  JobLog(const UtilityTraits &utility, const JobOptions &options) : utility(utility), options(options) {}

  /// Whichever of the two is this utility's.
  const Message &worded(const Message &multiLoad, const Message &fastLoad) const {
    return utility.wording == LogWording::FastLoad ? fastLoad : multiLoad;
  }
  /// `**** hh:mm:ss UTYnnnn text`
  template <typename... Arguments> void say(const Message &message, const Arguments &...arguments) {
    if (message.brief || !options.brief)
      write(stamped(message, textOf(message, arguments...)));
    if (message.inSummary)
      addToSummary(textOf(message, arguments...) + "\n");
  }
  /// The same, and also to the file for errors.
  template <typename... Arguments> void complain(const Message &message, const Arguments &...arguments) {
    writeError(stamped(message, textOf(message, arguments...)));
  }
  template <typename... Arguments> static std::string textOf(const Message &message, const Arguments &...arguments) {
    return fmt::vformat(message.text, fmt::make_format_args(arguments...));
  }
  /// Each line indented by five.
  void lines(std::string_view text);
  /// The same, for what `--brief` prints too.
  void notice(std::string_view text);
  /// With `--brief`, this text is all that reaches standard output. Without it, the text is dropped.
  void addToSummary(std::string_view text);
  /// BTEQ's log has only such text.
  void verbatim(std::string_view text);
  /// A title in a box.
  void section(std::string_view title);
  void banner(int64_t startMicros);
  /// The statement after its number, and again if variables changed it.
  void echo(const Step &step);

  void route(const step::RouteMessages &route, MessageFiles &files);

private:
  std::string stamped(const Message &message, std::string_view text) const;
  std::string encoded(std::string_view text) const;
  void write(std::string_view text);
  void writeError(std::string_view text);

  const UtilityTraits &utility;
  const JobOptions &options;
  std::optional<MessageFile> destination = MessageFile::standardOutput();
  std::optional<MessageFile> echoDestination;
  std::optional<MessageFile> errorDestination;
  unsigned statements = 0;
};

} // namespace mloadc
