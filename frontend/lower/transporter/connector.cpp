#include "frontend/lower/transporter/connector.h"

#include "runtime/support/small_file.h"
#include "runtime/values/charset.h"

#include <fmt/core.h>

#include <charconv>

namespace mloadc::job {
namespace {

std::string textOr(const Attributes &attributes, std::string_view name, const std::string &otherwise) {
  const std::optional<ast::job::Text> value = attributes.text(name);
  return value ? value->text : otherwise;
}

bool isAbsolute(std::string_view path) {
  return path.starts_with('/') || path.starts_with('\\') || (path.size() > 2 && path[1] == ':');
}

std::string pathOf(const Attributes &attributes) {
  const std::optional<ast::job::Text> name = attributes.lateText("FileName");
  if (!name) {
    attributes.reportMissing("FileName");
    return "";
  }
  std::string file(withoutOuterSpace(name->text));
  if (lowerCased(file).ends_with(".zip"))
    attributes.refuse(*name, "mloadc does not support zip archives; it reads and writes .gz and .zst files");
  // To the older utilities a lone `*` is standard input.
  std::string folder(withoutOuterSpace(textOr(attributes, "DirectoryPath", file == "*" ? "." : "")));
  if (folder.empty() || isAbsolute(file))
    return file;
  if (!folder.ends_with('/') && !folder.ends_with('\\'))
    folder += folder.find('\\') == std::string::npos ? '/' : '\\';
  return folder + file;
}

RecordFormat formatOf(const Attributes &attributes) {
  std::string names;
  for (const RecordFormatTraits &traits : recordFormats)
    names.append(names.empty() ? "" : " ").append(traits.connectorName);
  const std::optional<size_t> chosen = attributes.choice("Format", names);
  return chosen ? recordFormats[*chosen].format : RecordFormat::VarText;
}

/// The digits give the file's own bytes, and an InputSpec has a script's.
std::string delimiterInHex(const ast::job::Text &digits, const Attributes &attributes, const ClientCharset &charset) {
  const std::string_view text = withoutOuterSpace(digits.text);
  std::string bytes;
  for (size_t at = 0; at < text.size(); at += 2) {
    uint8_t byte = 0;
    const std::string_view pair = text.substr(at, 2);
    if ((pair.size() != 2 && text.size() != 1) ||
        std::from_chars(pair.begin(), pair.end(), byte, 16).ptr != pair.end()) {
      attributes.refuse(digits, "TextDelimiterHex must have two hexadecimal digits for each byte, such as '09'");
      return "|";
    }
    bytes += static_cast<char>(byte);
  }
  if (charset.needsNoDecoding() || (charset.family == ClientCharset::Family::Utf16 && bytes.size() == 1))
    return bytes;
  const ClientCodec codec(charset);
  return codec.repertoire() == Repertoire::Latin ? latinToUtf8(codec.decode(bytes)) : codec.decode(bytes);
}

void readDelimited(InputSpec &file, const Attributes &attributes, const ClientCharset &charset) {
  const std::optional<ast::job::Text> hex = attributes.text("TextDelimiterHex");
  file.delimiter = hex ? delimiterInHex(*hex, attributes, charset) : textOr(attributes, "TextDelimiter", "|");
  if (!hex && sameName(file.delimiter, "TAB"))
    file.delimiter = "\t";
  file.quote = static_cast<QuoteMode>(attributes.choice("QuotedData", "No Optional Yes").value_or(0));
  file.openQuote = textOr(attributes, "OpenQuoteMark", "\"");
  file.closeQuote = textOr(attributes, "CloseQuoteMark", file.openQuote);
  file.trim = static_cast<TrimMode>(attributes.choice("TrimColumns", "None Leading Trailing Both").value_or(0));
  file.trimmed = textOr(attributes, "TrimChar", " ");
  file.connector->delimiterEscape = textOr(attributes, "EscapeTextDelimiter", "");
  file.connector->quoteEscape = file.quote == QuoteMode::No ? "" : textOr(attributes, "EscapeQuoteDelimiter", "");
}

void readReader(Operator &use, const Attributes &attributes) {
  const auto mending = [&](std::string_view name) {
    return static_cast<Mending>(attributes.choice(name, "No Yes YesWithoutLog").value_or(0));
  };
  InputSpec &file = use.file;
  ConnectorRules &rules = *file.connector;
  attributes.choice("OpenMode", "Read");
  file.firstRecord = attributes.number("SkipRows").value_or(0) + 1;
  rules.skipsInEveryFile = attributes.isYes("SkipRowsEveryFile");
  rules.fileList = attributes.isYes("FileList");
  rules.excessItems = mending("AcceptExcessColumns");
  rules.missingItems = mending("AcceptMissingColumns");
  rules.longItems = mending("TruncateColumnData");
  file.errorFile = textOr(attributes, "RecordErrorFileName", textOr(attributes, "RowErrFileName", ""));
  file.noStop = file.displayErrors = !file.errorFile.empty();
  if (file.errorFile == file.file && file.noStop)
    attributes.refuse(attributes.lateText("FileName").value(), "the error file would overwrite this file");
  use.emptyIsNull = attributes.choice("NullColumns", "No Yes") != 0;
}

} // namespace

void readConnector(Operator &use, const Attributes &attributes, const JobEnvironment &environment) {
  // The module for named pipes is not needed to read one.
  if (const auto module = attributes.text("AccessModuleName");
      module && lowerCased(module->text).find("np_axsmod") == std::string::npos) {
    environment.diagnostics
        .error(Problem::UnsupportedAccessModule, module->range,
               fmt::format("the access module `{}` is not supported", module->text))
        .hint("have a program move the records through a file or a named pipe, and give that as FileName");
    return;
  }
  InputSpec &file = use.file;
  file = {
      .file = pathOf(attributes), .format = formatOf(attributes), .formatGiven = true, .connector = ConnectorRules()};
  if (isDelimited(file.format))
    readDelimited(file, attributes, environment.rules.charset);
  file.indicators = attributes.isYes("IndicatorMode") && !isDelimited(file.format);
  if (use.kind == OperatorKind::Reader)
    readReader(use, attributes);
  else
    use.appends = attributes.choice("OpenMode", "Write WriteAppend") == 1;
}

} // namespace mloadc::job
