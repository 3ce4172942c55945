#include "frontend/ir/printer.h"
#include "runtime/support/text.h"
#include "runtime/values/fields/binary_forms.h"

#include <fmt/core.h>

#include <algorithm>

namespace mloadc::ir {
namespace {

std::string targetText(const TargetPlan &target) {
  std::string text = target.name.text();
  if (target.name != target.table)
    text += fmt::format(" (a view of {})", target.table.text());
  for (const auto &[role, table] : {std::pair{"work", &target.workTable}, std::pair{"ET", &target.acquisitionErrors},
                                    std::pair{"UV", &target.applicationErrors}})
    if (!table->name.empty())
      text += fmt::format(", {} {}", role, table->text());
  return text;
}

std::string inputText(const InputSpec &input) {
  std::string text = input.file;
  if (input.inmod)
    text += fmt::format("{}inmod {}", text.empty() ? "" : " through ", input.inmod->module);
  text += fmt::format(", {}", lowerCased(traitsOf(input.format).name));
  if (isDelimited(input.format))
    text += fmt::format(" '{}'", input.delimiter);
  if (input.firstRecord != 1)
    text += fmt::format(", from {}", input.firstRecord);
  if (input.lastRecord != UINT64_MAX)
    text += fmt::format(", thru {}", input.lastRecord);
  if (input.continueIf)
    text += fmt::format(", continue if {} = '{}'", input.continueIf->position, input.continueIf->value);
  return text;
}

/// A number of bytes that may depend on the lengths in a record.
struct ByteRange {
  uint64_t least = 0;
  uint64_t most = 0;

  std::string text() const { return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most); }
};

/// With the length that comes before a field of varying width.
ByteRange bytesOfField(const Type &type, const DataRules &rules) {
  if (const std::optional<uint32_t> width = fieldWidth(type, rules))
    return {*width, *width};
  const uint64_t prefix = fieldPrefixWidth(type);
  if (type.kind == TypeKind::Number)
    return {prefix, prefix + sizeof(int16_t) + sizeof(Int128)};
  if (type.kind == TypeKind::Period)
    return {prefix, prefix + 2 * boundWidth(periodElement(type))};
  return {prefix, prefix + (type.length == 0 ? UINT16_MAX : uint64_t{type.length} * (type.graphic ? 2 : 1))};
}

std::string fieldHeading(const FieldSpec &field) {
  return fmt::format("    {} {} {}", field.filler ? "filler" : "field", field.name, toSql(field.type));
}

std::string itemsText(const InputSpec &input) {
  std::string out;
  for (size_t at = 0; at < input.fields.size(); ++at)
    out += fmt::format("{}: item {}\n", fieldHeading(input.fields[at]), at + 1);
  return out + fmt::format("    record length: {} item(s)\n", input.fields.size());
}

/// Offsets count from 0, at the first byte after any length that the format puts before a record.
std::string offsetsText(const InputSpec &input, const DataRules &rules) {
  const uint64_t indicatorBytes = input.indicators ? (input.fields.size() + 7) / 8 : 0;
  std::string out = input.indicators ? fmt::format("    indicators: offset 0, length {}\n", indicatorBytes) : "";
  ByteRange offset{indicatorBytes, indicatorBytes};
  ByteRange record = offset;
  for (const FieldSpec &field : input.fields) {
    if (field.position != 0)
      offset.least = offset.most = indicatorBytes + field.position - 1;
    const ByteRange length = bytesOfField(field.type, rules);
    out += fmt::format("{}: offset {}, length {}\n", fieldHeading(field), offset.text(), length.text());
    offset = {offset.least + length.least, offset.most + length.most};
    record = {std::max(record.least, offset.least), std::max(record.most, offset.most)};
  }
  return out + fmt::format("    record length: {}\n", record.text());
}

std::string kernelText(KernelId kernel, const Module &module) {
  return kernel == noKernel ? "" : ", " + module.kernels[static_cast<size_t>(kernel)].name;
}

std::string markText(const ActionPlan &action, TaskKind task) {
  const bool inserts = action.kind == ActionKind::Insert || action.kind == ActionKind::Upsert;
  const bool updates = action.kind == ActionKind::Update || action.kind == ActionKind::Upsert;
  const bool searches = action.kind != ActionKind::Insert;
  std::string text;
  for (const auto &[marked, event] : {std::pair{inserts && action.markDuplicateInsert, "duplicate-insert"},
                                      std::pair{updates && action.markDuplicateUpdate, "duplicate-update"},
                                      std::pair{searches && action.markMissing, "missing"},
                                      std::pair{searches && action.markExtra && task == TaskKind::TPump, "extra"}})
    if (marked)
      text += fmt::format("{} {}", text.empty() ? ", mark" : "", event);
  return text;
}

std::string actionText(const ActionPlan &action, TaskKind task, const Module &module) {
  static constexpr std::string_view kinds[] = {"insert", "update", "delete", "upsert"};
  return fmt::format("{} target {}, label {} statement {} apply {}{}{}{}{}", kinds[static_cast<size_t>(action.kind)],
                     action.target + 1, action.label, action.statement, action.apply, action.keyed ? "" : ", no key",
                     markText(action, task), kernelText(action.match, module), kernelText(action.update, module));
}

} // namespace

std::string printTask(const TaskPlan &task, const Module &module) {
  std::string out = fmt::format("task {}\n", task.traits().name);
  for (size_t at = 0; at < task.targets.size(); ++at)
    out += fmt::format("  target {}: {}\n", at + 1, targetText(task.targets[at]));
  for (size_t at = 0; at < task.imports.size(); ++at) {
    const ImportPlan &import = task.imports[at];
    out += fmt::format("  import {}: {}{}\n", at + 1, inputText(import.input), kernelText(import.acquire, module));
    out += isDelimited(import.input.format) ? itemsText(import.input) : offsetsText(import.input, task.kernels.rules);
    for (size_t action = 0; action < import.actions.size(); ++action)
      out += fmt::format("    action {}: {}\n", action + 1, actionText(import.actions[action], task.kind, module));
  }
  if (task.purge)
    out += fmt::format("  purge: {}{}\n", task.purge->kernel == noKernel ? "every row" : "by condition",
                       kernelText(task.purge->kernel, module));
  return readable(out) + printModule(module, task.kernels);
}

} // namespace mloadc::ir
