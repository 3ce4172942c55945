mloadc_component(runtime_query mloadc_runtime
  csv.cpp dbc.cpp dbc_types.cpp execution.cpp export.cpp export_records.cpp group.cpp key.cpp memory_table.cpp open_table.cpp
  operators.cpp reload_script.cpp result_printer.cpp run_statement.cpp spool.cpp view_reader.cpp)
add_subdirectory(sqlite)
