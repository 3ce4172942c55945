#pragma once

#include "frontend/lower/script_compiler.h"

namespace mloadc {

/// The utility that is forced, or else the one whose commands the script has, or a RUN FILE that exists already.
/// Where they do not decide, and it could not run as MultiLoad's, its name does.
Utility utilityOf(const ScriptOptions &options);
/// Whether nothing speaks for MultiLoad, if `utilityOf` gives that, and something for BTEQ.
bool mayBeBteqScript(const ScriptOptions &options);
/// Whether that is Parallel Transporter, whose jobs are not read statement by statement.
bool isJob(const ScriptOptions &options);
/// The first TENACITY that is a plain number. MultiLoad states it after the LOGON that it bears on.
std::optional<unsigned> statedTenacityOf(const ScriptOptions &options, Utility utility);

} // namespace mloadc
