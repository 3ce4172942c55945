// Gathers FastLoad's commands. Each INSERT is an import of the source, format and fields declared before it.
#include "frontend/sema/load/declaration.h"
#include "runtime/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace mloadc {
namespace {

constexpr size_t maxLoadingInserts = 127;

/// Of a literal, with or without a sign.
std::string spelling(const ast::Expression &literal) {
  return literal.operands.empty()
             ? fmt::format("'{}'", literal.text)
             : fmt::format("{} {}", static_cast<int>(literal.opcode), spelling(literal.operands[0]));
}

class FastLoadBuilder : public LoadBuilder {
public:
  explicit FastLoadBuilder(const SemaContext &context) : context(context) {}

  std::unique_ptr<LoadBuilder> clone() const override { return std::make_unique<FastLoadBuilder>(*this); }
  bool inTask() const override { return load.has_value(); }

  bool takes(const ast::Statement &statement) const override {
    return holdsOneOf<ast::SetRecord, ast::Define, ast::RecordRange, ast::HelpTable, ast::ClearFields,
                      ast::AccessModule, ast::LoadSettings, ast::BeginLoading, ast::EndTask, ast::Insert>(statement);
  }

  LoweredAction add(const ast::Statement &statement, const CommandText &text) override {
    return actionOf(gather(statement, text));
  }

  std::optional<CompiledTask> gather(const ast::Statement &statement, const CommandText &text) {
    if (!load && holdsOneOf<ast::Insert, ast::EndTask>(statement)) {
      context.diagnostics.error(Problem::MisplacedCommand, statement.range, "this needs a BEGIN LOADING before it");
      return std::nullopt;
    }
    const size_t errorsBefore = context.diagnostics.errorCount();
    commandIdentity = text.identity;
    std::visit([this](const auto &command) { declare(command); }, statement.body);
    failed = failed || context.diagnostics.errorCount() > errorsBefore;
    const bool belongsToLoad = holdsOneOf<ast::BeginLoading, ast::Insert, ast::EndTask>(statement);
    (belongsToLoad || load ? loadText : settingsText) += text.text + "\n";
    if (load && !belongsToLoad)
      laterSettingsText += text.text + "\n";
    return holdsOneOf<ast::EndTask>(statement) ? finish(true) : std::nullopt;
  }

  void skip(std::string_view firstWord) override {
    const std::string word = upperCased(firstWord);
    failed = true;
    if (word == "BEGIN" && !load) {
      load.emplace().begin.kind = TaskKind::FastLoad;
      load->targetsUnknown = true;
    } else if (word == "END" && load) {
      finish(true);
    } else {
      fields.incomplete = true;
    }
  }

  void skipUnreadFile() override { failed = fields.incomplete = true; }

  std::optional<CompiledTask> endOfScript() override { return load ? finish(false) : std::nullopt; }

  std::string showFields() const override {
    std::string text = input.inmod ? "INMOD = " + input.inmod->module : "FILE = " + input.file;
    uint64_t offset = 0;
    for (const LayoutField &field : fields.fields()) {
      if (!field.type)
        continue;
      const std::optional<uint32_t> width = fieldWidth(*field.type, context.rules);
      const uint32_t length = width.value_or(field.type->length);
      text += fmt::format("\n{:<32} OFFSET = {:>6} LEN = {:>6} {}", field.syntax.name.text, offset, length,
                          toSql(*field.type));
      offset += length + (width ? 0 : fieldPrefixWidth(*field.type));
    }
    return text + fmt::format("\nTOTAL RECORD LENGTH = {}", offset);
  }

private:
  /// `takes` lets no other through.
  template <typename Other> void declare(const Other &) {}

  void declare(const ast::SetRecord &record) { format = record.input; }
  void declare(const ast::RecordRange &records) { range = records; }
  void declare(const ast::AccessModule &module) { checkAccessModule(module, context); }
  void declare(const ast::LoadSettings &settings) { applySettings(options, settings, TaskKind::FastLoad, context); }
  void declare(const ast::HelpTable &help) { fields.addColumns(help.table, context); }

  void declare(const ast::ClearFields &) {
    fields = {};
    input = {};
  }

  void declare(const ast::Define &define) {
    // A DEFINE that names fields after an INSERT describes the next input.
    if (!define.fields.empty() && std::exchange(fieldsWereUsed, false))
      fields = {};
    for (const ast::DefinedField &defined : define.fields) {
      ast::Field field{.name = defined.name, .type = defined.type, .range = defined.name.range};
      if (defined.nullIf) {
        const SourceRange at = defined.nullIf->range;
        const ast::Expression self{.kind = ast::ExpressionKind::Column, .range = at, .text = defined.name.text};
        field.nullIf = {.kind = ast::ExpressionKind::Operator,
                        .opcode = Opcode::Equal,
                        .range = at,
                        .operands = {self, *defined.nullIf}};
      }
      fields.add(field, context);
    }
    if (define.file)
      input = {define.file->text, std::nullopt};
    if (define.inmod)
      input = {"", InmodSpec{.module = define.inmod->text, .fastLoadStyle = true}};
    if (define.file && define.inmod)
      context.diagnostics.error(Problem::ConflictingOptions, define.range,
                                "a DEFINE names a FILE or an INMOD, not both");
  }

  void declare(const ast::BeginLoading &begin) {
    if (load && !failed)
      context.diagnostics.error(Problem::MisplacedCommand, begin.range,
                                "a load cannot begin before the END LOADING of the one above");
    load.emplace().begin = {.kind = TaskKind::FastLoad,
                            .tables = {begin.table},
                            .errorTables = {{begin.firstErrorTable, begin.secondErrorTable}},
                            .range = begin.range};
    indicators = begin.indicators;
    applySettings(options, begin.settings, TaskKind::FastLoad, context);
  }

  void declare(const ast::Insert &insert) {
    if (load->imports.size() == maxLoadingInserts) {
      context.diagnostics.error(Problem::PastLimit, insert.range,
                                fmt::format("a load is past the limit of {} INSERTs", maxLoadingInserts));
      return;
    }
    if (input.file.empty() && !input.inmod && !fields.incomplete)
      context.diagnostics.error(Problem::IncompleteTask, insert.range, "no DEFINE has named the input")
          .hint("write `DEFINE ... FILE=path;`");
    DeclaredImport import{
        format, insert.allFields ? fieldsForAllColumns(insert.table) : fields, {{load->labels.size()}}, insert.range};
    import.layout.header.indicators = indicators;
    import.input.file = input.file;
    import.input.inmod = input.inmod;
    import.input.firstRecord = range.first;
    import.input.lastRecord = range.last;
    import.input.lateNumbers = range.lateNumbers;
    import.identity = commandIdentity;
    for (const LayoutField &field : import.layout.fields())
      if (field.syntax.nullIf)
        import.identity +=
            fmt::format(" {} NULLIF {}", field.syntax.name.text, spelling(field.syntax.nullIf->operands[1]));
    load->labels.push_back({.statements = {insert}});
    load->imports.push_back(std::move(import));
    fieldsWereUsed = true;
  }

  /// Under `table.*` the columns give the first fields, unless the DEFINEs already describe them.
  RecordLayout fieldsForAllColumns(const ast::ObjectName &name) const {
    const std::optional<Table> table = context.catalog.findTable(context.qualified(name));
    const auto isDefined = [&](const Column &column) { return fields.find(column.name).has_value(); };
    RecordLayout layout = fields;
    if (!table || table->kind != ObjectKind::Table) {
      layout.incomplete = true;
      return layout;
    }
    if (std::ranges::any_of(table->columns, isDefined) || (isDelimited(format.format) && !fields.fields().empty()))
      return layout;
    layout = {};
    layout.incomplete = fields.incomplete;
    layout.addColumns(name, context);
    for (const LayoutField &field : fields.fields())
      layout.add(field, context);
    return layout;
  }

  std::optional<CompiledTask> finish(bool endLoading) {
    load->options = options;
    load->options.endLoading = endLoading;
    load->incomplete = std::exchange(failed, false);
    std::optional<CompiledTask> compiled = compileLoad(*load, context);
    if (compiled)
      compiled->plan.source.text = settingsText + loadText;
    load.reset();
    loadText.clear();
    settingsText += std::exchange(laterSettingsText, {});
    options.checkpointRecords = 0;
    std::erase_if(options.lateNumbers,
                  [](const auto &late) { return late.option == WrittenNumber::Option::Checkpoint; });
    options.keepEmptyErrorTables = false;
    options.notify = {};
    return compiled;
  }

  struct Source {
    std::string file;
    std::optional<InmodSpec> inmod;
  };

  const SemaContext &context;
  InputSpec format;
  Source input;
  ast::RecordRange range;
  RecordLayout fields;
  bool fieldsWereUsed = false;
  TaskOptions options = defaultOptions(TaskKind::FastLoad);

  std::optional<DeclaredLoad> load;
  bool indicators = false;
  bool failed = false;
  std::string commandIdentity; ///< of the one being declared
  /// The commands before this load, the load's own, and those of its own that outlast it.
  std::string settingsText, loadText, laterSettingsText;
};

} // namespace

std::unique_ptr<LoadBuilder> LoadBuilder::forFastLoad(const SemaContext &context) {
  return std::make_unique<FastLoadBuilder>(context);
}

} // namespace mloadc
