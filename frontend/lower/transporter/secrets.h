// Finds the passwords of a job script or a variables file, so that no diagnostic shows them and no program holds them.
//
// It does not rely on the text being valid: what follows any name like a password's and an `=` is one. So is the value
// of each variable that such a value uses. Hiding too much only shortens an excerpt.
#pragma once

#include "runtime/script/characters.h"

#include <set>
#include <vector>

namespace mloadc::job {

bool isNamedLikePassword(std::string_view name);

/// In order, and apart from each other. `secretVariables`, in upper case, count as passwords too, and gain those that
/// the text shows to be such.
std::vector<TextSpan> findSecrets(std::string_view text, std::set<std::string> &secretVariables);

} // namespace mloadc::job
