#include "runtime/task/error_tables.h"

#include "runtime/kernel/abi.h"

#include <chrono>

namespace mloadc {
namespace {

constexpr uint32_t fieldNameLength = 120;
constexpr uint32_t messageLength = 255;
constexpr size_t sourceSeqColumn = 4;

Table emptyErrorTable(const TableName &name) {
  return {.name = name, .role = TableRole::Error, .multiset = true, .fallback = true};
}

void addColumn(Table &table, std::string name, Type type) {
  table.columns.push_back({.name = std::move(name), .type = std::move(type)});
}

void addSequenceColumns(Table &table) {
  for (const char *name : {"ImportSeq", "DMLSeq", "SMTSeq", "ApplySeq"})
    addColumn(table, name, Type::of(TypeKind::ByteInt));
  addColumn(table, "SourceSeq", Type::of(TypeKind::BigInt));
}

void addSequenceValues(std::vector<Value> &values, const ErrorSource &source) {
  const ActionPlan &action = source.action;
  for (const uint64_t number :
       {uint64_t{source.import} + 1, uint64_t{action.label},
        uint64_t{action.statement} + (source.secondStatement ? 1 : 0), uint64_t{action.apply}, source.record})
    values.push_back(Value::ofInteger(static_cast<int64_t>(number)));
}

Type nameType() { return Type::text(TypeKind::VarChar, fieldNameLength, Repertoire::Unicode); }
Value nameValue(std::string_view name) { return Value::ofText(name.substr(0, fieldNameLength)); }
Value codeValue(ErrorCode code) { return Value::ofInteger(static_cast<int64_t>(code)); }

std::vector<std::string> namesOfColumns(const Table &table) {
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const Column &column : table.columns)
    names.push_back(column.name);
  return names;
}

std::string_view nameOfColumn(const std::vector<std::string> &names, uint16_t column) {
  return column < names.size() ? std::string_view(names[column]) : "";
}

size_t mirroredColumnCount(const TargetPlan &target, const Table &definition) {
  return target.name == target.table ? definition.columns.size() : 0;
}

} // namespace

Table acquisitionErrorTable(TaskKind kind, const TableName &name) {
  Table table = emptyErrorTable(name);
  const Type integer = Type::of(TypeKind::Integer);
  const Type record = Type::text(TypeKind::VarByte, hostDataBytes);
  if (kind == TaskKind::FastLoad) {
    addColumn(table, "ErrorCode", integer);
    addColumn(table, "ErrorFieldName", nameType());
    addColumn(table, "DataParcel", record);
    return table;
  }
  addSequenceColumns(table);
  if (kind != TaskKind::TPump) {
    addColumn(table, "ErrorCode", integer);
    addColumn(table, "ErrorField", nameType());
    addColumn(table, "HostData", record);
    return table;
  }
  const Type timestamp{.kind = TypeKind::Timestamp, .scale = 6};
  addColumn(table, "DataSeq", Type::of(TypeKind::ByteInt));
  addColumn(table, "ErrorCode", integer);
  addColumn(table, "ErrorMsg", Type::text(TypeKind::VarChar, messageLength));
  addColumn(table, "ErrorField", Type::of(TypeKind::SmallInt));
  addColumn(table, "HostData", record);
  addColumn(table, "LoadStartTime", timestamp);
  addColumn(table, "RowInsertTime", timestamp);
  return table;
}

Table applicationErrorTable(TaskKind kind, const TargetPlan &target, const Table &definition) {
  Table table = emptyErrorTable(target.applicationErrors);
  for (size_t column = 0; column < mirroredColumnCount(target, definition); ++column)
    addColumn(table, definition.columns[column].name, definition.columns[column].type);
  if (kind == TaskKind::FastLoad)
    return table;
  addSequenceColumns(table);
  addColumn(table, "DBCErrorCode", Type::of(TypeKind::Integer));
  addColumn(table, "Uniqueness", Type::of(TypeKind::Integer));
  addColumn(table, "DBCErrorField", nameType());
  return table;
}

AcquisitionErrorRows::AcquisitionErrorRows(TaskKind kind, const Table &target, int64_t clockMicros)
    : kind(kind), columnNames(namesOfColumns(target)), clockMicros(clockMicros),
      layout(acquisitionErrorTable(kind, {}).rowLayout()) {}

void AcquisitionErrorRows::append(const ErrorSource &source, ErrorCode code, uint16_t column, const InputSpec &input,
                                  std::string_view hostData, ByteBuffer &out) const {
  const std::vector<int32_t> &sourceFields = source.action.sourceFields;
  const int32_t field = column < sourceFields.size() ? sourceFields[column] : -1;
  const Value record = Value::ofText(hostData.substr(0, hostDataBytes));
  const std::string_view columnName = nameOfColumn(columnNames, column);
  std::vector<Value> values;
  values.reserve(layout.types().size());
  if (kind == TaskKind::FastLoad) {
    values = {codeValue(code), nameValue(field < 0 ? columnName : input.fields[field].name), record};
  } else if (kind == TaskKind::TPump) {
    using namespace std::chrono;
    addSequenceValues(values, source);
    values.insert(values.end(),
                  {Value::ofInteger(1), codeValue(code), Value::ofText(describe(code)), Value::ofInteger(field + 1),
                   record, Value::ofInteger(clockMicros),
                   Value::ofInteger(duration_cast<microseconds>(system_clock::now().time_since_epoch()).count())});
  } else {
    addSequenceValues(values, source);
    values.insert(values.end(), {codeValue(code), nameValue(columnName), record});
  }
  layout.append(values, out);
}

void AcquisitionErrorRows::setRecord(char *row, uint64_t record) const {
  if (kind != TaskKind::FastLoad)
    storeAs(row + layout.slots()[sourceSeqColumn].offset, record);
}

ApplicationErrorRows::ApplicationErrorRows(TaskKind kind, const TargetPlan &target, const Table &definition)
    : kind(kind), columnNames(namesOfColumns(definition)), mirroredColumns(mirroredColumnCount(target, definition)),
      targetLayout(definition.rowLayout()), layout(applicationErrorTable(kind, target, definition).rowLayout()) {}

void ApplicationErrorRows::append(const ErrorSource &source, ErrorCode code, uint16_t column, const char *row,
                                  ByteBuffer &out) const {
  std::vector<Value> values;
  values.reserve(layout.types().size());
  for (size_t mirrored = 0; mirrored < mirroredColumns; ++mirrored)
    values.push_back(row ? targetLayout.get(row, mirrored) : Value::ofNull());
  if (kind != TaskKind::FastLoad) {
    addSequenceValues(values, source);
    // Error tables are MULTISET, so no row needs Uniqueness to tell it from another.
    values.insert(values.end(), {codeValue(code), Value::ofInteger(0), nameValue(nameOfColumn(columnNames, column))});
  }
  layout.append(values, out);
}

} // namespace mloadc
