// A job's outcome in few words: the closing table of `--brief`, and the reasons of `--fail-on`.
#pragma once

#include "runtime/job/job.h"
#include "runtime/job/log/report.h"

namespace mloadc {

std::string summaryOf(const JobReport &report);

/// A sentence for each condition of `failOn` that the job has met.
std::vector<std::string> reasonsToFail(const JobReport &report, const FailOn &failOn);

} // namespace mloadc
