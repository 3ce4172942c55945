mloadc_component(runtime_job mloadc_runtime
  accept.cpp clock.cpp driver.cpp driver_tasks.cpp fastload_log.cpp job.cpp job_log.cpp log_table.cpp logon_file.cpp
  message_file.cpp multiload_log.cpp notify.cpp progress_bar.cpp report.cpp restart_log.cpp script_expression.cpp
  session.cpp shell.cpp small_file.cpp sql_steps.cpp task_log.cpp unfinished_jobs.cpp variables.cpp)
target_compile_definitions(runtime_job PRIVATE MLOADC_VERSION="${PROJECT_VERSION}")
