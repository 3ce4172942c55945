#include "runtime/apply/error_rows.h"

#include "runtime/kernel/abi.h"
#include "runtime/support/clock.h"

#include <algorithm>

namespace mloadc {
namespace {

constexpr size_t sourceSeqColumn = 4;

void addSequenceValues(std::vector<Value> &values, const ErrorSource &source) {
  const ActionPlan &action = source.action;
  for (const uint64_t number :
       {uint64_t{source.import} + 1, uint64_t{action.label},
        uint64_t{action.statement} + (source.secondStatement ? 1 : 0), uint64_t{action.apply}, source.record})
    values.push_back(Value::ofInteger(static_cast<int64_t>(number)));
}

Value nameValue(std::string_view name) {
  size_t size = std::min<size_t>(name.size(), fieldNameLength);
  while (size < name.size() && size > 0 && (name[size] & 0xc0) == 0x80) // not in the middle of a character
    --size;
  return Value::ofText(name.substr(0, size));
}

/// TPump's ErrorMsg, which is LATIN.
std::string messageOf(ErrorCode code, std::string_view cause) {
  std::string message(describe(code));
  if (!cause.empty())
    message.append(causeSeparator).append(nameValue(cause).text());
  std::ranges::replace_if(message, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return message;
}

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

} // namespace

AcquisitionErrorRows::AcquisitionErrorRows(TaskKind kind, const Table &target, int64_t clockMicros)
    : kind(kind), columnNames(namesOfColumns(target)), clockMicros(clockMicros),
      layout(acquisitionErrorTable(kind, {}).rowLayout()) {}

void AcquisitionErrorRows::append(const ErrorSource &source, ErrorCode code, uint16_t column, const InputSpec &input,
                                  std::string_view hostData, ByteBuffer &out) const {
  const std::vector<int32_t> &sourceFields = source.action.sourceFields;
  const int32_t field = column < sourceFields.size() ? sourceFields[column] : -1;
  const Value record = Value::ofText(hostData.substr(0, hostDataBytes));
  const std::string_view columnName = nameOfColumn(columnNames, column);
  const std::string message = traitsOf(kind).errorTables == ErrorTableForm::TPump ? messageOf(code, source.cause) : "";
  std::vector<Value> values;
  values.reserve(layout.types().size());
  if (traitsOf(kind).errorTables == ErrorTableForm::FastLoad) {
    values = {codeValue(code), nameValue(field < 0 ? columnName : input.fields[field].name), record};
  } else if (traitsOf(kind).errorTables == ErrorTableForm::TPump) {
    addSequenceValues(values, source);
    values.insert(values.end(),
                  {Value::ofInteger(1), codeValue(code), Value::ofText(message), Value::ofInteger(field + 1), record,
                   Value::ofInteger(clockMicros), Value::ofInteger(jobClockMicros())});
  } else {
    addSequenceValues(values, source);
    values.insert(values.end(), {codeValue(code), nameValue(columnName), record});
  }
  layout.append(values, out);
}

void AcquisitionErrorRows::setRecord(char *row, uint64_t record) const {
  if (traitsOf(kind).errorTables != ErrorTableForm::FastLoad)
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
  if (traitsOf(kind).errorTables != ErrorTableForm::FastLoad) {
    addSequenceValues(values, source);
    // Error tables are MULTISET, so no row needs Uniqueness to tell it from another.
    const std::string_view field = source.cause.empty() ? nameOfColumn(columnNames, column) : source.cause;
    values.insert(values.end(), {codeValue(code), Value::ofInteger(0), nameValue(field)});
  }
  layout.append(values, out);
}

} // namespace mloadc
