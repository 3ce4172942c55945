// The stored names of the members of tables and tasks. They never change.
#include "runtime/plan/codec.h"

#include "runtime/plan/members.h"

namespace mloadc {

using enum Archive::TextKind;

// clang-format off

void members(Archive &archive, Type &type) {
  archive("kind", type.kind).sparse("length", type.length).sparse("precision", type.precision)
      .sparse("scale", type.scale).sparse("repertoire", type.repertoire).sparse("caseSpecific", type.caseSpecific)
      .sparse("upperCase", type.upperCase).sparse("graphic", type.graphic).sparse("floating", type.floating)
      .sparse("withZone", type.withZone).sparse("firstField", type.firstField).sparse("lastField", type.lastField)
      .sparse("format", type.format);
  if (archive.reading() || type.element != TypeKind::Date)
    archive("element", type.element);
}

void members(Archive &archive, Constant &constant) {
  archive("type", constant.type)("null", constant.null)("low", constant.low)("high", constant.high)
      ("text", constant.text, Bytes);
}

void members(Archive &archive, Operation &operation) {
  archive("opcode", operation.opcode).sparse("function", operation.function)("result", operation.result)
      ("arguments", operation.arguments)("strict", operation.strict).sparse("mayGiveNull", operation.mayGiveNull);
}

static void members(Archive &archive, ClientCharset &charset) {
  archive("family", charset.family)("name", charset.name)("named", charset.named);
}

void members(Archive &archive, DataRules &rules) {
  archive("charset", rules.charset)("ansiDate", rules.ansiDate)("strict", rules.strict)
      ("centuryBreak", rules.centuryBreak)("roundHalfAway", rules.roundHalfAway)("dateFormat", rules.dateFormat)
      ("discardDuplicateKeys", rules.discardDuplicateKeys)("maxDecimal", rules.maxDecimal)
      ("zoneMinutes", rules.zoneMinutes)("defaultRepertoire", rules.defaultRepertoire);
}

void members(Archive &archive, TableName &name) { archive("database", name.database)("name", name.name); }

static void members(Archive &archive, Identity &identity) {
  archive("always", identity.always)("cycle", identity.cycle)("start", identity.start)
      ("increment", identity.increment)("minimum", identity.minimum)("maximum", identity.maximum);
}

static void members(Archive &archive, Column &column) {
  archive("name", column.name)("type", column.type).sparse("notNull", column.notNull)
      .sparse("identity", column.identity)("number", column.number);
  if (archive.reading() || !column.defaultSql.empty())
    archive("defaultSql", column.defaultSql, ScriptText);
}

static void members(Archive &archive, Index &index) {
  archive("name", index.name)("columns", index.columns)("unique", index.unique);
}

static void members(Archive &archive, Reference &reference) {
  archive("columns", reference.columns)("parent", reference.parent)("enforced", reference.enforced);
}

static void members(Archive &archive, CheckLabel &label) { archive("name", label.name)("onColumn", label.onColumn); }

void members(Archive &archive, Table &table) {
  archive("name", table.name)("id", table.id)("kind", table.kind)("role", table.role)("columns", table.columns)
      ("multiset", table.multiset)("primaryIndex", table.primaryIndex)("secondaryIndexes", table.secondaryIndexes)
      ("checks", table.checks)("partitioning", table.partitioning)("partitioningColumns", table.partitioningColumns)
      ("columnPartitioned", table.columnPartitioned)("references", table.references)("fallback", table.fallback)
      ("beforeImages", table.beforeImages)("afterImages", table.afterImages)("journal", table.journal)
      ("blockBytes", table.blockBytes)("definitionSql", table.definitionSql, ScriptText)
      ("definitionDatabase", table.definitionDatabase)("subjects", table.subjects)
      .sparse("checkLabels", table.checkLabels);
}

static void members(Archive &archive, Parameter &parameter) {
  archive("kind", parameter.kind)("type", parameter.type)("text", parameter.text)
      ("variable", parameter.variable, Bytes);
}

void members(Archive &archive, KernelSet &kernels) {
  archive("rules", kernels.rules)("operations", kernels.operations)("parameters", kernels.parameters)
      ("assumed", kernels.assumed);
}

static void members(Archive &archive, FieldSpec &field) {
  archive("name", field.name)("type", field.type).sparse("position", field.position).sparse("filler", field.filler);
}

static void members(Archive &archive, ContinueIf &test) { archive("position", test.position)("value", test.value); }

static void members(Archive &archive, InmodSpec &inmod) {
  archive("module", inmod.module)("parameters", inmod.parameters, ScriptText)("fastLoadStyle", inmod.fastLoadStyle);
}

static void members(Archive &archive, WrittenNumber &number) { archive("option", number.option)("text", number.text); }

static void members(Archive &archive, InputSpec &input) {
  archive("file", input.file)("inmod", input.inmod)("format", input.format)("formatGiven", input.formatGiven)
      ("firstRecord", input.firstRecord)("lastRecord", input.lastRecord)("fields", input.fields)
      ("indicators", input.indicators)("continueIf", input.continueIf)("delimiter", input.delimiter)
      ("quote", input.quote)("openQuote", input.openQuote)("closeQuote", input.closeQuote)("trim", input.trim)
      ("trimmed", input.trimmed)("noStop", input.noStop)("displayErrors", input.displayErrors)
      ("errorFile", input.errorFile).sparse("lateNumbers", input.lateNumbers);
}

void members(Archive &archive, TargetPlan &target) {
  archive("name", target.name)("table", target.table)("workTable", target.workTable)
      ("acquisitionErrors", target.acquisitionErrors)("applicationErrors", target.applicationErrors);
}

static void members(Archive &archive, ActionPlan &action) {
  archive("kind", action.kind)("target", action.target)("label", action.label)("statement", action.statement)
      ("apply", action.apply)("markDuplicateInsert", action.markDuplicateInsert)
      ("markDuplicateUpdate", action.markDuplicateUpdate)("markMissing", action.markMissing)
      ("markExtra", action.markExtra)("keyed", action.keyed)("match", action.match)("update", action.update)
      ("sourceFields", action.sourceFields);
}

static void members(Archive &archive, ImportPlan &import) {
  archive("input", import.input)("actions", import.actions)("acquire", import.acquire);
}

static void members(Archive &archive, PurgePlan &purge) { archive("kernel", purge.kernel)("columns", purge.columns); }

static void members(Archive &archive, NotifySpec &notify) {
  archive("level", notify.level)("exit", notify.exit)("text", notify.text)("message", notify.message);
}

static void members(Archive &archive, TaskOptions &options) {
  archive("errorLimit", options.errorLimit)("errorPercent", options.errorPercent)
      ("checkpointRecords", options.checkpointRecords)("checkpointMinutes", options.checkpointMinutes)
      ("maxSessions", options.maxSessions)("minSessions", options.minSessions)
      ("tenacityHours", options.tenacityHours)("sleepMinutes", options.sleepMinutes)
      ("tableWaitHours", options.tableWaitHours)("ampCheck", options.ampCheck)("notify", options.notify)
      ("pauseAfterImports", options.pauseAfterImports)("endLoading", options.endLoading)
      ("keepEmptyErrorTables", options.keepEmptyErrorTables)("appendErrors", options.appendErrors)
      ("statementsPerMinute", options.statementsPerMinute)("latencySeconds", options.latencySeconds)
      .sparse("lateNumbers", options.lateNumbers);
}

static void members(Archive &archive, TaskSource &source) {
  archive("text", source.text, ScriptText)("identity", source.identity, ScriptText)("database", source.database);
}

void members(Archive &archive, TaskPlan &task) {
  archive("kind", task.kind)("targets", task.targets)("imports", task.imports)("purge", task.purge)
      ("options", task.options)("source", task.source)("kernels", task.kernels);
}

// clang-format on

std::string encodeTable(const Table &table) { return toCbor(table); }
Table decodeTable(std::string_view bytes) { return fromCbor<Table>(bytes); }

std::string encodeConstant(const Constant &constant) { return toCbor(constant); }
Constant decodeConstant(std::string_view bytes) { return fromCbor<Constant>(bytes); }

std::string encodeTask(const TaskPlan &task) { return toCbor(task); }
TaskPlan decodeTask(std::string_view bytes) { return fromCbor<TaskPlan>(bytes); }

} // namespace mloadc
