// Parallel Transporter's side of script_compiler.h.
#pragma once

#include "frontend/lower/script_compiler.h"

namespace mloadc::job {

/// Whether the script starts as only a Parallel Transporter job does.
bool isJobScript(std::string_view bytes);

std::unique_ptr<StepSource> openJob(const ScriptOptions &options, AttachCode attachCode,
                                    std::function<void(const std::string &)> warn);
CompiledScript compileJobAhead(ScriptOptions options, const AheadOptions &ahead);
std::string printJobAst(ScriptOptions options, const AheadOptions &ahead, std::vector<Diagnostic> &diagnostics);

/// The job variables that are given from outside, by name in upper case; of a list, its first value.
/// Throws a JobError with the diagnostics of a faulty file.
std::map<std::string, std::string> givenVariables(const ScriptOptions &options);

/// All that a template looks for.
std::vector<std::string> templateVariables();

/// Assignments of job variables, with `...` in place of each value that is a password to `job`.
std::string withoutSecrets(std::string assignments, const ScriptOptions &job);

} // namespace mloadc::job
