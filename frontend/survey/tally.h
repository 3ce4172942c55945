// A survey in figures.
#pragma once

#include "frontend/survey/survey.h"

namespace mloadc {

enum class Readiness : uint8_t {
  Ready,
  PartlyChecked, ///< ready as far as is known, but a statement or a RUN FILE could not be checked
  Blocked,
};

/// Something that some scripts have in common.
struct Cause {
  std::string name;
  std::vector<size_t> scripts; ///< their indices in the survey
};

struct Tally {
  struct Row {
    std::string_view utility;
    size_t scripts = 0;
    size_t ready = 0; ///< with those that are partly checked

    size_t blocked() const { return scripts - ready; }
  };
  struct Blocker {
    Cause kind;
    std::vector<Cause> messages;
  };

  explicit Tally(const Survey &survey);

  std::vector<Readiness> readiness; ///< of each script
  size_t partlyChecked = 0;
  // Each of these lists has its most common entry first.
  std::vector<Row> utilities;
  std::vector<Blocker> blockers;
  std::vector<Cause> unknowns; ///< what keeps scripts that are ready from being wholly checked
  Row total{"total"};
};

std::string_view utilityNameOf(const CheckedScript &script);

/// Sentences on what the figures leave out.
std::vector<std::string> caveatsOf(const Survey &survey, const Tally &tally);

/// For a terminal.
std::string tallyAsText(const Survey &survey, const Tally &tally);

} // namespace mloadc
