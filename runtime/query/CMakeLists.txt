mloadc_component(runtime_query mloadc_runtime
  csv.cpp dbc.cpp dbc_types.cpp export.cpp memory_table.cpp open_table.cpp result_printer.cpp spool.cpp)
add_subdirectory(sqlite)
