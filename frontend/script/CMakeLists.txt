mloadc_component(frontend_script mloadc_frontend
  ahead_compiler.cpp definition_outline.cpp dialect.cpp foresight.cpp partition_ranges.cpp running_script.cpp
  schema_files.cpp script_catalog.cpp script_input.cpp script_values.cpp secret_variables.cpp sql_lowering.cpp
  step_compiler.cpp table_alteration.cpp table_definition.cpp)
target_compile_definitions(frontend_script PRIVATE MLOADC_VERSION="${PROJECT_VERSION}")
