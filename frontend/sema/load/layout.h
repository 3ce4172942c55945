// A record's fields as a script declares them: a LAYOUT, or FastLoad's DEFINEs.
#pragma once

#include "frontend/sema/load_builder.h"

#include <unordered_map>

namespace mloadc {

struct LayoutField {
  ast::Field syntax;
  std::optional<Type> type; ///< none if it is derived, or if its type had an error
  bool selected = false;    ///< it is derived by an expression of a TPT job's SELECT
};

class RecordLayout {
public:
  ast::Layout header;
  std::vector<Table> tables; ///< whose columns gave it fields
  bool incomplete = false;   ///< a declaration failed, so a field that seems missing may not be
  CommandText source;
  std::optional<ast::Expression> filter; ///< the WHERE of a TPT job's SELECT

  const std::vector<LayoutField> &fields() const { return declared; }
  /// Once there is a selection, statements and their conditions see only that. It sees the fields as declared.
  enum class Names : uint8_t { Visible, Declared };
  std::optional<size_t> find(std::string_view name, Names names = Names::Visible) const;
  /// The same, but reports a missing field.
  std::optional<size_t> require(const ast::Name &name, const SemaContext &context, Names names = Names::Visible) const;
  bool hasSelection() const { return selection.has_value(); }

  void add(const ast::Field &field, const SemaContext &context);
  void add(LayoutField field, const SemaContext &context);
  /// A field for each column of the table.
  void addColumns(const ast::ObjectName &table, const SemaContext &context);

  /// After all fields: adds a value to the selection.
  void select(const ast::Name &name, const ast::Expression &value, const SemaContext &context);

private:
  std::vector<LayoutField> declared;
  std::unordered_map<std::string, size_t> byName;
  std::optional<std::unordered_map<std::string, size_t>> selection;
};

} // namespace mloadc
