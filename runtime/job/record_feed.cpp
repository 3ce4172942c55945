#include "runtime/job/record_feed.h"

#include "runtime/plan/statement_plan.h"
#include "runtime/support/warning_kinds.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc {

/// An item of VARTEXT has any length, and a field of a report's line has its full one, whichever was declared.
static InputSpec asRead(InputSpec input) {
  for (FieldSpec &field : input.fields) {
    if (isDelimited(input.format) && storageOf(field.type) != Storage::Text)
      throw JobError(
          fmt::format("`{}` is {}, but every field of a VARTEXT record must be VARCHAR", field.name, toSql(field.type)),
          UserError);
    if (isLineFormat(input.format) && field.type.isCharacter())
      field.type.kind = isDelimited(input.format) ? TypeKind::VarChar : TypeKind::Char;
  }
  return input;
}

RecordFeed::RecordFeed(InputSpec given, const DataRules &rules, const PathMap &paths, uint64_t memoryBytes)
    : input(std::move(given)), rules(rules), chunkBytes(std::clamp<uint64_t>(memoryBytes / 32, 64 << 10, 16 << 20)),
      reader(RecordReader::open(asRead(input), rules, paths, std::nullopt)), chunk(reader->newChunk()),
      values(input.fields.size()) {
  for (const FieldSpec &field : isDelimited(input.format) ? std::vector<FieldSpec>() : asRead(input).fields) {
    const Type bytes = Type::text(TypeKind::VarByte, fieldWidth(field.type, rules).value_or(UINT16_MAX));
    decoders.push_back(Routine::prepare(resolveConversion(Opcode::DecodeField, bytes, field.type, rules), rules));
  }
}

ErrorCode RecordFeed::takeItems(const RecordBatch &batch, uint32_t index) {
  const uint32_t *bounds = batch.bounds + size_t{index} * (values.size() + 1);
  for (size_t field = 0; field < values.size(); ++field) {
    const std::string_view item(batch.text + bounds[field], bounds[field + 1] - 1 - bounds[field]);
    values[field] = item.empty() ? Value::ofNull() : Value::ofText(item);
    if (input.fields[field].type.repertoire == Repertoire::Unicode)
      if (const ErrorCode code = checkClientUtf8(item, rules.unicodePassThrough); code != ErrorCode::None)
        return code;
  }
  return ErrorCode::None;
}

ErrorCode RecordFeed::takeFields(std::string_view record) {
  const bool isLine = isLineFormat(input.format);
  const size_t first = input.indicators ? (values.size() + 7) / 8 : 0;
  size_t at = first, end = first;
  for (size_t index = 0; index < values.size(); ++index) {
    const FieldSpec &field = input.fields[index];
    at = field.position != 0 ? first + field.position - 1 : at;
    std::optional<uint32_t> width =
        isLine && field.type.isCharacter() ? field.type.length : fieldWidth(field.type, rules);
    if (const uint32_t prefix = width ? 0 : fieldPrefixWidth(field.type); prefix != 0) {
      if (at + prefix > record.size())
        return ErrorCode::RecordLength;
      const uint16_t length = prefix == 1 ? loadAs<uint8_t>(&record[at]) : loadAs<uint16_t>(&record[at]);
      width = prefix == 2 && rules.charset.mainframe() ? __builtin_bswap16(length) : length;
      at += prefix;
    }
    // A report's lines have lost their trailing blanks.
    const Value bytes = Value::ofText(record.substr(std::min(at, record.size()), *width));
    if (first > record.size() || (at + *width > record.size() && !(isLine && field.type.isCharacter())))
      return ErrorCode::RecordLength;
    end = std::max(end, at += *width);
    values[index] = Value::ofNull();
    if (field.filler || (input.indicators && (record[index / 8] & 0x80 >> index % 8) != 0))
      continue;
    values[index] = {};
    if (const ErrorCode code = decoders[index]->run(&bytes, values[index], scratch); code != ErrorCode::None)
      return sqlTwin(code);
  }
  return isLine || end == record.size() ? ErrorCode::None : ErrorCode::RecordLength;
}

void RecordFeed::readChunk() {
  std::vector<Column> columns;
  columns.reserve(input.fields.size());
  for (const FieldSpec &field : input.fields)
    columns.push_back({.name = field.name, .type = field.type});
  rows.emplace(recordsTable).define(std::move(columns));
  numbers.clear();
  row = 0;
  atEnd = reader->claim(*chunk, {.bytes = chunkBytes}).atEnd;
  if (atEnd)
    return reader->close();

  while (const RecordBatch *batch = chunk->nextBatch())
    for (uint32_t index = 0; index < batch->count; ++index) {
      scratch.reset();
      const uint32_t *bounds = batch->bounds + size_t{index} * 2;
      const ErrorCode code = isDelimited(input.format)
                                 ? takeItems(*batch, index)
                                 : takeFields({batch->text + bounds[0], bounds[1] - 1 - bounds[0]});
      if (code != ErrorCode::None) {
        faults.push_back({0, batch->numbers[index], code, std::string(describe(code))});
        continue;
      }
      rows->addValues(values);
      numbers.push_back(batch->numbers[index]);
    }
  const ChunkSummary summary = chunk->summary();
  for (const BadRecord &bad : summary.badRecords)
    faults.push_back({0, bad.place, ErrorCode::RecordLength, bad.reason, bad});
  std::ranges::sort(faults, {}, &Fault::number);

  const uint64_t first = reader->retire(*chunk);
  for (Fault &fault : faults) {
    fault.beforeRow = std::ranges::lower_bound(numbers, fault.number) - numbers.begin();
    fault.number += first;
  }
  for (uint64_t &number : numbers)
    number += first;
  WarningTally surprises;
  surprises.add(summary.warnings, first);
  if (summary.surplusRecords != 0)
    surprises.add(WarningKind::SurplusItems, first + summary.firstSurplusPlace, summary.surplusRecords);
  if (summary.highBytes)
    surprises.add(WarningKind::HighBytes, 0);
  warn(surprises);
}

bool RecordFeed::hasMore() {
  while (row == numbers.size() && faults.empty() && !atEnd)
    readChunk();
  return row < numbers.size() || !faults.empty();
}

DatabaseError RecordFeed::takeFault() {
  const Fault fault = std::move(faults.front());
  faults.pop_front();
  passed = fault.number;
  return {fault.code, fmt::format("Record {} of {}: {}.", fault.number, input.file, fault.reason)};
}

std::span<const Value> RecordFeed::fields() {
  for (size_t field = 0; field < values.size(); ++field)
    values[field] = rows->at(row, field);
  return values;
}

TableReader &RecordFeed::table(size_t count) {
  rows->showOnly(row, count);
  return *rows;
}

void RecordFeed::advance(size_t count) {
  row += count;
  passed = numbers[row - 1];
}

} // namespace mloadc
