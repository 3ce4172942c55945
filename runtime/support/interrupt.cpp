#include "runtime/support/interrupt.h"

#include "runtime/support/errors.h"

#include <atomic>
#include <csignal>

namespace mloadc {
namespace {

std::atomic<int> caughtSignal{0};

} // namespace

void catchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { caughtSignal = signal; };
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void throwIfInterrupted() {
  if (const int signal = caughtSignal.load(std::memory_order_relaxed))
    throw JobError(std::string("stopped by ") + (signal == SIGINT ? "SIGINT" : "SIGTERM") +
                   "; submit the job again to go on");
}

} // namespace mloadc
