// The members of tables and tasks. Stores hold them by name, so a name never changes.
#include "runtime/plan/codec.h"

#include "runtime/plan/members.h"

namespace mloadc {

// Values.

MLOADC_MEMBERS(Type, kind, (length, Sparse), (precision, Sparse), (scale, Sparse), (repertoire, Sparse),
               (caseSpecific, Sparse), (upperCase, Sparse), (graphic, Sparse), (floating, Sparse), (withZone, Sparse),
               (firstField, Sparse), (lastField, Sparse), (format, Sparse), (element, Sparse), (serverKind, Sparse),
               (serverName, Sparse))

MLOADC_MEMBERS(Constant, type, null, low, high, (text, Bytes))

MLOADC_MEMBERS(Operation, opcode, (function, Sparse), result, arguments, strict, (mayGiveNull, Sparse))

MLOADC_MEMBERS(ClientCharset, family, name, named)

MLOADC_MEMBERS(DataRules, charset, ansiDate, strict, centuryBreak, roundHalfAway, dateFormat, discardDuplicateKeys,
               maxDecimal, zoneMinutes, defaultRepertoire, (unicodePassThrough, Sparse), (zoneName, Sparse),
               (ansiMode, Sparse))

// Tables.

MLOADC_MEMBERS(TableName, database, name)

MLOADC_MEMBERS(Identity, always, cycle, start, increment, minimum, maximum)

MLOADC_MEMBERS(Column, name, type, (notNull, Sparse), (identity, Sparse), number, (defaultSql, Sparse | ScriptText),
               (constantDefault, Sparse), (serverValue, Sparse), (unread, Sparse), (title, Sparse))

MLOADC_MEMBERS(Index, name, columns, unique)

MLOADC_MEMBERS(Reference, columns, parent, enforced)

MLOADC_MEMBERS(CheckLabel, name, onColumn)

MLOADC_MEMBERS(Table, name, id, kind, role, columns, multiset, primaryIndex, secondaryIndexes, checks, partitioning,
               partitioningColumns, columnPartitioned, references, fallback, beforeImages, afterImages, journal,
               blockBytes, (definitionSql, ScriptText), definitionDatabase, subjects, (checkLabels, Sparse),
               (native, Sparse), (serverView, Sparse), (declaredColumns, Sparse), (serverIndexes, Sparse),
               (serverTriggers, Sparse), (lifetime, Sparse), (emptiedAtCommit, Sparse))

// Kernels.

MLOADC_MEMBERS(Parameter, kind, type, text, (variable, Bytes))

MLOADC_MEMBERS(KernelSet, rules, operations, parameters, assumed, (code, Never))

// Inputs.

MLOADC_MEMBERS(FieldSpec, name, type, (position, Sparse), (filler, Sparse))

MLOADC_MEMBERS(ContinueIf, position, value)

MLOADC_MEMBERS(InmodSpec, module, (parameters, ScriptText), fastLoadStyle)

MLOADC_MEMBERS(WrittenNumber, option, text)

MLOADC_MEMBERS(ConnectorRules, delimiterEscape, quoteEscape, excessItems, missingItems, longItems, fileList,
               skipsInEveryFile)

MLOADC_MEMBERS(InputSpec, file, inmod, format, formatGiven, firstRecord, lastRecord, fields, indicators, continueIf,
               delimiter, quote, openQuote, closeQuote, trim, trimmed, noStop, displayErrors, errorFile,
               (lateNumbers, Sparse), (recordLength, Sparse), (connector, Sparse))

// Tasks.

MLOADC_MEMBERS(TargetPlan, name, table, workTable, acquisitionErrors, applicationErrors)

MLOADC_MEMBERS(PickPlan::Sides, stored, sought, nullsMatch)

MLOADC_MEMBERS(PickPlan, equalities, columns, operands, stored, sought, indexColumns, indexValues)

MLOADC_MEMBERS(ActionPlan, kind, target, label, statement, apply, markDuplicateInsert, markDuplicateUpdate, markMissing,
               markExtra, keyed, match, update, sourceFields, (setColumns, Sparse), (omittedColumns, Sparse),
               (usesServerValues, Sparse), (pick, Sparse))

MLOADC_MEMBERS(ImportPlan, input, actions, acquire, (identity, Sparse | ScriptText))

MLOADC_MEMBERS(PurgePlan, kernel, columns)

MLOADC_MEMBERS(NotifySpec, level, exit, text, message)

MLOADC_MEMBERS(TaskOptions, errorLimit, errorPercent, checkpointRecords, checkpointMinutes, maxSessions, minSessions,
               tenacityHours, sleepMinutes, tableWaitHours, ampCheck, notify, pauseAfterImports, endLoading,
               keepEmptyErrorTables, appendErrors, statementsPerMinute, latencySeconds, (lateNumbers, Sparse),
               (stopsAtBadRow, Sparse), (checkpointSeconds, Sparse))

MLOADC_MEMBERS(TaskSource, (text, ScriptText), (identity, ScriptText), database)

MLOADC_MEMBERS(TaskPlan, kind, targets, imports, purge, options, source, kernels)

std::string encodeTable(const Table &table) { return toCbor(table); }
Table decodeTable(std::string_view bytes) { return fromCbor<Table>(bytes); }

std::string encodeConstant(const Constant &constant) { return toCbor(constant); }
Constant decodeConstant(std::string_view bytes) { return fromCbor<Constant>(bytes); }

std::string encodeTask(const TaskPlan &task) { return toCbor(task); }
TaskPlan decodeTask(std::string_view bytes) { return fromCbor<TaskPlan>(bytes); }

} // namespace mloadc
