// The members of steps. Only a built program holds them, with the code that reads them, so they may change freely.
#include "runtime/plan/codec.h"
#include "runtime/plan/members.h"

namespace mloadc {

MLOADC_MEMBERS(ScriptExpression, kind, opcode, text, operands)
MLOADC_MEMBERS(IgnoredColumns, first, last)
MLOADC_MEMBERS(JobWarning, kind, (message, ScriptText), count, firstRecord)

namespace bteq {

MLOADC_MEMBERS(Condition, kind, operands, left, right, ifLess, ifEqual, ifGreater)
MLOADC_MEMBERS(Branch, kind, condition)
MLOADC_MEMBERS(Goto, label)
MLOADC_MEMBERS(Label, name)
MLOADC_MEMBERS(Quit, code)
MLOADC_MEMBERS(Remark, text)
MLOADC_MEMBERS(Set, setting, text, number)
MLOADC_MEMBERS(Severity, codes, severity)
MLOADC_MEMBERS(SetSeverities, severities)
MLOADC_MEMBERS(Export, file, mode, limit)
MLOADC_MEMBERS(Import, input)
MLOADC_MEMBERS(Repeat, rounds, records, pack, previous)

} // namespace bteq

namespace transporter {

MLOADC_MEMBERS(Logon, system, user, (password, Never), passwordVariable, tenacityHours)
MLOADC_MEMBERS(BeginJob, steps, home, checkpointDatabase, fixedVariables, secretVariables)
MLOADC_MEMBERS(BeginStep, name, errorFiles)
MLOADC_MEMBERS(Connect, logon, changesTables)
MLOADC_MEMBERS(Producer, name, isQuery, input, rules, isRaw, hasNextQuery)
MLOADC_MEMBERS(Apply, consumer, kind, ignoredErrors, producers, number, count)
MLOADC_MEMBERS(Write, form, rules, instances, appends)

} // namespace transporter

namespace step {

MLOADC_MEMBERS(LogTable, table)
MLOADC_MEMBERS(Logon, system, user, (password, Never), unsplit, tenacityHours)
MLOADC_MEMBERS(LogonFile, file, ignored)
MLOADC_MEMBERS(Logoff, code)
MLOADC_MEMBERS(Set, variable, value)
MLOADC_MEMBERS(If, condition)
MLOADC_MEMBERS(Accept, variables, source, fromEnvironment, ignored)
MLOADC_MEMBERS(Display, text, file)
MLOADC_MEMBERS(Print, (text, ScriptText))
MLOADC_MEMBERS(System, command, mustSucceed)
MLOADC_MEMBERS(RouteMessages, file, echoFile, echoOff)

MLOADC_MEMBERS(InertSql, needs, choosesDatabase)
MLOADC_MEMBERS(FailingSql, code, (message, ScriptText), absent)
MLOADC_MEMBERS(Create, object, replace, fill)
MLOADC_MEMBERS(Drop, kind, name)
MLOADC_MEMBERS(DropDatabase, database, deleteObjects)
MLOADC_MEMBERS(Rename, from, to)
MLOADC_MEMBERS(Alter, before, after, origins, added, trial)
MLOADC_MEMBERS(ReleaseMload, tables, inApply)

MLOADC_MEMBERS(Describe, name, asColumns)
MLOADC_MEMBERS(Bteq, command)
MLOADC_MEMBERS(Transporter, command)
MLOADC_MEMBERS(Using, fields, rules, forMany)
MLOADC_MEMBERS(ExportFile, path, format, indicators, limit, blockBytes, reloadScript, routine)
MLOADC_MEMBERS(Export, file, input, rules, maxSessions, (identity, ScriptText))
MLOADC_MEMBERS(Failure, returnCode, (diagnostics, ScriptText))

} // namespace step

MLOADC_MEMBERS(Step, (place, Bytes), (written, ScriptText), (substituted, ScriptText), (identity, ScriptText), action,
               warnings, joinsNext, followsRunFile)

std::string encodeStep(const Step &step) { return toCbor(step); }

Step decodeStep(std::string_view bytes, const VariableLookup &variables) {
  return fromCbor<Step>(bytes, [&](std::string &text, Archive::TextKind kind) {
    using enum Archive::TextKind;
    if (kind != Bytes && text.find(placeholderStart) != std::string::npos)
      text = kind == ScriptText ? fillPlaceholders(text, variables) : fillValue(text, variables);
  });
}

} // namespace mloadc
