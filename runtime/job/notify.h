// NOTIFY: tells a user's exit routine, or the system log, of a task's events.
// docs/reference/exits.md gives their layouts.
#pragma once

#include "runtime/job/job.h"
#include "runtime/job/log/observers.h"

#include <memory>

namespace mloadc {

/// It outlives its task, to report the end of the job.
class Notifier : public QuietObserver {
public:
  virtual void databaseFailed(ErrorCode code) = 0;
  virtual void jobEnded(int returnCode) = 0;
};

/// Loads the exit and sends the first event. Null under NOTIFY OFF. An exit that cannot be loaded, or that
/// returns anything but 0, is a JobError.
std::unique_ptr<Notifier> makeNotifier(const TaskPlan &plan, const std::string &user, const JobOptions &options);

} // namespace mloadc
