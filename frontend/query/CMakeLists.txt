mloadc_component(frontend_query mloadc_frontend
  join_planner.cpp query_compiler.cpp query_scope.cpp relation_builder.cpp select.cpp statement_compiler.cpp)
