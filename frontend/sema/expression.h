// Turns an expression's syntax tree into typed IR. What names mean is up to a Scope.
//
// Teradata converts operands silently, by rules that depend on both types. Those rules live with the routines that
// carry them out (runtime/values/operation.h): the checker asks which types an operation wants, and adds the
// conversions. So with a VARCHAR field, `:price * 2` becomes `mul(assign :price to FLOAT, 2.0)`, and nothing later need
// think of types.
#pragma once

#include "frontend/ir/builder.h"
#include "frontend/sema/context.h"

namespace mloadc {

/// Nothing if the expression has an error, or depends on something that has one.
using Checked = std::optional<ir::NodeId>;

/// Each of these refuses its kind of expression unless it is overridden. One that gives nothing must have reported why,
/// unless no code is to come of the expression, as in a check without tables.
class Scope {
public:
  explicit Scope(const SemaContext &context) : context(context) {}
  virtual ~Scope() = default;

  /// Asked first about every expression, outermost first. Nothing leaves it to the checker; this is how a grouped
  /// query finds its GROUP BY expressions.
  virtual std::optional<Checked> intercept(const ast::Expression &) { return std::nullopt; }
  virtual Checked column(const ast::Expression &name);
  virtual Checked field(const ast::Expression &name);
  /// An Aggregate or a Windowed expression.
  virtual Checked aggregate(const ast::Expression &call);
  /// Subquery gives a value; InQuery and Exists give a BOOLEAN.
  virtual Checked subquery(const ast::Expression &expression);
  /// Whether a condition is worth 1 or 0, and a number is true unless it is 0, as in the utility's own expressions.
  virtual bool countsConditions() const { return false; }

protected:
  const SemaContext &context;
};

class ExpressionChecker {
public:
  ExpressionChecker(const SemaContext &context, ir::Builder &builder, Scope &scope)
      : context(context), builder(builder), scope(scope) {}

  /// `usage` is the type that the value is stored in or compared with. It converts nothing: it only types a
  /// variable that is left to run time.
  Checked value(const ast::Expression &expression, const Type *usage = nullptr);
  /// A BOOLEAN.
  Checked condition(const ast::Expression &expression);

  Checked compare(Opcode opcode, Checked left, Checked right, SourceRange range);
  /// The value as a column of `type` stores it. Text is read by its own FORMAT phrase, if it has one.
  Checked assign(Checked value, const Type &type, SourceRange range);

private:
  using Operands = std::vector<ir::NodeId>;

  Checked any(const ast::Expression &expression, const Type *usage);
  Checked lower(const ast::Expression &expression, const Type *usage);
  std::optional<Operands> values(const std::vector<ast::Expression> &expressions, const Type *usage = nullptr);
  Checked logic(const ast::Expression &expression);
  Checked arithmetic(const ast::Expression &expression);
  Checked called(const Operation &operation, Operands operands, SourceRange range);
  Checked comparand(const ast::Expression &expression, Checked other);
  Checked comparison(const ast::Expression &expression);
  ir::NodeId anyOfEqualities(const Operands &tests);
  Checked overlaps(const ast::Expression &expression);
  Checked recordField(const ast::Expression &name);
  Checked macroParameter(const ast::Expression &name);
  Checked choice(const ast::Expression &expression, const Type *usage);
  Checked function(const ast::Expression &call, const Type *usage);
  bool acceptsFormat(const Operation &operation, const Operands &arguments, const ast::Expression &call) const;
  Checked decode(const Operands &arguments, SourceRange range);
  Checked difference(const ast::Expression &expression);

  // conversion.cpp
  Checked conversion(const ast::Expression &expression);
  ir::NodeId converted(ir::NodeId value, const Type &type, Opcode opcode, SourceRange range,
                       bool formatInStatement = false);
  void warnOfTwoDigitYear(const Type &from, const Type &to, SourceRange range) const;
  void warnOfFoldedSurprises(SourceRange range);
  ir::NodeId withAllDigits(ir::NodeId value) const;
  Checked readyForText(ir::NodeId value, SourceRange range);
  Checked atZone(const ast::Expression &expression);

  // literal.cpp
  Checked number(const std::string &spelling, SourceRange range);
  ir::NodeId text(const std::string &bytes);
  Checked string(const ast::Expression &literal);
  Checked typed(const ast::Expression &literal, const Type *usage);
  ir::NodeId variable(const ast::Expression &placeholder, const Type *usage);
  Checked builtin(const ast::Expression &expression, const Type *usage);

  const SemaContext &context;
  ir::Builder &builder;
  Scope &scope;
};

} // namespace mloadc
