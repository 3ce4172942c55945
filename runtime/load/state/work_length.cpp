#include "runtime/load/state/work_length.h"

#include "runtime/load/state/task_state.h"
#include "runtime/plan/codec.h"

namespace mloadc {

uint64_t durableWorkBytes(Store &store, const TableName &workTable) {
  for (const Table &first : store.allTables()) {
    const auto plan = first.role == TableRole::Work ? store.note(first.name, taskPlanNote) : std::nullopt;
    const std::optional<TaskState> state = plan ? findTaskState(store, first.name) : std::nullopt;
    if (!state)
      continue;
    const std::vector<TargetPlan> targets = decodeTask(*plan).targets;
    for (size_t index = 0; index < std::min(targets.size(), state->workBytes.size()); ++index)
      if (targets[index].workTable == workTable)
        return state->workBytes[index];
  }
  return 0;
}

} // namespace mloadc
