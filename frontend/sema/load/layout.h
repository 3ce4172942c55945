// A record's fields as a script declares them: a LAYOUT, or FastLoad's DEFINEs.
#pragma once

#include "frontend/sema/load_builder.h"

#include <unordered_map>

namespace mloadc {

struct LayoutField {
  ast::Field syntax;
  std::optional<Type> type; ///< none if it is derived, or if its type had an error
};

class RecordLayout {
public:
  ast::Layout header;
  std::vector<Table> tables; ///< whose columns gave it fields
  bool incomplete = false;   ///< a declaration failed, so a field that seems missing may not be
  CommandText source;

  const std::vector<LayoutField> &fields() const { return declared; }
  std::optional<size_t> find(std::string_view name) const;
  /// The same, but reports a missing field.
  std::optional<size_t> require(const ast::Name &name, const SemaContext &context) const;

  void add(const ast::Field &field, const SemaContext &context);
  void add(LayoutField field, const SemaContext &context);
  /// A field for each column of the table.
  void addColumns(const ast::ObjectName &table, const SemaContext &context);

private:
  std::vector<LayoutField> declared;
  std::unordered_map<std::string, size_t> byName;
};

} // namespace mloadc
