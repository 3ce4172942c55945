// An INSERT, UPDATE or DELETE outside a task.
#pragma once

#include "runtime/catalog/table.h"
#include "runtime/plan/kernel_set.h"

namespace mloadc {

struct StatementPlan {
  enum class Kind : uint8_t { Insert, Update, Delete };
  Kind kind = Kind::Insert;
  TableName table;
  KernelSet kernels;
};

} // namespace mloadc
