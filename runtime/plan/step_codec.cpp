// Steps are encoded only into a built program, which holds the code that reads them. So an action is known by
// its place in StepAction.
#include "runtime/plan/codec.h"
#include "runtime/plan/members.h"

#include <utility>

namespace mloadc {

using enum Archive::TextKind;

static void members(Archive &archive, ScriptExpression &expression) {
  archive("kind", expression.kind)("opcode", expression.opcode)("text", expression.text);
  archive("operands", expression.operands);
}

static void members(Archive &archive, IgnoredColumns &ignored) {
  archive("first", ignored.first)("last", ignored.last);
}

namespace step {

// clang-format off
static void members(Archive &, Declaration &) {}
static void members(Archive &archive, LogTable &step) { archive("table", step.table); }
static void members(Archive &archive, Logon &step) {
  archive("system", step.system)("user", step.user)("unsplit", step.unsplit);
}
static void members(Archive &archive, LogonFile &step) { archive("file", step.file)("ignored", step.ignored); }
static void members(Archive &archive, Logoff &step) { archive("code", step.code); }
static void members(Archive &archive, Set &step) { archive("variable", step.variable)("value", step.value); }
static void members(Archive &archive, If &step) { archive("condition", step.condition); }
static void members(Archive &, Else &) {}
static void members(Archive &, EndIf &) {}
static void members(Archive &archive, Accept &step) {
  archive("variables", step.variables)("source", step.source)("fromEnvironment", step.fromEnvironment)
      ("ignored", step.ignored);
}
static void members(Archive &archive, Display &step) { archive("text", step.text)("file", step.file); }
static void members(Archive &archive, Print &step) { archive("text", step.text, ScriptText); }
static void members(Archive &archive, System &step) { archive("command", step.command); }
static void members(Archive &archive, RouteMessages &step) {
  archive("file", step.file)("echoFile", step.echoFile)("echoOff", step.echoOff);
}
static void members(Archive &archive, InertSql &step) { archive("needs", step.needs); }
static void members(Archive &archive, FailingSql &step) {
  archive("code", step.code)("message", step.message, ScriptText)("absent", step.absent);
}
static void members(Archive &archive, Create &step) {
  archive("object", step.object)("replace", step.replace)("fill", step.fill);
}
static void members(Archive &archive, Drop &step) { archive("kind", step.kind)("name", step.name); }
static void members(Archive &archive, DropDatabase &step) {
  archive("database", step.database)("deleteObjects", step.deleteObjects);
}
static void members(Archive &archive, Rename &step) { archive("from", step.from)("to", step.to); }
static void members(Archive &archive, Alter &step) {
  archive("before", step.before)("after", step.after)("origins", step.origins)("added", step.added)
      ("trial", step.trial);
}
static void members(Archive &archive, ReleaseMload &step) { archive("tables", step.tables)("inApply", step.inApply); }
static void members(Archive &archive, Failure &step) {
  archive("returnCode", step.returnCode)("diagnostics", step.diagnostics, ScriptText);
}
// clang-format on

} // namespace step

template <size_t... Index> static void chooseAction(StepAction &action, size_t index, std::index_sequence<Index...>) {
  ((index == Index ? void(action.emplace<Index>()) : void()), ...);
}

static void members(Archive &archive, Step &step) {
  archive("place", step.place, Bytes)("written", step.written, ScriptText);
  archive("substituted", step.substituted, ScriptText)("identity", step.identity, ScriptText);
  uint64_t kind = step.action.index();
  archive("kind", kind);
  if (archive.reading())
    chooseAction(step.action, kind, std::make_index_sequence<std::variant_size_v<StepAction>>());
  std::visit([&](auto &action) { archive("action", action); }, step.action);
}

std::string encodeStep(const Step &step) { return toCbor(step); }

Step decodeStep(std::string_view bytes, const VariableLookup &variables) {
  return fromCbor<Step>(bytes, [&](std::string &text, Archive::TextKind kind) {
    if (kind != Bytes && text.find(placeholderStart) != std::string::npos)
      text = kind == ScriptText ? fillPlaceholders(text, variables) : fillValue(text, variables);
  });
}

} // namespace mloadc
