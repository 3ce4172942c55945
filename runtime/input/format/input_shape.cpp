#include "runtime/input/format/input_shape.h"

#include <fmt/core.h>

#include <utility>

namespace mloadc {
namespace {

std::optional<ScanRules> scanRulesFor(const InputSpec &spec, const Framing &framing) {
  const auto isOrdinaryByte = [](const std::string &text) {
    return text.size() == 1 && text[0] != '\r' && text[0] != '\n';
  };
  const bool quoted = spec.quote != QuoteMode::No;
  const bool escapes = spec.connector && spec.connector->hasEscapes();
  if (escapes || framing.kind != Framing::Kind::Lines || spec.fields.empty() || spec.trim != TrimMode::None ||
      !isOrdinaryByte(spec.delimiter) ||
      (quoted &&
       (!isOrdinaryByte(spec.openQuote) || spec.closeQuote != spec.openQuote || spec.openQuote == spec.delimiter)))
    return std::nullopt;
  ScanRules rules{.delimiter = spec.delimiter[0],
                  .lineEnd = framing.lineEnd[0],
                  .dropsCarriageReturn = !framing.carriageReturn.empty(),
                  .quote = quoted ? std::optional(spec.openQuote[0]) : std::nullopt,
                  .needsQuotes = spec.quote == QuoteMode::Yes,
                  .takesSurplus = !spec.connector || spec.connector->excessItems == Mending::WithoutLog};
  for (const FieldSpec &field : spec.fields)
    rules.limits.push_back(itemLimit(field));
  return rules;
}

} // namespace

InputShape::InputShape(const InputSpec &spec, const DataRules &rules, Framing chosen)
    : spec(spec), rules(rules), framing(std::move(chosen)), text(rules.charset, framing.bigEndian),
      skipsEmptyLines(!rules.strict && isLineFormat(spec.format) &&
                      (!isDelimited(spec.format) || spec.fields.size() > 1)),
      watchesHighBytes(!rules.charset.named && rules.charset.family == ClientCharset::Family::Latin &&
                       isPureText(spec)),
      checksLengths(spec.connector && framing.kind != Framing::Kind::Fixed && framing.kind != Framing::Kind::ByFields) {
  if (isFixedWidthText(spec.format) && !spec.continueIf)
    shortestText = framing.fields.fixedLength().value_or(1);
  if (!isDelimited(spec.format))
    return;
  items.emplace(spec, text);
  if (!text.needsDecoding() && !spec.continueIf && !spec.inmod)
    scan = scanRulesFor(spec, framing);
}

bool InputShape::isBlankText(std::string_view record) const {
  return text.readable(record).find_first_not_of(" \t") == std::string::npos;
}

std::string InputShape::lengthProblem(std::string_view record) const try {
  const std::optional<size_t> length = framing.fields.walk(record);
  if (length && (*length == record.size() || (isLineFormat(spec.format) && isBlankText(record.substr(*length)))))
    return "";
  const std::optional<size_t> wanted = length ? length : framing.fields.fixedLength();
  return fmt::format("it has {} bytes, but its columns take {}", record.size(),
                     wanted ? std::to_string(*wanted) : "more");
} catch (const BrokenRecord &broken) {
  return broken.what();
}

void InputShape::appendHostItem(std::string_view item, ByteBuffer &hostData) const {
  hostData.append(lengthBytes(item.size(), rules.charset.mainframe()).data(), 2);
  hostData.append(item.data(), item.size());
  text.swapIfNeeded(hostData.data() + hostData.size() - item.size(), item.size());
}

std::optional<std::string> InputShape::hostDataOf(std::string_view record) const {
  ByteBuffer hostData(0);
  if (SplitRecord split; !items) {
    hostData.append(record.data(), record.size());
    text.swapIfNeeded(hostData.data(), hostData.size());
  } else if (items->split(record, split)) {
    for (const std::string_view item : split.items)
      appendHostItem(item, hostData);
  } else {
    return std::nullopt;
  }
  return std::string(hostData.data(), hostData.size());
}

std::vector<std::string_view> InputShape::fieldsOf(std::string_view hostData) const {
  std::vector<std::string_view> fields;
  try {
    framing.fields.walk(hostData, &fields);
  } catch (const BrokenRecord &) {
    return fields;
  }
  return fields;
}

} // namespace mloadc
