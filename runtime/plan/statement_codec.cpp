#include "runtime/plan/members.h"

namespace mloadc {

void members(Archive &archive, StatementPlan &statement) {
  archive("kind", statement.kind)("table", statement.table)("kernels", statement.kernels);
}

} // namespace mloadc
