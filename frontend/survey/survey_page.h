#pragma once

#include "frontend/survey/tally.h"

namespace mloadc {

/// One HTML page that loads nothing else and has no script.
std::string surveyAsPage(const Survey &survey, const Tally &tally, const std::string &subject);

} // namespace mloadc
