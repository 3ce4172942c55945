// Any bytes as a script. The front end must give steps or diagnostics: no exception, no crash, and no password.
#include "frontend/lower/script_compiler.h"
#include "runtime/support/text.h"

#include <cstdint>
#include <cstdlib>

using namespace mloadc;

namespace {

constexpr std::string_view password = "\xF1\xF2\xF3\xF4\xF5\xF6";

void requireNoPassword(const std::string &text) {
  if (text.find(password) != std::string::npos)
    std::abort();
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const std::string bytes(reinterpret_cast<const char *>(data), size);
  // A job can put that variable anywhere on purpose.
  if (bytes.find(password) != std::string::npos || upperCased(bytes).find("@TARGETUSERPASSWORD") != std::string::npos)
    return -1;
  // A RUN FILE finds nothing, whatever path the input names.
  const ScriptOptions options{.script = {"script", bytes},
                              .firstCommand = ".LOGON local/shop," + std::string(password) + ";",
                              .paths = {{{"", "/dev/null/"}}},
                              .jobVariables = {.defines = {{"TARGETUSERPASSWORD", std::string(password)}}}};
  const AheadOptions ahead{.purpose = size % 2 == 0 ? AheadPurpose::Check : AheadPurpose::Build};
  const CompiledScript script = compileAhead(options, ahead);
  requireNoPassword(renderDiagnostics(script.diagnostics));
  for (const CompiledStep &compiled : script.steps)
    requireNoPassword(compiled.step.written + compiled.step.substituted + compiled.step.identity);
  std::vector<Diagnostic> diagnostics;
  requireNoPassword(printScriptAst(options, ahead, diagnostics));
  return 0;
}
