#include "frontend/sema/load/record_values.h"

#include "frontend/sema/types.h"

#include <fmt/core.h>

namespace mloadc {
namespace {

/// The conditions of APPLY and NULLIF, which name fields without a colon and have only the utility's operators.
class ConditionScope : public Scope {
public:
  ConditionScope(const SemaContext &context, const RecordLayout &layout, const std::vector<Checked> &values)
      : Scope(context), layout(layout), values(values) {}

  std::optional<Checked> intercept(const ast::Expression &expression) override {
    const std::string fault = refusal(expression);
    if (fault.empty())
      return std::nullopt;
    context.diagnostics
        .error(Problem::NotAllowedInLoad, expression.range, fmt::format("{} is not allowed in APPLY or NULLIF", fault))
        .hint("these conditions have only comparisons, BETWEEN, IN, IS NULL, `+ - * / MOD` and `||`");
    return Checked();
  }

  Checked column(const ast::Expression &name) override {
    const std::string spelling = name.table.empty() ? name.text : name.table + "." + name.text;
    const std::optional<size_t> found = layout.require({spelling, name.range}, context);
    return found ? values[*found] : std::nullopt;
  }

  Checked field(const ast::Expression &name) override { return column(name); }
  bool countsConditions() const override { return true; }

private:
  std::string refusal(const ast::Expression &expression) const {
    using Kind = ast::ExpressionKind;
    switch (expression.kind) {
    case Kind::Operator:
      return expression.opcode == Opcode::Like ? "LIKE" : expression.opcode == Opcode::Power ? "exponentiation" : "";
    case Kind::Function:
      return fmt::format("the function `{}`", expression.text);
    case Kind::Aggregate:
      return fmt::format("the aggregate `{}`", expression.text);
    case Kind::Case:
    case Kind::SimpleCase:
      return "CASE";
    case Kind::Cast:
    case Kind::TryCast:
    case Kind::Convert:
      return "a conversion";
    case Kind::InQuery:
    case Kind::Exists:
    case Kind::Subquery:
      return "a subquery";
    case Kind::Field:
      return context.rules.strict ? "a colon before a field's name" : "";
    default:
      return "";
    }
  }

  const RecordLayout &layout;
  const std::vector<Checked> &values;
};

/// The expressions of a TPT job. They may be any of SQL's, and their comparisons mind letter case.
class JobScope : public Scope {
public:
  JobScope(const SemaContext &context, ir::Builder &builder, const RecordLayout &layout, RecordLayout::Names names,
           const std::vector<Checked> &values)
      : Scope(context), builder(builder), layout(layout), names(names), values(values) {}

  Checked column(const ast::Expression &name) override {
    const std::optional<size_t> found = layout.require({name.text, name.range}, context, names);
    return found ? withCaseSpecific(values[*found], true) : std::nullopt;
  }
  Checked field(const ast::Expression &name) override { return column(name); }

  Checked withCaseSpecific(Checked value, bool caseSpecific) const {
    if (!value || !builder.typeOf(*value).isCharacter())
      return value;
    Type type = builder.typeOf(*value);
    type.caseSpecific = caseSpecific;
    return builder.retype(*value, type);
  }

private:
  ir::Builder &builder;
  const RecordLayout &layout;
  RecordLayout::Names names;
  const std::vector<Checked> &values;
};

/// What a derived field joins: strings, and character fields that take input.
class DerivationScope : public Scope {
public:
  DerivationScope(const SemaContext &context, const RecordLayout &layout, const std::vector<Checked> &values)
      : Scope(context), layout(layout), values(values) {}

  bool sawString = false;

  std::optional<Checked> intercept(const ast::Expression &part) override {
    using Kind = ast::ExpressionKind;
    sawString = sawString || part.kind == Kind::String;
    if (part.kind == Kind::String || part.kind == Kind::Column ||
        (part.kind == Kind::Operator && part.opcode == Opcode::Concatenate))
      return std::nullopt;
    context.diagnostics.error(Problem::BadField, part.range,
                              "a derived field can only join character fields and strings, with `||`");
    return Checked();
  }

  Checked column(const ast::Expression &name) override {
    const std::optional<size_t> found = layout.require({name.text, name.range}, context);
    if (!found)
      return std::nullopt;
    const LayoutField &part = layout.fields()[*found];
    if (part.syntax.derived)
      context.diagnostics.error(Problem::BadField, name.range,
                                fmt::format("`{}` is derived itself, so it cannot be joined", name.text));
    else if (part.type && !part.type->isCharacter())
      context.diagnostics.error(
          Problem::BadField, name.range,
          fmt::format("`{}` is {}, and only character fields can be joined", name.text, toSql(*part.type)));
    else
      return values[*found];
    return std::nullopt;
  }

private:
  const RecordLayout &layout;
  const std::vector<Checked> &values;
};

/// Whether the reader gives a field's bytes in the form that a value of its type has.
bool arrivesAsValue(const Type &type, bool delimited, const ClientCharset &charset) {
  if (!type.isCharacter())
    return type.isBytes();
  return delimited ? charset.family != ClientCharset::Family::Utf8
                   : charset.family == ClientCharset::Family::Latin && !type.graphic;
}

} // namespace

RecordValues::RecordValues(const SemaContext &context, ir::Builder &builder, const RecordLayout &layout,
                           RecordFormat format)
    : context(context), builder(builder), declared(layout) {
  const std::vector<LayoutField> &fields = layout.fields();
  for (const Table &table : layout.tables)
    builder.assume(table);

  // A NULLIF tests fields as they were read, so that two fields can test each other.
  std::vector<Checked> asRead;
  for (const LayoutField &field : fields) {
    specIndex.push_back(field.syntax.derived ? -1 : static_cast<int32_t>(inputs.size()));
    asRead.push_back(field.type ? read(field, format) : std::nullopt);
  }
  for (size_t at = 0; at < fields.size(); ++at)
    if (fields[at].syntax.derived && !fields[at].selected)
      asRead[at] = derive(*fields[at].syntax.derived, asRead);

  values.resize(fields.size());
  for (size_t at = 0; at < fields.size(); ++at)
    if (!fields[at].syntax.derived)
      values[at] = finish(fields[at].syntax, asRead[at], asRead);
  for (size_t at = 0; at < fields.size(); ++at)
    if (fields[at].syntax.derived && asRead[at])
      values[at] = finish(fields[at].syntax, derive(*fields[at].syntax.derived, values), asRead);

  JobScope scope(context, builder, layout, RecordLayout::Names::Declared, values);
  ExpressionChecker checker(context, builder, scope);
  for (size_t at = 0; at < fields.size(); ++at)
    if (fields[at].selected)
      values[at] = scope.withCaseSpecific(checker.value(*fields[at].syntax.derived), false);
  filter = layout.filter ? checker.condition(*layout.filter) : std::nullopt;
}

bool RecordValues::suitsFormat(const LayoutField &field, RecordFormat format) const {
  const Type &type = *field.type;
  const ast::Field &syntax = field.syntax;
  const bool varying = type.kind == TypeKind::VarChar || type.kind == TypeKind::VarByte;
  if (isFixedWidthText(format) && type.kind != TypeKind::Char &&
      !(type.kind == TypeKind::Date && context.rules.ansiDate))
    context.diagnostics
        .warning(Problem::BinaryFieldInText, syntax.range,
                 fmt::format("`{}` is {}, whose binary form is not text", syntax.name.text, toSql(type)))
        .hint("the fields of a TEXT record should be CHAR");
  if (!isDelimited(format))
    return true;
  if (!varying) {
    context.diagnostics
        .error(Problem::BadField, syntax.type ? syntax.type->range : syntax.range,
               fmt::format("`{}` is {}, but every field of a VARTEXT record must be VARCHAR or VARBYTE",
                           syntax.name.text, toSql(type)))
        .hint("declare it as a VARCHAR that holds its text; storing it in a column converts it");
    return false;
  }
  if (syntax.position && syntax.position->value != inputs.size() + 1) {
    context.diagnostics
        .error(Problem::BadField, syntax.position->range, "the items of a VARTEXT record have no start positions")
        .hint("write `*`, and a FILLER for each item to pass over");
    return false;
  }
  return true;
}

Checked RecordValues::read(const LayoutField &field, RecordFormat format) {
  const bool delimited = isDelimited(format);
  const bool suits = suitsFormat(field, format);
  Type type = *field.type;
  if (type.isCharacter() && !type.graphic)
    type.repertoire = context.rules.charset.repertoire();
  const std::optional<ast::Count> &position = field.syntax.position;
  const auto index = static_cast<uint32_t>(inputs.size());
  inputs.push_back({field.syntax.name.text, type, position && !delimited ? static_cast<uint32_t>(position->value) : 0,
                    field.syntax.filler});
  if (!suits)
    return std::nullopt;

  const bool nullable = delimited || declared.header.indicators;
  if (arrivesAsValue(type, delimited, context.rules.charset)) {
    const ir::NodeId item = builder.leaf(ir::NodeKind::FieldBytes, index, type, nullable);
    // The reader decodes without judging, so a conversion must refuse what is no character of a UNICODE text.
    return type.repertoire == Repertoire::Latin
               ? item
               : builder.call(resolveConversion(Opcode::AdmitText, type, type, context.rules), {item});
  }
  return context.attempt<ir::NodeId>(field.syntax.range, [&] {
    const Type bytes = Type::text(TypeKind::VarByte, fieldWidth(type, context.rules).value_or(maxTypeLength));
    return builder.call(resolveConversion(Opcode::DecodeField, bytes, type, context.rules),
                        {builder.leaf(ir::NodeKind::FieldBytes, index, bytes, nullable)});
  });
}

Checked RecordValues::derive(const ast::Expression &parts, const std::vector<Checked> &from) {
  DerivationScope scope(context, declared, from);
  ExpressionChecker checker(context, builder, scope);
  const Checked joined = checker.value(parts);
  if (!scope.sawString)
    return joined;
  // The field may become an operand, whose type must not follow from a string that a variable fills.
  return checker.assign(joined, Type::text(TypeKind::VarChar, maxTypeLength, context.rules.charset.repertoire()),
                        parts.range);
}

Checked RecordValues::finish(const ast::Field &field, Checked value, const std::vector<Checked> &tested) {
  const Checked isNull = field.nullIf ? conditionOver(*field.nullIf, tested) : std::nullopt;
  if (!value || (field.nullIf && !isNull))
    return std::nullopt;
  for (const auto &[padding, trim] :
       {std::pair{field.dropLeading, "TRIM_LEADING"}, std::pair{field.dropTrailing, "TRIM_TRAILING"}}) {
    if (padding == ast::DroppedPadding::None)
      continue;
    if (!builder.typeOf(*value).isCharacter()) {
      context.diagnostics.error(
          Problem::BadField, field.range,
          fmt::format("DROP needs a character field, but `{}` is {}", field.name.text, toSql(builder.typeOf(*value))));
      return std::nullopt;
    }
    std::vector<ir::NodeId> arguments{*value};
    if (padding == ast::DroppedPadding::Nulls)
      arguments.push_back(builder.constant(textLiteral(std::string(1, '\0'), context.rules)));
    value = builder.function(trim, arguments);
  }
  return isNull ? builder.nullIf(*isNull, *value) : value;
}

Checked RecordValues::conditionOver(const ast::Expression &expression, const std::vector<Checked> &fieldValues) {
  ConditionScope scope(context, declared, fieldValues);
  return ExpressionChecker(context, builder, scope).condition(expression);
}

Checked RecordValues::condition(const std::optional<ast::Expression> &expression) {
  if (!expression)
    return filter;
  if (!declared.hasSelection())
    return conditionOver(*expression, values);
  JobScope scope(context, builder, declared, RecordLayout::Names::Visible, values);
  const Checked chosen = ExpressionChecker(context, builder, scope).condition(*expression);
  if (!chosen || !declared.filter)
    return chosen;
  return filter ? Checked(builder.allOf({*filter, *chosen})) : std::nullopt;
}

Checked RecordValues::input(const ast::Expression &name) const {
  const std::optional<size_t> found = declared.require({name.text, name.range}, context);
  if (found && declared.fields()[*found].syntax.filler) {
    context.diagnostics
        .error(Problem::BadField, name.range, fmt::format("`{}` is a FILLER, which statements cannot read", name.text))
        .hint("declare it with FIELD");
    return std::nullopt;
  }
  if (!found || !values[*found])
    return std::nullopt;
  const ir::NodeId value = *values[*found];
  return builder.leaf(ir::NodeKind::Input, static_cast<uint32_t>(*found), builder.typeOf(value),
                      builder.isNullable(value));
}

ir::NodeId RecordValues::acquired(ir::NodeId root) const {
  return builder.substitute(root, [&](ir::NodeId id) {
    return builder.kindOf(id) == ir::NodeKind::Input ? values[builder.node(id).index] : std::nullopt;
  });
}

} // namespace mloadc
