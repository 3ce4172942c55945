#pragma once

#include "runtime/catalog/table.h"

#include <functional>

namespace mloadc {

using TableVisitor = std::function<void(const Table &)>;

/// A catalog that can show its tables without copying them. A schema may have thousands.
class VisitableCatalog : public Catalog {
public:
  virtual void visitTables(const TableVisitor &visit) = 0;

  std::vector<Table> allTables() final {
    std::vector<Table> tables;
    visitTables([&](const Table &table) { tables.push_back(table); });
    return tables;
  }
};

inline void forEachTable(Catalog &catalog, const TableVisitor &visit) {
  if (auto *visitable = dynamic_cast<VisitableCatalog *>(&catalog))
    return visitable->visitTables(visit);
  for (const Table &table : catalog.allTables())
    visit(table);
}

} // namespace mloadc
