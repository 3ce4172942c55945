mloadc_component(runtime_task mloadc_runtime
  acquisition.cpp application.cpp change_rules.cpp error_tables.cpp identity_counter.cpp kill_hook.cpp
  memory_budget.cpp memory_group.cpp phased_task.cpp piece_merger.cpp pump_task.cpp range_applier.cpp
  record_converter.cpp row_changes.cpp row_packer.cpp serial_applier.cpp sorted_range.cpp spilled_group.cpp
  statement_writer.cpp task.cpp task_claim.cpp task_state.cpp utility_lock.cpp work_table.cpp)
