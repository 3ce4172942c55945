// What the numbers of BEGIN, IMPORT and RECORD mean. Each function throws a JobError for one that is out of range.
#pragma once

#include "runtime/plan/task_plan.h"

namespace mloadc {

void setOption(TaskOptions &options, TaskKind kind, const WrittenNumber &number);
/// FROM comes before FOR or THRU.
void setRecordBound(InputSpec &input, const WrittenNumber &number);

/// Sets, and then forgets, the `lateNumbers` of a task whose placeholders have been filled.
void settleLateNumbers(TaskPlan &task);

} // namespace mloadc
