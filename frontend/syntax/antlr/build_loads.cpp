// The commands that declare a load.
#include "frontend/syntax/antlr/tree_builder.h"

#include "frontend/source/source_map.h"
#include "runtime/plan/task_numbers.h"
#include "runtime/script/characters.h"
#include "runtime/support/small_file.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mloadc {
namespace {

constexpr size_t maxDelimiterCharacters = 10;
constexpr size_t maxRoutineParameterBytes = 1024;

/// `spelling` chooses the utility's names for the formats.
RecordFormat recordFormatNamed(const ast::Name &name, std::string_view RecordFormatTraits::*spelling) {
  std::string known;
  for (const RecordFormatTraits &traits : recordFormats) {
    if ((traits.*spelling).empty())
      continue;
    if (sameName(name.text, traits.*spelling))
      return traits.format;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", traits.*spelling);
  }
  known.replace(known.rfind(','), 1, " or");
  throw SyntaxError{name.range, fmt::format("expected {}, but found `{}`", known, name.text)};
}

std::string_view optionsOf(TaskKind kind) {
  if (kind == TaskKind::FastLoad)
    return "ERRLIMIT SESSIONS CHECKPOINT TENACITY SLEEP NOTIFY DATAENCRYPTION NODROP";
  if (kind == TaskKind::TPump)
    return "ERRLIMIT SESSIONS CHECKPOINT TENACITY SLEEP NOTIFY DATAENCRYPTION NODROP APPEND QUEUETABLE RATE LATENCY "
           "PACK PACKMAXIMUM RETRYTIMES SERIALIZE ROBUST ARRAYSUPPORT MACRODB NOMONITOR NOATOMICUPSERT";
  return "ERRLIMIT SESSIONS CHECKPOINT TENACITY SLEEP NOTIFY DATAENCRYPTION TABLEWAIT AMPCHECK";
}

/// The setting that an option's first number is, if it is one that takes effect.
std::optional<ast::Count> *countedSetting(ast::LoadSettings &settings, size_t keyword) {
  switch (keyword) {
  case G::ERRLIMIT:
    return &settings.errorLimit;
  case G::CHECKPOINT:
    return &settings.checkpoint;
  case G::TENACITY:
    return &settings.tenacity;
  case G::SLEEP:
    return &settings.sleep;
  case G::TABLEWAIT:
    return &settings.tableWait;
  case G::RATE:
    return &settings.rate;
  case G::LATENCY:
    return &settings.latency;
  case G::PACK:
    return &settings.pack;
  default:
    return nullptr;
  }
}

/// Outside quotes, each run of blanks becomes one.
std::string routineParameters(std::string_view parenthesized) {
  const std::string_view text = withoutOuterSpace(parenthesized.substr(1, parenthesized.size() - 2));
  std::string parameters;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = isBlank(text[at]) ? skipBlanks(text, at) : enclosureAt(text, at, true).end;
    parameters += isBlank(text[at]) ? " " : TextSpan{at, end}.in(text);
  }
  return parameters;
}

} // namespace

void TreeBuilder::onlyOnce(Rule *option) {
  if (!optionsSeen.insert(option->start->getType()).second)
    throw SyntaxError{range(option), fmt::format("{} is given twice in this command", keyword(option->start))};
}

void TreeBuilder::addLoadOption(ast::LoadSettings &settings, G::LoadOptionContext *tree, TaskKind kind) {
  if (!isOneOf(lexer.spelling(tree->start), optionsOf(kind))) {
    const std::string_view utility = traitsOf(traitsOf(kind).utility).name;
    throw SyntaxError{
        range(tree), fmt::format("{} has no option {}", utility, keyword(tree->start)), {}, Problem::BadOption};
  }
  onlyOnce(tree);
  const std::vector<Terminal *> numbers = tree->Digits();
  if (std::optional<ast::Count> *setting = countedSetting(settings, tree->start->getType()))
    *setting = count(numbers.front(), tree->ERRLIMIT() || tree->CHECKPOINT() ? INT64_MAX : INT32_MAX);
  if (tree->ERRLIMIT() && numbers.size() > 1)
    settings.errorPercent = count(numbers.back(), 100);
  if (tree->most && tree->most->getType() == G::Digits)
    settings.maxSessions = count(tree->most, INT32_MAX);
  if (tree->least && tree->least->getType() == G::Digits)
    settings.minSessions = count(tree->least, INT32_MAX);
  if (tree->AMPCHECK())
    settings.ampCheck = tree->NONE() ? AmpCheck::None : tree->ALL() ? AmpCheck::All : AmpCheck::Apply;
  if (tree->notify())
    settings.notify = notify(tree->notify());
  settings.sessionsGiven |= tree->SESSIONS() != nullptr;
  settings.noDrop |= tree->NODROP() != nullptr;
  settings.append |= tree->APPEND() != nullptr;
}

NotifySpec TreeBuilder::notify(G::NotifyContext *tree) const {
  if (tree->QUEUE() || tree->EXIT64() || tree->EXITEON()) {
    const Token *option = tree->QUEUE() ? tree->stop : tree->exitKind;
    throw SyntaxError{lexer.rangeOf(option), fmt::format("mloadc does not support NOTIFY with {}", keyword(option)),
                      "EXIT and MSG are supported", Problem::BadOption};
  }
  constexpr size_t levels[] = {G::OFF, G::LOW, G::MEDIUM, G::HIGH, G::ULTRA};
  NotifySpec spec{.level = static_cast<NotifyLevel>(std::ranges::find(levels, tree->level->getType()) - levels)};
  if (tree->EXIT())
    spec.exit = tree->Path() ? text(tree->Path()->getSymbol()) : "";
  if (tree->TEXT())
    spec.text = text(tree->stop);
  if (tree->MSG())
    spec.message = text(tree->stop);
  return spec;
}

ast::BeginTask TreeBuilder::beginTask(G::BeginTaskContext *tree) {
  ast::BeginTask begin{.kind = tree->LOAD()     ? TaskKind::TPump
                               : tree->DELETE() ? TaskKind::Delete
                                                : TaskKind::Import,
                       .range = range(tree)};
  for (G::LoadOptionContext *option : tree->loadOption())
    addLoadOption(begin.settings, option, begin.kind);
  for (G::ErrorTableClauseContext *clause : tree->errorTableClause()) {
    onlyOnce(clause);
    begin.errorTables.push_back({objectName(clause->objectName())});
  }
  for (G::TablesClauseContext *clause : tree->tablesClause()) {
    onlyOnce(clause);
    if (clause->TABLE())
      looseSpelling(lexer.rangeOf(clause->start), "TABLE in place of TABLES");
    if (!clause->ERRORTABLES())
      std::ranges::move(objectNames(clause->objectName()),
                        std::back_inserter(clause->WORKTABLES() ? begin.workTables : begin.tables));
    for (G::ErrorTablePairContext *pair : clause->errorTablePair()) {
      const std::vector<ast::ObjectName> given = objectNames(pair->objectName());
      if (given.size() == 1 && begin.kind != TaskKind::Delete)
        throw SyntaxError{given.front().range, "expected two error tables for each target",
                          "a blank separates a target's ET and UV tables, and a comma separates the pairs"};
      begin.errorTables.push_back({given.size() == 2 ? std::optional(given.front()) : std::nullopt, given.back()});
    }
  }
  if (begin.tables.empty() && begin.kind != TaskKind::TPump)
    throw SyntaxError{begin.range, "expected TABLES and the names of the targets"};
  return begin;
}

ast::Layout TreeBuilder::layout(G::LayoutContext *tree) const {
  ast::Layout result{.name = name(tree->word()), .indicators = !tree->INDICATORS().empty(), .range = range(tree)};
  if (tree->CONTINUEIF().size() > 1)
    throw SyntaxError{range(tree->quotedText(1)), "CONTINUEIF is given twice in this command"};
  if (!tree->CONTINUEIF().empty()) {
    const ast::Count position = count(tree->Digits(0), INT32_MAX);
    if (position.value == 0)
      throw SyntaxError{position.range, "positions count from 1"};
    result.continueIf = {static_cast<uint32_t>(position.value), marker(tree->quotedText(0), "CONTINUEIF value", 255)};
  }
  return result;
}

ast::Field TreeBuilder::layoutField(G::LayoutFieldContext *tree) {
  ast::Field field{.name = name(tree->word()), .filler = tree->FILLER() != nullptr, .range = range(tree)};
  if (G::PlacementContext *placement = tree->placement()) {
    if (placement->Digits())
      field.position = count(placement->Digits(), INT32_MAX);
    field.type = typeName(placement->typeName());
  } else {
    field.derived = derivation(tree->derivation());
  }
  for (G::FieldOptionContext *option : tree->fieldOption()) {
    onlyOnce(option);
    field.key |= option->KEY() != nullptr;
    if (option->NULLIF())
      field.nullIf = expression(option->expression());
    for (G::DroppedPaddingContext *padding : option->droppedPadding()) {
      ast::DroppedPadding &end = padding->LEADING() ? field.dropLeading : field.dropTrailing;
      if (end != ast::DroppedPadding::None)
        throw SyntaxError{range(padding), "expected the other end of the field"};
      end = padding->BLANKS() ? ast::DroppedPadding::Blanks : ast::DroppedPadding::Nulls;
    }
  }
  return field;
}

ast::Expression TreeBuilder::derivation(G::DerivationContext *tree) {
  const std::vector<G::DerivationItemContext *> items = tree->derivationItem();
  const Nesting nesting(*this, tree, items.size());
  const auto itemOf = [&](auto *item) { return item->word() ? column(item->start) : simpleLiteral(item->start); };
  Expression joined = itemOf(items.front());
  for (G::DerivationItemContext *item : std::span(items).subspan(1)) {
    joined = node(ast::ExpressionKind::Operator, tree, std::move(joined), itemOf(item));
    joined.opcode = Opcode::Concatenate;
  }
  return joined;
}

void TreeBuilder::addDmlOption(ast::DmlLabel &label, G::DmlOptionContext *option) const {
  label.upsert |= option->DO() != nullptr;
  if (option->SERIALIZEON() || option->USE())
    for (G::WordContext *field : option->word())
      label.namedFields.push_back(name(field));
  if (!option->MARK() && !option->IGNORE())
    return;
  const auto mark = [&](Terminal *event, Terminal *otherStatement, std::optional<bool> &marked) {
    if (event && !otherStatement)
      marked = option->MARK() != nullptr;
  };
  mark(option->DUPLICATE(), option->UPDATE(), label.markDuplicateInsert);
  mark(option->DUPLICATE(), option->INSERT(), label.markDuplicateUpdate);
  mark(option->MISSING(), option->DELETE(), label.markMissingUpdate);
  mark(option->MISSING(), option->UPDATE(), label.markMissingDelete);
  mark(option->EXTRA(), option->DELETE(), label.markExtraUpdate);
  mark(option->EXTRA(), option->UPDATE(), label.markExtraDelete);
}

ast::DmlLabel TreeBuilder::dmlLabel(G::DmlLabelContext *tree) const {
  ast::DmlLabel label{.name = name(tree->word()), .range = range(tree)};
  for (G::DmlOptionContext *option : tree->dmlOption())
    addDmlOption(label, option);
  return label;
}

std::string TreeBuilder::marker(G::QuotedTextContext *tree, std::string_view role, size_t longest) const {
  std::string bytes = text(tree->start);
  const size_t characters = std::ranges::count_if(bytes, startsCharacter);
  if (bytes.empty() || (characters > longest && placeholdersIn(bytes).empty()))
    throw SyntaxError{range(tree), longest == 1 ? fmt::format("expected one character as the {}", role)
                                                : fmt::format("expected 1 to {} characters as the {}", longest, role)};
  return bytes;
}

void TreeBuilder::setDelimiter(InputSpec &input, G::QuotedTextContext *tree) {
  if (!isDelimited(input.format))
    throw SyntaxError{range(tree), "a delimiter goes only with FORMAT VARTEXT"};
  input.delimiter = marker(tree, "delimiter", maxDelimiterCharacters);
}

void TreeBuilder::addDelimitedOption(InputSpec &input, G::DelimitedOptionContext *tree) {
  onlyOnce(tree);
  if (!isDelimited(input.format))
    throw SyntaxError{range(tree), fmt::format("{} goes only with FORMAT VARTEXT", keyword(tree->start))};
  const std::vector<G::QuotedTextContext *> given = tree->quotedText();
  if (tree->NOSTOP()) {
    input.noStop = true;
  } else if (tree->TRIM()) {
    using enum TrimMode;
    input.trim = tree->BOTH() ? Both : tree->LEADING() ? Leading : tree->TRAILING() ? Trailing : None;
    if (!given.empty())
      input.trimmed = marker(given.front(), "padding to trim", 1);
  } else if (tree->QUOTE()) {
    input.quote = tree->YES() ? QuoteMode::Yes : tree->OPTIONAL() ? QuoteMode::Optional : QuoteMode::No;
    if (!given.empty()) {
      input.openQuote = marker(given.front(), "opening quote", maxDelimiterCharacters);
      input.closeQuote = marker(given.back(), "closing quote", maxDelimiterCharacters);
    }
  } else {
    input.displayErrors = true;
    input.errorFile = tree->EFILE() ? text(tree->stop) : "";
  }
}

ast::AccessModule TreeBuilder::accessModule(G::AccessModuleContext *tree) const {
  return {name(tree->Path()->getSymbol()), tree->quotedText() ? text(tree->stop) : ""};
}

void TreeBuilder::setRecordRange(InputSpec &input, const std::vector<G::ImportOptionContext *> &options) const {
  ast::Count first{1};
  G::ImportOptionContext *limit = nullptr;
  for (G::ImportOptionContext *option : options) {
    if (!option->Digits())
      continue;
    if (count(option->Digits()).text() == "0")
      throw SyntaxError{range(option), "records count from 1"};
    if (option->FROM())
      first = count(option->Digits());
    else if (std::exchange(limit, option))
      throw SyntaxError{range(option), "expected FOR or THRU, but not both"};
  }
  using enum WrittenNumber::Option;
  std::vector<WrittenNumber> bounds{{From, first.text()}};
  if (limit)
    bounds.push_back({limit->FOR() ? For : Thru, count(limit->Digits()).text()});
  if (!placeholdersIn(bounds.front().text + bounds.back().text).empty()) {
    input.lateNumbers = std::move(bounds);
    return;
  }
  if (limit && !limit->FOR() && count(limit->Digits()).value < first.value)
    throw SyntaxError{range(limit), "the last record comes before the first"};
  for (const WrittenNumber &bound : bounds)
    setRecordBound(input, bound);
}

ast::BeginTask TreeBuilder::beginExport(G::BeginExportContext *tree) {
  ast::BeginTask begin{.range = range(tree), .isExport = true};
  for (G::LoadOptionContext *option : tree->loadOption()) {
    if (!isOneOf(lexer.spelling(option->start), "SESSIONS TENACITY SLEEP DATAENCRYPTION") &&
        !(option->notify() && option->notify()->OFF()))
      throw SyntaxError{range(option),
                        fmt::format("mloadc has no option {} for an export", keyword(option->start)),
                        {},
                        Problem::BadOption};
    addLoadOption(begin.settings, option, TaskKind::Import);
  }
  constexpr uint64_t allDigits = 38;
  for (Terminal *digits : tree->Digits())
    if (count(digits).value != allDigits)
      throw SyntaxError{range(tree), "mloadc exports a DECIMAL in its own size, as DECIMALDIGITS 38 does",
                        "CAST a column to make it shorter", Problem::BadOption};
  return begin;
}

ast::ExportCommand TreeBuilder::exportCommand(G::ExportCommandContext *tree) {
  ast::ExportCommand command;
  step::ExportFile &file = command.file;
  for (G::ExportOptionContext *option : tree->exportOption()) {
    onlyOnce(option);
    if (option->Path())
      (option->OUTFILE() ? file.path : option->OUTMOD() ? file.routine : file.reloadScript) = text(option->stop);
    else if (option->Digits())
      (option->OUTLIMIT() ? file.limit : file.blockBytes) = count(option->Digits()).value;
    else if (option->accessModule())
      command.accessModule = accessModule(option->accessModule()).module;
    else if (option->FORMAT())
      file.format = recordFormatNamed(name(option->word()), &RecordFormatTraits::name);
    else if (isOneOf(name(option->word()).text, "RECORD INDICATOR INDICATORS"))
      file.indicators = !sameName(name(option->word()).text, "RECORD");
    else
      throw SyntaxError{range(option->word()), "expected INDICATOR or RECORD"};
  }
  if (isDelimited(file.format))
    throw SyntaxError{range(tree), "FastExport has no FORMAT VARTEXT",
                      "join the columns with `||`, CAST that to CHAR, and write MODE RECORD FORMAT TEXT",
                      Problem::BadOption};
  if (file.path.empty() && file.routine.empty())
    throw SyntaxError{range(tree), "expected OUTFILE, to say where the records go"};
  return command;
}

ast::Import TreeBuilder::importCommand(G::ImportCommandContext *tree) {
  const std::vector<G::ImportOptionContext *> options = tree->importOption();
  ast::Import import{.formatRange = range(tree), .range = range(tree)};
  InputSpec &input = import.input;
  for (G::ImportOptionContext *option : options) {
    if (!option->APPLY() && !option->delimitedOption())
      onlyOnce(option);
    if (option->APPLY()) {
      import.applies.push_back({name(option->word()), where(option->where())});
    } else if (!import.applies.empty()) {
      looseSpelling(range(option), "an option after APPLY");
    }
    if (option->INFILE()) {
      input.file = text(option->stop);
    } else if (option->accessModule()) {
      import.accessModule = accessModule(option->accessModule());
    } else if (option->INMOD()) {
      std::string parameters = option->USING() ? routineParameters(lexer.spelling(option->stop)) : "";
      if (parameters.size() > maxRoutineParameterBytes)
        throw SyntaxError{range(option),
                          fmt::format("USING is limited to {} bytes", maxRoutineParameterBytes),
                          {},
                          Problem::PastLimit};
      const bool fastLoadStyle = sameName(wordAt(unquoted(parameters), 0), "FDLINMOD");
      input.inmod = {text(option->Path()->getSymbol()), std::move(parameters), fastLoadStyle};
    } else if (option->FORMAT()) {
      input.format = recordFormatNamed(name(option->word()), &RecordFormatTraits::name);
      input.formatGiven = true;
      import.formatRange = range(option);
      if (option->quotedText())
        setDelimiter(input, option->quotedText());
    } else if (option->LAYOUT()) {
      import.layout = name(option->word());
    }
  }
  for (G::ImportOptionContext *option : options)
    if (option->delimitedOption())
      addDelimitedOption(input, option->delimitedOption());
  setRecordRange(input, options);
  if (input.file.empty() && !input.inmod)
    throw SyntaxError{import.range, "expected INFILE or INMOD, to say where the records come from"};
  if (import.layout.text.empty())
    throw SyntaxError{import.range, "expected LAYOUT and the name of the records' layout"};
  return import;
}

ast::BeginLoading TreeBuilder::beginLoading(G::BeginLoadingContext *tree) {
  const std::vector<ast::ObjectName> tables = objectNames(tree->objectName());
  ast::BeginLoading begin{tables[0], tables[1], tables[2], {}, !tree->INDICATORS().empty(), range(tree)};
  for (G::LoadOptionContext *option : tree->loadOption())
    addLoadOption(begin.settings, option, TaskKind::FastLoad);
  return begin;
}

ast::SetRecord TreeBuilder::setRecord(G::SetRecordContext *tree) {
  ast::SetRecord result{.range = range(tree)};
  result.input.format = recordFormatNamed(name(tree->word()), &RecordFormatTraits::fastLoadName);
  result.input.formatGiven = true;
  if (tree->quotedText())
    setDelimiter(result.input, tree->quotedText());
  for (G::DelimitedOptionContext *option : tree->delimitedOption())
    addDelimitedOption(result.input, option);
  return result;
}

ast::Define TreeBuilder::define(G::DefineContext *tree) {
  ast::Define result{.range = range(tree)};
  const std::vector<G::DefinedFieldContext *> fields = tree->definedField();
  for (G::DefinedFieldContext *field : fields) {
    const Token *next = tokens.get(field->stop->getTokenIndex() + 1);
    if ((next->getType() == G::Comma) == (field == fields.back()))
      looseSpelling(lexer.rangeOf(next), field == fields.back() ? "a comma after the last field" : "a missing comma");
    result.fields.push_back({name(field->word()), typeName(field->typeName())});
    if (field->constant())
      result.fields.back().nullIf = expression(field->constant());
    else if (field->QuotedName())
      result.fields.back().nullIf = simpleLiteral(field->QuotedName()->getSymbol());
  }
  if (tree->source)
    (tree->INMOD() ? result.inmod : result.file) = name(tree->stop);
  return result;
}

ast::RecordRange TreeBuilder::recordRange(G::RecordRangeContext *tree) const {
  const ast::Count first = tree->first ? count(tree->first) : ast::Count{1};
  const ast::Count last = tree->last ? count(tree->last) : ast::Count{UINT64_MAX};
  if (!first.late.empty() || !last.late.empty()) {
    ast::RecordRange late{.lateNumbers = {{WrittenNumber::Option::From, first.text()}}};
    if (tree->last)
      late.lateNumbers.push_back({WrittenNumber::Option::Thru, last.text()});
    return late;
  }
  ast::RecordRange records{first.value, last.value};
  if (records.first == 0 || records.last < records.first)
    throw SyntaxError{range(tree), "expected record numbers that count from 1, the lower one first"};
  return records;
}

} // namespace mloadc
