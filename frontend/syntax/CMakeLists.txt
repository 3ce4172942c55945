mloadc_component(frontend_syntax mloadc_frontend
  ast_printer.cpp characters.cpp diagnostics.cpp passwords.cpp script_reader.cpp source_map.cpp splitter.cpp
  substitution.cpp)

# ANTLR's headers are slow to compile and undefine EOF, so only these files see them.
mloadc_component(frontend_syntax_antlr mloadc_frontend
  antlr/build_commands.cpp antlr/build_definitions.cpp antlr/build_expressions.cpp antlr/build_loads.cpp
  antlr/build_queries.cpp antlr/build_terms.cpp antlr/expectation.cpp antlr/parser.cpp antlr/tokens.cpp)
target_link_libraries(frontend_syntax_antlr PRIVATE mloadc_grammar)
target_link_libraries(mloadc_frontend PRIVATE mloadc_grammar)
