// Compiles a script to Steps: one at a time as it runs, or all ahead of time.
#pragma once

#include "frontend/diagnostics/diagnostics.h"
#include "frontend/ir/ir.h"
#include "runtime/plan/step.h"
#include "runtime/support/paths.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace mloadc {

class SharedSchema;
struct SemaContext;
namespace ast {
struct Statement;
} // namespace ast

struct ScriptFile {
  std::string name;  ///< for diagnostics
  std::string bytes; ///< as read: a byte order mark, UTF-16 and CR LF are dealt with here
};

/// Where the variables of a Parallel Transporter job come from, besides its own SETs. Later ones win.
struct JobVariableSources {
  std::vector<ScriptFile> files;
  std::map<std::string, std::string> defines; ///< `-D`
  std::string jobId;
};

struct ScriptOptions {
  ScriptFile script;
  std::string firstCommand;        ///< a drop-in's `-r`, or `bteq`'s arguments: it runs before the script
  std::vector<ScriptFile> schemas; ///< `--schema`
  DataRules rules;                 ///< a named character set wins over the script's SET SESSION CHARSET
  PathMap paths;                   ///< for RUN FILE
  std::string user;                ///< for plain SQL, which has no LOGON
  std::vector<std::string> skippedCalls = {};
  /// At a terminal: gives the next command or request when the script is used up, and nothing at the end.
  std::function<std::optional<std::string>()> prompt = {};
  std::optional<Utility> utility; ///< forced by a drop-in command; otherwise the script's commands tell
  bool hasOpenVariables = false;  ///< the script has placeholders already, for those of a shell
  JobVariableSources jobVariables = {};
};

/// What diagnostics call the text of a `firstCommand`.
inline std::string nameOfFirstCommand(std::optional<Utility> utility) {
  return utility == Utility::Bteq ? "<arguments>" : "-r";
}

using AttachCode = std::function<std::shared_ptr<KernelCode>(ir::Module, const KernelSet &)>;

/// The source for `run`. It reads nothing before it is asked for it. An error in the script or a schema file comes
/// as a step::Failure. `warn`, if set, gets each step's warnings as they are printed.
std::unique_ptr<StepSource> openScript(const ScriptOptions &options, AttachCode attachCode,
                                       std::function<void(const std::string &)> warn = {});

enum class AheadPurpose : uint8_t {
  Build, ///< also `dump` and `estimate`: a table without a definition is an error
  Check, ///< does what it can without definitions and without the values of variables; errors in branches count
};

struct AheadOptions {
  AheadPurpose purpose = AheadPurpose::Build;
  std::vector<std::pair<std::string, std::string>> defines; ///< `-D`
  Catalog *store = nullptr;                                 ///< if there is one
  SharedSchema *sharedSchema = nullptr;                     ///< for Check, in place of `ScriptOptions::schemas`
  /// If set, it is shown each statement that parses, before that is checked.
  std::function<void(const ast::Statement &, const SemaContext &)> onStatement = {};
};

struct CompiledStep {
  Step step;                                ///< its KernelSet has no code yet
  ir::Module module;                        ///< empty if it has no kernels
  std::vector<CompiledStep> following = {}; ///< the further steps of its request, until they are listed after it
};

/// IF, ELSE and ENDIF are steps, properly nested, with the steps of both branches between them. `-D` values are
/// compiled in. Every SET stays a step, even where its value was compiled in too.
struct CompiledScript {
  Utility utility = Utility::MultiLoad;
  DataRules rules; ///< after DATEFORM and SET SESSION CHARSET
  std::vector<CompiledStep> steps;
  /// What `--schema` defines. A table that it leaves unqualified has an empty database: the logon user's.
  std::vector<Table> schemaTables;
  std::vector<std::string> runTimeVariables; ///< the names that have placeholders, upper case, each once
  std::vector<Diagnostic> diagnostics;       ///< if one is an error, the steps must not be used

  bool hasErrors() const;
};

CompiledScript compileAhead(const ScriptOptions &options, const AheadOptions &ahead);

/// `dump --emit=ast`. It needs no definitions. Syntax errors are added to `diagnostics`.
std::string printScriptAst(const ScriptOptions &options, const AheadOptions &ahead,
                           std::vector<Diagnostic> &diagnostics);

} // namespace mloadc
