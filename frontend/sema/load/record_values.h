// The fields of one import's records as IR: decoded, then NULLIF, then DROP. A node costs nothing until something
// uses it, so a field's bad bytes matter only there.
//
// Statements see field i of the layout as Input leaf i. Only afterwards is it settled which parts of a statement
// run in acquisition, on the record (`acquired`), and which later, on a work row's operands.
#pragma once

#include "frontend/sema/expression.h"
#include "frontend/sema/load/layout.h"

namespace mloadc {

class RecordValues {
public:
  /// Reports what is wrong with the layout, and with reading it in this format.
  RecordValues(const SemaContext &context, ir::Builder &builder, const RecordLayout &layout, RecordFormat format);

  const RecordLayout &layout() const { return declared; }
  /// The fields that take input.
  const std::vector<FieldSpec> &specs() const { return inputs; }
  /// The place of a layout's field in `specs`, or -1 if it is derived.
  int32_t specOf(size_t field) const { return specIndex[field]; }

  /// The condition of an APPLY, with the layout's filter. Nothing if there is neither, or after an error.
  Checked condition(const std::optional<ast::Expression> &expression);
  /// `:name`, as an Input leaf.
  Checked input(const ast::Expression &name) const;
  /// With each Input leaf replaced by its field's value.
  ir::NodeId acquired(ir::NodeId root) const;

private:
  Checked read(const LayoutField &field, RecordFormat format);
  bool suitsFormat(const LayoutField &field, RecordFormat format) const;
  Checked derive(const ast::Expression &parts, const std::vector<Checked> &from);
  Checked finish(const ast::Field &field, Checked value, const std::vector<Checked> &tested);
  Checked conditionOver(const ast::Expression &expression, const std::vector<Checked> &fieldValues);

  const SemaContext &context;
  ir::Builder &builder;
  const RecordLayout &declared;
  std::vector<FieldSpec> inputs;
  std::vector<int32_t> specIndex;
  std::vector<Checked> values;
  Checked filter;
};

} // namespace mloadc
