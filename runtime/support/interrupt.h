// SIGINT and SIGTERM end a job at its next safe point, ready to restart.
#pragma once

namespace mloadc {

/// After this the signals only set a flag, and make blocking calls fail with EINTR.
void catchInterrupts();

/// Throws a JobError once a signal has come. Long loops and waits call it.
void throwIfInterrupted();

} // namespace mloadc
