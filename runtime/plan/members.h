// The structures that others may hold in their own archives (see member_list.h).
#pragma once

#include "runtime/plan/member_list.h"
#include "runtime/plan/step.h"

namespace mloadc {

void members(Archive &archive, Type &type);
void members(Archive &archive, Constant &constant);
void members(Archive &archive, Operation &operation);
void members(Archive &archive, DataRules &rules);
void members(Archive &archive, TableName &name);
void members(Archive &archive, Table &table);
void members(Archive &archive, KernelSet &kernels);
void members(Archive &archive, ConnectorRules &rules);
void members(Archive &archive, InputSpec &input);
void members(Archive &archive, TargetPlan &target);
void members(Archive &archive, TaskPlan &task);
void members(Archive &archive, StatementPlan &statement);

} // namespace mloadc
