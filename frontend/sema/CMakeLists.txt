mloadc_component(frontend_sema mloadc_frontend
  constraints.cpp context.cpp conversion.cpp expression.cpp literal.cpp rows.cpp target.cpp types.cpp
  load/action.cpp load/compile_load.cpp load/dml.cpp load/dml_scope.cpp load/fastload_builder.cpp load/layout.cpp
  load/load_targets.cpp load/options.cpp load/record_values.cpp load/task_builder.cpp load/where.cpp)
